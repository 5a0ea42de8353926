#!/usr/bin/env bats
# What unified cgroups do to a native engine, and what we say of it.

load ../lib/box

setup() {
	box_up_after add_greedy_targets
	configure <<-END
		targets:
		  busy: {command: [/srv/busy]}
		  glutton: {command: [/srv/glutton], memory: 100M, retries: 0}
		defaults: {memory: 1G}
		budget: {cpus: 2, helpers: 0}
	END
}

teardown() {
	box_down
}

@test "the kernel holds an engine to its limits, and triage has a cap of its own" {
	configure <<<'{targets: {busy: {command: [/srv/busy], cpus: 0.25, memory: 1G, tasks: 50}}, budget: {helpers: 0.5}}'
	box systemctl start fuzz@busy
	eventually holds busy '.executions > 0'
	cgroup=$(engine_cgroup /srv/busy)
	same "$cgroup" /sys/fs/cgroup/system.slice/system-fuzz.slice/fuzz@busy.service
	has_limits "$cgroup" '25000 100000' $((1 << 30)) 50
	is_held_to "$cgroup" 25
	holds busy .limits_enforced

	eventually box systemctl -q is-active fuzzpipe-triage.service
	same "$(cgroup_of "$(unit_property fuzzpipe-triage.service MainPID)")" /sys/fs/cgroup/fuzzhelpers.slice/fuzzpipe-triage.service
	same "$(box env -C /sys/fs/cgroup/fuzzhelpers.slice cat cpu.max cpu.weight)" $'50000 100000\n10'
}

@test "the kernel's kill of an engine for its memory is reported as that, and not as a finding" {
	box systemctl start fuzz@glutton
	eventually holds glutton '.state == "failed"'
	kernel_killed_in fuzz@glutton.service
	same "$(field glutton '"\(.attempts[0].reason) \(.attempts[0].exit_status) \(.crash_count)"')" 'oom_killed 137 0'
	contains "$(box fuzzctl status glutton)" 'the kernel killed it for want of memory; its limit is 100.0M'
	eventually nothing_is_left
}

@test "the kernel's kill of one worker spares the campaign" {
	box install /dev/stdin /srv/glutton <<-'END'
		#!/bin/sh
		dd if=/dev/zero of=/dev/null bs=500M
		echo "worker: $?"
		exec /srv/toys/steady "$@"
	END
	box fuzzctl start glutton --memory 300M
	eventually holds glutton '.state == "running" and .executions > 0 and .attempt_count == 1'
	contains "$(box fuzzctl logs glutton)" 'worker: 137'
	same "$(counter "$(engine_cgroup /srv/toys/steady)/memory.events" oom_kill)" 1
}
