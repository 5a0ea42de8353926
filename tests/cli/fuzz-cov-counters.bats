#!/usr/bin/env bats
# fuzz-cov and the counters that are not clang's.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/campaign

setup() {
	campaign_setup
	mkdir corpus
}

teardown() {
	end_background
}

build_mixed() {
	needs go
	GOCACHE=$TOP/build/go-cache go build -buildmode=c-archive -tags=libfuzzer -gcflags=all=-d=libfuzzer \
		-o classify.a "$DATA/coverage/classify.go"
	clang -g -O0 -fsanitize=fuzzer,address -o mixed "$DATA/coverage/mixed.c" classify.a
}

# section_sizes BINARY: of the sections that hold counters, clang's first.
section_sizes() {
	size -A "$1" | awk '$1 == "__sancov_cntrs" || $1 == ".go.fuzzcntrs" { print $2 }' | xargs
}

# table_of TEXT: the counters after that input.
table_of() {
	echo "out/inputs/$(printf %s "$1" | sha256sum | cut -d ' ' -f 1).cov"
}

counts_c_and_go() {
	local in_c in_go text
	read -r in_c in_go < <(section_sizes mixed)
	for text in g o x; do printf %s "$text" >"corpus/$text"; done
	run -0 fuzz-cov --json -o out mixed corpus
	same "$(jq -c '[.total_edges, .unseen_counters]' <<<"$output")" "[$((in_c + in_go)),0]"

	cmp -n "$in_c" "$(table_of g)" "$(table_of o)"
	run -1 cmp -i "$in_c" "$(table_of g)" "$(table_of o)"
	run -1 cmp -i "$in_c" "$(table_of g)" "$(table_of x)"

	run -0 --separate-stderr fuzz-cov --json functions out
	same "$(jq -r '"\(.function) \(.measured_edges > 0)"' <<<"$output" | xargs)" \
		'LLVMFuzzerInitialize false LLVMFuzzerTestOneInput true classify_last false'
	contains "$stderr" "$in_go of the $((in_c + in_go)) edges of $PWD/mixed are Go's"
}

@test "a harness with a Go archive has the edges of both, and the functions of the harness" {
	build_mixed
	counts_c_and_go
}

@test "the same holds under the name that later releases of Go give their section" {
	build_mixed
	if ! size -A mixed | grep -q '^\.go\.fuzzcntrs'; then
		objcopy --rename-section __sancov_cntrs=.go.fuzzcntrs classify.a
		clang -g -O0 -fsanitize=fuzzer,address -o mixed "$DATA/coverage/mixed.c" classify.a
	fi
	contains "$(size -A mixed)" .go.fuzzcntrs
	counts_c_and_go
}

@test "Go's counters in a section that it does not know are told as unseen" {
	build_mixed
	read -r _ in_go < <(section_sizes mixed)
	objcopy --rename-section __sancov_cntrs=.other --rename-section .go.fuzzcntrs=.other classify.a
	clang -fsanitize=fuzzer,address -o mixed "$DATA/coverage/mixed.c" classify.a
	printf g >corpus/g
	same "$(fuzz-cov --json -o out mixed corpus | jq .unseen_counters)" "$in_go"
}

# build_unseen [FLAG]...
build_unseen() {
	clang -g -O0 -fsanitize=fuzzer,address "$@" -o unseen "$DATA/coverage/unseen.c"
	printf a >corpus/a
}

unseen_in() {
	fuzz-cov --json -o "$@" corpus | jq .unseen_counters
}

@test "counters that it cannot see are told once, by a run and by each query" {
	build_unseen -DEXTRA=64
	same "$(unseen_in extra ./unseen)" 64
	export ON_HEAP=1000
	same "$(unseen_in both ./unseen) $(unseen_in quiet ./unseen -verbosity=0 -close_fd_mask=3)" '1064 1064'

	warning="fuzz-cov: cannot see 1064 of the engine's counters; the figures in both leave them out"
	for words in '-o both ./unseen corpus' '-o both --lcov - ./unseen corpus' {modules,files,unreached,lcov}' both'; do
		# shellcheck disable=SC2086 # several words
		run -0 --separate-stderr fuzz-cov $words
		same "$stderr" "$warning"
	done
	run -0 fuzz-cov diff extra both
	contains "$output" 'cannot see 64 ' "$warning"
}

@test "nothing is said when it sees all, and no number is given when the engine gives none" {
	build_unseen
	same "$(ON_HEAP=5 unseen_in out ./unseen) $(unseen_in out ./unseen)" '5 0'
	run -0 --separate-stderr fuzz-cov -o out ./unseen corpus
	same "${#lines[@]} $stderr" '1 '

	clang -O0 -fsanitize-coverage=inline-bool-flag -c "$DATA/coverage/unseen.c"
	clang -fsanitize=fuzzer -o flags unseen.o
	same "$(unseen_in out ./flags)" null
	run -0 --separate-stderr fuzz-cov modules out
	same "$stderr" ''
}

@test "results that 0.1.0 has left open, and are added to" {
	build_unseen -DEXTRA=64
	fuzz-cov -o out ./unseen corpus
	rm out/.fuzz-cov/unseen
	jq -c 'map(del(.go_edges))' out/.fuzz-cov/modules.json >modules.json
	mv modules.json out/.fuzz-cov
	run -0 --separate-stderr fuzz-cov functions out
	same "$stderr" ''
	same "$(fuzz-cov --json -o out ./unseen corpus | jq -c '[.known_inputs, .unseen_counters]')" '[1,64]'
}
