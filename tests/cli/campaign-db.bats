#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr, and background sets pid

load ../lib/campaign

setup() {
	campaign_setup
}

teardown() {
	end_background
}

quick_run() {
	fuzzctl run "${BINARY:-$TOYS/steady}" "$@" -- -runs=2000 -seed=1 >/dev/null
}

# artifact FILE KIND [MORE-KEYS]
artifact() {
	jq -nc --arg path "$PWD/$1" --arg kind "$2" --arg sum "$(sha256sum <"$1" | cut -d' ' -f1)" \
		"{event: \"artifact\", time: \"2026-01-02T03:04:05Z\", \$path, \$kind, size: 1, sha256: \$sum} + {${3-}}"
}

@test "a host that has never fuzzed has empty answers, and is left as it is" {
	prints_nothing campaign-db list --json
	prints_nothing campaign-db crashes --json
	prints_nothing fuzzctl stop --all
	campaign-db metrics | promtool check metrics
	run -1 campaign-db show 1
	same "$output" 'campaign-db: there is no campaign 1'
	[[ ! -e state ]]
}

@test "the database is versioned and in WAL mode, and a newer or foreign one is refused untouched" {
	quick_run
	same "$(sqlite3 state/fuzzpipe.db 'PRAGMA user_version' 'PRAGMA journal_mode' 'PRAGMA integrity_check' | xargs)" '3 wal ok'

	sqlite3 state/fuzzpipe.db 'PRAGMA user_version = 99'
	sum=$(sha256sum state/fuzzpipe.db)
	run -1 campaign-db ingest </dev/null
	contains "$output" 'has format 99' 'install a newer one'
	same "$(sha256sum state/fuzzpipe.db)" "$sum"

	rm state/fuzzpipe.db*
	sqlite3 state/fuzzpipe.db 'CREATE TABLE theirs (x)'
	run -1 campaign-db ingest </dev/null
	contains "$output" "another program's database"
	same "$(sqlite3 state/fuzzpipe.db .tables 'PRAGMA journal_mode' | xargs)" 'theirs delete'

	yes | head -c 9000 >state/fuzzpipe.db
	run -1 campaign-db list
	contains "$output" 'not a database'
}

@test "many writers may make the database at once" {
	for i in {1..12}; do
		echo "$i" >"$i"
		artifact "$i" crash 'target: "t"' >"$i.json"
	done
	printf '%s.json\n' {1..12} | xargs -P 12 -n 1 campaign-db ingest
	same "$(campaign-db crashes --json t | wc -l)" 12
}

@test "ingesting twice changes nothing, and a crash counts once for each campaign and content" {
	quick_run && quick_run
	echo same | tee a >b
	{
		artifact a crash 'campaign_id: 1'
		artifact b crash 'campaign_id: 1'
		artifact a crash 'campaign_id: 2'
		echo '{"event":"status","time":"2030-01-01T00:00:00Z","campaign_id":1,"executions":5000,"coverage_edges":7}'
		echo '{"event":"failure","time":"2030-01-01T00:00:01Z","campaign_id":1,"attempt":1,"kind":"crash","report":"boom"}'
		echo '{"event":"from-the-future","novel":true}'
	} >events
	campaign-db ingest <events
	once=$(sqlite3 state/fuzzpipe.db .dump)
	campaign-db ingest events events
	same "$(sqlite3 state/fuzzpipe.db .dump)" "$once"
	same "$(field 1 '[.crash_count, .executions, .coverage_edges, (.failures | length)] | join(" ")') $(field 2 .crash_count)" '1 5000 7 1 1'
	same "$(campaign-db metrics | metric 'fuzz_crash_total.*"crash"')" 2
	same "$(campaign-db crashes --json 2 | jq -c '[.target, .campaign_id, .path, .kind, .discovered_at]')" \
		"[\"steady\",2,\"$PWD/a\",\"crash\",\"2026-01-02T03:04:05.000Z\"]"

	campaign-db ingest <<<'{"event":"status","time":"2031-01-01T00:00:00Z","campaign_id":1,"executions":10,"coverage_edges":1}'
	same "$(field 1 '"\(.executions) \(.coverage_edges)"')" '5000 7'
}

@test "an input that was slow and then timed out is one crash, of the graver kind" {
	quick_run
	echo same | tee slow-unit-1 >timeout-1
	{ artifact slow-unit-1 slow && artifact timeout-1 timeout && artifact slow-unit-1 slow; } | campaign-db ingest --campaign 1
	same "$(field 1 '"\(.crash_count) \(.crashes[0].kind) \(.crashes[0].path)"')" "1 timeout $PWD/timeout-1"
}

@test "crashwatch's events find their campaign by their path, or are told their target" {
	quick_run
	echo 1 >state/campaigns/1/artifacts/leak-1
	mkdir elsewhere && echo 2 >elsewhere/crash-2
	crashwatch --once state/campaigns/1/artifacts | campaign-db ingest
	run -1 sh -c 'crashwatch --once elsewhere | campaign-db ingest'
	contains "$output" 'stdin:1:' 'give --campaign or --target'
	crashwatch --once elsewhere elsewhere | campaign-db ingest --target mine
	same "$(campaign-db crashes --json | jq -c '[.target, .campaign_id, .kind]' | xargs)" '[mine,null,crash] [steady,1,leak]'

	# The state directory can move.
	mv state moved
	sed -i 's/^state: .*/state: moved/' fuzzpipe.yaml
	same "$(field 1 '.crashes[0].path')" "$PWD/moved/campaigns/1/artifacts/leak-1"
}

