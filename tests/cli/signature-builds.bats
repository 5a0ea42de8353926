#!/usr/bin/env bats
# Signatures of what real builds of tests/data/faults print. Each report is named BUG--BUILD-INPUT.
# shellcheck disable=SC2016 # programs for awk

load ../lib/common

setup() {
	enter_scratch
	needs clang++ llvm-symbolizer
	cp "$DATA"/faults/* .
	mkdir reports
	local options
	options=external_symbolizer_path=$(command -v llvm-symbolizer):abort_on_error=1
	export ASAN_OPTIONS=$options:handle_abort=1 MSAN_OPTIONS=$options
	export UBSAN_OPTIONS=$options:print_stacktrace=1:halt_on_error=1
	ulimit -c 0
	# The C library's debugging information nearly doubles the symboliser's work, so only the first tests have it.
	export LLVM_SYMBOLIZER_OPTS=--debug-file-directory=/nonexistent
}

# record BUILD BUG...: runs ./BUILD on two inputs of each bug. Where several builds must agree, DIGITS gives each
# only one of the two.
record() {
	local bug digit
	for bug in "${@:2}"; do
		for digit in ${DIGITS:-1 2}; do
			printf %s "$bug $digit" >input
			not "./$1" input >"reports/$bug--$1-$digit" 2>&1
		done
	done
}

# record_arguments VARIANT 'BUG...' COMMAND...: the same, for a command whose argument is the input.
record_arguments() {
	local bug digit
	for bug in $2; do
		for digit in 1 2; do
			not "${@:3}" "$bug $digit" >"reports/$bug--$1-$digit" 2>&1
		done
	done
}

# Prints each distinct "BUG VALUE" of a key among the reports.
values() {
	fuzz-triage signature --target toy --json reports/* >signed &&
		jq -r "(.path | ltrimstr(\"reports/\") | split(\"--\")[0]) + \" \(.$1)\"" signed >pairs &&
		LC_ALL=C sort -u pairs
}

none_is_split_or_merged() {
	values signature >signatures
	prints_nothing awk 'bugs[$1]++ || signatures[$2]++' signatures
	same "$(values weak | cut -d' ' -f2 | uniq)" false
}

each_title_ends_in_its_function() {
	values title >titles
	prints_nothing awk '$(NF - 1) != "in" || $NF != $1' titles
}

# bats test_tags=slow
@test "a fault has one signature under ASan, UBSan, MSan and none, whatever the compiler and C++ library" {
	needs clang++-19 g++
	unset LLVM_SYMBOLIZER_OPTS
	any=({null,divide,claim,quit,range,key,codec,deep,twice}_{a,b})
	memory=({heap,copy,format,array,stale,lose}_{a,b})
	undefined=({array,sum,shift,header}_{a,b})
	clang++ -w -g -O0 -fsanitize=fuzzer,address kinds.cpp -o asan14
	g++ -w -g -O1 -DMAIN -fsanitize=address kinds.cpp -o asan-gcc
	clang++-19 -w -g -O2 -fsanitize=fuzzer,address kinds.cpp -o asan19
	clang++-19 -w -g -O2 -fsanitize=fuzzer,undefined -static-libstdc++ kinds.cpp -o ubsan19
	clang++ -w -g -O1 -fsanitize=fuzzer,undefined -stdlib=libc++ kinds.cpp -l:libstdc++.so.6 -o ubsan14
	clang++-19 -w -g -O1 -fsanitize=fuzzer,memory kinds.cpp -o msan19
	clang++ -w -g -O2 -fsanitize=fuzzer kinds.cpp -o plain14
	for build in asan14 asan19 asan-gcc; do record $build "${any[@]}" "${memory[@]}"; done
	for build in ubsan14 ubsan19; do record $build "${any[@]}" "${undefined[@]}"; done
	record msan19 {unset,null,claim,quit}_{a,b}
	record plain14 "${any[@]}"
	none_is_split_or_merged
	each_title_ends_in_its_function
}

@test "each kind of fault has one signature in two builds that differ in compiler and sanitizer" {
	needs clang++-19 g++
	unset LLVM_SYMBOLIZER_OPTS
	any=({null,divide,claim,quit,range,key,codec,deep,twice}_a)
	memory=({heap,copy,format,array,stale,lose}_a)
	clang++ -w -g -O0 -fsanitize=fuzzer,address kinds.cpp -o asan14
	g++ -w -g -O1 -DMAIN -fsanitize=address kinds.cpp -o asan-gcc
	clang++-19 -w -g -O2 -fsanitize=fuzzer,undefined -static-libstdc++ kinds.cpp -o ubsan19
	DIGITS=1 record asan14 "${any[@]}" "${memory[@]}"
	DIGITS=2 record asan-gcc "${memory[@]}"
	DIGITS=2 record ubsan19 "${any[@]}" array_a
	record ubsan19 {sum,shift,header}_a
	none_is_split_or_merged
	each_title_ends_in_its_function
}

@test "a target without debugging information has a bug in each function" {
	needs clang++-19
	clang++-19 -w -O1 -fsanitize=fuzzer,address -static-libstdc++ kinds.cpp -o bare
	record bare {heap,copy,format,lose,twice,claim,quit,range,codec,deep}_a
	DIGITS=1 record bare {heap,copy,format,lose,twice,claim,quit,range,codec,deep}_b
	none_is_split_or_merged
	each_title_ends_in_its_function
}

@test "bugs that pass through an unknown library stay apart, and its own bug stays one" {
	mkdir -p third_party/zork
	cp zork.* third_party/zork
	clang++ -g -fsanitize=fuzzer,address user.cpp third_party/zork/zork.cpp -o vendored
	clang++ -fsanitize=address -shared -fPIC zork.cpp -o libzork.so
	clang++ -g -fsanitize=fuzzer,address user.cpp "$PWD/libzork.so" -o shared
	clang++ -fsanitize=address -c zork.cpp
	clang++ -g -fsanitize=fuzzer,address user.cpp zork.o -o static
	for build in vendored shared static; do
		rm -f reports/*
		record $build {placed,streamed,silent,lose,copy}_a
		DIGITS=1 record $build {placed,streamed,silent,lose,copy}_b
		none_is_split_or_merged
		each_title_ends_in_its_function
		rm reports/*
		record $build list map
		same "$(values title | cut -d' ' -f2- | uniq)" 'heap-buffer-overflow READ in zork::read_item'
		same "$(values signature | cut -d' ' -f2 | uniq | wc -l)" 1
	done
}

@test "a library that fails or allocates is seen through even among the target's own sources" {
	clang++ -g -fsanitize=fuzzer,address user.cpp zork.cpp -o mixed
	clang++ -fsanitize=fuzzer,address user.cpp zork.cpp -o bare
	record mixed {placed,streamed,lose}_{a,b}
	none_is_split_or_merged
	each_title_ends_in_its_function
	record mixed silent_{a,b}
	none_is_split_or_merged
	rm reports/*
	record bare {placed,streamed,silent,lose}_{a,b}
	none_is_split_or_merged
	each_title_ends_in_its_function
}

@test "so is one whose names give nothing away" {
	mkdir support
	cat >support/odd.c <<-'END'
		#include <assert.h>
		#include <stdlib.h>
		static void gasp(void) { __builtin_trap(); }
		static void spill(void) { gasp(); }
		void oops(void) { spill(); }
		static void *fetch(void) { return malloc(8); }
		void grab(void) { fetch(); }
		void insist(int cond) { assert(cond); }
	END
	cat >toy.c <<-'END'
		#include <string.h>
		void oops(void), grab(void), insist(int);
		#define TWO(kind, call) void kind##_a(void) { call; } void kind##_b(void) { call; }
		TWO(stop, oops()) TWO(lose, grab()) TWO(claim, insist(0))
		#define CALL(f) if (size > strlen(#f) && !memcmp(data, #f, strlen(#f))) f();
		int LLVMFuzzerTestOneInput(const char *data, size_t size) {
		    CALL(stop_a) CALL(stop_b) CALL(lose_a) CALL(lose_b) CALL(claim_a) CALL(claim_b)
		    return 0;
		}
	END
	cp support/odd.c .
	clang -g -fsanitize=fuzzer,address toy.c support/odd.c -o apart
	clang -g -fsanitize=fuzzer,address toy.c odd.c -o beside
	record apart {stop,lose,claim}_{a,b}
	record beside {stop,claim}_{a,b}
	none_is_split_or_merged
	values title >titles
	prints_nothing awk '$NF != $1' titles
}

@test "a function of the C library does not count, whether or not the compiler marks its interceptor" {
	needs clang-19
	cat >toy.c <<-'END'
		#include <stdlib.h>
		#include <sys/stat.h>
		#include <time.h>
		#include <unistd.h>
		void status(void) { stat("/", malloc(4)); }
		void clock_face(void) { localtime_r(&(time_t){ 0 }, malloc(4)); }
		void where(void) { getcwd(malloc(1), 4096); }
		int LLVMFuzzerTestOneInput(const char *data, size_t size) {
		    if (size > 0) (*data == 's' ? status : *data == 'c' ? clock_face : where)();
		    return 0;
		}
	END
	for compiler in clang clang-19; do
		$compiler -w -g -fsanitize=fuzzer,address toy.c -o "by-$compiler"
		record "by-$compiler" status clock_face where
	done
	none_is_split_or_merged
	each_title_ends_in_its_function
}

@test "a site is the same for two inputs, with symbols or without, and differs between bugs" {
	clang++ -w -g -O1 -fsanitize=fuzzer,address kinds.cpp -o toy
	for symbolize in 1 0; do
		ASAN_OPTIONS+=:symbolize=$symbolize UBSAN_OPTIONS='' record toy {heap,copy,lose,claim,quit,range,deep}_{a,b}
		same "$(values site | grep -cE ' [0-9a-f]{16}$')" 14
		same "$(values site | cut -d' ' -f2 | sort -u | wc -l)" 14
	done
}

@test "a Rust method has one name under both manglings, demangled or not" {
	needs /usr/bin/rustc
	export RUST_BACKTRACE=1
	rustc=(/usr/bin/rustc -A warnings -g -C panic=abort -C force-unwind-tables=yes --crate-type staticlib)
	"${rustc[@]}" methods.rs -o legacy.a
	"${rustc[@]}" -C symbol-mangling-version=v0 methods.rs -o v0.a
	for build in legacy v0; do
		clang -no-pie -fsanitize=fuzzer,address $build.a -o $build
		ln -s $build $build-raw
		DIGITS=1 record $build name body skip peek field nest
		DIGITS=2 UBSAN_OPTIONS=demangle=0 record $build-raw name body skip peek field nest
	done
	grep -q ' in _R' reports/name--v0-raw-2
	grep -q ' in _ZN' reports/name--legacy-raw-2
	none_is_split_or_merged
	same "$(values title)" "body SEGV READ in methods::Reader::body
field panic: index out of bounds: the len is N but the index is N at methods.rs:14 in methods::Reader::field
name SEGV READ in methods::Reader::name
nest stack-overflow in methods::nest
peek SEGV READ in methods::Reader::peek
skip SEGV READ in methods::Reader::name"
}

@test "a generic Go function is one function for all types" {
	needs go
	go build -o inlined generic.go
	go build -gcflags='-N -l' -o plain generic.go
	record_arguments inlined 'top pick' ./inlined
	record_arguments plain 'top pick' ./plain
	none_is_split_or_merged
	same "$(values title)" 'pick panic: index out of range in main.pick
top panic: index out of range in main.(*stack).top'
}

@test "an exception of Node.js is a bug in its function" {
	needs node
	record_arguments node 'name size json magic nest' node errors.js
	none_is_split_or_merged
	values title >titles
	prints_nothing awk '$NF != $1 && $NF != "Reader." $1' titles
}

@test "so is one whose message has several lines, as that of its assert module" {
	needs node
	cat >claims.js <<-'END'
		const assert = require("assert");
		function equal(n) { assert.deepStrictEqual([n], [0]); }
		function truthy(n) { assert(n == 0); }
		function wordy(n) { throw new Error(`bad record\n${n}`); }
		const [name, n] = process.argv[2].split(" ");
		({ equal, truthy, wordy })[name](n);
	END
	record_arguments node 'equal truthy wordy' node claims.js
	none_is_split_or_merged
	each_title_ends_in_its_function
}

@test "a plain or static build under fuzz-trace has the signatures of an ASan build" {
	needs g++
	bugs=({null,divide,claim,quit,range,codec,deep,twice}_{a,b})
	clang++ -w -g -O1 -fsanitize=fuzzer,address kinds.cpp -o asan
	g++ -w -g -O1 -DMAIN kinds.cpp -o plain
	g++ -w -g -O0 -DMAIN -static kinds.cpp -o static
	DIGITS=1 record asan "${bugs[@]}"
	for build in plain static; do
		printf '#!/bin/sh\nexec fuzz-trace replay -- ./%s "$@"\n' $build >traced-$build
		chmod +x traced-$build
		DIGITS=2 record traced-$build "${bugs[@]}"
	done
	none_is_split_or_merged
	each_title_ends_in_its_function
}
