#!/usr/bin/env bats
# Three builds of the ground truth: with a few kinds of bug, which every change must pass, and with all that
# they can detect. "make truth" adds tests/truth/.
# shellcheck disable=SC2086 # lists of kinds

load ../lib/truth

setup() {
	truth_setup
}

teardown() {
	end_background
}

# Each of these takes the kinds to plant.
asan_is_true() {
	needs clang++-19
	plant "$@"
	build asan clang++-19 -O2 -fsanitize=fuzzer,address
	libfuzzer_builds_are_true
}

ubsan_is_true() {
	needs clang++-14
	plant "$@"
	build ubsan clang++-14 -O1 -fsanitize=fuzzer,undefined
	libfuzzer_builds_are_true
}

aflpp_is_true() {
	needs afl-clang-fast++ afl-fuzz
	plant "$@"
	build afl afl-clang-fast++ -O1 -fsanitize=fuzzer
	aflpp_build_is_true
}

@test "clang 19, -O2, ASan, libstdc++: three kinds" {
	asan_is_true heap claim thrown
}

@test "clang 14, -O1, UBSan: one kind" {
	ubsan_is_true overflow
}

@test "AFL++, -O1, no sanitizer: two kinds" {
	aflpp_is_true null quit
}

# bats test_tags=slow
@test "clang 19, -O2, ASan, libstdc++: every kind" {
	asan_is_true $ANY_BUILD $CXX_ONLY $ASAN_ONLY leak huge
}

# bats test_tags=slow
@test "clang 14, -O1, UBSan: every kind" {
	ubsan_is_true $UBSAN_ONLY null divide
}

# bats test_tags=slow
@test "AFL++, -O1, no sanitizer: every kind" {
	aflpp_is_true $ANY_BUILD $CXX_ONLY
}