@test "a bad line is named and costs only itself; CRLF, a BOM and blank lines are none" {
	quick_run
	for i in 1 2 3; do echo $i >$i; done
	{ printf '\xef\xbb\xbf' && artifact 1 crash && echo && artifact 2 crash; } | sed 's/$/\r/' | campaign-db ingest --campaign 1
	{
		echo '{"event":"artifact"'
		echo '{"event":"artifact","path":"x","sha256":"short"}'
		artifact 3 crash 'campaign_id: 9'
		head -c 3000000 /dev/zero && echo
		artifact 3 crash | tr -d '\n'
	} >events
	run -1 campaign-db ingest --campaign 1 events
	contains "$output" 'events:1: not an event' 'events:2: an artifact needs' 'events:3: there is no campaign 9' 'events:4: the line is longer'
	same "${#lines[@]} $(field 1 .crash_count)" '4 3'
}

@test "list, show and crashes have the documented keys, filters and errors" {
	run -1 fuzzctl run "$TOYS/overflow"
	quick_run
	campaign-db list --json | jq -es 'map(has("id", "target", "state", "exit_reason", "retry_count", "crash_count", "executions", "coverage_edges")) | all'
	same "$(campaign-db list --json --state FAILED | jq .id) $(campaign-db list --json steady | jq .id) $(fuzzctl --json list --limit 1 | jq .id)" '1 2 2'
	contains "$(campaign-db list)" 'ID  TARGET' max_retries_exceeded
	contains "$(campaign-db show overflow)" 'Campaign 1 of overflow: failed' 'The latest report:' 'in paint_run'
	prints_nothing campaign-db crashes --json steady

	run -1 campaign-db crashes overflw
	contains "$output" "the nearest that has is 'overflow'"
	run -2 campaign-db list --state asleep
	run -2 campaign-db show
	run -2 campaign-db metrics --json
	run -1 sh -c 'campaign-db list >/dev/full'
}

@test "history lists what each campaign ran, and compare says when two are not comparable" {
	cp "$TOYS/steady" steady
	BINARY=./steady
	quick_run && quick_run
	quick_run --modules A,B
	echo >>steady
	quick_run
	sqlite3 state/fuzzpipe.db 'UPDATE campaign SET run_time = 10000000; UPDATE campaign SET coverage_edges = 20 + 5 * id'

	same "$(campaign-db history --json steady | jq -r '"\(.id):\(.builds[0].modules):\(.executions)"' | xargs)" '4:null:2000 3:A,B:2000 2:null:2000 1:null:2000'
	contains "$(fuzzctl history steady)" A,B "$(sha256sum steady | cut -c1-12)"
	same "$(campaign-db compare --json 1 2 | jq -c '[.comparable, .differences.coverage_edges, .differences.executions]')" '[true,5,0]'
	never_prints 'not comparable' campaign-db compare 1 2
	contains "$(campaign-db compare 1 3)" +10 'not comparable' 'the modules differ: all and A,B'
	contains "$(campaign-db compare 1 4)" 'different builds'
	fuzzctl run ./steady -- -fork=1 -max_total_time=1
	sqlite3 state/fuzzpipe.db 'UPDATE campaign SET run_time = 2000000 WHERE id = 5'
	contains "$(campaign-db compare 4 5)" 'fork mode' 'twice as long'
	run -1 campaign-db compare 1 9
}

@test "status has a line for each target, with findings of earlier campaigns too" {
	build_steady
	configure <<<"sources: [{directory: $TOYS, include: [overflow, leak]}]"$'\ntargets: {steady: {command: [./steady]}}'
	run -1 fuzzctl run overflow
	rm -r state/corpus
	run -1 fuzzctl run overflow
	background fuzzctl run steady
	eventually holds steady '.exec_per_second > 0 and .last_find_at != null'
	run -0 fuzzctl status
	[[ ${lines[1]} == leak*'never started' ]]
	[[ ${lines[2]} == 'overflow  2 '*failed*'1 of 2 '* ]]
	[[ ${lines[3]} =~ ^steady\ +3\ +running\ +[0-9]+s\ +[0-9.]+k?/s\ +[0-9]+\ +[0-9]+s\ ago\ +0 ]]
	same "$(fuzzctl status --json | jq -c '[.target, .state, .target_crash_count]' | xargs)" '[leak,null,null] [overflow,failed,2] [steady,running,0]'
}

@test "the metrics of a live campaign pass promtool, and go when it ends" {
	needs promtool
	build_steady
	background fuzzctl run ./steady
	eventually grep -qs '^fuzz_memory_bytes{target="steady",campaign_id="1"}' metrics/fuzzpipe.prom
	eventually sh -c 'grep -qs "^fuzz_executions_total{target=\"steady\",campaign_id=\"1\"}" metrics/fuzz@steady*.prom'
	eventually grep -q '^fuzz_campaign_state{.*"running"} 1' metrics/fuzzpipe.prom
	eventually test -e metrics/fuzzpipe-budget.prom
	for file in metrics/*.prom; do promtool check metrics <"$file"; done
	beat=$(metric fuzz_export_timestamp_seconds <metrics/fuzzpipe.prom)
	((${beat%.*} > EPOCHSECONDS - 600 && ${beat%.*} <= EPOCHSECONDS))
	same "$(stat -c %a metrics metrics/*.prom | xargs)" '755 644 644 644'
	same "$(metric fuzz_campaign_state'\{' <metrics/fuzzpipe.prom | xargs)" '0 0 1 0 0 0'
	same "$(metric 'fuzz_(crash|restarts|campaigns_failed)_total' <metrics/fuzzpipe.prom | xargs)" '0 0 0 0 0 0 0'
	kill -TERM "$pid"
	wait "$pid"
	run -1 grep -r campaign_id metrics
	grep -q '^fuzz_crash_total' metrics/fuzzpipe.prom
}
