#!/usr/bin/env bats
# fuzzlog2prom on a full disk, which takes root to mount.
# shellcheck disable=SC2016 # scripts for other shells

load ../lib/common
load ../lib/fuzzlog2prom

@test "a full disk leaves the old file, and the writer unharmed" {
	needs root unshare
	mkdir disk
	run -1 unshare --mount bash -c 'mount -t tmpfs -o size=4k none disk && echo old >disk/live.prom &&
		fuzzlog2prom -o disk/live.prom "$0"; code=$?; cat disk/*; exit $code' "$LOGS/go119-pass.log"
	same "$output" $'fuzzlog2prom: cannot write disk/live.prom: No space left on device; reading goes on\nold'
}

@test "no total is shown that a full disk has kept from the state" {
	needs root unshare
	mkdir disk
	pulse 900 >first
	pulse 950 >second
	run -1 unshare --mount bash -c 'mount -t tmpfs -o size=4k none disk &&
		for log in first second; do fuzzlog2prom --state disk/state -o live.prom $log; done'
	contains "$output" 'cannot write disk/state: No space left on device'
	same "$(value executions_total live.prom)" 900
	run -1 fuzzlog2prom --state nowhere/state -o live.prom second
	same "$(value executions_total live.prom)" 950
}
