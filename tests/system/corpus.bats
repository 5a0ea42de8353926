#!/usr/bin/env bats
# The hourly minimising, as a unit.

load ../lib/box
load ../lib/corpus

teardown() {
	box_down
}

@test "the timer's service minimises a corpus beside its running campaign" {
	local home=$STATE/corpus/initial
	box_up
	cd "$BATS_TEST_TMPDIR"
	inputs target/seeds a1 a22 a333 b1 b22
	build_initial target/fuzzer clang -DSTEADY "${PACED[@]}"
	copy_in target /srv/initial .
	box chmod -R a+rX /srv/initial
	configure <<<'{targets: {initial: {command: [/srv/initial/fuzzer], seeds: /srv/initial/seeds}}, budget: {helpers: 0.9}}'
	same "$(unit_property fuzzpipe-minimise.timer SubState)" waiting
	box test -L /usr/local/lib/systemd/user/default.target.wants/fuzzpipe-minimise.timer

	box fuzzctl start initial
	eventually holds initial '.executions > 0'
	box test -e "$home/live/$(sha1 a333)"
	box systemctl start fuzzpipe-minimise.service
	same "$(unit_property fuzzpipe-minimise.service Slice) $(box readlink "$home/current")" 'fuzzhelpers.slice versions/1'
	box test ! -e "$home/live/$(sha1 a333)" -a ! -e "$home/current/$(sha1 a333)"
	holds initial '.state == "running" and .retry_count == 0 and (.attempts | length) == 1'
	box fuzzctl stop initial

	# Root takes a turn, and then the unit has to remove root's version.
	box fuzzctl corpus minimise initial
	for content in c22 c333; do
		put "$home/live/$content" <<<$content
		box systemctl start fuzzpipe-minimise.service
	done
	same "$(box ls "$home/versions" | xargs)" '3 4'
	eventually nothing_is_left
}
