# shellcheck shell=bash
# Counts a box's CPU from outside, and so adds nothing to it. Times are in microseconds until they are printed.

FUZZ_SLICE=system.slice/system-fuzz.slice
HELPER_SLICE=fuzzhelpers.slice
# An engine's CPU is what it had at the last look, so each start loses half of this to "the rest".
LOOK_SECONDS=0.05

# usage_of CGROUP: sets $usage. It is 0 for one that is not there.
usage_of() {
	read -r _ usage 2>/dev/null <"$1/cpu.stat" || usage=0
}

# Prints "CGROUP MICROSECONDS" for the box's units and slices.
list_usage() {
	local group
	for group in "$box_group"/{.,*,system.slice/*,"$HELPER_SLICE"/*}; do
		usage_of "$group"
		((usage == 0)) || echo "${group#"$box_group"/} $usage"
	done
}

watch_begin() {
	local target
	declare -gA is_target engine_program engine_ticks
	# The kernel cuts a process's name short.
	for target in "${TARGETS[@]}"; do is_target["(${target:0:15})"]=1; done
	engine_program=() engine_ticks=() last_engine_at=$SECONDS
	box_group=$(grep -E '^/sys/fs/cgroup/unified/' "$BOX/cgroups" || cat "$BOX/cgroups")
	[[ -v never ]] || exec {never}<> <(:)
	list_usage >usage-before
	usage_of "$box_group"
	usage_before=$usage cpu=0
}

# Notes the CPU of each engine: a target's process in a campaign's unit that is fuzzing, and not replaying.
note_engines() {
	local list pid pids stat words engine
	for list in "$box_group/$FUZZ_SLICE"/*/cgroup.procs; do
		mapfile -t pids <"$list" || continue
		for pid in "${pids[@]}"; do
			read -ra stat <"/proc/$pid/stat" || continue
			[[ ${is_target[${stat[1]}]-} ]] || continue
			engine=$pid.${stat[21]}
			if [[ ! ${engine_program[$engine]-} ]]; then
				mapfile -d '' words <"/proc/$pid/cmdline" || continue
				[[ ${words[*]} == *-print_final_stats* ]] || continue
				engine_program[$engine]=${words[0]}
			fi
			engine_ticks[$engine]=$((stat[13] + stat[14])) last_engine_at=$SECONDS
		done
	done 2>/dev/null
}

# Sets $cpu to what the box has used since watch_begin.
read_cpu() {
	usage_of "$box_group"
	((usage > 0)) || die "the box is gone"
	cpu=$((usage - usage_before))
}

# watch_until MICROSECONDS PATIENCE: fails if no engine runs for that many seconds before the box has used so much.
watch_until() {
	while note_engines; read_cpu; ((cpu < $1)); do
		((SECONDS - last_engine_at < $2)) || return 1
		read -rt $LOOK_SECONDS -u "$never" || true
	done
}

# Prints "engine TARGET VARIANT SECONDS STARTS", "unit NAME SECONDS" and "cpu PART SECONDS".
watch_end() {
	local engine
	list_usage >usage-after
	for engine in "${!engine_program[@]}"; do echo "${engine_program[$engine]} ${engine_ticks[$engine]}"; done >engines
	awk -v hertz="$(getconf CLK_TCK)" -v fuzz=$FUZZ_SLICE -v helpers=$HELPER_SLICE '
		FILENAME == "usage-before" { before[$1] = $2 }
		FILENAME == "usage-after" { print "unit", $1, used[$1] = ($2 - before[$1]) / 1e6 }
		FILENAME == "engines" {
			n = split($1, path, "/"); build = path[n] " " path[n - 1]
			seconds[build] += $2 / hertz; starts[build]++; engines += $2 / hertz
		}
		END {
			for (build in seconds) print "engine", build, seconds[build], starts[build]
			print "cpu engines", engines + 0
			print "cpu units", used[fuzz] - engines
			print "cpu helpers", used[helpers] + 0
			print "cpu others", used["."] - used[fuzz] - used[helpers]
		}' usage-before usage-after engines
}
