#!/usr/bin/env bats
# fuzzctl coverage: the kept report, its views, and the advice for a target that is stuck.
# shellcheck disable=SC2154 # bats sets stderr, and background sets pid

load ../lib/campaign

# build TOY [FLAG]...: ./TOY, from ./stuck.c.
build() {
	[[ -e stuck.c ]] || cp "$DATA/coverage/stuck.c" .
	clang -g -fsanitize=fuzzer -DTOY="$1" "${@:2}" -o "$1" stuck.c
}

setup() {
	needs clang
	campaign_setup
	mkdir seeds
	for byte in 0 7; do printf %s "$byte" >"seeds/$byte"; done
	configure <<<'targets: {t: {command: [./blocked, -runs=0], seeds: seeds}}'
	OBSTACLE=$(grep -n 'the obstacle' "$DATA/coverage/stuck.c" | cut -d: -f1)
}

teardown() {
	end_background
}

# covered JQ-FILTER ARGUMENT...
covered() {
	fuzzctl coverage --json "${@:2}" | jq -cr "$1"
}

is_stuck() {
	fuzzctl status --json "$1" | jq -e '.advice != null' >/dev/null
}

# until_stuck TARGET: fuzzes it for that long.
until_stuck() {
	background fuzzctl run "$1" >/dev/null 2>&1
	eventually is_stuck "$1"
	kill -TERM "$pid"
	wait "$pid" || (($? == 1))
}

@test "a target that never ran is measured on its seeds, again only once something has changed" {
	build blocked
	run -1 fuzzctl coverage --no-measure t
	contains "$output" 't has not been measured'
	contains "$(fuzzctl coverage)" never
	not test -e state/coverage

	run -0 fuzzctl coverage t
	contains "$output" 't, measured ' ' ago on 2 inputs.' "Reached: $(covered '"\(.measured_edges) of \(.total_edges)"' t) edges" \
		'that the harness never calls'
	lacks "$output" Missing
	same "$(stat -c %a state/coverage/t state/coverage/t/source-0.txt | xargs)" '770 660'
	local time edges behind
	read -r time edges behind < <(covered '"\(.time) \(.measured_edges) \(.blocked_edges)"' t)
	same "$(covered .time t)" "$time"
	[[ $(covered .time t --measure) > $time ]]

	run -0 fuzzctl coverage t --blockers
	contains "$output" "behind $PWD/stuck.c:$OBSTACLE in blocked" 'source: if (size * size == 25000000)' \
		'Work for a new harness' never_called
	local input
	input=$(covered 'select(.reason == "blocked") | .input' t --blockers --limit 1)
	cmp -s "$input" seeds/0 || cmp "$input" seeds/7

	head -c 5000 /dev/zero >seeds/long
	same "$(covered .measured_edges t --no-measure)" "$edges"
	(($(covered .measured_edges t) >= edges + behind / 2))
	time=$(covered .time t)
	build blocked -O1
	[[ $(covered .time t) > $time ]]
	rm seeds/long
	contains "$(fuzzctl coverage t --blockers --html site)" ' in blocked, inlined in LLVMFuzzerTestOneInput'
	contains "$(<site/index.html)" '>blocked, inlined in LLVMFuzzerTestOneInput<'
	prints_nothing ls -A state/staging
	prints_nothing fuzzctl list --json
}

@test "a rebuilt library is measured again, and what a killed measurement has left is removed" {
	echo 'int inner(int x) { return x > 3 ? x : 0; }' >library.c
	echo 'int inner(int); int LLVMFuzzerTestOneInput(const char *d, unsigned long n) { return inner(n) < 0; }' >main.c
	clang -g -fsanitize=fuzzer-no-link -shared -fPIC -o libinner.so library.c
	clang -g -fsanitize=fuzzer -o blocked main.c -L. -linner -Wl,-rpath,"$PWD"
	same "$(covered .total_functions t)" 2

	echo 'int added(void) { return 1; }' >>library.c
	clang -g -fsanitize=fuzzer-no-link -shared -fPIC -o libinner.so library.c
	mkdir -p state/staging/replay-killed/made
	touch -d yesterday state/staging/replay-killed
	same "$(covered .total_functions t)" 3
	prints_nothing ls -A state/staging
}

