#!/usr/bin/env bats
# The part of the ground truth that every change must pass. "make truth" adds tests/truth/.
# shellcheck disable=SC2086 # lists of kinds

load ../lib/truth

setup() {
	truth_setup
}

teardown() {
	end_background
}

@test "clang 19, -O2, ASan, libstdc++" {
	needs clang++-19
	plant $ANY_BUILD $CXX_ONLY $ASAN_ONLY leak huge
	build asan clang++-19 -O2 -fsanitize=fuzzer,address
	libfuzzer_builds_are_true
}

@test "clang 14, -O1, UBSan" {
	needs clang++-14
	plant $UBSAN_ONLY null divide
	build ubsan clang++-14 -O1 -fsanitize=fuzzer,undefined
	libfuzzer_builds_are_true
}

@test "AFL++, -O1, no sanitizer" {
	needs afl-clang-fast++ afl-fuzz
	plant $ANY_BUILD $CXX_ONLY
	build afl afl-clang-fast++ -O1 -fsanitize=fuzzer
	aflpp_build_is_true
}
