#!/usr/bin/env bats
# The budget, the verbs of fuzzctl, and recovery, under real systemd.
# shellcheck disable=SC2154 # background sets pid
# shellcheck disable=SC2016 # programs for awk

load ../lib/box

setup() {
	box_up
	configure <<-END
		sources: [{directory: /srv/toys, include: [steady]}]
		targets:
		  a: {command: [/srv/toys/steady]}
		  b: {command: [/srv/toys/steady]}
		  c: {command: [/srv/toys/steady]}
		defaults: {cpus: 0.25, memory: 1G}
		budget: {cpus: 0.5, memory: 4G}
	END
}

teardown() {
	box_down
}

states() {
	box campaign-db list --json | jq -rs 'reverse | map(.state) | join(" ")'
}

states_are() {
	[[ $(states) == "$1" ]]
}

# The file of the controller, in whichever hierarchy has it.
cgroup_value() {
	box sh -c "cat /sys/fs/cgroup/*/system.slice/system-fuzz.slice/$1/$2 /sys/fs/cgroup/system.slice/system-fuzz.slice/$1/$3 2>/dev/null" |
		cut -d' ' -f1 | head -n 1
}

@test "campaigns are admitted by priority and then by arrival, however they were started" {
	box fuzzctl start steady --cpus 0.5
	box systemctl start fuzz@a
	box fuzzctl start b
	box fuzzctl start c --priority 9
	box fuzzctl start steady --cpus 0.25 --memory 4G --priority 1
	eventually states_are 'running queued queued queued queued'
	same "$(field 5 .instance)" steady:2
	same "$(box pgrep -cf '^/srv/toys/steady')" 1
	contains "$(box fuzzctl status a)" 'waits for CPU: too little is free; it needs 0.25 of a budget of 0.5 CPUs' 'Queued: 4'
	contains "$(unit_property fuzz@a StatusText)" 'queued (waits for CPU'
	same "$(box pgrep -u fuzzpipe -af ' a$' | cut -d' ' -f2)" /usr/local/bin/fuzz-launch
	eventually box grep -qx 'fuzz_queue_length 4' "$TEXTFILE/fuzzpipe-budget.prom"
	box grep -qx 'fuzz_allocated_cpus 0.5' "$TEXTFILE/fuzzpipe-budget.prom"

	box fuzzctl stop 1
	eventually states_are 'completed running queued running queued'
	box systemctl stop fuzz@b
	same "$(field b '"\(.state) \(.exit_reason) \(.attempt_count)"')" 'completed stopped 0'
	box fuzzctl stop c
	eventually holds 5 '.waiting | test("waits for memory")'
}

@test "a small campaign fills a gap, and gives it back to the large one that it passed" {
	box fuzzctl start a
	box fuzzctl start steady --cpus 0.5
	box fuzzctl start b
	eventually states_are 'running queued running'
	box fuzzctl stop a
	eventually states_are 'completed running queued'
	same "$(field b '"\(.attempts[0].reason) \(.retry_count)"')" 'yielded 0'
}

@test "what can never fit is refused at once" {
	run -78 box fuzzctl start a --memory 5G
	contains "$output" 'can never fit' 5.0G budget.memory
	prints_nothing box campaign-db list --json
}

@test "the kernel holds a native engine to its limits, and its kill for memory is told apart" {
	box fuzzctl start a --tasks 50
	eventually has_spoken a
	same "$(cgroup_value fuzz@a.service cpu.cfs_quota_us cpu.max)" 25000
	same "$(cgroup_value fuzz@a.service memory.limit_in_bytes memory.max)" 1073741824
	same "$(cgroup_value fuzz@a.service pids.max pids.max)" 50
	contains "$(box pgrep -af '^/srv/toys/steady')" -rss_limit_mb=819
	holds a .limits_enforced

	printf '#!/bin/sh\necho "INFO: Seed: 1"\nexec dd if=/dev/zero of=/dev/null bs=500M\n' | put /srv/glutton
	box chmod 755 /srv/glutton
	configure <<<'targets: {glutton: {command: [/srv/glutton], memory: 100M, retries: 0}}'
	box fuzzctl start glutton
	eventually holds glutton '.state == "failed"'
	same "$(field glutton '"\(.attempts[0].reason) \(.attempts[0].exit_status)"')" 'oom_killed 137'

	# One worker's death is the engine's business, and does not stop the unit.
	printf '#!/bin/sh\ndd if=/dev/zero of=/dev/null bs=500M\necho "worker: $?"\nexec /srv/toys/steady "$@"\n' | put /srv/glutton
	box chmod 755 /srv/glutton
	box fuzzctl start glutton --memory 300M
	eventually holds glutton '.state == "running" and .executions > 0 and .attempt_count == 1'
	contains "$(box fuzzctl logs glutton)" 'worker: 137'
	same "$(unit_property fuzz@glutton OOMPolicy)" continue
}

