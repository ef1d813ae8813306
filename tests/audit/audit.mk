# make audit-against-runs   holds `stepwind audit` against the cfi column, on the full matrix and on
#                           Csmith programs; ARCH=, PROFILE=, EVERY= and RANDOM_PROGRAMS= narrow it
.PHONY: audit-against-runs
AGAINST_RUNS := $(BUILD)/tests/tools/audit-against-runs

# It records guests as the command does, and so needs these beside it.
$(AGAINST_RUNS): | $(addprefix $(BUILD)/tests/tools/,lib data)
$(addprefix $(BUILD)/tests/tools/,lib data): | $(BUILD)/prepared
	@mkdir -p $(@D) && ln -sfn ../../$(@F) $@

audit-against-runs: all $(AGAINST_RUNS) $(BUILD)/prepared-tests
	@$(AGAINST_RUNS) $(call option,ARCH,--arch) $(call option,PROFILE,--profile) \
	    $(call option,EVERY,--every) $(call option,RANDOM_PROGRAMS,--random)
