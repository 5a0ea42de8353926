#!/usr/bin/env bats
# The checks of tests/lib/common.bash that say that something is absent. They must be able to fail.
# shellcheck disable=SC2016 # scripts for other shells
# bats file_tags=quick

load ../lib/common

silent_pipeline_that_fails() {
	false | cat
}

@test "prints_nothing passes only a command that succeeds in silence" {
	run -0 prints_nothing true
	run -1 prints_nothing echo word
	contains "$output" 'got: word'
}

@test "never_prints passes only output that lacks the part" {
	run -0 never_prints needle echo hay
	run -1 never_prints needle echo hay needle hay
	contains "$output" 'unwanted: needle'
}

@test "both fail when the command fails, is killed, is missing or is an early part of a pipeline" {
	for check in prints_nothing 'never_prints needle'; do
		read -ra words <<<"$check"
		run -1 "${words[@]}" sh -c 'exit 99'
		contains "$output" 'failed with status 99'
		run -1 "${words[@]}" sh -c 'kill -KILL $$'
		contains "$output" 'failed with status 137'
		run -1 "${words[@]}" ./no-such-command
		contains "$output" 'failed with status 127'
		run -1 "${words[@]}" silent_pipeline_that_fails
		contains "$output" 'failed with status 1:'
	done
}
