# make fuzz          runs each target of tests/fuzz under libFuzzer for FUZZ_SECONDS; needs clang
# make fuzz-NAME     runs one. What it finds is left in $(BUILD)/fuzz/NAME-crash-*
# make fuzz-corpus   replays tests/fuzz/corpus under the sanitizers, and is part of `make test`

FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZ_TARGETS := $(notdir $(wildcard tests/fuzz/corpus/*))
FUZZ_FLAGS = -g $(SANITIZE) -fsanitize=fuzzer-no-link
.PHONY: fuzz fuzz-corpus fuzz-packages $(FUZZ_TARGETS:%=fuzz-%)

fuzz-packages: $(BUILD)/prepared
	@ci/host-packages.sh fuzz

$(BUILD)/fuzzed/%.o: %.c | fuzz-packages
	@mkdir -p $(@D)
	$(call quietly,CC) $(FUZZ_CC) $(SOURCE_FLAGS) -MMD -MP $(FUZZ_FLAGS) -c $< -o $@

# glibc's obstack macros align a pointer by adding it to a null one, which only clang objects to.
$(BUILD)/fuzzed/unwind/code/flow.o: FUZZ_FLAGS += -fno-sanitize=pointer-overflow

$(BUILD)/fuzzed/library.a: $(LIBRARY:%.c=$(BUILD)/fuzzed/%.o)

$(FUZZ_TARGETS:%=$(BUILD)/fuzz/%): $(BUILD)/fuzz/%: \
    $(addprefix $(BUILD)/fuzzed/,tests/fuzz/%.o library.a)
	@mkdir -p $@-corpus
	$(call quietly,LD) $(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer $^ $(LIBS) \
	    $(call libraries_in,../lib) -o $@

# GLib's own allocator would hide its blocks from the sanitizers.
$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: $(BUILD)/fuzz/%
	G_SLICE=always-malloc $< -max_total_time=$(FUZZ_SECONDS) -timeout=30 -print_final_stats=1 \
	    -artifact_prefix=$<- $<-corpus tests/fuzz/corpus/$*

fuzz:
	@for target in $(FUZZ_TARGETS); do $(MAKE) --no-print-directory fuzz-$$target || exit; done

$(BUILD)/tests/fuzz/%: $(addprefix $(BUILD)/sanitized/,tests/fuzz/%.o tests/fuzz/replay.o library.a)
	@mkdir -p $(@D)
	$(call quietly,LD) $(LINK) $(SANITIZE) $^ $(LIBS) $(call libraries_in,../../lib) -o $@

fuzz-corpus: $(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/%)
	@for target in $(FUZZ_TARGETS); do \
	    G_SLICE=always-malloc $(BUILD)/tests/fuzz/$$target tests/fuzz/corpus/$$target/* || exit; done

test: fuzz-corpus

-include $(shell find $(BUILD)/fuzzed -name '*.d' 2>/dev/null)
