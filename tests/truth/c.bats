#!/usr/bin/env bats
# The builds of C and C++ that system/truth.bats leaves out.
# shellcheck disable=SC2086 # lists of kinds

load ../lib/truth

setup() {
	needs clang++-14 clang++-19
	truth_setup
}

teardown() {
	end_background
}

@test "clang 14, ASan: -O0 with libstdc++ and -O1 with libc++ have the same bugs" {
	plant $ANY_BUILD thrown $ASAN_ONLY leak huge
	build gnu clang++-14 -O0 -fsanitize=fuzzer,address
	build llvm clang++-14 -O1 -stdlib=libc++ -fsanitize=fuzzer,address -lc++ -lc++abi -l:libstdc++.so.6
	libfuzzer_builds_are_true
}

@test "UBSan: clang 14 at -O0 and clang 19 at -O2 have the same bugs" {
	plant $ANY_BUILD $CXX_ONLY $UBSAN_ONLY
	build old clang++-14 -O0 -fsanitize=fuzzer,undefined
	build new clang++-19 -O2 -fsanitize=fuzzer,undefined
	libfuzzer_builds_are_true
}

@test "clang 19, -O1, MSan" {
	plant $ANY_BUILD uninit
	build msan clang-19 -O1 -fsanitize=fuzzer,memory -x c
	libfuzzer_builds_are_true
}

@test "clang 14, -O2, no sanitizer" {
	plant $ANY_BUILD $CXX_ONLY
	build plain clang++-14 -O2 -fsanitize=fuzzer
	libfuzzer_builds_are_true
}

@test "AFL++, -O2, ASan" {
	needs afl-clang-fast++ afl-fuzz
	plant $ANY_BUILD $CXX_ONLY $ASAN_ONLY
	AFL_USE_ASAN=1 build afl afl-clang-fast++ -O2 -fsanitize=fuzzer
	aflpp_build_is_true
}