@test "files, functions, lcov and pages agree, and source stays text" {
	build blocked
	fuzzctl run t >/dev/null
	same "$(covered '"\(.file) \(.source)"' t --files)" "$PWD/stuck.c kept"
	holds 1 ".measured_edges == $(covered .measured_edges t) and .measured_functions == 2"
	run -0 fuzzctl coverage t --functions --limit 2
	contains "${lines[1]}" COVER FUNCTION
	contains "${lines[2]}" '0% ' growing
	contains "${lines[4]}" 'more; --limit 0'
	same "$(covered 'select(.measured_edges > 0) | .function' t --functions | sort | xargs)" 'LLVMFuzzerTestOneInput blocked'

	fuzzctl coverage t --lcov t.info --html site >/dev/null
	fuzzctl coverage t --lcov - | cmp - t.info
	same "$(sed -n 's/^LH://p' t.info)" "$(covered .measured_lines t)"
	contains "$(<site/index.html)" "href='file-0.html#L$OBSTACLE'" ">stuck.c:$((OBSTACLE + 1))</td>" never_called
	contains "$(grep "id='L$OBSTACLE'" site/file-0.html)" ' blocker' "<mark>blocker before stuck.c:$((OBSTACLE + 1))," 'size * size'
	contains "$(<site/file-0.html)" "class='unreached'" '&#60;b&#62;more'
	never_prints '<b>' cat site/file-0.html
	cp site/file-0.html site/file-9.html
	fuzzctl coverage t --html site >/dev/null
	same "$(ls site)" $'file-0.html\nindex.html'
	echo mine >site/index.html
	run -1 fuzzctl coverage t --html site
	same "$(<site/index.html)" mine

	# The campaign keeps the figures with which it ended.
	head -c 5000 /dev/zero >seeds/long
	holds 1 ".measured_edges < $(covered .measured_edges t)"
	holds 1 '.measurements | length == 1'
}

@test "changed or missing source and a stripped binary give what can be known" {
	build blocked
	echo '/* edited */' >>stuck.c
	run -0 fuzzctl coverage t --html site
	contains "$output" "Missing: the source file $PWD/stuck.c has changed"
	contains "$(<site/file-0.html)" 'has changed since it was compiled' "id='L$OBSTACLE' class='" '<mark>'

	rm stuck.c
	run -0 --separate-stderr fuzzctl coverage t --measure --blockers
	contains "$output" "stuck.c:$OBSTACLE in blocked"
	contains "$stderr" 'stuck.c cannot be found'

	local edges
	edges=$(covered .measured_edges t)
	strip blocked
	run -0 fuzzctl coverage t
	contains "$output" "Reached: $edges of" 'Missing: ' 'do not strip it'
	contains "$(fuzzctl coverage t --blockers)" ' behind blocked+0x'
	contains "$(fuzzctl coverage t --files)" 'No source file is known'
	run -1 fuzzctl coverage t --lcov t.info
	contains "$output" 'has no line numbers'

	rm blocked
	run -0 fuzzctl coverage t
	contains "$output" 'cannot measure t' 'may be out of date' "Reached: $edges of"
	run -1 fuzzctl coverage t --measure
}

