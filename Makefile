# make            builds build/stepwind, and sets up what that needs
# make run        prints the matrix; ARCH=, CASE=, PROFILE= and UNWINDER= narrow it
# make test       runs the unit tests (make unit), the cases on every target (make cases) and the
#                 end-to-end tests (make e2e, which TESTS= narrows)
# make lint       runs clang-format, clang-tidy and shellcheck, and compiles with -Werror; FILES=
#                 narrows it, and make format
# make install    installs under PREFIX= and DESTDIR=; make uninstall undoes it
# make deb        builds a Debian package in build/

CFLAGS ?= -O2 -g
BUILD ?= build
MAKEFLAGS += -j$(shell nproc) --no-builtin-rules
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all run test unit cases e2e lint format clean

PACKAGES := glib-2.0 gio-unix-2.0 jansson libzstd zlib
# These are expanded late, since set-up may first have to install the packages.
once = $(eval $1 := $$(shell $2))$($1)
PACKAGE_FLAGS = $(call once,PACKAGE_FLAGS,pkg-config --cflags $(PACKAGES) | sed 's/-I/-isystem /g')
PACKAGE_LIBS = $(call once,PACKAGE_LIBS,pkg-config --libs $(PACKAGES))
SOURCE_FLAGS = -std=gnu11 -D_GNU_SOURCE -I. -isystem $(BUILD)/include $(PACKAGE_FLAGS) -Wall -Wextra
COMPILE = $(CC) $(SOURCE_FLAGS) -fPIC -fvisibility=hidden -MMD -MP $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed,--enable-new-dtags
LIBS = -L$(BUILD)/lib -ldw -lelf -liberty $(PACKAGE_LIBS) -lm
SANITIZE := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
# The argument leads from the file being linked to $(BUILD)/lib.
libraries_in = -Wl,-rpath,'$$ORIGIN/$1'
quietly = $(if $(V),,@echo '  $1 $@';)

