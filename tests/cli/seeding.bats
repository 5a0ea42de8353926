#!/usr/bin/env bats
# An attempt seeds only what has not been seeded.

load ../lib/campaign
load ../lib/corpus

LIVE=state/corpus/t/live

setup_file() {
	build_initial "$BATS_FILE_TMPDIR/fuzzer" clang
}

setup() {
	campaign_setup
	cp "$BATS_FILE_TMPDIR/fuzzer" .
	inputs seeds a1 a22 && inputs seeds/below b1
	configure <<<'targets: {t: {command: [./fuzzer, -runs=0], seeds: seeds}}'
}

teardown() {
	end_background
}

# attempt [WRAPPER]...: its output is no pipe, so it waits for no reader. LeakSanitizer cannot be traced.
attempt() {
	ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 "$@" fuzz-launch t >output
}

seeded() {
	fuzzctl run t >/dev/null && contents $LIVE
}

@test "seeds that minimising has pruned stay away, and what is new or changed comes" {
	same "$(seeded)" 'a1 a22 b1'
	fuzzctl corpus minimise t
	same "$(seeded), $(seeded)" 'a1 b1, a1 b1'

	inputs elsewhere c1
	fuzz-corpus publish --root state --target t elsewhere
	same "$(seeded)" 'a1 b1 c1'
	printf d1 >seeds/below/b1
	same "$(seeded)" 'a1 a22 b1 c1 d1'
}

@test "a corpus that was emptied or replaced is seeded again, and so is a seed that has left aside/" {
	inputs state/aside/t "$(sha1 b1)"
	same "$(seeded)" 'a1 a22'
	rm $LIVE/* && inputs $LIVE z1
	same "$(seeded)" 'a1 a22 z1'
	rm -r $LIVE
	same "$(seeded)" 'a1 a22'
	rm state/aside/t/*
	same "$(seeded)" 'a1 a22 b1'
}

@test "a later attempt of a campaign touches no seed, until a folder changes" {
	needs strace
	# Each attempt is interrupted, until one finds the last seed in its corpus.
	executable engine <<<"[[ ! -e $LIVE/$(sha1 more) ]] || exec ./fuzzer -runs=0; echo 'INFO: Seed: 1'; kill \$\$"
	configure <<<'targets: {t: {command: [./engine], engine: libfuzzer, seeds: seeds, sandbox: false}}'
	background budgetd
	run -75 attempt
	run -75 attempt strace -f -o calls -e trace=%file
	contains "$(<calls)" seeds/below
	never_prints a22 cat calls
	never_prints fuzz-corpus cat calls

	inputs seeds/below more
	run -0 attempt
}