@test "an AFL++ build is measured on its seeds, on the queue of its running engine, and on what that leaves" {
	needs afl-clang-fast afl-fuzz
	export AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1
	cp "$DATA/coverage/stuck.c" .
	AFL_QUIET=1 afl-clang-fast -g -O0 -fsanitize=fuzzer -DTOY=long_inputs -o afl stuck.c
	configure <<<'targets: {t: {engine: aflpp, command: [./afl], seeds: seeds, max-len: 16}}'
	local seeded
	seeded=$(covered .measured_edges t)
	((seeded > 0))

	background fuzzctl run t >/dev/null 2>&1
	has_grown() { (($(covered .measured_edges t) > seeded + 3)); }
	eventually has_grown
	same "$(find state/corpus/t/live -type f | wc -l)" 2
	kill -TERM "$pid"
	wait "$pid" || (($? == 1))
	has_grown
	configure <<<'targets: {t: {engine: aflpp, command: [./afl], seeds: seeds, max-len: 32}}'
	same "$(covered .max_len t)" 32
	# The engine would cut this seed, so it gets past nothing.
	head -c 100 /dev/zero >seeds/long
	run -0 fuzzctl coverage t --blockers
	contains "$output" ' in long_inputs' 'source: if (size >= 100)' "reached by: $PWD/state/corpus/t/live/" never_called
	same "$(covered 'select(.function == "body").measured_edges' t --functions)" 0
}

@test "bad usage, unknown targets and engines without tables are refused with the reason" {
	executable script <<<'exit 0'
	configure <<<'targets: {t: {engine: command, command: [./script], replayer: [./script]}}'
	run -1 fuzzctl coverage t
	contains "$output" 'the engine command has no sancov tables'
	contains "$(fuzzctl coverage)" 'not with its engine'
	run -1 fuzzctl coverage u
	contains "$output" "unknown target 'u'"
	for usage in --blockers 't u' 't --files --blockers' 't --limit 3' 't --files --limit -1' 't --json --lcov -'; do
		# shellcheck disable=SC2086 # words
		run -2 fuzzctl coverage $usage
	done
	run -2 fuzz-measure --report sometimes t
	run -2 fuzz-measure --report always --events t
}

@test "of what the sandbox leaves only a report's regular files are kept, and a damaged report is made again" {
	build blocked
	mkdir path
	# The symboliser runs within the report's sandbox, and so can stand for a target that has taken that over.
	executable path/llvm-symbolizer <<-END
		cd "\$(tr '\\0' '\\n' </proc/\$PPID/cmdline | tail -1)" && touch stray && eval "\$PLANT"
		exec $(command -v llvm-symbolizer) "\$@"
	END
	PATH=$PWD/path:$PATH PLANT=true fuzzctl coverage t
	not test -e state/coverage/t/stray
	local time
	time=$(covered .time t)
	for plant in "ln -sf $PWD/fuzzpipe.yaml source-7.txt" 'truncate -s 300M source-7.txt'; do
		PATH=$PWD/path:$PATH PLANT=$plant run -1 fuzzctl coverage t --measure
		contains "$output" 'cannot keep the report' source-7.txt
	done
	same "$(covered .time t)" "$time"

	PATH=$PWD/path:$PATH PLANT='mkdir -p summary.json' run -0 fuzzctl coverage t --measure
	contains "$output" 'Missing: no functions are counted' 'cannot write'
	never_prints Missing fuzzctl coverage t

	echo '[' >state/coverage/t/summary.json
	run -1 fuzzctl coverage t --no-measure
	contains "$output" 'it is damaged'
	(($(covered .measured_edges t) > 0))
}

@test "the timer's run measures a campaign that has ended, once, and drops the reports of targets that are gone" {
	build blocked
	configure <<<$'budget: {helpers: 1}\ntargets: {t: {command: [./blocked, -runs=0], seeds: seeds}}'
	fuzzctl run t >/dev/null
	fuzzctl run ./blocked -- -runs=0 >/dev/null
	fuzz-measure
	holds 1 '.measured_edges > 0'
	prints_nothing fuzz-measure --events
	same "$(covered '"\(.target) \(.campaign_id)"')" $'blocked 2\nt 1'
	fuzzctl state backup all.tar
	never_prints coverage/ tar -tf all.tar

	fuzzctl run t >/dev/null
	rm blocked
	run -0 fuzz-measure
	contains "$output" 'cannot measure campaign 3, of t'
	run -1 fuzz-measure t

	configure <<<'sources: [{compose: missing.yaml}]'
	fuzz-measure
	same "$(ls state/coverage)" $'blocked\nt'
	configure </dev/null
	fuzz-measure
	same "$(ls state/coverage)" blocked
}

