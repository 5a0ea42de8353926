.PHONY: setup check quick lint bench coverage rehearsal truth

setup:
	tests/setup $(filter-out setup,$(MAKECMDGOALS))

# TESTS may name groups (unit, cli, system, slow) or files.
check: all examples harnesses $(UNIT_TESTS)
	BUILD=$(BUILD) tests/run $(TESTS)

# A file that was built with a warning is up to date all the same, so the warnings get a pass of their own.
$(BUILD)/obj/%.checked: %.c $(BUILD)/obj/%.o
	@$(CC) $(LANGUAGE) $(WARNINGS) -Werror -fsyntax-only $< && touch $@

# What to run while working. It needs no root.
quick: all examples $(UNIT_TESTS) $(patsubst %.c,$(BUILD)/obj/%.checked,$(wildcard lib/*/*.c bin/*/*.c tests/unit/*.c))
	BUILD=$(BUILD) tests/lint --quick
	BUILD=$(BUILD) tests/run quick unit

# These test code that belongs to a program.
$(BUILD)/tests/log-reader $(BUILD)/tests/log-samples: $(call objects,$(call code_of,fuzzlog2prom))
$(BUILD)/tests/outcome: $(call objects,bin/fuzz-launch/outcome.c bin/fuzzctl/until.c)
$(BUILD)/tests/schedule-cron: $(call objects,bin/fuzz-schedule/cron.c)
$(BUILD)/tests/search: $(call objects,bin/fuzz-bisect/search.c)
$(BUILD)/tests/yield: $(call objects,$(addprefix bin/fuzz-launch/,advice.c effort.c levers.c))

coverage:
	$(MAKE) BUILD=build/coverage COVERAGE=1 all examples harnesses $(UNIT_TESTS:$(BUILD)/%=build/coverage/%)
	BUILD=build/coverage tests/coverage $(TESTS)

truth: all
	BUILD=$(BUILD) SLOW=1 tests/run tests/truth/*.bats tests/system/truth.bats

rehearsal: all examples harnesses
	BUILD=$(BUILD) tests/rehearsal

lint: all
	BUILD=$(BUILD) WARNINGS='$(WARNINGS)' tests/lint $(LANGUAGE)

# BENCH may name some of them. Each fails if it misses a goal. The long ones, bisect and yield, run only if they are named.
BENCH = $(notdir $(shell find tests/bench -maxdepth 1 -type f -perm -u+x ! -name yield ! -name bisect | sort))
bench: all examples
	status=0; for name in $(BENCH); do BUILD=$(BUILD) tests/bench/$$name || status=1; done; exit $$status
