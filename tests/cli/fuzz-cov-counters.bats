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
	for text in 0 g o x; do printf %s "$text" >"corpus/$text"; done
	# The first input may be credited with Go's start.
	run -0 fuzz-cov --json -j 1 -o out mixed corpus/{0,g,o,x}
	same "$(jq .total_edges <<<"$output")" $((in_c + in_go))

	cmp -n "$in_c" "$(table_of g)" "$(table_of o)"
	run -1 cmp -i "$in_c" "$(table_of g)" "$(table_of o)"
	run -1 cmp -i "$in_c" "$(table_of g)" "$(table_of x)"

	run -0 --separate-stderr fuzz-cov --json functions out
	same "$(jq -r '"\(.function) \(.measured_edges > 0)"' <<<"$output" | xargs)" 'LLVMFuzzerTestOneInput true classify_last false'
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