@test "start --all starts what is not live, keeps going, and takes turns if it must" {
	box fuzzctl start a
	run -0 box fuzzctl start --all
	contains "$output" 'take turns of 10m'
	same "$(box campaign-db list --json | jq -cs 'reverse | map([.target, .keep_going, .slice_seconds])')" \
		'[["a",false,null],["b",true,600],["c",true,600],["steady",true,600]]'
	run -0 box fuzzctl start --all
	same "$output" ''

	box fuzzctl pause --all
	same "$(states)" 'paused paused paused paused'
	box_not pgrep -f '^/srv/toys/steady'
	contains "$(box fuzzctl status)" 'Reserved: 0.5 of 0.5 CPUs'
	box fuzzctl resume --all
	eventually states_are 'running running queued queued'
	box fuzzctl stop --all
	same "$(box campaign-db list --json | jq -rs 'map("\(.exit_reason) \(.stopped_by) \(.attempt_count > 0)") | join(",")')" \
		'stopped root false,stopped root false,stopped root true,stopped root true'
	eventually nothing_is_left

	configure <<<'targets: {a: {command: [/srv/toys/steady]}, gone: {command: [/srv/gone]}}'
	run -78 box fuzzctl start --all
	contains "$output" '/srv/gone does not exist' 'of a is running'
	holds a '.slice_seconds == null'
}

@test "a paused campaign keeps its reservation, and resumes with a new attempt and its totals" {
	box fuzzctl start a --cpus 0.5
	box fuzzctl start b
	eventually holds a '.executions > 0'
	box fuzzctl pause a
	contains "$(box campaign-db events a)" 'paused  root'
	eventually is_down fuzzlog@a.service
	before=$(field a .executions)
	((before > 0))
	same "$(states)" 'paused queued'

	box fuzzctl resume a
	eventually holds a ".state == \"running\" and .executions > $before"
	same "$(field a '"\(.attempt_count) \(.retry_count) \(.crash_count)"')" '2 0 0'
	run -1 box fuzzctl resume a
	contains "$output" 'running, not paused'
}

@test "a killed or restarted launcher costs an attempt and no retry" {
	box fuzzctl start a --retries 0
	eventually has_spoken a
	box kill -KILL "$(unit_property fuzz@a MainPID)"
	eventually holds a '.state == "running" and .attempt_count == 2'
	box systemctl restart fuzz@a
	same "$(field a '[.id, .state, .attempt_count, .retry_count, .attempts[0, 1].reason] | join(" ")')" '1 running 3 0 interrupted interrupted'
	same "$(box pgrep -cf '^/srv/toys/steady')" 1

	box kill -TERM "$(unit_property fuzz@a MainPID)"
	eventually holds a '.exit_reason == "stopped"'
	eventually nothing_is_left
}

@test "a stop that finds no launcher still ends the campaign" {
	printf '[Service]\nRestartSec=1h\n' | put /etc/systemd/system/fuzz@.service.d/slow.conf
	box systemctl daemon-reload
	box fuzzctl start a b
	box kill -KILL "$(unit_property fuzz@a MainPID)" "$(unit_property fuzz@b MainPID)"
	box systemctl stop fuzz@a
	box fuzzctl stop b
	eventually states_are 'completed completed'
	eventually nothing_is_left
}

# come_back HOW: the host goes down that way, and boots again.
come_back() {
	box fuzzctl start a b c
	box fuzzctl start steady --priority 4
	box fuzzctl pause b
	eventually holds a '.executions > 0'
	before=$(field a .executions)
	"$@"
	"$BOX_TOOL" up "$BOX"
	eventually holds a ".state == \"running\" and .attempt_count == 2 and .executions > $before"
	same "$(states)" 'running paused queued queued'
	box fuzzctl stop b
	eventually states_are 'running completed running queued'
	same "$(field a .retry_count)" 0
}

