# make publish    writes the published matrix into results/; RESULTS= and BENCH= give it the JSON of
#                 an earlier `run --profile all --excerpts` and `bench`, in place of new ones
PUBLISHED ?= results

.PHONY: publish
publish: export RESULTS := $(RESULTS)
publish: export BENCH := $(BENCH)
publish: all
	@ci/publish.sh $(BUILD) '$(PUBLISHED)'

# The assembler includes these, so the compiler doesn't list them.
$(foreach kind,objects sanitized,$(BUILD)/$(kind)/harness/report/html.o): \
    $(wildcard harness/report/page/*)
