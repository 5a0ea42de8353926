#!/usr/bin/env bats
# fuzz-cov's blockers and reports, on real libFuzzer binaries.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common
load ../lib/coverage

setup() {
	enter_scratch
	cp "$DATA/coverage/obstacles.c" "$DATA/coverage/reasons.cc" .
}

# measure_obstacle N COMPILER [FLAG]...: builds ./target, fuzzes it, and measures its corpus into ./cov.
measure_obstacle() {
	rm -rf corpus cov && mkdir corpus
	"$2" -g -fsanitize=fuzzer "${@:3}" -DOBSTACLE="$1" -o target obstacles.c
	./target -seed=1 -runs=10000 -len_control=0 -max_len=256 corpus 2>/dev/null
	fuzz-cov -o cov --totals-only -j 1 target corpus >/dev/null
}

# measure_reasons [FLAG]...
measure_reasons() {
	rm -rf corpus cov && mkdir corpus
	printf 0 >corpus/handler
	printf 'lib?' >corpus/near
	build_library clang liblinked.so
	clang++ -g -fsanitize=fuzzer,address "$@" -o target reasons.cc -L. -llinked -Wl,-rpath,"$PWD"
	fuzz-cov -o cov --totals-only -j 1 target corpus >/dev/null
}

# lines_of TEXT FILE: their numbers, as JSON.
lines_of() {
	grep -n -e "$1" "$2" | cut -d : -f 1 | jq -sc
}

# blockers_hold FILTER [JQ-ARGUMENT]...: the filter gets the array of all that is printed.
blockers_hold() {
	# shellcheck disable=SC2094 # the first is the query
	fuzz-cov --json blockers cov >blockers
	jq -es "${@:2}" "$1" blockers >/dev/null || {
		cat blockers
		return 1
	}
}

each_unreached_edge_has_one_reason() {
	blockers_hold "last | .blocked_edges + .indirect_edges + .uncalled_edges + .startup_edges + .other_edges ==
		$(fuzz-cov --json modules cov | jq -s 'map(.total_edges - .measured_edges) | add') and .other_edges >= 0"
}

# ten_obstacles_come_first COMPILER [FLAG]...
ten_obstacles_come_first() {
	local n
	for n in {1..10}; do
		echo "obstacle $n"
		measure_obstacle "$n" "$@"
		# shellcheck disable=SC2016 # for jq
		blockers_hold '
			(first | .reason == "blocked" and (.line | IN($lines[])) and .file == $file and (.function | startswith("read_body"))) and
			(map(select(.reason == "uncalled")) | map(.function) == ["encode"]) and last.uncalled_edges > last.blocked_edges' \
			--argjson lines "$(lines_of "obstacle $n:" obstacles.c)" --arg file "$PWD/obstacles.c"
	done
}

@test "each of ten obstacles is the first blocker, in C at -O1" {
	ten_obstacles_come_first clang -O1
}

@test "each of ten obstacles is the first blocker, in C at -O2 with ASan" {
	ten_obstacles_come_first clang -O2 -fsanitize=address
}

@test "each of ten obstacles is the first blocker, in C++ at -O1 with UBSan" {
	ten_obstacles_come_first clang++ -x c++ -std=c++17 -O1 -fsanitize=undefined
}

@test "each of ten obstacles is the first blocker, in C++ at -O2 with clang 19" {
	ten_obstacles_come_first clang++-19 -x c++ -O2
}

@test "a blocker's input gets to the branch, and what lies behind is what opening it reaches" {
	measure_obstacle 8 clang -O2 -fsanitize=address -no-pie -fno-pic
	fuzz-cov --json blockers cov | head -1 >first
	[[ $(sha256sum <"$(jq -r .input first)") == "$(jq -r .input_sha256 first)  -" ]]
	run -0 gdb -nx -batch -readnever -ex "break *$(jq -r .address first)" -ex run --args target "$(jq -r .input first)"
	[[ $output == *'Breakpoint 1, '* ]]
	[[ $(jq .next_line first) == $(lines_of '^    read_records' obstacles.c | jq first) ]]
	[[ $(fuzz-cov blockers cov | sed -n 3p) == *" obstacles.c:$(jq .next_line first) "* ]]

	before=$(fuzz-cov --json modules cov | jq .measured_edges)
	export READ_THE_RECORDS=1
	./target -seed=1 -runs=50000 -max_len=256 -close_fd_mask=2 corpus 2>/dev/null
	gained=$(($(fuzz-cov --json -o opened --totals-only target corpus | jq .measured_edges) - before))
	((gained <= $(jq .edges first) && 10 * gained >= 9 * $(jq .edges first)))
}

