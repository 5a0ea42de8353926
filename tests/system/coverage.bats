#!/usr/bin/env bats
# Coverage of running campaigns, measured by the timer's unit.

load ../lib/box

teardown() {
	box_down
}

@test "the coverage of native and contained campaigns is in the scrape and the history" {
	box_up --docker
	put /srv/plain/compose.yaml <<-'END'
		services:
		  listed:
		    image: fuzzpipe-example:roundtrip
		    entrypoint: [steady, -artifact_prefix=/data/crash/, /data/corpus]
		    environment: {PATH: "/bin:/toys"}
		    user: "1234"
		    volumes: [./listed:/data, /srv/toys:/toys:ro]
		  scripted:
		    image: fuzzpipe-example:roundtrip
		    entrypoint: [sh, -c, "cd /toys && A='b c' D=e ./steady -artifact_prefix=/data/crash/ /data/corpus"]
		    volumes: [./scripted:/data, /srv/toys:/toys:ro]
	END
	box install -d -m 777 /srv/plain/{listed,scripted}/{crash,corpus}
	configure <<<'{sources: [{compose: /srv/compose}, {compose: /srv/plain/compose.yaml}, {directory: /srv/toys}], budget: {cpus: 4}}'
	targets=(steady roundtrip listed scripted)
	pace_compose
	build_image roundtrip
	start_exporter
	box systemctl -q is-active fuzzpipe-coverage.timer
	same "$(unit_property fuzzpipe-coverage.timer Unit)" fuzzpipe-coverage.service
	same "$(unit_property fuzzpipe-coverage.service Slice)" fuzzhelpers.slice

	box fuzzctl start "${targets[@]}" --cpus 0.3
	for target in "${targets[@]}"; do PATIENCE=180 eventually holds "$target" '.state == "running" and .corpus_inputs > 1'; done
	box systemctl start fuzzpipe-coverage.service
	for target in "${targets[@]}"; do
		box campaign-db history --json "$target" |
			jq -e '.measured_edges > 1 and .total_edges > .measured_edges and .measured_functions > 0'
		eventually scraped "fuzz_measured_edges\{.*\"$target\"" == "$(field "$target" .measured_edges)"
		scraped "fuzz_total_functions\{.*\"$target\"" '>' 0
	done

	box fuzzctl stop --all
	eventually nothing_is_left
}
