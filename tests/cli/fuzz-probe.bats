#!/usr/bin/env bats

load ../lib/common

setup() {
	enter_scratch
}

@test "only the file that was asked for is left, and each failure has its line" {
	mkdir corpus
	prints_nothing fuzz-probe --leave proof "$PWD/corpus" "$PWD/corpus/not/yet"
	[[ -s proof ]]
	prints_nothing ls -A corpus
	run -1 fuzz-probe --leave gone/proof /proc "$PWD/corpus"
	same "${#lines[@]}" 2
	contains "$output" 'cannot write gone/proof: No such file' 'cannot write /proc: '
	run -2 fuzz-probe corpus
	run -2 fuzz-probe
}
