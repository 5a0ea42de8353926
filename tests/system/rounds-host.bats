#!/usr/bin/env bats
# A round beside the campaigns that systemd supervises.

load ../lib/box
load ../lib/round

teardown() {
	box_down
}

round_has_ended() {
	[[ $(unit_property round ActiveState) == @(inactive|failed) ]]
}

@test "an operator's round waits for the budget that a supervised campaign holds, and leaves its bugs" {
	needs git jq clang
	enter_scratch
	mkdir example
	cd example
	example_project
	only_libfuzzer other
	box_up
	configure <<<'{sources: [{directory: /srv/toys}], budget: {cpus: 1}, defaults: {memory: 512M}, disk: {reserve: 0}}'
	box useradd -m -G fuzzpipe olga
	copy_in . /home/olga .
	box chown -R olga: /home/olga
	box systemctl start fuzz@steady
	eventually holds steady '.state == "running"'

	box systemd-run -q -u round -p User=olga -p WorkingDirectory=/home/olga fuzz-round all round rounds.json
	eventually holds header '.state == "queued"'
	holds steady '.state == "running"'
	box fuzzctl stop steady
	PATIENCE=300 eventually round_has_ended
	box journalctl -q -o cat -u round

	box cat /home/olga/rounds.json >rounds.json
	is rounds.json '.rounds[0].results | map(.target) == ["header", "other"] and all(.crashes == 1 and .corpus_published)'
	holds header ".started_by == \"olga\" and .started_at >= \"$(field steady .ended_at)\""
	same "$(box campaign-db crashes --json | jq -r .verdict | xargs)" 'reproducible reproducible'
	contains "$(box fuzzctl history header)" ROUND example
	eventually nothing_is_left
}
