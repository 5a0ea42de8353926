#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# fuzzctl run as a gate for a pull request.

load ../lib/campaign

setup() {
	needs clang
	campaign_setup
	configure <<<'budget: {helpers: 1}'
}

teardown() {
	end_background
}

# build PATH [MACRO]...
build() {
	local macros=("${@:2}") built=$BATS_FILE_TMPDIR/records${*:2}
	[[ -e $built ]] || clang -g -O0 -no-pie -fsanitize=fuzzer,address "${macros[@]/#/-D}" -o "$built" "$DATA/gate/records.c" || return
	install -D "$built" "$1"
}

# seeds INPUT...: so that a short run is sure to meet them.
seeds() {
	local input
	mkdir -p state/corpus/records/live
	for input; do printf %s "$input" >"state/corpus/records/live/$input"; done
}

@test "the gate passes a change that keeps an old bug, although its function has a new name" {
	build base/records OLD
	build new/records OLD READ_NAME=read_label
	seeds n0 v
	run -0 fuzzctl run new/records --baseline base/records --for 3s
	contains "$output" 'READ in read_label' 'Bug 1 is let through: the baseline has it too.'
	holds 1 '.exit_reason == "duration_reached"'

	run -1 fuzzctl run new/records --for 1m
}

@test "the gate fuzzes on past an old bug, and fails at the new one behind it" {
	build base/records OLD
	build new/records OLD BEHIND
	seeds n0 v
	run -1 --separate-stderr fuzzctl run new --baseline base --for 10m --json
	same "$(jq -c .gate <<<"$output")" '{"new_bugs":[2],"old_bugs":[1],"hardly_tested":false}'
	same "$(campaign-db bugs --json | jq -r .title)" 'heap-buffer-overflow READ in read_name
heap-buffer-overflow WRITE in write_value'
	holds 1 '.exit_reason == "stopped"'
}

@test "a new fault with the signature of an old one fails the gate" {
	build base/records OLD
	build new/records OLD BESIDE
	seeds n0 n1
	run -1 fuzzctl run new/records --baseline base --for 4s
	contains "$output" 'Bug 1 is new: the baseline does not have it.'
}

@test "the baseline runs with its own libraries, and not with the change's" {
	echo 'int entry(void *, long); int LLVMFuzzerTestOneInput(void *d, long n) { return entry(d, n); }' >harness.c
	for side in base:NONE change:OLD; do
		mkdir -p "${side%:*}"/{lib,out}
		clang -g -fPIC -shared -fsanitize=address -DLLVMFuzzerTestOneInput=entry "-D${side#*:}" \
			-o "${side%:*}/lib/librecords.so" "$DATA/gate/records.c"
	done
	clang -no-pie -fsanitize=fuzzer,address -o base/out/records harness.c -Lbase/lib -lrecords
	cp base/out/records change/out
	seeds n0
	LD_LIBRARY_PATH=/else:/job@2:$PWD/change/lib run -1 fuzzctl run change/out --baseline base/out --for 10m
	contains "$output" 'Bug 1 is new'
}

@test "the baseline reads its own files, also through a variable that only a library knows" {
	echo 'char *getenv(const char *); char *place(void) { return getenv("DATA_FILE"); }' >place.c
	echo 'char *place(void); int open(char *, int); long read(int, char *, long); void abort(void); static char c;
		int LLVMFuzzerTestOneInput(char *d, long n) { read(open(place(), 0), &c, 1); if (n && *d == c) abort(); return 0; }' >records.c
	mkdir base change && printf x >base/data && printf n >change/data
	clang -fPIC -shared -o libplace.so place.c
	clang -g -no-pie -fsanitize=fuzzer,address -o base/records records.c "$PWD/libplace.so"
	cp base/records change
	seeds n0
	DATA_FILE=$PWD/change/data run -1 fuzzctl run change/records --env "HERE=$PWD" --baseline base --for 10m
	contains "$output" 'Bug 1 is new'
}

@test "a fuzzer that dies of an old bug at every start passes, and is said to be hardly tested" {
	echo 'void abort(void); int LLVMFuzzerTestOneInput(void *d, long n) { abort(); }' >dying.c
	clang -g -no-pie -fsanitize=fuzzer,address -o dying dying.c
	run -0 --separate-stderr fuzzctl run ./dying --baseline dying --for 10m --retries 1
	contains "$output" 'dying was hardly tested'
}

@test "a finding whose input does not fail again is let through, and counted" {
	echo 'void abort(void); static int runs; int LLVMFuzzerTestOneInput(void *d, long n) { if (++runs == 1000) abort(); return 0; }' >tired.c
	clang -g -no-pie -fsanitize=fuzzer,address -o tired tired.c
	run -0 fuzzctl run ./tired --baseline tired --for 2s
	findings=$(campaign-db crashes --json | jq -s length)
	((findings > 0))
	contains "$output" "Let through, since the input did not fail again: $findings of the findings."
}

