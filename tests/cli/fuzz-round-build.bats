#!/usr/bin/env bats
# A round runs a project's commands as fuzz-update does: under a deadline, and leaving nothing.
# shellcheck disable=SC2154 # background sets pid

load ../lib/common
load ../lib/round

setup() {
	enter_scratch
	needs git jq
	example_project
	host
	# It ignores SIGTERM, and has a helper in a session of its own.
	cat >stubborn <<-END
		#!/bin/sh
		trap '' TERM
		setsid sleep 600 &
		echo \$\$ \$! >$PWD/pids
		exec sleep 600
	END
	chmod +x stubborn
	echo '{"include": [{"target": "a", "max_input_len": 1}]}' >project/targets.json
	commit Matrix
}

teardown() {
	end_background
}

both_are_gone() {
	local command helper
	read -r command helper <pids
	[[ ! -e /proc/$command && ! -e /proc/$helper ]]
}

@test "a build that passes its build-timeout is killed, with all that it has started" {
	echo "{repository: project, fuzzer: x, build: $PWD/stubborn, targets: {a: {build-timeout: 5s}}}" >round.yaml
	fuzz-round plan round
	run -1 fuzz-round run round a
	contains "$output" "'$PWD/stubborn' was ended after 5s; raise build-timeout:"
	both_are_gone
	[[ ! -e round/results/a.json ]]
}

@test "a stop ends a command that ignores SIGTERM" {
	echo "{repository: project, fuzzer: x, metadata: $PWD/stubborn}" >round.yaml
	background fuzz-round plan round 2>said
	eventually test -s pids
	kill "$pid"
	status=0
	wait "$pid" || status=$?
	same "$status $(<said)" '1 fuzz-round: stopped by a signal'
	both_are_gone
}

@test "a build-timeout that is no time is refused with its line" {
	printf '%s\n' 'repository: project' 'build-timeout: soon' >round.yaml
	run -78 fuzz-round plan round
	contains "$output" 'round.yaml:2' soon 'a time like 30m'
}

@test "a build's end spares a process that fuzz-round has inherited from its shell" {
	echo "{repository: project, fuzzer: x, metadata: echo listing}" >round.yaml
	bash -c 'exec fuzz-round plan round > >(cat >printed; touch finished)'
	eventually test -e finished
	same "$(<printed)" a
}
