#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr, and background sets pid

load ../lib/triage

setup() {
	export INPUT_TIMEOUT=60
	triage_setup
	printf fine >fine
	printf a >$'a bad; $(one)\n'
}

teardown() {
	end_background
}

gives_verdict() {
	run "$@"
	((status != 75))
}

@test "it gives the engine's output and status, and leaves nothing" {
	run -0 fuzz-exec --budget 1m letters fine fine
	contains "$output" 'Running 2 inputs'
	run -77 fuzz-exec --budget 1m letters fine a\ bad*
	contains "$output" "letter != 'a'"
	prints_nothing ls -A state/staging
	prints_nothing campaign-db crashes --json
}

@test "a campaign's id brings its environment, also for a bare binary from another directory" {
	printf e >fragile
	mkdir elsewhere
	cp letters elsewhere/bare
	configure </dev/null
	env -C elsewhere fuzzctl run ./bare --env FRAGILE=1 --env TOKEN=hush -- -runs=1
	run -77 fuzz-exec 1 fragile
	run -77 fuzz-exec bare fragile
	run -0 fuzz-exec --print 1
	contains "$output" "env -C $PWD/elsewhere FRAGILE=1 "
	same "${output##* /}" "${PWD#/}/elsewhere/bare -rss_limit_mb=1638 -close_fd_mask=0 -timeout=60 \"\$PWD/input\""
	lacks "$output" hush
	triage_configure </dev/null
	run -0 fuzz-exec --budget 1m letters fragile
}

@test "it is confined as the campaign is" {
	executable letters <<<"echo 'INFO: Seed: 1'; ls $PWD/state/found && exit 1; touch $PWD/mark; cat \"\${@: -1}\""
	run -0 fuzz-exec --budget 1m letters fine
	contains "$output" 'Read-only file system' fine
	[[ ! -e mark ]]
}

@test "a helper that others keep from half of a core still tells a hang" {
	needs taskset
	executable letters <<<"echo 'INFO: Seed: 1'; while :; do :; done"
	core=$(taskset -cp $$ | sed 's/.*[ ,-]//')
	for _ in 1 2 3; do background taskset -c "$core" setsid sh -c 'while :; do :; done'; done
	run -75 taskset -c "$core" fuzz-exec --budget 250ms letters fine
	eventually gives_verdict taskset -c "$core" fuzz-exec --helper --budget 250ms letters fine
	same "$status" 124
}

@test "a hang is 124, and what it has started goes with it" {
	executable letters <<<"echo 'INFO: Seed: 1'; setsid sleep 600$$ & wait"
	eventually gives_verdict fuzz-exec --budget 1s letters fine
	same "$status" 124
	contains "$output" 'fuzz-exec: hung: '
	run -1 pgrep -f "^sleep 600$$"

	background fuzz-exec --budget 1h letters fine
	eventually pgrep -f "^sleep 600$$"
	kill -TERM "$pid"
	wait "$pid" || true
	run -1 pgrep -f "^sleep 600$$"
	prints_nothing ls -A state/staging
}

@test "what cannot run says why" {
	run -78 fuzz-exec leters fine
	contains "$output" "the nearest is 'letters'"
	run -78 fuzz-exec 7 fine
	contains "$output" 'there is no campaign 7'
	run -125 fuzz-exec letters missing
	contains "$output" 'cannot read missing'
	run -2 fuzz-exec letters
	executable letters <<<'echo "ERROR: no such module"; exit 1'
	run -125 fuzz-exec letters fine
	contains "$output" 'did not get as far as the input: ERROR: no such module'
}
