#!/usr/bin/env bats
# fuzz-cov on AFL++ builds, and fuzz-measure on their campaigns.
# shellcheck disable=SC2154,SC2016 # bats sets stderr, and background sets pid; $ORIGIN is for the loader

load ../lib/campaign
load ../lib/coverage
load ../lib/coverage-inputs

# build NAME FLAG...: the fuzzer of tests/data/coverage, with its linked library.
build() {
	afl-clang-fast -w -g "${@:2}" -o "$1" "$BUILT/target.c" -L"$BUILT" -llinked -Wl,-rpath,"$BUILT" 2>/dev/null
}

setup_file() {
	needs afl-clang-fast afl-fuzz afl-showmap
	export BUILT=$BATS_FILE_TMPDIR AFL_QUIET=1 MAIN=$DATA/coverage/afl-main.c
	cd "$BUILT" || return
	# AFL++'s driver begins with an input of its own, which starts with #.
	sed "s/case '#'/case '-'/" "$DATA/coverage/target.c" >target.c
	afl-clang-fast -g -O1 -fPIC -shared -o liblinked.so "$DATA/coverage/library.c"
	afl-clang-fast -g -O1 -fPIC -shared -DCLASSIFY=loaded_classify -o libloaded.so "$DATA/coverage/library.c"
	build plain -O0 "$MAIN"
	build loop -O1 -no-pie -fno-pie -DLOOP "$MAIN"
	build shared -O3 -DSHARED "$MAIN"
	build driver -O2 -fsanitize=fuzzer,address
}

setup() {
	campaign_setup
	mkdir corpus
}

teardown() {
	end_background
}

# line_of TEXT [FILE]
line_of() {
	grep -n -m 1 -F "$1" "$DATA/coverage/${2-target.c}" | cut -d : -f 1
}

# reached DIR: the functions of target.c that were.
reached() {
	fuzz-cov --json functions "$1" | jq -r 'select(.measured_edges > 0 and (.file | endswith("/target.c"))).function' |
		sort | xargs
}

# hits TABLE...: the counts that are not 0, in order.
hits() {
	cat "$@" | od -An -v -tu1 -w1 | awk '$1 > 0 { print $1 }' | xargs
}

# agrees_with_showmap BINARY [ARGUMENT]...: for each input, the same counts in the same order. The library's
# guards are numbered first. Both take the inputs in one order, since a loop's first turn has edges of its own.
agrees_with_showmap() {
	local input tables LC_ALL=C
	rm -rf out maps
	run -0 fuzz-cov --json -j 1 -o out -- "$1" corpus/* -- "${@:2}"
	same "$(counts)" '20 0 0'
	afl-showmap -q -r -t 60000 -i corpus -o maps -- "$@"
	for input in corpus/*; do
		tables=out/inputs/$(sha256sum <"$input" | cut -d ' ' -f 1)
		same "$(hits "$tables/liblinked.so.cov" "$tables/${1##*/}.cov")" "$(cut -d : -f 2 "maps/${input##*/}" | xargs)"
	done
	same "$(jq .measured_edges <<<"$output")" "$(cut -d : -f 1 maps/* | sort -u | wc -l)"
}

@test "each count is afl-showmap's, however the harness takes its inputs" {
	make_corpus corpus 21
	rm corpus/0 # afl-showmap skips an empty file
	agrees_with_showmap "$BUILT/plain"
	agrees_with_showmap "$BUILT/plain" a-word -x --input=@@
	agrees_with_showmap "$BUILT/loop"
	agrees_with_showmap "$BUILT/driver"
	agrees_with_showmap "$BUILT/shared"

	strip -o shared "$BUILT/shared"
	fuzz-cov -j 1 -o bare shared corpus/*
	diff -r -x .fuzz-cov out bare
}

@test "each query works, though there is no PC table" {
	put 1
	fuzz-cov -o old -- "$BUILT/plain" a-word --input=@@ corpus
	same "$(reached old)" 'LLVMFuzzerTestOneInput count_digit load obey'
	put A 7A
	fuzz-cov -o out --lcov out.info "$BUILT/plain" corpus

	same "$(fuzz-cov --json modules out | jq -r .table | xargs)" 'liblinked.so.cov plain.cov'
	same "$(fuzz-cov --json modules out | jq 'select(.table == "plain.cov").total_edges')" \
		$((0x$(objdump -h "$BUILT/plain" | awk '$2 == "__sancov_guards" { print $3 }') / 4))
	same "$(fuzz-cov --json files out | jq -r '.file | sub(".*/"; "")' | sort | xargs)" 'afl-main.c library.c target.c'
	contains "$(fuzz-cov unreached out)" never_called in_thread
	same "$(fuzz-cov --json inputs out "target.c:$(line_of 'void count_digit')" | jq -r .sha256 | sort)" \
		"$( (sha 1 && sha 7A) | sort)"
	contains "$(fuzz-cov --json diff old out | jq -r 'select(.change == "gained").function')" count_capital
	contains "$(<out.info)" FNDA:1,count_digit FNDA:0,never_called "DA:$(line_of 'sink = 2;'),0"
	fuzz-cov report out report
	contains "$(jq -r .function report/apart.jsonl)" never_called
}

