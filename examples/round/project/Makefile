# A project with a fuzz target for each engine. ../round.yaml says how a round uses it.

CFLAGS = -g -O0 -fsanitize=fuzzer

out/fuzz-header: header.c | out
	clang $(CFLAGS) -o $@ $<

# AFL++ links a driver of its own in libFuzzer's place, which also replays the files that it is given.
out/fuzz-records: records.c | out
	AFL_QUIET=1 afl-clang-fast $(CFLAGS) -o $@ $<

out/targets.json: Makefile | out
	echo '{"include": [{"target": "header", "max_input_len": 64}, {"target": "records", "max_input_len": 32}]}' >$@

out:
	mkdir $@
