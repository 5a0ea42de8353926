# Each tests/fuzz/NAME.c is a libFuzzer harness, with NAME.dict as its dictionary if there is one.
# "make harnesses" builds them into build/fuzz, and "make fuzz" runs each briefly from a fixed seed.
# They have flags of their own, so one build of them serves every BUILD.

FUZZ_CC   = clang
FUZZ_RUNS = 5000
FUZZ_COMPILE = $(FUZZ_CC) $(LANGUAGE) $(WARNINGS) -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

fuzz_objects = $(patsubst %.c,build/fuzz/obj/%.o,$(1))
HARNESSES    = $(patsubst tests/fuzz/%.c,build/fuzz/%,$(wildcard tests/fuzz/*.c))
FUZZ_LIBRARY = build/fuzz/libfuzzpipe.a

FUZZ_SEEDS_log    = tests/data/logs
FUZZ_SEEDS_config = tests/data/compose
FUZZ_SEEDS_round  = tests/data/rounds
FUZZ_SEEDS_signature = tests/data/reports
FUZZ_SEEDS_events = tests/data/events
FUZZ_SEEDS_request = tests/data/requests

.PHONY: harnesses fuzz
harnesses: $(HARNESSES)
fuzz: $(HARNESSES:build/fuzz/%=fuzz-harness-%)

build/fuzz/obj/%.o: %.c Makefile tests/fuzz/rules.mk | $(SETUP)
	@mkdir -p $(@D)
	$(FUZZ_COMPILE) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(FUZZ_LIBRARY): $(call fuzz_objects,$(wildcard lib/*/*.c))
	rm -f $@
	$(AR) rcs $@ $^

$(HARNESSES): build/fuzz/%: build/fuzz/obj/tests/fuzz/%.o $(FUZZ_LIBRARY)
	$(FUZZ_COMPILE) -fsanitize=fuzzer -o $@ $(filter %.o,$^) $(FUZZ_LIBRARY) $(LIBS)

# These readers belong to a program.
build/fuzz/events: $(call fuzz_objects,bin/campaign-db/ingest.c)
build/fuzz/request: $(call fuzz_objects,$(call code_of,fuzz-api)) build/fuzz/obj/api-files.o
$(addprefix build/fuzz/,coverage elf files): $(call fuzz_objects,$(call code_of,fuzz-cov))
$(addprefix build/fuzz/,coverage elf files): private LIBS += -lZydis
build/fuzz/log: $(call fuzz_objects,$(call code_of,fuzzlog2prom))
build/fuzz/round: $(call fuzz_objects,$(addprefix bin/fuzz-round/,lodestar.c planned.c recipe.c variant.c))
build/fuzz/words: $(call fuzz_objects,bin/fuzz-schedule/cron.c bin/fuzzctl/until.c)

build/fuzz/obj/api-files.o: $(BUILD)/gen/api-files.c bin/fuzz-api/files.h | $(SETUP)
	@mkdir -p $(@D)
	$(FUZZ_COMPILE) -Ibin/fuzz-api -c -o $@ $<

# New inputs go to the first folder, so the seeds stay as they are. The output is shown only for a failure.
fuzz-harness-%: build/fuzz/%
	rm -rf $<.corpus && mkdir $<.corpus
	$< -seed=1 -runs=$(FUZZ_RUNS) -max_len=4096 -verbosity=0 -close_fd_mask=2 -artifact_prefix=$<- \
		$(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) $<.corpus $(FUZZ_SEEDS_$*) >$<.log 2>&1 || \
		{ cat $<.log; exit 1; }

-include $(wildcard build/fuzz/obj/*/*/*.d)