@test "a baseline that gives no verdict, as on a busy host, lets no bug through" {
	build new/records OLD
	configure <<<$'budget: {helpers: 1}\ndefaults: {sandbox: false}'
	mkdir base
	# The same signal twice in a row would count as the program's own way to fail.
	executable base/records <<<"if mkdir $PWD/turn; then kill -TERM \$\$; else rmdir $PWD/turn && kill -KILL \$\$; fi"
	seeds n0
	run -1 fuzzctl run new --baseline base --for 2s
	contains "$output" 'not all bugs of records could be judged: the host is too busy'
}

@test "--new-only fails for a bug that the state does not know, or knows as fixed" {
	build records OLD
	seeds n0
	run -1 fuzzctl run ./records --new-only --for 10m
	contains "$output" 'Bug 1 is new.'
	seeds n0
	run -0 fuzzctl run ./records --new-only --for 2s
	contains "$output" 'Bug 1 is let through: it was known.'
	fuzzctl bug fix 1
	seeds n0
	run -1 fuzzctl run ./records --new-only --for 10m
}

@test "a folder's fuzzers share the time, and a finding in one does not keep the next from its turn" {
	configure </dev/null
	build out/records OLD
	build_steady out/steady && cp out/steady out/third
	echo notes >out/README
	seeds n0
	run -1 --separate-stderr fuzzctl run out --for 6s --json
	same "$(jq -r .target <<<"$output" | xargs)" 'records steady third'
	# Each gets an equal part of what those before it have left, however slow they were, and at least a second.
	jq -es 'def has_share($left; $sharers): .duration_seconds - ([$left / $sharers, 1] | max) | fabs < 0.01;
		map(.run_seconds) as [$first, $second] |
		(.[0] | has_share(6; 3)) and (.[1] | has_share(6 - $first; 2)) and (.[2] | has_share(6 - $first - $second; 1))' <<<"$output"

	run -2 fuzzctl run out -- -max_len=9
	contains "$output" 'a folder needs --for or --until'
	run -78 fuzzctl run home --for 1s
	contains "$output" "$PWD/home holds no fuzzer"
}

@test "a signal ends the run of a whole folder" {
	configure </dev/null
	mkdir out && build_steady out/first && build_steady out/second
	background fuzzctl run out --for 1h
	eventually holds first '.state == "running"'
	kill "$pid" && wait "$pid"
	same "$(campaign-db list --json | jq -r .target)" first
}

@test "a gate that is stopped before each fuzzer has had its turn does not pass" {
	mkdir out && build_steady out/first && build_steady out/second
	background fuzzctl run out --new-only --for 1h 2>said
	eventually holds first '.state == "running"'
	kill "$pid"
	wait "$pid" || status=$?
	same "$status" 1
	same "$(grep -c 'stopped before second had its turn' said)" 1
}

@test "a baseline that is missing or cannot run never lets a bug through" {
	build new/records OLD
	run -78 fuzzctl run new --baseline base --for 1s
	contains "$output" 'cannot read the baseline base'
	run -2 fuzzctl run new --baseline new/records --for 1s
	contains "$output" 'needs a folder as its baseline'

	mkdir base
	seeds n0
	run -1 fuzzctl run new --baseline base --for 10m
	contains "$output" 'the baseline has no records, so each bug of that fuzzer counts as new'
	executable base/records <<<'exit 127'
	seeds n0
	run -1 fuzzctl run new --baseline base --for 10m

	configure </dev/null
	run -78 fuzzctl run new --new-only --for 1s
	contains "$output" 'need triage'
}

@test "the example workflow's commands pass an old bug and fail a new one" {
	needs git
	unset FUZZPIPE_CONFIG
	export RUNNER_TEMP=$PWD/temp XDG_STATE_HOME=$PWD/temp/state FUZZ_FOR=3s
	step() { sed -n "/- name: $1\$/,/^      - /s/^          \([^ ].*\)/\1/p" "$TOP/examples/pull-request.yml" | grep -v '^[A-Za-z_]*: '; }
	for side in base change; do
		git init -q "$side" && cp "$DATA/gate/records.c" "$side"
		printf '%s\n' fuzzers: '	mkdir -p out && clang -g -no-pie -fsanitize=fuzzer,address -DOLD $(MORE) -o out/records records.c' >"$side/Makefile"
	done
	bash -ec "$(step Build)"
	bash -ec "$(step Fuzz)"

	sed -i '1i MORE = -DBEHIND' change/Makefile
	bash -ec "$(step Build)"
	FUZZ_FOR=10m run -1 bash -ec "$(step Fuzz)"
	bash -ec "$(step Report)"
	jq -e '.runs[0].results | any(.message.text | test("write_value")) and
		all(.locations[0].physicalLocation.artifactLocation.uri == "records.c")' change/bugs.sarif
	grep -rq write_value change/bugs
}
