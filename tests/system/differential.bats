#!/usr/bin/env bats
# The Compose example's mismatches, in containers and under systemd.

load ../lib/box

setup() {
	box_up --docker
	configure <<-END
		sources: [{compose: /srv/compose}]
		budget: {helpers: 2}
		notify: [{command: [tee, -a, $STATE/notices]}]
	END
	export PATIENCE=900
}

teardown() {
	box_down
}

# heard JQ-FILTER TEXT: over the list of all notices.
heard() {
	[[ $(box jq -rs "$1" "$STATE/notices" 2>/dev/null) == "$2" ]]
}

nothing_waits() {
	[[ $(box campaign-db crashes --json | jq -s 'all(.verdict)') == true ]]
}

# rebuild TARGET FLAG...: a new image, with those switches of the example's.
rebuild() {
	recompile_compose "${@:2}"
	build_image "$1"
}

@test "the engine carries on after a mismatch, whose duplicates are counted from the reports of its workers" {
	rebuild script -DMEND_EPSILON -DMEND_GAMMA
	# One byte from the fault, which spares the search for the header.
	printf tally:compute/21+ | put /srv/compose/docker/script/corpus/seed
	box sed -i 's/helpers: 2/helpers: 0/' /etc/fuzzpipe/fuzzpipe.yaml
	box fuzzctl start script --keep-going --cpus 0.5
	eventually holds 1 '.crash_count > .attempt_count + 7'
	contains "$(box docker top "$(box docker ps -q --filter label=fuzzpipe.campaign=1)")" -ignore_crashes=1
	box fuzzctl stop script

	box sed -i 's/helpers: 0/helpers: 1/' /etc/fuzzpipe/fuzzpipe.yaml
	box systemctl restart fuzzpipe-triage.service
	eventually holds 1 'any(.crashes[]; .unreplayed and .bug_id)'
	same "$(bugs 'map(.suspects[])[]')" Alpha
}

# bats test_tags=slow
@test "three faults in three modules are three bugs and three notices, and the engine carries on" {
	build_image script
	box fuzzctl start script --keep-going --env ASAN_OPTIONS=symbolize=0
	eventually holds 1 '.crash_count > .attempt_count + 3'
	contains "$(box docker top "$(box docker ps -q --filter label=fuzzpipe.campaign=1)")" -ignore_crashes=1
	eventually holds 1 '.crash_count >= 100'
	box fuzzctl pause script
	eventually nothing_waits
	# A rare fault may take longer than that.
	bugs_hold 'length >= 3' || { box fuzzctl resume script && eventually bugs_hold 'length >= 3'; }
	box fuzzctl stop script
	eventually nothing_waits

	same "$(bugs 'map(.suspects | join(",")) | sort | join(" ")')" 'Alpha Epsilon Gamma'
	# A stop can end a worker that has created its artifact and not yet written it.
	same "$(bugs 'map(.hits) | add')" "$(box campaign-db crashes --json | jq -s 'map(select(.size > 0)) | length')"
	# Duplicates are counted from the reports of the workers in the container.
	holds 1 'any(.crashes[]; .unreplayed and .bug_id)'
	eventually heard 'map(select(.event == "bug").suspects[]) | sort | join(" ")' 'Alpha Epsilon Gamma'
	eventually holds 1 '.module_shares | length == 5 and all(.answers > 0)'
	eventually bugs_hold 'any(.minimised)'
	box systemctl stop fuzzpipe-triage.service
	eventually nothing_is_left
	echo "# $(field 1 .crash_count) artifacts: $(bugs 'map(.hits) | join(" ")')" >&3

	box fuzzctl bug export 1 /srv/bundle
	run -77 box env -C /srv/bundle sh -c "$(box sed -n '/^## To reproduce/{n;n;p}' /srv/bundle/README.md)"
	contains "$output" 'Module: '
	contains "$(box cat /srv/bundle/README.md)" 'Build: `sha256:' 'fuzzpipe-example:script' ' suspect '
}

@test "an unflushed mismatch gets its suspect, which silence does not clear and a fix does" {
	rebuild address_parse -DMEND_ALPHA -DMEND_EPSILON
	box mkdir -p /srv/compose/docker/address_parse/corpus
	box sh -c 'printf tally:address/1.3. >/srv/compose/docker/address_parse/corpus/seed'
	box fuzzctl start address_parse --retries 0 --modules Beta,Delta,Epsilon,Gamma
	eventually holds 1 '.ended_at and .module_shares'
	eventually nothing_is_left
	contains "$(box fuzzctl logs 1)" 'Input address: '
	# A worker may find another input before the seed is met, and Delta may decline that one.
	bugs_hold 'length == 1 and (.[0].title | test("^Gamma disagrees with [23] others \\(address_parse\\)$"))'
	bugs_hold 'all(.minimised)'
	eventually heard 'map(select(.event == "bug").suspects[])[]' Gamma

	rebuild address_parse -DMEND_ALPHA -DMEND_EPSILON -DNO_GAMMA_LIBRARY
	box fuzzctl triage
	same "$(bugs 'map("\(.status) \(.silent_modules[])")[]')" 'new Gamma'
	heard 'map(select(.event == "modules").problem)[]' 'Gamma has stopped answering'
	contains "$(box fuzzctl status address_parse)" 'Gamma has stopped answering'

	rebuild address_parse -DMEND_ALPHA -DMEND_EPSILON -DMEND_GAMMA
	box fuzzctl triage
	same "$(bugs 'map(.status)[]') $(field 1 .module_problem)" 'fixed null'
}
