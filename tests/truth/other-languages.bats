#!/usr/bin/env bats

load ../lib/truth

setup() {
	truth_setup
}

teardown() {
	end_background
}

@test "Rust, under libFuzzer" {
	needs /usr/bin/rustc clang
	plant index unwrap overflow null hang
	/usr/bin/rustc --edition 2021 -g -C opt-level=1 -C overflow-checks=yes -C panic=abort -C force-unwind-tables=yes \
		-C passes=sancov-module -C llvm-args=-sanitizer-coverage-level=3 -C llvm-args=-sanitizer-coverage-inline-8bit-counters \
		-C llvm-args=-sanitizer-coverage-pc-table --crate-type staticlib -o planted.a "$DATA/truth/planted.rs"
	clang -no-pie -fsanitize=fuzzer,address -o out/rust planted.a
	libfuzzer_builds_are_true
}

@test "Go" {
	needs go
	export GOCACHE=$TOP/build/go-cache
	plant index null divide thrown hang
	cp -r "$DATA/truth/go" planted
	by_seeds planted/testdata/fuzz/FuzzPlanted 'go test fuzz v1\nstring("%s")\n'
	fuzz FuzzPlanted <<<'sources: [{go: planted}]'
	list_is_true
}
