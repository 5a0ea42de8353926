#!/usr/bin/env bats
# The main job, from the package on Debian's own kernel.

load ../lib/box

setup() {
	box_up
	configure <<<'{sources: [{directory: /srv/toys}], defaults: {memory: 1G, retries: 0}, budget: {cpus: 2, helpers: 1}}'
}

teardown() {
	box_down
}

@test "the guest has Debian's kernel, unified cgroups alone, our package and no way out, and doctor is content" {
	contains "$(box dpkg --search "/boot/vmlinuz-$(box uname -r)")" linux-image-
	same "$(box findmnt -rn -t cgroup,cgroup2 -o TARGET,FSTYPE)" '/sys/fs/cgroup cgroup2'
	same "$(box cat /proc/1/cgroup)" 0::/init.scope
	contains " $(box cat /sys/fs/cgroup/cgroup.controllers) " ' cpu ' ' memory ' ' pids '
	prints_nothing box ip route show default
	same "$(box dpkg --search "$(box which fuzzctl)")" 'fuzzpipe: /usr/bin/fuzzctl'
	prints_nothing box systemctl list-units --plain --no-legend --failed

	run -0 box fuzzctl doctor
	contains "$output" 'cpu, memory and pids are there, on unified cgroups'
}

@test "a campaign shows in a scrape, its crash becomes a bug, and then nothing is left" {
	start_exporter
	box systemctl start fuzz@steady
	series='fuzz_executions_total\{campaign_id="1",target="steady"\}'
	eventually scraped "$series" '>' 0
	eventually scraped "$series" '>' "$(scrape | metric "$series")"
	eventually scraped 'fuzz_cpu_seconds_total\{campaign_id="1"' '>' 0
	eventually scraped 'fuzz_memory_bytes\{campaign_id="1"' '>' 1000000

	box systemctl start fuzz@overflow
	eventually scraped 'fuzz_crash_total\{kind="crash",target="overflow"\}' == 1
	eventually bugs_hold 'length == 1 and .[0].minimised'
	contains "$(box fuzzctl bug show 1)" heap-buffer-overflow paint_run overflow.c:26
	eventually scraped 'fuzz_bugs\{.*"new".*"overflow"' == 1

	cgroup=$(engine_cgroup /srv/toys/steady)
	box systemctl stop fuzz@steady
	box_not pgrep -f /srv/toys/steady
	box test ! -e "$cgroup"
	holds steady '.exit_reason == "stopped" and .attempt_count == 1'
	eventually nothing_is_left
}
