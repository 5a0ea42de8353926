#!/usr/bin/env bats
# Coverage of running campaigns, measured by the timer's unit.

load ../lib/box

teardown() {
	box_down
}

@test "the coverage of a native and a contained campaign is in the scrape and the history" {
	box_up --docker
	configure <<<'{sources: [{compose: /srv/compose}, {directory: /srv/toys}], budget: {cpus: 4}}'
	build_image roundtrip
	start_exporter
	box systemctl -q is-active fuzzpipe-coverage.timer
	same "$(unit_property fuzzpipe-coverage.timer Unit)" fuzzpipe-coverage.service
	same "$(unit_property fuzzpipe-coverage.service Slice)" fuzzhelpers.slice

	box fuzzctl start steady roundtrip --cpus 0.3
	for target in steady roundtrip; do PATIENCE=180 eventually holds "$target" '.state == "running" and .corpus_inputs > 1'; done
	box systemctl start fuzzpipe-coverage.service
	for target in steady roundtrip; do
		box campaign-db history --json "$target" |
			jq -e '.measured_edges > 1 and .total_edges > .measured_edges and .measured_functions > 0'
		eventually scraped "fuzz_measured_edges\{.*\"$target\"" == "$(field "$target" .measured_edges)"
		scraped "fuzz_total_functions\{.*\"$target\"" '>' 0
	done

	box fuzzctl stop --all
	eventually nothing_is_left
}
