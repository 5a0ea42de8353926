# shellcheck shell=bash
# The mishaps that the chaos run draws from. Each causes one, sees it felt, and takes the cause away again.
# Every run also has the full disk.

# shellcheck disable=SC2034 # for chaos.bash
MISHAPS=(state_is_closed table_is_damaged typo_at_restart state_is_emptied backup_under_load notice_is_refused
	memory_is_tiny artifacts_are_closed host_is_starved)

state_is_closed() {
	close_state
	box systemctl restart fuzzpipe-budget.service
	box systemctl restart fuzz@steady 2>/dev/null || true
	eventually unit_says fuzzpipe-budget.service "$STATE"
	open_state
}

typo_at_restart() {
	make_typo
	box systemctl restart fuzzpipe-budget.service fuzzpipe-triage.service
	eventually unit_says fuzzpipe-budget.service budgte
	mend_typo
}

# The checks want every row back. So the copy is fresh, and triage changes no row and removes no file meanwhile.
table_is_damaged() {
	eventually true_in_db 'count(*) > 0 FROM crash'
	box systemctl -q mask --runtime --now fuzzpipe-triage.service
	box fuzzctl state check
	box systemctl stop chaos-sample
	damage_table crash
	box_not fuzzctl doctor database >/dev/null
	box fuzzctl state repair
	box systemctl -q unmask --runtime fuzzpipe-triage.service
	box systemctl start chaos-sample fuzzpipe-triage.service
}

# The checks want the old state back, so it is only moved away.
state_is_emptied() {
	eventually holds steady '.state == "running"'
	box systemctl stop chaos-sample
	box sh -c "mkdir /var/lib/away && mv $STATE/* /var/lib/away"
	eventually holds steady '.state == "running"'
	box fuzzctl stop --all >/dev/null
	box systemctl stop fuzzpipe-{health,triage,notify}.service
	eventually box_not pgrep -u fuzzpipe >/dev/null
	box sh -c "rm -rf $STATE/* && mv /var/lib/away/* $STATE && rmdir /var/lib/away"
	box systemctl start chaos-sample fuzzpipe-recover.service
}

backup_under_load() {
	box fuzzctl state backup /srv/chaos/state.tar
	put /srv/chaos/elsewhere.yaml <<<'state: /srv/chaos/restored'
	box fuzzctl state restore /srv/chaos/state.tar --config /srv/chaos/elsewhere.yaml
	box rm -r /srv/chaos/state.tar /srv/chaos/restored
}

# The receiver of the run refuses a notice that has a word of that file.
notice_is_refused() {
	put /srv/told/unwelcome <<<unwelcome
	box sqlite3 -cmd '.timeout 30000' "$STATE/fuzzpipe.db" "INSERT INTO notice (time, event) SELECT unixepoch() * 1000000,
		json_object('event', 'campaign', 'state', 'failed', 'target', column1) FROM (VALUES ('unwelcome'), ('after$SECONDS'))
		RETURNING event ->> 'target'" | tail -n 1 >"$BATS_TEST_TMPDIR/later"
	eventually box grep -qs "$(<"$BATS_TEST_TMPDIR/later")" /srv/told/notices
	put /srv/told/unwelcome </dev/null
}

memory_is_tiny() {
	box sed -i 's/steady: {cpus/steady: {memory: 1M, cpus/' /etc/fuzzpipe/fuzzpipe.yaml
	box systemctl restart fuzz@steady
	eventually holds steady '.state == "queued" and (.waiting | test("cannot start in 1.0M"))'
	box sed -i 's/memory: 1M, //' /etc/fuzzpipe/fuzzpipe.yaml
}

artifacts_are_closed() {
	box chmod a-w "$STATE/campaigns/1/artifacts"
	eventually holds steady '.state == "queued" and (.waiting | test("cannot write in"))'
	box chmod ug+w "$STATE/campaigns/1/artifacts"
}

# The other blows go on while the probe waits.
host_is_starved() {
	stall_probe
	eventually box test -s /srv/stall
}
