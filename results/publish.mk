# make publish    writes the published matrix into results/; RESULTS= and BENCH= give it the JSON of
#                 an earlier `run --profile all --excerpts` and `bench`, in place of new ones
PUBLISHED ?= results

.PHONY: publish
publish: export RESULTS := $(RESULTS)
publish: export BENCH := $(BENCH)
publish: all
	@results/publish.sh $(BUILD) '$(PUBLISHED)'