@test "a crash keeps its edges, a hang keeps none, an exit is no failure, and no process is left" {
	put 1 '!' - '$' % A
	for harness in plain loop shared driver; do
		run -0 --separate-stderr fuzz-cov --json --budget 500ms -o "$harness" "$BUILT/$harness" corpus
		contains "$stderr" "$(sha -): it was killed by signal 6" "$(sha %): it hung for 500ms"
		lacks "$stderr" "$(sha '$')"
		[[ -s $harness/inputs/$(sha -).cov && -n $(hits "$harness/inputs/$(sha -).cov") && ! -e $harness/inputs/$(sha %).cov ]]
		[[ -n $(hits "$harness/inputs/$(sha A)/liblinked.so.cov") ]]
	done
	contains "$stderr" "$(sha '!'): AddressSanitizer: use-after-poison"
	same "$(counts)" '3 0 3'

	cp "$BUILT/loop" "stuck$$"
	background fuzz-cov --budget 1h -o killed "stuck$$" "corpus/$(sha %)"
	eventually test -e killed/total.cov
	pgrep -x "stuck$$" >/dev/null
	kill -KILL "$pid"
	eventually not pgrep -x -r D,R,S,T,t "stuck$$"
}

@test "an input fails only if it does so alone, and --isolate keeps a persistent harness from remembering" {
	put '*' + ,
	run -0 fuzz-cov --json -j 1 -o out "$BUILT/loop" "corpus/$(sha '*')" "corpus/$(sha +)"
	same "$(counts)" '2 0 0'
	for flag in --jobs=1 --isolate; do
		fuzz-cov -j 1 "$flag" -o "out$flag" "$BUILT/loop" "corpus/$(sha '*')" "corpus/$(sha ,)"
	done
	contains "$(fuzz-cov inputs out--jobs=1 "target.c:$(line_of 'sink = 7')")" "$(sha ,)"
	never_prints "$(sha ,)" fuzz-cov inputs out--isolate "target.c:$(line_of 'sink = 7')"
}

@test "a library that is loaded before the fork server is measured, and a later one says what to do" {
	put 1
	AT_START=$BUILT/libloaded.so fuzz-cov -o early "$BUILT/shared" corpus
	[[ -n $(hits early/by-module/libloaded.so.cov) ]]
	put '('
	export FIRST=$BUILT/libloaded.so
	run -0 fuzz-cov -o late "$BUILT/shared" corpus
	contains "$output" '1 failed' 'You must AFL_PRELOAD'
	run -0 env AFL_PRELOAD="$FIRST" fuzz-cov -o preloaded "$BUILT/shared" corpus
	contains "$output" '0 failed'
	[[ -n $(hits preloaded/by-module/libloaded.so.cov) ]]
}

# obstacle_comes_first FLAG...: in a build of afl-obstacle.c, stripped or not.
obstacle_comes_first() {
	local first behind
	afl-clang-fast -g -o obstacle "$@"
	rm -rf out bare report
	fuzz-cov -o out obstacle corpus
	fuzz-cov report out report
	first=$(head -n 1 report/blockers.jsonl)
	same "$(jq -r '"\(.function) \(.line) \(.input | startswith("corpus/"))"' <<<"$first")" \
		"LLVMFuzzerTestOneInput $(line_of '/* the obstacle' afl-obstacle.c) true"
	contains "$(jq -r 'select(.reason == "uncalled").function' report/apart.jsonl)" never_called after_the_choice
	same "$(jq -r .function report/apart.jsonl | sort | xargs)" 'after_the_choice never_called'
	same "$(jq -r 'select(.function == "after_the_choice").measured_edges' report/functions.jsonl)" 0

	# All that is said to lie behind it is of one function, but for the edges that lead there.
	behind=$(jq 'select(.function == "behind_the_obstacle").total_edges' report/functions.jsonl)
	(($(jq .edges <<<"$first") >= behind && $(jq .edges <<<"$first") <= behind + 2))

	strip -o stripped obstacle
	fuzz-cov -o bare stripped corpus
	same "$(fuzz-cov --json blockers bare | jq -sc '.[0] | [.address, .edges]')" "$(jq -c '[.address, .edges]' <<<"$first")"
}

