# make audit-against-runs   holds `stepwind audit` against the cfi column, on the full matrix and on
#                           Csmith programs; ARCH=, PROFILE=, EVERY= and RANDOM_PROGRAMS= narrow it
.PHONY: audit-against-runs

audit-against-runs: all $(BUILD)/tests/tools/audit-against-runs $(BUILD)/prepared-tests
	@tests/audit/against-runs.sh $(BUILD) $(call option,ARCH,--arch) $(call option,PROFILE,--profile) \
	    $(call option,EVERY,--every) $(call option,RANDOM_PROGRAMS,--random)
