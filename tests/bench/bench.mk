# make bench      times the unwinders; ARCH=, WORKLOAD= and UNWINDER= narrow it
# make bench-docs       measures, and rewrites the figures in docs/benchmark.md and the README
# make bench-pipeline   times capture and judging, on riscv64 or ARCH=
.PHONY: bench bench-docs bench-framehop bench-pipeline
bench: all
	@$(BUILD)/stepwind bench $(call option,ARCH,--arch) $(call option,WORKLOAD,--workload) \
	    $(call option,UNWINDER,--unwinder) $(FLAGS)

# Times framehop too, which needs Rust and has only arm64.
bench-framehop: all
	@facts=$$(ci/setup.sh framehop) && $(BUILD)/stepwind bench --arch arm64 --where-exact \
	    --unwinder libdw,cached --unwinder "$$(echo "$$facts" | sed -n 's/^adapter=//p')" \
	    $(call option,WORKLOAD,--workload) $(FLAGS)

bench-docs: export BENCH := $(BENCH)
bench-docs: export FRAMEHOP := $(FRAMEHOP)
bench-docs: all
	@ci/host-packages.sh test
	@tests/bench/figures.sh $(BUILD) docs/benchmark.md README.md

bench-pipeline: all
	@ci/host-packages.sh bench
	@tests/bench/pipeline.sh $(BUILD)/stepwind $(call option,ARCH)
