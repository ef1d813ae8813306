# make truth-mutants   shows that a broken shadow stack or decoder is noticed; ARCH= and MUTANT=
#                      narrow it
# make real-programs   follows programs that Debian ships; ARCH= and PROGRAMS= narrow it, and
#                      UNWINDER= replaces `cached`
.PHONY: truth-mutants real-programs

RULE_USERS := $(shell grep -lw RULE harness/capture/*.c)

$(BUILD)/mutants/%.o: %.c | $(BUILD)/prepared
	@mkdir -p $(@D)
	$(call quietly,CC) $(COMPILE) -DSTEPWIND_MUTANTS -c $< -o $@

$(BUILD)/mutants/capture.so: $(patsubst %.c,$(BUILD)/mutants/%.o,$(RULE_USERS) tests/truth/mutant.c) \
    $(addprefix $(BUILD)/objects/,harness/capture/qemu/plugin.o library.a)
	$(call quietly,LD) $(LINK) -shared -Wl,--wrap=arch_decode_as $^ $(LIBS) \
	    $(call libraries_in,../lib) -o $@

e2e: $(BUILD)/mutants/capture.so

truth-mutants: all $(BUILD)/mutants/capture.so $(BUILD)/prepared-tests
	@tests/truth/mutants.sh $(BUILD) $(call option,ARCH,--arch) $(call option,MUTANT,--mutant)

real-programs: all $(BUILD)/prepared-tests
	@tests/truth/real-programs.sh $(BUILD) $(call option,ARCH)

-include $(wildcard $(BUILD)/mutants/*/*/*.d)