@test "a blocker is named once the target is stuck, in every view, and a target that grows gets no advice" {
	build blocked
	build growing
	configure <<<'targets: {t: {command: [./blocked], seeds: seeds}, growing: {command: [./growing, -runs=2300000]}}'
	until_stuck t
	contains "$(fuzzctl status)" 't is stuck: no new edge in ' "'fuzzctl coverage t' finds out why"
	run -0 fuzzctl coverage t
	local advice
	advice=$(covered .advice.text t)
	contains "$advice" "edges lie behind stuck.c:$OBSTACLE in blocked, which no input gets past; add a seed"
	same "$(covered '.advice | [.kind, .file, .line]' t)" "[\"blocker\",\"$PWD/stuck.c\",$OBSTACLE]"
	contains "$output" "Stuck: $advice"
	contains "$(fuzzctl coverage)" "t is stuck: $advice"
	contains "$(fuzzctl status t)" "t is stuck: $advice"

	# No campaign has tried the cure yet.
	head -c 5000 /dev/zero >seeds/long
	same "$(covered .advice t)" null
	same "$(covered .advice t --measure)" null

	# The campaign lasts about a second, so a stall of the host after its last find is rightly a dry spell.
	ends_unadvised() { fuzzctl run growing >/dev/null && [[ $(covered .advice growing) == null ]]; }
	eventually ends_unadvised
	never_prints stuck fuzzctl status growing
}

@test "a target with many blockers and no seeds is told to get some, until it has" {
	build many_obstacles
	configure <<<'targets: {t: {command: [./many_obstacles]}}'
	until_stuck t
	same "$(covered .advice.kind t)" no-seeds
	contains "$(covered .advice.text t)" "it has no seeds, and reaches $(covered .measured_edges t) of" 'corpus import t'
	fuzzctl corpus import t seeds
	same "$(covered .advice.kind t --measure)" blocker
	build many_obstacles -O1
	same "$(covered .advice t)" null
}

@test "a target whose inputs are at the length limit is told to raise it" {
	build long_inputs
	configure <<<'targets: {t: {command: [./long_inputs], max-len: 8, seeds: seeds}}'
	until_stuck t
	same "$(covered '.advice | [.kind, .max_len, .inputs_at_limit > 0]' t)" '["length-limit",8,true]'
	contains "$(covered .advice.text t)" 'at the length limit of 8 bytes' ' in long_inputs; raise max-len'
	configure <<<'targets: {t: {command: [./long_inputs], max-len: 200, seeds: seeds}}'
	same "$(covered .advice t)" null
}

@test "a target that has reached all it can is told so, and of what only pointers lead to" {
	build exhausted
	configure <<<'targets: {t: {command: [./exhausted]}}'
	until_stuck t
	same "$(covered '[.advice.kind, .blocked_edges]' t)" '["nothing-left",0]'
	contains "$(covered .advice.text t)" 'nothing is left to reach' "write a harness for the $(covered .uncalled_edges t) "
	# libFuzzer saves no empty input, which alone takes the harness's one other edge.
	configure <<<'targets: {t: {command: [./exhausted], seeds: seeds}}'
	touch -d yesterday seeds/*
	contains "$(covered .advice.text t)" 'next to nothing is left' '(1 edge lies behind stuck.c:'

	build indirect
	configure <<<'targets: {t: {command: [./indirect], seeds: seeds}}'
	contains "$(fuzzctl coverage t --blockers | sed -n '/^What indirect calls hide/,$p')" '1 call through a pointer' handler
}

@test "a known bug that ends most runs is named, until it is fixed" {
	build frail
	configure <<<$'budget: {helpers: 1}\ntargets: {t: {command: [./frail], keep-going: true}}'
	until_stuck t
	same "$(covered '.advice | [.kind, .bug, .failed_runs >= 3]' t)" '["known-bug",1,true]'
	contains "$(fuzzctl status)" "most often bug 1 ($(fuzzctl bugs --json | jq -r .title)); fix that"
	fuzzctl bug fix 1
	not is_stuck t
}
