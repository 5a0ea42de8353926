.PHONY: setup check lint bench coverage rehearsal truth

setup:
	tests/setup $(filter-out setup,$(MAKECMDGOALS))

# TESTS may name groups (unit, cli, system) or files.
check: all examples harnesses $(UNIT_TESTS)
	BUILD=$(BUILD) tests/run $(TESTS)

coverage:
	$(MAKE) BUILD=build/coverage COVERAGE=1 all examples harnesses $(UNIT_TESTS:$(BUILD)/%=build/coverage/%)
	BUILD=build/coverage tests/coverage $(TESTS)

truth: all
	BUILD=$(BUILD) tests/run tests/truth/*.bats tests/system/truth.bats

rehearsal: all examples harnesses
	BUILD=$(BUILD) tests/rehearsal

lint: all
	BUILD=$(BUILD) tests/lint $(LANGUAGE)

# BENCH may name some of them. Each fails if it misses a goal.
BENCH = $(notdir $(shell find tests/bench -maxdepth 1 -type f -perm -u+x | sort))
bench: all examples
	status=0; for name in $(BENCH); do BUILD=$(BUILD) tests/bench/$$name || status=1; done; exit $$status
