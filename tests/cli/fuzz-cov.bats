#!/usr/bin/env bats
# fuzz-cov, on real libFuzzer binaries. ORACLE_INPUTS says how many inputs gdb is asked about.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common
load ../lib/coverage
load ../lib/coverage-inputs

setup_file() {
	export BUILT=$BATS_FILE_TMPDIR/built
	build_target clang "$BUILT"
}

setup() {
	enter_scratch
	target=$BUILT/target
	mkdir corpus
}

teardown() {
	end_background
}

same_tables() {
	diff -r -x .fuzz-cov "$1" "$2"
}

line_of() {
	grep -n -m 1 -F "$1" "$DATA/coverage/target.c" | cut -d : -f 1
}

agrees_with_gdb() {
	local count=${ORACLE_INPUTS:-8}
	export AT_START=$1/libloaded.so
	make_corpus corpus "$count"
	ask_gdb "$1/target" corpus oracle
	same "$(find oracle -name '*.cov' | wc -l)" $((3 * count))
	(($(cat oracle/*/libloaded.so.cov | tr -d '\0' | wc -c) > count))
	fuzz-cov -o out "$1/target" corpus
	for folder in oracle/*; do diff -r "$folder" "out/inputs/${folder##*/}"; done

	mkdir stripped
	for file in target liblinked.so libloaded.so; do strip -o "stripped/$file" "$1/$file"; done
	AT_START=stripped/libloaded.so fuzz-cov -o bare stripped/target corpus
	same_tables out bare
}

@test "each table is gdb's, for a program and its libraries, stripped or not" {
	agrees_with_gdb "$BUILT"
}

@test "the same holds with a newer clang" {
	build_target clang-19 new
	agrees_with_gdb "$PWD/new"
}

@test "and for a library that only some inputs load" {
	put '(abc' '(xyz' abc
	FIRST=$BUILT/libloaded.so ask_gdb "$target" corpus oracle
	same "$(find oracle -name libloaded.so.cov | wc -l)" 2
	FIRST=$BUILT/libloaded.so fuzz-cov -o out -j 1 "$target" corpus
	for folder in oracle/*; do diff -r "$folder" "out/inputs/${folder##*/}"; done
}

# processes_of COMMAND...: how many fuzzers it starts.
processes_of() {
	ASAN_OPTIONS=detect_leaks=0 strace -o calls -e trace=memfd_create "$@" -o "$(mktemp -d -p .)" --totals-only "$target" corpus >/dev/null &&
		grep -c '"input"' calls
}

@test "inputs share a process, and there is one for each core allowed" {
	make_corpus corpus 200
	core=$(awk -F '[\t,-]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
	same "$(processes_of taskset -c "$core" fuzz-cov)" 1
	# One may use up its share of the inputs while the others still start, and is then replaced.
	[[ $(processes_of fuzz-cov -j 3) == [34] ]]
	if (($(nproc) > 1)) && ! grep -qs '^[0-9]' /sys/fs/cgroup/{cpu.max,cpu/cpu.cfs_quota_us}; then
		(($(processes_of fuzz-cov) > 1))
	fi
}

# bats test_tags=quick
@test "the joined tables and the totals follow from the others, whatever the order and the processes" {
	make_corpus corpus 40
	fuzz-cov -o out "$target" corpus
	same "$(cd out/by-module && echo *)" 'liblinked.so.cov target.cov'
	cat out/by-module/{liblinked.so,target}.cov | cmp - out/total.cov
	for folder in out/inputs/*/; do cat "$folder"{liblinked.so,target}.cov | cmp - "${folder%/}.cov"; done
	same "$(od -An -v -tu1 -w1 out/total.cov | xargs)" "$(cat out/inputs/*.cov | od -An -v -tu1 -w"$(wc -c <out/total.cov)" |
		awk '{ for (i = 1; i <= NF; i++) hit[i] += $i } END { for (i = 1; i <= NF; i++) print (hit[i] > 0) }' | xargs)"

	fuzz-cov -o backwards -j 1 "$target" corpus/{39..0}
	fuzz-cov -o isolated -j 3 --isolate "$target" corpus
	fuzz-cov -o totals --totals-only "$target" corpus
	same_tables out backwards
	same_tables out isolated
	cmp out/total.cov totals/total.cov
	[[ ! -e totals/inputs ]]
}

@test "more inputs than one process takes are all measured" {
	make_corpus corpus 4200
	run -0 fuzz-cov -o out --json --totals-only -j 1 "$target" corpus
	same "$(counts)" '4200 0 0'
}

# bats test_tags=quick
@test "--isolate keeps one input's state from the next" {
	put '*' ','
	fuzz-cov -o alone "$target" "corpus/$(sha ,)"
	fuzz-cov -o shared -j 1 "$target" "corpus/$(sha '*')" "corpus/$(sha ,)"
	fuzz-cov -o isolated -j 1 --isolate "$target" "corpus/$(sha '*')" "corpus/$(sha ,)"
	run -1 cmp -s {alone,shared}/"inputs/$(sha ,).cov"
	cmp {alone,isolated}/"inputs/$(sha ,).cov"
}

@test "libraries that inputs load have tables, and two of one name do not collide" {
	mkdir a b
	build_library clang a/libsame.so -DCLASSIFY=loaded_classify -DSHIFT=1
	build_library clang b/libsame.so -DCLASSIFY=loaded_classify -DSHIFT=2
	export FIRST=$PWD/a/libsame.so SECOND=$PWD/b/libsame.so
	printf '(abc' >corpus/1 && printf 'abc' >corpus/2 && printf ')abc' >corpus/3 && printf '(xyz' >corpus/4

	fuzz-cov -o out -j 1 "$target" corpus/{1..4}
	fuzz-cov -o backwards -j 1 --isolate "$target" corpus/{4..1}
	same_tables out backwards
	same "$(find out/by-module -name 'libsame.so-*.cov' | wc -l) $(find out/by-module -type f | wc -l)" '2 4'
	same "$(cd "out/inputs/$(sha abc)" && echo *)" 'liblinked.so.cov target.cov'
	fuzz-cov -o totals --totals-only -j 1 "$target" corpus/{1..4}
	diff -r {out,totals}/by-module

	build_library clang b/libsame.so -DCLASSIFY=loaded_classify -DSHIFT=3
	run -0 --separate-stderr fuzz-cov -o out --json "$target" corpus
	same "$(counts)" '4 0 0'
}

@test "under a read-only /proc the tables are the same, even those that must be written" {
	needs bwrap
	clang -g -O0 -c -fsanitize-coverage=inline-bool-flag,pc-table "$DATA"/coverage/{target,library}.c
	clang -fsanitize=fuzzer -o flags target.o library.o
	mkdir two
	printf 1 >two/a
	printf A >two/b
	confined=(bwrap --unshare-user --ro-bind / / --dev /dev --bind "$PWD" "$PWD")
	"${confined[@]}" fuzz-cov --try-host
	"${confined[@]}" fuzz-cov -o out -j 1 ./flags two
	fuzz-cov -o isolated --isolate ./flags two
	same "$(cd out && find . -name '*.cov' | sort | xargs cksum)" "$(cd isolated && find . -name '*.cov' | sort | xargs cksum)"
	run -2 fuzz-cov --try-host -o out ./flags two
}

@test "bool flags serve as counters do" {
	clang -g -O0 -c -fsanitize-coverage=inline-bool-flag,pc-table "$DATA"/coverage/{target,library}.c
	clang -fsanitize=fuzzer -o flags target.o library.o
	put 1 A
	fuzz-cov -o out -j 1 ./flags corpus
	fuzz-cov -o isolated --isolate ./flags corpus
	same_tables out isolated
	same "$(fuzz-cov inputs out "target.c:$(line_of 'count_digit(void)')" | cut -d ' ' -f 1)" "$(sha 1)"
}

# bats test_tags=quick
@test "known inputs are skipped, and a new build of any module starts afresh" {
	cp -r "$BUILT" build
	put 1 2
	fuzz-cov -o out --totals-only build/target corpus
	run -0 fuzz-cov -o out --json build/target corpus
	same "$(counts)" '2 0 0'
	put A
	run -0 fuzz-cov -o out --json build/target corpus corpus
	same "$(counts)" '1 5 0'

	build_library clang build/liblinked.so -DSHIFT=1
	run -0 --separate-stderr fuzz-cov -o out --json build/target "corpus/$(sha A)"
	contains "$stderr" 'another build'
	fuzz-cov -o fresh build/target "corpus/$(sha A)"
	same_tables out fresh

	truncate -s 1 out/by-module/target.cov
	run -1 fuzz-cov modules out
	contains "$output" 'damaged' 'measure again'
	fuzz-cov -o out build/target "corpus/$(sha A)"
	same_tables out fresh
}

has_saved() {
	[[ -e $1/.fuzz-cov/journal && $(wc -l <"$1/.fuzz-cov/journal") == "$2" ]]
}

@test "a run that is stopped or killed resumes, and keeps others out meanwhile" {
	make_corpus corpus 10
	printf %% >hangs
	fuzz-cov -o whole "$target" corpus
	for signal in TERM KILL; do
		background fuzz-cov -o "$signal" -j 1 --budget 1h "$target" corpus/{0..4} hangs corpus
		eventually has_saved "$signal" 5
		run -1 fuzz-cov -o "$signal" "$target" corpus
		contains "$output" 'another fuzz-cov'
		fuzzer=$(pgrep -P "$pid")
		kill -s "$signal" "$pid"
		not wait "$pid"
		eventually not grep -qs target "/proc/$fuzzer/cmdline"
		run -0 fuzz-cov -o "$signal" --json "$target" corpus
		same "$(counts)" '5 5 0'
		same_tables whole "$signal"
	done
}

@test "a kill or a full disk at any write leaves whole files, and the next run makes up for it" {
	put 1 A
	fuzz-cov -o whole "$target" corpus
	for fault in signal=KILL error=ENOSPC; do
		for ((nth = 1; ; nth++)); do
			rm -rf out
			ASAN_OPTIONS=detect_leaks=0 run strace -o /dev/null -e "inject=/^rename:$fault:when=$nth" \
				fuzz-cov -o out "$target" corpus
			((status != 0)) || break
			[[ $fault == signal* ]] || contains "$output" 'cannot write out/' 'No space left'
			for table in $(cd out && find . -name '*.cov' ! -path './.fuzz-cov/*'); do
				same "$(wc -c <"out/$table")" "$(wc -c <"whole/$table")"
			done
			fuzz-cov -o out "$target" corpus
			same_tables whole out
		done
		((nth > 10))
	done
}

@test "a new input does not pass for hung while known ones are skipped" {
	printf 2 >known
	printf 1 >new
	fuzz-cov -o out "$target" known
	mapfile -t many < <(yes known | head -n 50)
	# Each is read for at least 0.1 s, and four timeouts without a turn would end the new one.
	ASAN_OPTIONS=detect_leaks=0 run -0 --separate-stderr strace -o /dev/null -P "$PWD/known" -e inject=close:delay_exit=100ms \
		fuzz-cov -o out --json --budget 1s "$target" new "${many[@]}"
	same "$(counts)" '1 50 0'
}

# bats test_tags=quick
@test "an input that crashes, exits or hangs is reported, and costs no other its table" {
	make_corpus corpus 6
	fuzz-cov -o good "$target" corpus
	printf ! >overflows && printf '#' >aborts && printf '$' >exits && printf %% >hangs
	run -0 --separate-stderr fuzz-cov -o out -j 1 --budget 1s --json "$target" \
		corpus/0 overflows corpus/1 aborts corpus/2 exits hangs corpus
	same "$(counts)" '6 3 4'
	contains "$stderr" 'overflows: AddressSanitizer: heap-buffer-overflow' 'aborts: libFuzzer: deadly signal' \
		'exits: libFuzzer: fuzz target exited' 'hangs: it hung for 1s'
	for table in good/inputs/*.cov; do cmp "$table" "out/inputs/${table##*/}"; done
	[[ -s out/inputs/$(sha '#').cov && ! -e out/inputs/$(sha %).cov ]]
}

@test "an input is not blamed for the state that another left, and threads run" {
	printf '*' >corpus/1 && printf + >corpus/2 && printf '&' >corpus/3
	run -0 fuzz-cov -o out -j 1 --json "$target" corpus/{1..3}
	same "$(counts)" '3 0 0'
}

@test "empty inputs, odd names, links and nested folders work, and so do the fuzzer's flags" {
	mkdir -p 'corpus/a b/c' corpus/.git
	: >corpus/empty
	printf 1 >corpus/-runs=0 && printf 2 >$'corpus/a b/new\nline\e[31m' && printf 3 >$'corpus/a b/c/\xff'
	printf 4 >outside && printf 5 >corpus/.git/hidden && ln -s ../outside corpus/link && ln -s . corpus/loop
	mkfifo corpus/fifo
	truncate -s 65M corpus/huge
	run -0 --separate-stderr fuzz-cov -o corpus/out --json "$target" corpus
	same "$(counts)" '5 0 1'
	contains "$stderr" 'corpus/huge: it is larger than 64'
	[[ -s corpus/out/inputs/$(sha '').cov ]]
	run -0 fuzz-cov inputs corpus/out "target.c:$(line_of 'count_digit(void)')"
	same "${#lines[@]}" 4
	lacks "$output" $'\e'
	printf 6 >'corpus/back\nslash'
	fuzz-cov -o corpus/out "$target" corpus
	fuzz-cov --json inputs corpus/out "target.c:$(line_of 'count_digit(void)')" >found
	jq -es 'map(.path) | index("corpus/a b/new\nline\u001b[31m") and index("corpus/back\\nslash")' found
	same "$(jq -r '.path_base64 // empty' found | base64 -d)" $'corpus/a b/c/\xff'

	printf 1A >long
	fuzz-cov -o cut -- "$target" -max_len=1 -fork=2 long
	cmp "cut/inputs/$(sha 1A).cov" "corpus/out/inputs/$(sha 1).cov"
	PATH=$PATH:$BUILT fuzz-cov -o plain target -only_ascii=1 -jobs=2 -handle_abrt=1 -max_len=1 long --json
	same_tables cut plain
}

@test "what cannot be measured gets a message with the cure, and spoils nothing" {
	put 1
	fuzz-cov -o out "$target" corpus
	cp -r out before
	refuses() {
		run -1 fuzz-cov -o out "$1" corpus
		contains "$output" "${@:2}"
	}
	refuses /bin/true 'no sancov counters' -fsanitize=fuzzer
	refuses /bin/cat 'no sancov counters'
	printf '#!/bin/sh\n' >script && refuses script 'is a script' 'name the fuzzer binary'
	head -c 100000 "$target" >short && refuses short 'cut off' 'build it again'
	head -c 20 "$target" >short && refuses short 'cut off'
	clang -fsanitize=fuzzer-no-link,address -x c -o plain - <<<'int main(void) { return 0; }'
	refuses plain 'did not get as far' 'a libFuzzer binary'
	refuses corpus 'not an ELF file'
	refuses missing 'No such file'
	cp "$target" lonely && refuses lonely 'did not get as far' liblinked.so
	chmod -x lonely && refuses lonely 'cannot run lonely: Permission denied'
	run -1 fuzz-cov -o out "$target" missing
	contains "$output" 'cannot read missing'
	ASAN_OPTIONS=detect_leaks=0 run -1 strace -f -o /dev/null -e trace=ptrace -e inject=ptrace:error=EPERM \
		fuzz-cov -o out "$target" corpus
	contains "$output" 'ptrace is forbidden' ptrace_scope
	diff -r before out

	mkdir -p mine/inputs
	run -1 fuzz-cov -o mine "$target" corpus
	contains "$output" 'mine/inputs is not ours'
	run -1 fuzz-cov -o corpus "$target" corpus
	run -2 fuzz-cov -o out "$target"
	run -2 fuzz-cov "$target" corpus
	run -2 fuzz-cov -o out --json --lcov - "$target" corpus
	run -2 fuzz-cov -o out --budget soon "$target" corpus
	run -1 fuzz-cov files corpus
	contains "$output" 'holds no coverage'
}

@test "a terminal is shown the progress of a long run" {
	printf %% >corpus/hangs
	background env TERM=xterm script -qfc "exec fuzz-cov -o out --budget 1h '$target' corpus" screen >/dev/null </dev/null
	eventually grep -qs '0 inputs measured, 0 known, 0 failed, 0 to come' screen
}

# bats test_tags=quick
@test "source coverage: files, functions, what is unreached, and lcov for genhtml" {
	put 1 x
	fuzz-cov -o out --lcov out.info "$target" corpus
	genhtml -q -o html out.info
	fuzz-cov lcov out | cmp - out.info
	contains "$(<out.info)" "SF:$DATA/coverage/target.c" FNDA:1,count_digit FNDA:0,count_capital FNDA:1,linked_classify \
		"DA:$(line_of 'count_digit();'),1" "DA:$(line_of 'count_capital();'),0"

	same "$(fuzz-cov --json files out | jq -r '"\(.file) \(.measured_functions)/\(.total_functions)"')" \
		"$DATA/coverage/library.c 1/1"$'\n'"$DATA/coverage/target.c 3/8"
	same "$(fuzz-cov --json functions out | jq -s 'map(.measured_edges) | add')" "$(tr -d '\0' <out/total.cov | wc -c)"
	same "$(fuzz-cov --json modules out | jq -s 'map(.total_edges) | add')" "$(wc -c <out/total.cov)"
	same "$(fuzz-cov --json unreached --limit 2 out | jq -r .function | xargs)" 'load never_called'
	run -0 fuzz-cov unreached out
	contains "$(grep count_capital <<<"$output")" 0% 0/1 "target.c:$(line_of 'count_capital(void)')" count_capital
}

# What genhtml 2 insists on, and Debian 12's does not: a function starts on a line that has a count,
# and has been reached just if a line has been, from there to the next function.
functions_agree_with_lines() {
	awk -F '[:,]' '
		$1 == "FN" { start[$3] = $2; starts[$2]; if (NF != 3) exit 1 }
		$1 == "FNDA" { hit[start[$3]] += $2 }
		$1 == "DA" { if ($2 in starts) within = $2; lines[within] += $3 }
		$1 == "end_of_record" {
			for (line in starts) if (!(line in lines) || !hit[line] != !lines[line]) exit 1
			delete starts; delete hit; delete lines; within = 0
		}' "$1"
}

@test "C++ has its functions in their files, also with -gline-tables-only, in a form that every genhtml takes" {
	put 1 AB
	for flags in '-g -O0' '-g -O2' '-gline-tables-only -O1'; do
		# shellcheck disable=SC2086 # two words
		clang++ $flags -fsanitize=fuzzer -o nested "$DATA/coverage/nested.cc"
		fuzz-cov -o out --lcov out.info ./nested corpus
		genhtml -q -o html out.info
		functions_agree_with_lines out.info
		contains "$(<out.info)" FNDA:1,LLVMFuzzerTestOneInput FNH:2
		same "$(fuzz-cov --json files out | jq -r '"\(.file) \(.measured_functions)/\(.total_functions)"')" "$DATA/coverage/nested.cc 2/3"
		# Only -g says on which line a function starts.
		[[ $flags != '-g '* ]] || same "$(fuzz-cov --json inputs out nested.cc:4 | jq -r .sha256)" "$(sha AB)"
	done
}

@test "in an optimised build, inlined functions are counted and marked" {
	build_target clang fast -O2
	put '&'
	fuzz-cov -o out fast/target corpus
	same "$(fuzz-cov --json functions out | jq -r 'select(.function | test("obey|OneInput")) | .inlined, .measured_edges > 0' | xargs)" \
		'false true true true'
}

# bats test_tags=quick
@test "the inputs that reach a line, or why that cannot be told" {
	put 1 A 2B
	fuzz-cov -o out "$target" corpus
	same "$(fuzz-cov --json inputs out "coverage/target.c:$(line_of 'count_capital();')" | jq -r .path | sort)" \
		"$(printf 'corpus/%s\n' "$(sha A)" "$(sha 2B)" | sort)"
	run -0 fuzz-cov inputs out "target.c:$(line_of 'sink = 2')"
	same "$output" ''
	run -1 fuzz-cov inputs out "target.c:$(line_of 'a digit')"
	contains "$output" 'no edge begins' "$(line_of 'count_digit(void)') and $(line_of 'count_capital(void)')"
	run -1 fuzz-cov inputs out arget.c:1
	run -2 fuzz-cov inputs out target.c
	fuzz-cov -o totals --totals-only "$target" corpus
	run -1 fuzz-cov inputs totals "target.c:$(line_of 'count_capital();')"
	contains "$output" 'without --totals-only'
}

# bats test_tags=quick
@test "diff shows functions gained and lost, even after the binary has been replaced" {
	cp -r "$BUILT" build
	put 1 A
	fuzz-cov -o old build/target "corpus/$(sha 1)"
	fuzz-cov -o new build/target "corpus/$(sha A)"
	run -0 fuzz-cov --json diff old new
	same "$(jq -r 'select(.function) | .change, .function' <<<"$output" | xargs)" 'gained count_capital lost count_digit'
	same "$(jq -r "select(.line == $(line_of 'count_digit();')).change" <<<"$output")" lost
	prints_nothing fuzz-cov --json diff old old

	build_library clang build/liblinked.so -DSHIFT=1
	fuzz-cov -o new build/target "corpus/$(sha A)"
	rm -r build
	same "$(fuzz-cov --json diff old new | jq -r '.change, .function' | xargs)" 'gained count_capital lost count_digit'

	build_target clang moved "-fdebug-prefix-map=$TOP=/elsewhere"
	fuzz-cov -o new moved/target "corpus/$(sha A)"
	same "$(fuzz-cov --json diff old new | jq -r '.change, .function' | xargs)" 'gained count_capital lost count_digit'
}

@test "without line numbers or a symbolizer, the tables are written and the cure is named" {
	put 1
	mkdir bare
	for file in target liblinked.so; do strip -o "bare/$file" "$BUILT/$file"; done
	run -1 fuzz-cov -o out --lcov out.info bare/target corpus
	contains "$output" 'build it with -g'
	[[ -s out/total.cov && ! -e out.info ]]
	fuzz-cov -o out --lcov out.info "$target" corpus
	run -1 fuzz-cov --symboliser ./missing files out
	contains "$output" 'install llvm'
}
