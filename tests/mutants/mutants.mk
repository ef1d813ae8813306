# make mutants   plants one-line faults in libdw and libunwind, runs the suite on each, and writes
#                results/mutants.md; RESUME=1 keeps the verdicts of the last run, and SEED= and
#                COUNT= draw another sample, whose report is $(BUILD)/mutation/report.md
.PHONY: mutants mutants-libdw mutants-libunwind

mutants-libdw mutants-libunwind: mutants-%: all $(BUILD)/prepared-tests
	@tests/mutants/mutants.sh $(BUILD) $* $(call option,SEED,--seed) $(call option,COUNT,--count) \
	    $(if $(RESUME),--resume)

mutants: mutants-libdw mutants-libunwind
	@tests/mutants/report.sh $(BUILD)/mutation >$(BUILD)/mutation/report.md
	$(if $(SEED)$(COUNT),,cp $(BUILD)/mutation/report.md results/mutants.md)
