#!/usr/bin/env bats
# Triage and notification as units.

load ../lib/box

teardown() {
	box_down
}

heard() {
	[[ $(box jq -r '.change // .state' "$STATE/notices" 2>/dev/null | sort | xargs) == "$1" ]]
}

@test "triage runs capped in its slice, outlasts the campaign, notifies, and then leaves" {
	box_up
	configure <<-END
		sources: [{directory: /srv/toys}]
		budget: {helpers: 0.5}
		notify: [{command: [tee, -a, $STATE/notices]}]
	END
	box fuzzctl start steady
	eventually box systemctl -q is-active fuzzpipe-triage.service
	same "$(unit_property fuzzpipe-triage.service Slice) $(unit_property fuzzhelpers.slice CPUQuotaPerSecUSec)" 'fuzzhelpers.slice 500ms'
	same "$(unit_property fuzzhelpers.slice CPUWeight)" 10
	box fuzzctl stop steady

	box fuzzctl start overflow leak --retries 0
	PATIENCE=240 eventually bugs_hold 'length == 2 and all(.minimised)'
	eventually heard 'failed failed new new'
	eventually nothing_is_left
	same "$(box cat "$TEXTFILE/fuzzpipe.prom" | metric 'fuzz_bugs.*"new"' | xargs)" '1 1 0'

	# An operator can see it for herself.
	box useradd -m -G fuzzpipe olga
	run ! as olga fuzzctl repro "$(bugs '.[] | select(.target == "overflow") | .id')"
	contains "${output#*\$ fuzz-exec}" heap-buffer-overflow
}

@test "what a reset left untriaged and undelivered is done after the boot" {
	box_up
	configure <<<"{sources: [{directory: /srv/toys}], budget: {helpers: 0}, notify: [{command: [tee, -a, /srv/out/notices]}]}"
	box fuzzctl start overflow --retries 0
	eventually holds 1 '.state == "failed"'
	"$BOX_TOOL" cut "$BOX"
	sed -i 's/helpers: 0/helpers: 1/' "$BOX/upper/etc/fuzzpipe/fuzzpipe.yaml"
	install -d -m 777 "$BOX/upper/srv/out"
	"$BOX_TOOL" up "$BOX"
	eventually box grep -qs '"change":"new"' /srv/out/notices
	same "$(box jq -r .event /srv/out/notices | xargs)" 'campaign bug'
}
