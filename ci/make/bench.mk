# make bench      times the unwinders; ARCH=, WORKLOAD= and UNWINDER= narrow it
.PHONY: bench bench-framehop
bench: all
	@$(BUILD)/stepwind bench $(call option,ARCH,--arch) $(call option,WORKLOAD,--workload) \
	    $(call option,UNWINDER,--unwinder) $(FLAGS)

# Times framehop too, which needs Rust and has only arm64.
bench-framehop: all
	@facts=$$(ci/setup.sh framehop) && $(BUILD)/stepwind bench --arch arm64 --where-exact \
	    --unwinder libdw,cached --unwinder "$$(echo "$$facts" | sed -n 's/^adapter=//p')" \
	    $(call option,WORKLOAD,--workload) $(FLAGS)
