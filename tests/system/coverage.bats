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

@test "a container's source is found in its build context, and root, a member and a user all get reports" {
	box_up --docker
	cd "$BATS_TEST_TMPDIR"
	cp "$DATA/coverage/stuck.c" .
	clang -g -fsanitize=fuzzer -DTOY=blocked -fdebug-prefix-map="$PWD=/nowhere" -o blocked stuck.c
	box install -D /dev/stdin /srv/stuck/bin/blocked <blocked
	put /srv/stuck/context/stuck.c <stuck.c
	put /srv/stuck/compose.yaml <<-'END'
		services:
		  contained:
		    image: fuzzpipe-example:roundtrip
		    build: ./context
		    entrypoint: [sh, -c, "exec /toys/blocked -max_len=$${LENGTH:-99} -artifact_prefix=/data/crash/ /data/corpus"]
		    user: "1234"
		    volumes: [./data:/data, ./bin:/toys:ro]
	END
	box install -d -m 777 /srv/stuck/data/{crash,corpus}
	put /srv/stuck/data/corpus/seed <<<a
	configure <<-END
		sources: [{compose: /srv/stuck/compose.yaml}]
		targets: {native: {command: /srv/stuck/bin/blocked, seeds: /srv/stuck/data/corpus}, steady: {command: /srv/toys/steady}}
	END
	build_image roundtrip
	box useradd -m -G fuzzpipe member
	box useradd -m stranger

	same "$(box fuzzctl coverage contained --blockers --limit 1 --json | jq -c 'select(.reason == "blocked") | [.function, .file, .input]')" \
		'["blocked","/nowhere/stuck.c","/srv/stuck/data/corpus/seed"]'
	contains "$(box fuzzctl coverage contained --blockers)" 'source: if (size * size'
	same "$(box fuzzctl coverage contained --json | jq -c '[.max_len, .seeded, .notes]')" '[99,true,[]]'
	same "$(box stat -c '%U:%G %a' "$STATE"/coverage/contained/{,source-0.txt} | xargs)" 'fuzzpipe:fuzzpipe 2770 fuzzpipe:fuzzpipe 660'

	# The member may not ask Docker.
	run -0 as member fuzzctl coverage contained
	contains "$output" 'may be out of date' 'Reached: '
	contains "$(as member fuzzctl coverage native)" 'on 1 input'
	as member fuzzctl coverage steady
	run -1 as stranger fuzzctl --system coverage native
	lacks "$output" Reached

	# The units can use and replace what the member has made.
	box fuzzctl start steady --cpus 0.3
	PATIENCE=180 eventually holds steady '.state == "running" and .corpus_inputs > 1'
	box fuzzctl stop steady
	box systemctl start fuzzpipe-coverage.service
	holds steady '.measured_edges > 1'
	same "$(box stat -c %U "$STATE/coverage/steady")" fuzzpipe
	same "$(as member fuzzctl coverage steady --json | jq .measured_edges)" "$(field steady .measured_edges)"
	eventually nothing_is_left

	# The units' user cannot reach what root has run by hand.
	box install -D /srv/stuck/bin/blocked /root/private/by-hand
	box chmod 700 /root/private
	box fuzzctl run /root/private/by-hand -- -runs=10
	contains "$(box fuzzctl coverage by-hand)" 'Reached: '
	same "$(box stat -c %U "$STATE/coverage/by-hand")" fuzzpipe

	put /home/stranger/.config/fuzzpipe/fuzzpipe.yaml <<<'targets: {own: {command: /srv/stuck/bin/blocked, seeds: /srv/stuck/data/corpus}}'
	contains "$(as stranger fuzzctl --user coverage own)" 'on 1 input' 'Reached: '
	box test -e /home/stranger/.local/state/fuzzpipe/coverage/own/summary.json
}
