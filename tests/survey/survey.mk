# make survey   audits Debian's packages on arm64 and riscv64, and writes results/survey.md
.PHONY: survey

survey: all $(addprefix $(BUILD)/tests/tools/,list-faults audit-against-runs)
	@tests/survey/survey.sh $(BUILD) '$(PUBLISHED)/survey.md'