@test "after a reboot, campaigns go on in order and with their totals" {
	come_back power_off
	same "$(field a '.attempts[0].reason')" shutdown
}

@test "after a hard reset, campaigns go on in order and with their totals" {
	come_back "$BOX_TOOL" cut "$BOX"
	same "$(field a '.attempts[0].reason')" interrupted
}

@test "campaigns that a broken file kept from coming back at boot do so once it is mended" {
	box fuzzctl start a
	eventually has_spoken a
	box sed -i 's/^budget/budgte/' /etc/fuzzpipe/fuzzpipe.yaml
	"$BOX_TOOL" cut "$BOX"
	"$BOX_TOOL" up "$BOX"
	box systemctl -q is-failed fuzzpipe-recover.service
	box sed -i 's/^budgte/budget/' /etc/fuzzpipe/fuzzpipe.yaml
	eventually holds a '.state == "running" and .attempt_count == 2'
}

@test "while the file is broken, campaigns can still be recorded, read and stopped for good" {
	box install -d -o fuzzpipe -g fuzzpipe /srv/state
	echo 'state: /srv/state' | box tee -a /etc/fuzzpipe/fuzzpipe.yaml
	box fuzzctl start a b c
	box sed -i 's/^budget/budgte/' /etc/fuzzpipe/fuzzpipe.yaml
	box kill -KILL "$(unit_property fuzz@c MainPID)"
	eventually box sh -c 'systemctl show -P StatusText fuzz@c | grep -q budgte'
	box systemctl stop fuzz@c
	eventually holds c '.exit_reason == "stopped"'

	box kill -KILL "$(unit_property fuzzlog@a MainPID)"
	echo x | put /srv/state/campaigns/1/artifacts/crash-1
	eventually holds a '.crash_count == 1'
	box fuzzctl stop a b
	same "$(states)" 'completed completed completed'
}

@test "a stop during a start is no failure" {
	printf '[Service]\nExecStartPre=sleep 600\n' | put /etc/systemd/system/fuzz@.service.d/slow.conf
	box systemctl daemon-reload
	background box fuzzctl start a
	eventually box pgrep -x sleep
	box systemctl stop fuzz@a
	wait "$pid"
	same "$(field a '"\(.state) \(.exit_reason)"')" 'completed stopped'
}

@test "a target that is added later gets its turn among those that had fitted" {
	box fuzzctl start a b
	box fuzzctl start --all --slice 1s
	eventually holds steady '.attempt_count > 0'
	holds a '.id == 1 and .slice_seconds == 1'
}

@test "an edit applies to the next admission, and a slip in the file fails nothing" {
	box fuzzctl start a b c
	box sed -i 's/budget: {cpus: 0.5/budget: {cpus: 1/; s/c: {command/c: {cpus: 0.5, command/' /etc/fuzzpipe/fuzzpipe.yaml
	eventually holds c '.state == "running" and .cpus == 0.5'
	same "$(cgroup_value fuzz@c.service cpu.cfs_quota_us cpu.max)" 50000

	box sed -i 's/^budget/budgte/' /etc/fuzzpipe/fuzzpipe.yaml
	box kill -KILL "$(unit_property fuzz@a MainPID)"
	eventually box sh -c 'systemctl show -P StatusText fuzz@a | grep -q budgte'
	box sed -i 's/^budgte/budget/' /etc/fuzzpipe/fuzzpipe.yaml
	eventually holds a '.state == "running" and .attempt_count == 2 and .retry_count == 0'
}

@test "below the disk's reserve campaigns wait, and then go on" {
	box mount -t tmpfs -o size=64M,mode=2770,uid=fuzzpipe,gid=fuzzpipe tmpfs "$STATE"
	echo 'disk: {reserve: 32M}' | box tee -a /etc/fuzzpipe/fuzzpipe.yaml
	box fuzzctl start a
	box fallocate -l 40M "$STATE/ballast"
	eventually holds a '.state == "queued" and (.waiting | test("disk space"))'
	box_not pgrep -f '^/srv/toys/steady'
	eventually box awk '/^fuzz_disk_free_bytes/ { exit $2 >= 32 * 2^20 }' "$TEXTFILE/fuzzpipe-budget.prom"
	box rm "$STATE/ballast"
	eventually holds a '.state == "running" and .retry_count == 0'
}
