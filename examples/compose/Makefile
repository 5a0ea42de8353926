# Makes what `docker compose build` needs. The fuzzer is compiled here and not in the image, so that
# the image needs no compiler, and therefore no registry.

FUZZ_CC ?= clang

# CPPFLAGS takes switches that change the modules, as in `make -B CPPFLAGS=-DMEND_ALPHA`:
#
#     -DMEND_ALPHA, -DMEND_EPSILON, -DMEND_GAMMA   mend that module's fault in each target
#     -DSECOND_ALPHA_FAULT                         gives Alpha one more in script, which MEND_ALPHA leaves
#     -DNO_GAMMA_LIBRARY                           Gamma cannot load its library, and never answers

.PHONY: all
.DELETE_ON_ERROR:

all: rootfs.tar .env

# DWARF 4 is what every addr2line reads. Without PIE, an ASan older than 18 also starts on kernels
# that randomise 32 bits of an address.
fuzzer: $(wildcard src/*) Makefile
	$(FUZZ_CC) $(CPPFLAGS) -gdwarf-4 -O0 -fno-pie -no-pie -fsanitize=fuzzer,address -o $@ $(filter %.c,$^)

rootfs.tar: fuzzer pack-rootfs
	./pack-rootfs $< $@

.env:
	cp .env.example $@
