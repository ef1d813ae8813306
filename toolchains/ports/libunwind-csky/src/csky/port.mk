# Adds the port to a build that was configured for sh: the sources that every target has, and ours.
include Makefile

arch = csky
AM_CPPFLAGS += -I../include/tdep-csky
csky_objects = $(filter-out sh/%,$(libunwind_sh_la_OBJECTS)) \
    $(patsubst %.c,%.lo,$(wildcard csky/*.c))

libunwind-csky.la: $(csky_objects) $(libunwind_sh_la_DEPENDENCIES)
	$(AM_V_CCLD)$(libunwind_sh_la_LINK) -rpath $(libdir) $(csky_objects) $(libunwind_sh_la_LIBADD)

$(csky_objects): | csky/$(DEPDIR)
csky/$(DEPDIR):
	mkdir -p $@

-include $(wildcard csky/$(DEPDIR)/*.Plo)
