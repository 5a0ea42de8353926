# README.md lists the goals. Each folder in bin/ is a program, and each file in tests/unit/ a test.

VERSION = 0.2.0

PREFIX     = /usr/local
SYSCONFDIR = /etc
BUILD      = build

CFLAGS  ?= -O2 -g -D_FORTIFY_SOURCE=2 -fstack-protector-strong
LDFLAGS ?= -Wl,-z,relro,-z,now
# SANITIZE=address,undefined and WERROR=1 are for CI; give each variant a BUILD of its own.
WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wundef -Wvla $(if $(WERROR),-Werror)
LANGUAGE = -std=gnu17 -D_GNU_SOURCE -DFUZZPIPE_VERSION='"$(VERSION)"' -DSYSCONFDIR='"$(SYSCONFDIR)"' -Ilib
SANITIZERS = $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -U_FORTIFY_SOURCE)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZERS) $(if $(COVERAGE),--coverage)
# A program takes from the archive, and so from these, only what it uses.
LIBS = -Wl,--as-needed -lsqlite3 -lsystemd -lyaml -ljansson -lmd -larchive -lelf -lmicrohttpd -lcurl -lresolv -liberty -lm

# $(call code_of,PROGRAM): its sources without main(), for a test to link.
code_of = $(filter-out %/main.c,$(wildcard bin/$(1)/*.c))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))
PROGRAMS   = $(patsubst bin/%/main.c,$(BUILD)/bin/%,$(wildcard bin/*/main.c))
UNIT_TESTS = $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*.c))
LIBRARY    = $(BUILD)/libfuzzpipe.a

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:

all: $(PROGRAMS)

# With setup among the goals, nothing else starts before it has finished.
SETUP = $(filter setup,$(MAKECMDGOALS))

$(BUILD)/obj/%.o: %.c Makefile | $(SETUP)
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

$(LIBRARY): $(call objects,lib/*/*.c)
	rm -f $@
	$(AR) rcs $@ $^

$(PROGRAMS): $(BUILD)/bin/%: $$(call objects,bin/$$*/*.c) $(LIBRARY)
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) -o $@ $^ $(LIBS)

$(UNIT_TESTS): $(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) -o $@ $(filter %.o,$^) $(LIBRARY) $(LIBS) -lcmocka

clean:
	rm -rf $(BUILD)

include $(wildcard bin/*/rules.mk examples/rules.mk units/rules.mk tests/rules.mk tests/*/rules.mk)
-include $(wildcard $(BUILD)/obj/*/*/*.d)
