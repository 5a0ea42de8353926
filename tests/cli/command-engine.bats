#!/usr/bin/env bats
# The command engine, with Go.
# shellcheck disable=SC2154,SC2016 # background sets pid; scripts for other shells

load ../lib/campaign

setup_file() {
	needs go
	cd "$BATS_FILE_TMPDIR" || return
	cp "$DATA/engines/parse_test.go" .
	printf 'module parse\ngo 1.18\n' >go.mod
	GOCACHE=$TOP/build/go-cache GOFLAGS=-buildvcs=false go test -c -fuzz=. -o parse.test
}

setup() {
	campaign_setup
	mkdir -p package/testdata/fuzz/FuzzPick
	cp "$BATS_FILE_TMPDIR/parse.test" "$TOP/examples/go-replayer" package
}

teardown() {
	end_background
}

# go_target FUNCTION
go_target() {
	configure <<-END
		budget: {helpers: 1}
		targets:
		  go:
		    engine: command
		    directory: package
		    command: package/parse.test -test.fuzz=$1 -test.fuzzcachedir={corpus} -test.parallel={cpus}
		    artifacts: package/testdata/fuzz/$1
		    replayer: [package/go-replayer, parse.test, $1]
	END
}

@test "Go's lines become figures" {
	go_target FuzzSteady
	background fuzzctl run go
	eventually holds 1 '.executions > 0 and .corpus_inputs > 0 and .state == "running"'
	[[ -d state/corpus/go/live/FuzzSteady ]]
}

@test "Go's failures become one bug and do not stop its restarts, and the project's own inputs stay" {
	go_target FuzzPick
	printf 'go test fuzz v1\nstring("regression")\n' >package/testdata/fuzz/FuzzPick/committed
	background fuzzctl run go --keep-going
	eventually holds 1 '[.attempts[] | select(.reason == "finding")] | length >= 2'
	eventually sh -c 'campaign-db bugs --json | grep -q .'
	kill -TERM "$pid"
	wait "$pid" || true
	same "$(field 1 .retry_count) $(ls package/testdata/fuzz/FuzzPick)" '0 committed'
	run -0 campaign-db bugs --json
	same "${#lines[@]}" 1
	contains "$(jq -r .title <<<"$output")" 'index out of range' pick
	run -1 grep -rq regression state/campaigns/1/artifacts
}

@test "an engine that we do not know runs too, and without a replayer the cure is named" {
	executable odd <<<'echo -n boom >"$OUT/found"; echo "$1"; exit 3'
	configure <<<'targets: {t: {engine: command, command: [./odd, "{cpus} {other}"], env: {OUT: "{artifacts}"}}}'
	run -1 fuzzctl run t
	same "$(reasons 1) $(field 1 .crash_count) $(fuzzctl logs 1)" 'finding 1 1 {other}'
	run -125 fuzz-exec t odd
	contains "$output" 'name a command for that in replayer:'
	run -78 fuzz-exec --merge out t odd
	contains "$output" 'has no minimiser'
}

@test "an input that any engine saves again spends no retry, and a failure without one does" {
	executable again <<<'[[ ! -e $1/enough ]] && echo -n boom >"$2/found"; exit 3'
	configure <<<'targets: {t: {engine: command, command: [./again, "{corpus}", "{artifacts}"]}}'
	background fuzzctl run t --keep-going --retries 0
	eventually holds 1 '.attempt_count > 3'
	holds 1 '.retry_count == 0 and .crash_count == 1 and .attempts[2].reason == "finding"'
	# Each start waits for a second.
	holds 1 '[.attempts[].started_at | sub("[.].*"; "Z") | fromdate] | .[3] - .[0] >= 3'
	eventually sh -c "! ps -o stat= --ppid $pid | grep -q Z"
	touch state/corpus/t/live/enough
	eventually holds 1 '.state == "failed"'
}

@test "an input of the corpus on which any engine fails at each start is set aside" {
	executable picky <<<'! grep -qs boom "$1"/* || { echo -n boom >"$2/found"; exit 3; }; echo PASS'
	executable replay <<<'! grep -q boom "$1"'
	mkdir seeds && echo -n boom >seeds/one
	configure <<<'targets: {t: {engine: command, command: [./picky, "{corpus}", "{artifacts}"], replayer: ./replay, seeds: seeds}}'
	run -1 fuzzctl run t --keep-going --retries 0
	contains "$output" "$PWD/seeds/one fails at each start"
	same "$(reasons 1)" 'finding completed'
}

@test "a failing file in Go's testdata is named" {
	go_target FuzzPick
	printf 'go test fuzz v1\nstring("\\x80")\n' >package/testdata/fuzz/FuzzPick/committed
	sed -i 's/-test.fuzz=/-test.run=^$ &/' fuzzpipe.yaml
	run -78 fuzzctl run go --keep-going
	contains "$output" 'fails on testdata/fuzz/FuzzPick/committed' 'index out of range'
}