@test "the obstacle is the first blocker, and not the start-up, the end of the loop or a function's neighbour" {
	put 12 12345678 123456789012345678901234
	for flags in "-O0 -DLOOP $MAIN" "-O1 -DSHARED -no-pie -fno-pie $MAIN" '-O2 -DLAZY -fsanitize=fuzzer,address'; do
		# shellcheck disable=SC2086 # the flags are words
		obstacle_comes_first "$DATA/coverage/afl-obstacle.c" $flags
		contains "$(fuzz-cov inputs out "afl-obstacle.c:$(line_of '/* a choice' afl-obstacle.c)")" "$(sha 12345678)"
	done
}

@test "the same holds where another compiler has made the guards, as Zig does for Lodestar" {
	put 12 12345678
	for level in -O0 -O2; do
		clang -g "$level" -fsanitize-coverage=trace-pc-guard -c "$DATA/coverage/afl-obstacle.c"
		obstacle_comes_first afl-obstacle.o -DSHARED "$MAIN"
	done
}

@test "a build without guards is refused with its cure, and a mixed one gets a warning" {
	put 1 abcdefghijklmnopqrstuvwxyz
	cp "$DATA/engines/planted.c" .
	AFL_LLVM_INSTRUMENT=CLASSIC afl-clang-fast -o classic planted.c
	afl-gcc -o gcc planted.c
	afl-clang-lto -o lto planted.c >/dev/null 2>&1
	for binary in classic gcc lto; do
		run -1 fuzz-cov -o out "./$binary" corpus
		contains "$output" "$binary is an AFL++ build without guards" 'afl-clang-fast and AFL_LLVM_INSTRUMENT=PCGUARD'
	done
	run -1 fuzz-cov -o out /bin/cat @@ corpus
	contains "$output" '@@ is only for an AFL++ build'
	run -1 env AT_START=missing.so fuzz-cov -o out "$BUILT/shared" corpus
	contains "$output" 'did not get as far as an input: missing.so' 'an AFL++ build that runs here'

	AFL_LLVM_INSTRUMENT=CLASSIC afl-clang-fast -fPIC -shared -o liblinked.so "$DATA/coverage/library.c"
	run -0 env LD_LIBRARY_PATH="$PWD" fuzz-cov -o out "$BUILT/plain" corpus
	contains "$output" 'some code of' 'has no guards'
}

has_fuzzed() {
	compgen -G 'state/campaigns/1/engine/default/queue/*src:*' >/dev/null
}

@test "a campaign is measured with the inputs that are still in its queue, and again once it has ended" {
	export AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1
	afl-clang-fast -g -o planted "$DATA/engines/planted.c"
	configure <<<"targets: {t: {engine: aflpp, command: [./planted, '@@', a-word], corpus: corpus}}"
	put a
	seeded=$(fuzz-cov --json -o seeded planted @@ corpus | jq .measured_edges)
	background fuzzctl run t >/dev/null
	eventually has_fuzzed
	same "$(find corpus -type f | wc -l)" 1
	(($(fuzz-measure --events t | jq -s '.[0].measured_inputs') > 1))

	kill -TERM "$pid"
	wait "$pid" || (($? == 1))
	unset AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES
	fuzz-measure t
	edges=$(fuzz-cov --json -o out planted @@ corpus | jq .measured_edges)
	holds 1 ".measured_edges == $edges and .measured_edges > $seeded and .measured_functions == 1"

	configure <<<"targets: {t: {engine: aflpp, command: [./planted, file], engine-args: [-f, file], corpus: corpus}}"
	run -1 fuzz-measure t
	contains "$output" 'the file that -f names'
}
