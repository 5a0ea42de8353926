# The fuzzers of "make bench BENCH=yield": twelve targets, each as out/address/NAME and out/plain/NAME.
# Results are kept by the digests of these programs, so one is built again only if the text of its harness
# changes. Our own two parsers are built once, since the workload must stand still while the product is tuned.

YIELD_DIR ?= build/yield

YIELD_SOURCES   = tests/bench/data/yield/harnesses
YIELD_LIBRARIES = $(basename $(notdir $(wildcard $(YIELD_SOURCES)/*.cc)))
YIELD_PARSERS   = config signature
YIELD_FLAGS     = -O1 -gline-tables-only -fno-omit-frame-pointer -DNDEBUG -w
YIELD_SANITIZER_address = -fsanitize=address

.PHONY: yield-fuzzers yield-always
bench: $$(if $$(YIELD_FUZZERS),,$$(if $$(filter yield,$$(BENCH)),yield-fuzzers))

$(YIELD_DIR)/src/%: $(YIELD_SOURCES)/% yield-always | $(SETUP)
	@cmp -s $< $@ || install -Dm 644 $< $@

# $(call yield_rules,VARIANT,FOLDER OF OBJECTS,FLAGS)
define yield_rules
yield-fuzzers: $(addprefix $(YIELD_DIR)/out/$(1)/,$(YIELD_LIBRARIES) $(YIELD_PARSERS))

$(2)/%.o: $(YIELD_DIR)/src/%.cc $(YIELD_DIR)/src/harness.h
	@mkdir -p $$(@D)
	$$(FUZZ_CC)++ -std=c++17 $(3) -fsanitize=fuzzer-no-link -c -o $$@ $$<

$(2)/planted.o: $(YIELD_DIR)/src/planted.c $(YIELD_DIR)/src/harness.h
	@mkdir -p $$(@D)
	$$(FUZZ_CC) $(3) -c -o $$@ $$<

$(2)/libduktape.o: | $(SETUP)
	@mkdir -p $$(@D)
	$$(FUZZ_CC) $(3) -fsanitize=fuzzer-no-link -c -o $$@ /usr/share/duktape/duktape.c

$(YIELD_DIR)/out/$(1)/duktape: $(2)/libduktape.o
$(addprefix $(YIELD_DIR)/out/$(1)/,$(YIELD_LIBRARIES)): $(YIELD_DIR)/out/$(1)/%: $(2)/%.o $(2)/planted.o
	@mkdir -p $$(@D)
	$$(FUZZ_CC)++ $(3) -fsanitize=fuzzer -o $$@ $$^

$(2)/lib/%.o: lib/%.c
	@mkdir -p $$(@D)
	$$(FUZZ_CC) $$(LANGUAGE) $(3) -fsanitize=fuzzer-no-link -c -o $$@ $$<

$(2)/libfuzzpipe.a: | $(SETUP)
	$$(MAKE) $(patsubst %.c,$(2)/%.o,$(wildcard lib/*/*.c))
	$(AR) rcs $$@ $(patsubst %.c,$(2)/%.o,$(wildcard lib/*/*.c))

$(addprefix $(YIELD_DIR)/out/$(1)/,$(YIELD_PARSERS)): $(2)/libfuzzpipe.a
	@mkdir -p $$(@D)
	$$(FUZZ_CC) $$(LANGUAGE) $(3) -fsanitize=fuzzer -o $$@ tests/fuzz/$$(@F).c $$< $(LIBS)
endef

$(foreach variant,address plain,$(eval \
	$(call yield_rules,$(variant),$(YIELD_DIR)/obj/$(variant),$(YIELD_FLAGS) $(YIELD_SANITIZER_$(variant)))))
