# make perf-faults   shows that a wrong register, pc or sp in perf's source turns a run red;
#                    ARCH= and FAULT= narrow it
.PHONY: perf-faults

perf-faults: all $(BUILD)/prepared-tests
	@tests/perf/faults.sh $(BUILD) $(call option,ARCH,--arch) $(call option,FAULT,--fault)
