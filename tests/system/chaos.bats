#!/usr/bin/env bats
# Campaigns under kill -9, hard resets, a restart of Docker, a full disk, jumps of the clock and other mishaps.
# CHAOS_SEED, CHAOS_KILLS, CHAOS_RESETS and CHAOS_MISHAPS set the run; fuzzpipe-bench(7) gives the full one.
# CHAOS_KEEP names a folder in which to leave the journal and the state.
# The seed fixes the order of the blows. What each one hits also depends on the scheduler.

load ../lib/chaos
load ../lib/chaos-checks

setup() {
	enter_scratch
	export PATIENCE=${PATIENCE:-120}
	chaos_prepare
}

teardown() {
	end_background
	if [[ -n ${CHAOS_KEEP-} && -n ${BOX-} ]]; then
		mkdir -p "$CHAOS_KEEP"
		box journalctl -o short-precise --no-hostname >"$CHAOS_KEEP/journal"
		box tar -c -C / --exclude filler --exclude corpus "${STATE#/}" srv/chaos/samples >"$CHAOS_KEEP/state.tar" || true
	fi
	box_down
}

artifacts_on_disk() {
	box env -C "$STATE" find campaigns -path '*/artifacts/*' -type f -exec sha256sum {} +
}

# all_recorded FILE, of sha256sum's lines.
all_recorded() {
	local recorded
	recorded=$(sql 'SELECT sha256 FROM crash') && [[ -s $1 ]] || return
	! cut -c -64 "$1" | grep -vxFf <(echo "$recorded") >/dev/null
}

# runs_again TARGET: its executions rise. An engine that finds nothing says so only when they have doubled.
runs_again() {
	PATIENCE=500 eventually holds "$1" ".executions > $(field "$1" '.executions // 0')"
}

# On a busy machine a turn may be over before the engine has counted anything.
all_get_a_turn() {
	eventually true_in_db "count(DISTINCT campaign_id) = ${#ROTATING[@]} FROM change JOIN campaign ON campaign.id = campaign_id
		WHERE slice AND change.state = 'running' AND change.id > $(sql 'SELECT max(id) FROM change')"
}

# Those that held a reservation at any time during the listing may have a container.
list_containers() {
	local last
	last=$(sql 'SELECT max(id) FROM change')
	sql 'SELECT id FROM campaign WHERE reserved' >holders
	box docker ps -a --format '{{.Label "fuzzpipe.campaign"}}' | sed /^replay-/d >containers
	sql "SELECT campaign_id FROM change WHERE state = 'starting' AND id > $last" >>holders
}

swept_clean() {
	box budgetd --sweep && nothing_is_left
}

@test "after the chaos every finding is recorded once, no total has fallen, and the campaigns go on" {
	chaos_start_campaigns
	chaos_run
	same "$(wc -l <victims)" "$CHAOS_KILLS"

	# All this must come about with no help.
	artifacts_on_disk >early
	eventually all_recorded early
	eventually true_in_db "count(*) = 0 FROM campaign WHERE target = 'errand' AND ended_at IS NULL"
	all_get_a_turn
	runs_again steady
	runs_again roundtrip
	holds parked '.state == "paused"'
	holds large '.state == "queued" and .attempt_count == 0'
	mkdir evidence && cd evidence
	list_containers
	box fuzzctl resume parked
	runs_again parked
	box fuzzctl stop steady roundtrip parked "${ROTATING[@]}"
	runs_again large
	box fuzzctl stop large
	eventually true_in_db 'count(*) > 0 FROM bug'
	# It would go on for minutes.
	box systemctl stop fuzzpipe-triage.service
	eventually swept_clean

	box systemctl stop chaos-sample
	box cat /srv/chaos/samples >samples
	artifacts_on_disk >artifacts
	sql '.backup /srv/chaos/db'
	box cat /srv/chaos/db >db
	{
		sort ../victims | uniq -c | xargs echo '# killed:'
		echo "# $(wc -l <artifacts) artifacts, $(ask 'SELECT count(*) FROM attempt') attempts," \
			"$(grep -c ^engines samples) samples, $SECONDS s"
	} >&3
	for check in "${CHECKS[@]}"; do "check_$check" | sed "s/^/# $check: /"; done | tee violations >&3
	[[ ! -s violations ]]

	# No check may pass for want of anything to look at.
	for check in "${CHECKS[@]}"; do
		cp -r ../evidence "../$check" && cd "../$check"
		spoil "$check"
		[[ -n $("check_$check") ]] || fail "check_$check cannot fail"
	done
}
