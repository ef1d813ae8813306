# make fixtures   records the guests in fixtures/replay/src/ again, on every architecture

.PHONY: fixtures replay-fixtures
fixtures: replay-fixtures

replay-fixtures: all
	@fixtures/replay/record.sh $(BUILD)/stepwind