@test "calls are followed into a library, and pointers, handlers and start-up are no blockers" {
	for flags in -O0 '-O2 -fno-plt' '-O1 -no-pie -fno-pic' '-O1 -fcf-protection -Wl,-z,ibtplt,-z,pack-relative-relocs'; do
		echo "$flags"
		# shellcheck disable=SC2086 # several flags
		measure_reasons $flags
		# shellcheck disable=SC2016 # for jq
		blockers_hold 'def named($reason): map(select(.reason == $reason).function);
			(first | .line == $lines[0] and .edges > $library and .input == "corpus/near") and
			(named("blocked") | index("need_tables") | not) and
			named("indirect") == ["second_handler"] and named("uncalled") == ["unused"] and
			(last | .indirect_calls == 1 and .startup_edges >= 4 and .other_edges >= 3)' \
			--argjson lines "$(lines_of 'the blocker' reasons.cc)" \
			--argjson library "$(fuzz-cov --json modules cov | jq 'select(.table == "liblinked.so.cov").total_edges')"
		each_unreached_edge_has_one_reason
	done

	run -0 --separate-stderr fuzz-cov --limit 1 blockers cov
	[[ $stderr == '' ]]
	[[ ${lines[2]} == *" $PWD/reasons.cc:$(lines_of 'the blocker' reasons.cc | jq first) "*' corpus/near '*' LLVMFuzzerTestOneInput' ]]
	[[ ${lines[3]} == 'Edges to which no call from the harness leads, as work for a new harness: '* ]]
	[[ ${lines[5]} == *' unused' && ${lines[7]} == 'Calls through pointers in the code that ran: 1' ]]
}

@test "the branches by which FUZZ chooses a target are no blockers" {
	printf x >input
	for flags in -O0 '-O2 -fsanitize=address'; do
		# shellcheck disable=SC2086 # several flags
		clang++ -std=c++17 -g -fsanitize=fuzzer $flags -o target "$DATA/coverage/dispatch.cc"
		FUZZ=second fuzz-cov -o cov --totals-only target input
		# shellcheck disable=SC2016 # for jq
		blockers_hold 'first.line == $lines[0] and last.other_edges > 4 * first.edges' \
			--argjson lines "$(lines_of 'the blocker' "$DATA/coverage/dispatch.cc")"
		each_unreached_edge_has_one_reason
	done
}

@test "a stripped binary has the same blockers, by address" {
	measure_obstacle 1 clang -O2 -fsanitize=address
	fuzz-cov --json blockers cov | jq -c 'del(.function, .file, .line, .next_file, .next_line, .inlined_in)' >expected
	strip target
	rm -r cov
	fuzz-cov -o cov --totals-only -j 1 target corpus
	run -0 --separate-stderr fuzz-cov --json blockers cov
	[[ $stderr == *'/target has no line numbers; build it with -g, and do not strip it' ]]
	[[ $output == "$(<expected)" ]]
	run -0 fuzz-cov blockers cov
	[[ $output == *" $PWD/target+$(jq -rs first.address expected) "* ]]

	fuzz-cov report cov report
	jq -e '.blockers > 0 and .measured_edges > 0 and (.total_lines | not) and (.notes[0] | test("no line numbers"))' report/summary.json
}

@test "for another architecture, the functions that ran are listed with their own unreached edges" {
	measure_obstacle 9 clang -O1
	rm target
	# e_machine becomes that of 64-bit Arm.
	printf '\xb7' | dd of="$(echo cov/.fuzz-cov/build/*.elf)" bs=1 seek=18 conv=notrunc status=none
	run -0 --separate-stderr fuzz-cov --json blockers cov
	[[ $stderr == 'fuzz-cov: only code for x86-64 can be decoded; so no call is followed, '* ]]
	jq -es '(first | .edges > 0 and .line > 0 and .input) and last == {blockers: (length - 1)}' <<<"$output"
}

