# The examples are fuzzers and not part of fuzzpipe, so one build of them serves every BUILD.

FUZZ_CC ?= clang
# -O0 keeps each planted bug and each frame as it is written, whatever the compiler's version.
# Without PIE, an ASan older than 18 also starts on kernels that randomise 32 bits of an address.
FUZZ_CFLAGS ?= -g -O0 -fno-pie -no-pie

EXAMPLES = build/examples
TOYS = $(patsubst examples/%.c,$(EXAMPLES)/%,$(wildcard examples/toys/*.c))
TOY_FILES = $(patsubst examples/%,$(EXAMPLES)/%,$(wildcard examples/toys/*.dict examples/toys/*.options))
COMPOSE_FILES = $(addprefix $(EXAMPLES)/compose/, \
	.dockerignore .env.example Dockerfile Makefile docker-compose.yml pack-rootfs \
	$(patsubst examples/compose/%,%,$(wildcard examples/compose/src/*)))
EXAMPLE_COPIES = $(EXAMPLES)/fuzzpipe.yaml $(TOY_FILES) $(COMPOSE_FILES)

.PHONY: examples
examples: $(EXAMPLE_COPIES) $(TOYS) $(TOYS:=_seed_corpus.zip) $(EXAMPLES)/compose/rootfs.tar \
	$(EXAMPLES)/compose/.env

$(EXAMPLE_COPIES): $(EXAMPLES)/%: examples/% | $(SETUP)
	@mkdir -p $(@D)
	cp $< $@

$(TOYS): $(EXAMPLES)/%: examples/%.c examples/rules.mk | $(SETUP)
	@mkdir -p $(@D)
	$(FUZZ_CC) $(FUZZ_CFLAGS) -fsanitize=fuzzer,address -o $@ $<

$(EXAMPLES)/toys/%_seed_corpus.zip: $$(wildcard examples/toys/seeds/$$*/*) | $(SETUP)
	@mkdir -p $(@D)
	rm -f $@ && zip -qjX $@ $^

# The Compose project builds itself, so a copy of it is a project of its own.
$(EXAMPLES)/compose/rootfs.tar: $(COMPOSE_FILES) | $(SETUP)
	$(MAKE) --no-print-directory -C $(@D) FUZZ_CC='$(FUZZ_CC)' CPPFLAGS= rootfs.tar
	@touch $@

$(EXAMPLES)/compose/.env: | $(EXAMPLES)/compose/.env.example $(SETUP)
	cp $@.example $@

.PHONY: demo
demo: all examples
	@examples/demo $(BUILD)
