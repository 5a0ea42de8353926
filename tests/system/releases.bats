#!/usr/bin/env bats
# shellcheck disable=SC2016
# What was stored with a release opens whole, and what was written against it works.

load ../lib/box
load ../lib/release

teardown() {
	box_down
}

# Prints the path of each value in the recorded answers that today's do not have. New keys may come.
differences() {
	jq -rn --slurpfile old "$1" --slurpfile new "$2" '$old | paths(type != "object" and type != "array") as $path
		| select(getpath($path) != (try ($new | getpath($path)) catch "gone") or
			($new | try (getpath($path[:-1]) | has($path[-1]) | not) catch true))
		| "\($old[$path[0]].question): \($path[2:] | join("."))"'
}

# Metrics take some seconds to reach their files.
keeps_interface() {
	interface >names && prints_nothing env LC_ALL=C comm -13 names "$1/interface"
}

# come_from RELEASE
come_from() {
	box tar -C / -xz --no-same-owner <"$1/stored.tar.gz"
	box sh -ec "for target in asserts steady; do
			for files in $STATE/builds/\$target/*/files; do cp /srv/fuzzers/\$target* \$files; done
		done
		chown -R fuzzpipe: $STATE"
	# Or its logs would be pruned once the release is a month old.
	box sed -i 's/^disk: {/&keep: 10000d, /' /etc/fuzzpipe/fuzzpipe.yaml
	box grep -q 'keep: 10000d' /etc/fuzzpipe/fuzzpipe.yaml
}

@test "each release's stored state opens whole, and its interface is still there" {
	needs clang zip git
	cd "$BATS_TEST_TMPDIR"
	for release in "$DATA"/releases/*; do
		box_up
		release_targets
		come_from "$release"
		jq -r .question "$release/answers.jsonl" | answers >answers.jsonl
		prints_nothing differences "$release/answers.jsonl" answers.jsonl
		sed 's/"reported"/"new"/; s/"stopped_by":null,//' answers.jsonl >spoilt.jsonl
		contains "$(differences "$release/answers.jsonl" spoilt.jsonl)" 'bug show 1 --json: 0.status' stopped_by

		box fuzzctl crashes --json | jq -r 'select(.kept) | "\(.sha256)  \(.path)"' | box sha256sum -c --quiet
		run box fuzzctl repro 1
		contains "$output" 'Assertion'
		box fuzz-report -o /srv/site /srv/rounds.json
		box fuzzctl start steady
		eventually holds steady ".state == \"running\" and .coverage_edges >= $(field 2 .coverage_edges)"
		box fuzz-measure steady
		box fuzzctl update --all

		eventually keeps_interface "$release"
		box_down
	done
}

@test "a state of a newer format is refused by each program, and left untouched" {
	needs sqlite3
	box_up
	box tar -C / -xz --no-same-owner <"$(printf '%s\n' "$DATA"/releases/* | tail -n 1)/stored.tar.gz"
	configure <<<'sources: [{directory: /srv/toys, build: "true"}]'
	box sqlite3 "$STATE/fuzzpipe.db" 'PRAGMA user_version = 1000'
	box chown -R fuzzpipe: "$STATE"
	before=$(box cksum "$STATE/fuzzpipe.db")

	for command in 'fuzzctl '{status,'start steady','run steady','update --all',triage,bugs,'backup /srv/copy'} \
		'campaign-db ingest' 'fuzz-exec steady /dev/null'; do
		run ! box sh -c "$command" </dev/null
		contains "$output" 'has format 1000' 'install a newer one'
	done
	refused fuzz@steady 'has format 1000'
	same "$(box cksum "$STATE/fuzzpipe.db")" "$before"
}
