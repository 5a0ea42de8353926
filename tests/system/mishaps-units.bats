#!/usr/bin/env bats
# Mishaps of daemons and launchers. Each is told of while it lasts, and work resumes once it is gone.
# shellcheck disable=SC2154 # background sets pid

load ../lib/mishaps

setup() {
	needs sqlite3
	mishap_setup
}

teardown() {
	box_down
}

@test "daemons that restart while the configuration has a typo go on once it is mended" {
	box fuzzctl start a
	fuzzes a
	eventually metric_counts configuration 0
	make_typo
	box systemctl restart fuzzpipe-{budget,triage,notify,metrics}.service
	all_tell_of configuration budgte
	unit_says fuzzpipe-budget.service budgte
	status_says 'Reserved: 0.25 CPUs, 1.0G of memory.'

	mend_typo
	box fuzzctl start b
	fuzzes b
	printf ROW | put "$STATE/campaigns/1/artifacts/crash-1"
	eventually box sh -c 'fuzzctl crashes --json | jq -e .verdict' >/dev/null
	all_tell_it_is_over configuration
	# The typo explains it all, so there is no notice for each daemon.
	not was_told trouble daemon
}

@test "a daemon that hangs is killed and started again, and one that stays down is told of" {
	printf '[Service]\nWatchdogSec=12s\n' | put /etc/systemd/system/fuzzpipe-budget.service.d/soon.conf
	box systemctl daemon-reload
	box fuzzctl start a
	box kill -STOP "$(unit_property fuzzpipe-budget.service MainPID)"
	box systemctl stop fuzzpipe-triage.service
	all_tell_of daemon 'fuzzpipe-triage.service does not run'

	eventually box grep -qx 'fuzz_daemon_restarts_total{unit="fuzzpipe-budget.service"} 1' "$TEXTFILE/fuzzpipe-health.prom"
	box fuzzctl start b
	fuzzes b
	all_tell_it_is_over daemon
}

@test "a campaign that starts while the daemons of the last one are stopping is admitted" {
	printf '[Service]\nExecStopPost=+sh -c "until test -e /run/go; do sleep 0.1; done"\n' |
		put /etc/systemd/system/fuzzpipe-budget.service.d/slow.conf
	box systemctl daemon-reload
	box fuzzctl start a
	box fuzzctl stop a
	eventually box sh -c 'systemctl is-active fuzzpipe-budget.service | grep -qx deactivating'
	background box fuzzctl start b
	eventually box sh -c 'systemctl list-jobs | grep -q fuzz@b'
	box touch /run/go
	wait "$pid"
	fuzzes b
	box fuzzctl stop b
	eventually nothing_is_left
}

@test "a daemon whose statements are rejected says so, and goes on once the tables are mended" {
	box fuzzctl start a
	box sqlite3 -cmd '.timeout 30000' "$STATE/fuzzpipe.db" "CREATE TRIGGER planted BEFORE UPDATE OF state ON campaign
		WHEN new.state = 'starting' BEGIN SELECT RAISE(ABORT, 'planted'); END"
	box fuzzctl start b
	all_tell_of daemon 'rejects a statement: planted'
	box sqlite3 -cmd '.timeout 30000' "$STATE/fuzzpipe.db" 'DROP TRIGGER planted'
	fuzzes b
}

@test "a receiver that fails is told of to the others, and gets its notices once it is mended" {
	box sed -i 's|^notify: \[|&{command: [sh, -c, "test -e /srv/mended \&\& cat >>/srv/told/late"]}, |' /etc/fuzzpipe/fuzzpipe.yaml
	box sed -i 's|  b: {.*|  b: {command: [/bin/false]}|' /etc/fuzzpipe/fuzzpipe.yaml
	box fuzzctl start a
	not box fuzzctl start b
	eventually was_told trouble receiver
	eventually metric_counts receiver 1
	status_says 'misses notices'
	box touch /srv/mended
	eventually box grep -qs start_failed /srv/told/late
	all_tell_it_is_over receiver
}

@test "limits that nothing could start in are refused, or hold the campaign, with the reason" {
	run ! box fuzzctl start a --memory 1M
	contains "$output" 'a cannot start in 1.0M of memory'
	box sed -i 's/  b: {/&memory: 1M, /' /etc/fuzzpipe/fuzzpipe.yaml
	refused fuzz@b 'b cannot start in 1.0M of memory'

	box fuzzctl start a
	fuzzes a
	box sed -i 's/memory: 1G/memory: 1M/' /etc/fuzzpipe/fuzzpipe.yaml
	box systemctl restart fuzz@a
	all_tell_of campaign 'a cannot start in 1.0M of memory'
	status_says 'Reserved: 0 of'
	box sed -i 's/^\(defaults.*\)1M/\11G/' /etc/fuzzpipe/fuzzpipe.yaml
	fuzzes a
}

@test "a typo that is mended between the setting of the limits and the start leaves no engine without them" {
	local config=/etc/fuzzpipe/fuzzpipe.yaml
	printf '[Service]\nExecStartPre=+sed -i s/^budgte/budget/ %s\n' $config | put /etc/systemd/system/fuzz@a.service.d/mend.conf
	box systemctl daemon-reload
	make_typo
	box systemctl start fuzz@a
	fuzzes a
	same "$(unit_property fuzz@a MemoryMax) $(field a .attempt_count)" '1073741824 1'
}

@test "a campaign whose launcher is killed at every start gives up its cores, and says why" {
	printf '[Service]\nExecStart=\nExecStart=sh -c "kill -KILL $$$$"\n' | put /etc/systemd/system/fuzz@a.service.d/dies.conf
	box systemctl daemon-reload
	box fuzzctl start a || true
	eventually holds a '.state == "failed" and (.detail | test("its launcher is killed at every start"))'
	eventually nothing_is_left
	contains "$(box cat /srv/told/notices)" 'killed at every start'
}

@test "a probe of the sandbox that times out makes the campaign wait, and not fail" {
	stall_probe
	box fuzzctl start a
	eventually journal_says 'the host was too slow to answer'
	fuzzes a
	holds a '.id == 1 and .retry_count == 0'
}

@test "an artifacts directory that cannot be written fails doctor, and holds the campaign until it can" {
	box install -d /srv/found
	box sed -i 's|  b: {|&engine: command, artifacts: /srv/found, |' /etc/fuzzpipe/fuzzpipe.yaml
	run -1 box fuzzctl doctor access targets
	contains "$output" 'cannot write in /srv/found' 'setfacl'

	box fuzzctl start a
	fuzzes a
	box chmod 500 "$STATE/campaigns/1/artifacts"
	all_tell_of campaign "cannot write in $STATE/campaigns/1/artifacts"
	has_no_engine
	box chmod 2770 "$STATE/campaigns/1/artifacts"
	fuzzes a
}
