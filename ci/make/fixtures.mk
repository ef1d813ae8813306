# make fixtures   records the guests in fixtures/replay/src/ again, on every architecture
# make kernel-fixtures   boots three kernels to make fixtures/kernel/ again

.PHONY: fixtures replay-fixtures kernel-fixtures
fixtures: replay-fixtures

replay-fixtures: all
	@fixtures/replay/record.sh $(BUILD)/stepwind

kernel-fixtures: $(BUILD)/prepared
	@ci/kernel-fixtures.sh
