# shellcheck shell=bash
# Makes box.bash's host the guest that tests/guest/run has booted, whose folder is $GUEST.
# Tests take turns on it, and each starts from a saved moment, so none sees what another has left.

BOX=$GUEST BOX_TOOL=$TOP/tests/lib/qemu-guest

# shellcheck disable=SC2034 # for eventually
PAUSES=(1 2 2 3 3 3 5)

box_boot() {
	fail 'the guest has fuzzpipe installed already; this test needs a box'
}

box_up_after() {
	local moment=${BATS_TEST_FILENAME//[^a-z]/}-$1${2-}
	if [[ -e $BATS_FILE_TMPDIR/$moment ]]; then
		"$BOX_TOOL" restore "$BOX" "$moment"
		return
	fi
	"$BOX_TOOL" restore "$BOX" installed
	pace_steady
	[[ ${2-} != --docker ]] || box systemctl start docker
	"$1"
	"$BOX_TOOL" save "$BOX" "$moment"
	touch "$BATS_FILE_TMPDIR/$moment"
}

box_down() {
	explain_failure
}

# cgroup_of PID: its folder.
cgroup_of() {
	local line
	line=$(box cat "/proc/$1/cgroup") && echo "/sys/fs/cgroup${line#0::}"
}

# engine_cgroup PROGRAM: the folder of the cgroup in which it fuzzes.
engine_cgroup() {
	local pid
	pid=$(box pgrep -of "^$1 .*-artifact_prefix") && cgroup_of "$pid"
}

# counter FILE KEY: of a cgroup's file.
counter() {
	box cat "$1" | awk -v key="$2" '$1 == key { print $2; found = 1 } END { exit !found }'
}

# has_limits CGROUP CPU.MAX MEMORY.MAX PIDS.MAX: and no swap.
has_limits() {
	same "$(box env -C "$1" cat cpu.max memory.max pids.max memory.swap.max | paste -sd ,)" "$2,$3,$4,0"
}

was_throttled() {
	(($(counter "$1/cpu.stat" nr_throttled) >= $2))
}

# cpu_use CGROUP: the microseconds of CPU that it has had, and those since the boot.
cpu_use() {
	box cat "$1/cpu.stat" /proc/uptime | awk '$1 == "usage_usec" { used = $2 } END { printf "%.0f %.0f\n", used, $1 * 1e6 }'
}

# is_held_to CGROUP PERCENT: the kernel stops it in 100 more periods, and in that time it gets that much of a core at most.
# A fifth more is allowed, for the two looks' own delay.
is_held_to() {
	local used_before time_before used time
	read -r used_before time_before < <(cpu_use "$1")
	eventually was_throttled "$1" $(($(counter "$1/cpu.stat" nr_throttled) + 100))
	read -r used time < <(cpu_use "$1")
	used=$((used - used_before)) time=$((time - time_before))
	((used > 0 && used * 100 * 5 <= time * $2 * 6)) || fail "$1 had $used us of CPU in $time us, with a quota of $2%"
}

# The kernel's log has a kill of dd, for the limit of a cgroup whose path matches the pattern.
kernel_killed_in() {
	box dmesg | grep -E "oom-kill:constraint=CONSTRAINT_MEMCG.*,oom_memcg=[^,]*$1,.*,task=dd,"
}

# Leaves two targets in /srv: busy, which takes all the CPU that it gets, and glutton, which takes 500 MB.
add_greedy_targets() {
	box install /dev/stdin /srv/busy <"$EXAMPLES/toys/steady"
	box install /dev/stdin /srv/glutton <<-'END'
		#!/bin/sh
		echo 'INFO: Seed: 1'
		exec dd if=/dev/zero of=/dev/null bs=500M
	END
}