@test "with no symboliser, no record of first inputs, or no input, blockers says what it can" {
	measure_obstacle 6 clang -O1
	rm cov/.fuzz-cov/build/*.first
	run -0 --separate-stderr fuzz-cov --json --symboliser ./absent blockers cov
	[[ $stderr == *'cannot run ./absent'* ]]
	jq -es 'first | .edges > 50 and .address and (.line or .input | not)' <<<"$output"

	head -c "$(stat -c %s cov/total.cov)" /dev/zero >cov/by-module/target.cov
	run -0 --separate-stderr fuzz-cov --json blockers cov
	[[ $output == '{"blockers":0}' && $stderr == *'no input has reached any edge'* ]]
}

@test "a damaged copy of the binary does not bring blockers down" {
	measure_reasons -O1
	rm target liblinked.so
	copy=cov/.fuzz-cov/build/$(fuzz-cov --json modules cov | jq -r 'select(.table == "liblinked.so.cov").build_id').elf
	cp "$copy" sound
	for seed in {1..8}; do
		perl -0777 -pe "srand $seed; for my \$i (1 .. 60) { substr(\$_, rand length, 1) = chr rand 256 }" sound >"$copy"
		fuzz-cov report cov "report-$seed"
		jq -e '.blockers > 0' "report-$seed/summary.json"
	done
}

# source_state [OPTION]...: what a new report says of obstacles.c.
source_state() {
	rm -rf report
	fuzz-cov "$@" report cov report 2>warnings
	jq -r 'select(.file | endswith("/obstacles.c")).source' report/files.jsonl
}

@test "a report agrees with the queries, and holds the source" {
	measure_obstacle 1 clang -O1
	[[ $(source_state) == kept && ! -s warnings ]]
	cmp report/source-0.txt obstacles.c
	cmp report/coverage.lcov <(fuzz-cov lcov cov)
	cmp <(jq -c 'del(.id, .source)' report/files.jsonl) <(fuzz-cov --json files cov)
	cmp <(jq -c 'del(.file_id)' report/functions.jsonl) <(fuzz-cov --json functions cov)
	cmp <(jq -c 'del(.file_id)' report/{blockers,apart}.jsonl) <(fuzz-cov --json blockers cov | head -n -1)
	cmp <(jq -r '.[] | "DA:\(.[0]),\([.[1], 1] | min)"' report/lines-0.json) <(grep ^DA: report/coverage.lcov)
	jq -e '.total_edges - .measured_edges == .blocked_edges + .uncalled_edges and .notes == []' report/summary.json

	run -1 fuzz-cov report cov report
	[[ $output == 'fuzz-cov: report is not empty; name a new directory' ]]
}

@test "a report holds only the source that was compiled, wherever that now is" {
	measure_obstacle 1 clang -O1 -gz
	touch -d tomorrow obstacles.c
	[[ $(source_state) == kept ]]

	mkdir -p "moved/${PWD##*/}" other
	mv obstacles.c "moved/${PWD##*/}"
	[[ $(source_state) == missing ]]
	grep -q "obstacles.c cannot be found or read" warnings
	echo 'another file of that name' >other/obstacles.c
	touch -d 2001-01-01 other/obstacles.c
	[[ $(source_state --source-dir other) == changed && ! -e report/source-0.txt && -s report/lines-0.json ]]
	jq -e '.notes[0] | test("has changed since the build")' report/summary.json
	[[ $(source_state --source-dir other --source-dir moved) == kept ]]

	mkfifo obstacles.c
	[[ $(source_state) == missing ]]
	rm obstacles.c && truncate -s 5M obstacles.c
	[[ $(source_state) == too-large ]]
}

@test "without checksums, source that is newer than the binary counts as changed" {
	measure_obstacle 1 clang -O1 -gdwarf-4
	touch -d '2 days ago' obstacles.c
	touch -d yesterday target
	rm -r cov && fuzz-cov -o cov --totals-only target corpus
	rm target
	[[ $(source_state) == kept ]]
	touch -d '1 hour ago' obstacles.c
	[[ $(source_state) == changed ]]
}

@test "no file is shown in place of another of the same name" {
	mkdir -p src/dependency corpus
	echo 'int own(int x) { return x > 3 ? x : 0; }' >src/util.c
	echo 'int other(int x) { return x > 5 ? x : 0; }' >src/dependency/util.c
	printf '\n\nint third(int x) { return x > 7 ? x : 0; }\n' >src/dependency/short.c
	echo 'int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { return 0; }' >src/main.c
	touch -d yesterday src/*.c src/short.c corpus/empty
	for version in 4 5; do
		clang "-gdwarf-$version" -fsanitize=fuzzer "-fdebug-prefix-map=$PWD=/nowhere" -o "target$version" \
			src/{main,util}.c src/dependency/*.c
	done
	rm -r src/dependency
	for version in 4 5; do
		fuzz-cov -o "cov$version" "target$version" corpus
		fuzz-cov --source-dir src report "cov$version" "report$version"
		[[ $(jq -r 'select(.source == "kept").file' "report$version/files.jsonl" | xargs) == '/nowhere/src/main.c /nowhere/src/util.c' ]]
		[[ $(jq -r 'select(.file | endswith("dependency/util.c")).source' "report$version/files.jsonl") == missing ]]
	done
}
