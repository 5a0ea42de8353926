#!/usr/bin/env bats
# fuzzpipe fuzzes its own parsers.

load ../lib/campaign

setup() {
	campaign_setup
}

@test "each of our harnesses is a target, and runs as a confined campaign without a finding" {
	mkdir out
	for source in "$TOP"/tests/fuzz/*.c; do
		name=$(basename "$source" .c)
		ln -s "$TOP/build/fuzz/$name" out
		[[ ! -e ${source%.c}.dict ]] || cp "${source%.c}.dict" out
		printf '[libfuzzer]\nseed = 1\nruns = 300\n' >"out/$name.options"
		names+=("$name")
	done
	configure <<<'sources: [{directory: out}]'
	same "$(fuzz-targets --json | jq -r .name | xargs)" "${names[*]}"

	for name in "${names[@]}"; do
		run -0 fuzzctl run "$name"
		contains "$output" '0 findings.'
		lacks "$output" unconfined
		holds "$name" '.exit_reason == "completed" and .executions >= 300 and .coverage_edges > 10'
	done
}
