# make install, make uninstall and make deb. docs/install.md shows what goes where.

PREFIX ?= /usr/local
# What the program reads or compiles as it runs, under the names that data_path() is given.
INSTALLED_DATA += ci/setup.sh ci/host-packages.sh toolchains/recipes toolchains/ports toolchains/sysroot.sh \
    toolchains/patches toolchains/versions.lock targets results/causes.ini $(wildcard results/baselines fixtures/replay) \
    unwind/libunwind.c unwind/unwinder.h
INSTALLED_DATA += unwind/replayer unwind/reproducer unwind/libdw.c unwind/compressed.h

.PHONY: install uninstall deb
# The paths reach the script through the environment, so that any character may be in them.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)

install: all
	@packaging/install.sh $(BUILD) $(INSTALLED_DATA)

uninstall:
	@packaging/install.sh --remove

deb: all
	@ci/host-packages.sh deb
	@packaging/deb.sh $(BUILD) $(INSTALLED_DATA)