ENTRIES := harness/command/main.c harness/worker/main.c harness/capture/qemu/plugin.c
ADAPTERS := unwind/libdw.c unwind/libunwind.c $(wildcard unwind/replayer/*.c)
REPRODUCER := $(wildcard unwind/reproducer/*.c)
LIBRARY := $(filter-out $(ENTRIES) $(ADAPTERS) $(REPRODUCER),$(wildcard arch/*.c arch/*/*.c unwind/*.c unwind/*/*.c harness/*/*.c \
    harness/*/*/*.c))
PRODUCT := $(BUILD)/stepwind $(addprefix $(BUILD)/lib/,stepwind-worker capture.so unwinder-libdw.so)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(filter-out %/main.c,$(wildcard tests/unit/*.c)))
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
TEST_UNWINDERS := $(patsubst %.c,$(BUILD)/%.so,$(wildcard tests/unwinders/*.c))

all: $(PRODUCT) $(BUILD)/include/stepwind/unwinder.h

# The build keeps its own copy of the pinned libdw, so that it outlives the cache.
$(BUILD)/prepared: toolchains/build-inputs.sh toolchains/recipes/elfutils.sh toolchains/versions.lock
	@ci/host-packages.sh build
	@toolchains/build-inputs.sh $(BUILD)
	@ln -sfnr . $(BUILD)/data
	@touch $@

$(BUILD)/include/stepwind/unwinder.h: unwind/unwinder.h
	@install -D -m 644 $< $@

$(BUILD)/prepared-tests: ci/host-packages.sh | $(BUILD)/prepared
	@ci/host-packages.sh test deb
	@touch $@

$(BUILD)/objects/%.o: %.c | $(BUILD)/prepared
	@mkdir -p $(@D)
	$(call quietly,CC) $(COMPILE) -c $< -o $@

$(BUILD)/sanitized/%.o: %.c | $(BUILD)/prepared-tests
	@mkdir -p $(@D)
	$(call quietly,CC) $(COMPILE) $(SANITIZE) -c $< -o $@

# The assembler includes these, so the compiler doesn't list them.
$(foreach kind,objects sanitized,$(BUILD)/$(kind)/harness/report/html.o): \
    $(wildcard harness/report/page/*)

$(BUILD)/objects/library.a: $(LIBRARY:%.c=$(BUILD)/objects/%.o)
$(BUILD)/sanitized/library.a: $(LIBRARY:%.c=$(BUILD)/sanitized/%.o)
$(BUILD)/%/library.a:
	$(call quietly,AR) rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/stepwind: $(addprefix $(BUILD)/objects/,harness/command/main.o library.a)
	$(call quietly,LD) $(LINK) $^ $(LIBS) $(call libraries_in,lib) -o $@

$(BUILD)/lib/stepwind-worker: $(addprefix $(BUILD)/objects/,harness/worker/main.o library.a)
	$(call quietly,LD) $(LINK) $^ $(LIBS) $(call libraries_in,.) -o $@

$(BUILD)/lib/capture.so: $(addprefix $(BUILD)/objects/,harness/capture/qemu/plugin.o library.a)
	$(call quietly,LD) $(LINK) -shared $^ $(LIBS) $(call libraries_in,.) -o $@

$(BUILD)/lib/unwinder-libdw.so: $(BUILD)/objects/unwind/libdw.o
	$(call quietly,LD) $(LINK) -shared $^ $(LIBS) $(call libraries_in,.) -o $@

$(BUILD)/tests/unit/%: $(addprefix $(BUILD)/sanitized/,tests/unit/%.o tests/unit/main.o library.a)
	@mkdir -p $(@D)
	$(call quietly,LD) $(LINK) $(SANITIZE) $^ $(LIBS) $(shell pkg-config --libs check) \
	    $(call libraries_in,../../lib) -o $@

$(BUILD)/tests/tools/%: $(addprefix $(BUILD)/objects/,tests/tools/%.o library.a)
	@mkdir -p $(@D)
	$(call quietly,LD) $(LINK) $^ $(LIBS) $(call libraries_in,../../lib) -o $@

$(BUILD)/tests/unwinders/%.so: $(BUILD)/objects/tests/unwinders/%.o
	@mkdir -p $(@D)
	$(call quietly,LD) $(LINK) -shared $^ -o $@

# ARCH is also a common environment variable, so only the command line counts.
option = $(if $(filter command line,$(origin $1)),$2 '$($1)')

run: all
	@$(BUILD)/stepwind run $(call option,ARCH,--arch) $(call option,CASE,--case) \
	    $(call option,PROFILE,--profile) $(call option,UNWINDER,--unwinder) $(FLAGS)

unit: $(UNIT_TESTS)
	@status=0; for test in $^; do G_SLICE=always-malloc $$test || status=1; done; exit $$status

e2e: all $(TEST_TOOLS) $(TEST_UNWINDERS) $(BUILD)/prepared-tests
	@tests/e2e/run.sh $(BUILD) $(TESTS)

# The stored recordings, the quick set, and the same slice of all profiles every time.
cases: all
	$(BUILD)/stepwind run --arch all --replay
	$(BUILD)/stepwind run --arch all
	$(BUILD)/stepwind run --arch all --profile all --shard 1/13

test: unit
	@$(MAKE) --no-print-directory cases
	@$(MAKE) --no-print-directory e2e

lint: $(BUILD)/prepared-tests $(BUILD)/include/stepwind/unwinder.h
	@ci/host-packages.sh lint
	@ci/lint.sh $(SOURCE_FLAGS)

format:
	@ci/host-packages.sh lint
	@ci/lint.sh --format

clean:
	rm -rf $(BUILD)

include tests/audit/audit.mk tests/frame-pointers/frame-pointers.mk tests/survey/survey.mk
include fixtures/fixtures.mk packaging/install.mk results/publish.mk tests/bench/bench.mk \
    tests/fuzz/fuzz.mk tests/mutants/mutants.mk tests/perf/perf.mk \
    tests/qemu-versions/qemu-versions.mk tests/truth/truth.mk \
    toolchains/syscall-table/syscall-table.mk
-include $(shell find $(BUILD)/objects $(BUILD)/sanitized -name '*.d' 2>/dev/null)
