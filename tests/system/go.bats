#!/usr/bin/env bats
# A Go module under systemd, where the user fuzzpipe cannot write in it.

load ../lib/box
load ../lib/manual

teardown() {
	box_down
}

has_bugs() {
	(($(box campaign-db bugs --json | wc -l) >= $1))
}

@test "a module goes from init to its bugs with no retry spent, and stays as it was" {
	needs go sudo
	box_up
	box useradd -m una
	copy_in "$DATA" /srv go-module
	box sh -c 'mv /srv/go-module /srv/shop && cd /srv/shop && rm -r net seeded && chown -R una: . && chmod -R go=rX .'
	box rm -f /etc/fuzzpipe/fuzzpipe.yaml
	before=$(box find /srv/shop -printf '%p %s %T@\n')

	run -0 pasted 'fuzzpipe-engines.7: /srv/shop' box
	lacks "$output" setfacl
	# They may not all fit at once.
	box sed -i 's/^budget:/&\n  cpus: 3\n  memory: 6G\n  helpers: 1/' /etc/fuzzpipe/fuzzpipe.yaml
	PATIENCE=300 eventually has_bugs 4
	PATIENCE=300 eventually holds FuzzParseFlag '.attempt_count > 5 and .crash_count == 1'
	box fuzzctl stop --all
	same "$(box campaign-db list --json | jq -r '"\(.exit_reason) \(.retry_count)"' | sort -u)" 'stopped 0'
	same "$(box campaign-db bugs --json | jq -r '.title | sub(".*[.]"; "")' | sort | xargs)" 'pick ratio tally trailer'
	run -2 box fuzzctl repro 1
	contains "$output" 'panic: '
	same "$(box find /srv/shop -printf '%p %s %T@\n')" "$before"
}
