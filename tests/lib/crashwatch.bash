# shellcheck shell=bash disable=SC2154
# For the tests of crashwatch, which write its events to ./events and its messages to ./messages.

setup() {
	enter_scratch
	mkdir crash
}

teardown() {
	[[ -n $watcher && $(jobs -p) == *"$watcher"* ]] || return 0
	kill -0 "$watcher" 2>/dev/null || return 0
	thaw "$watcher"
	stop
}

# watch ARGUMENT...: starts crashwatch, and returns once it has dealt with what is there.
# No timer will come to the rescue, unless the arguments ask for one.
watch() {
	background "${WRAPPER[@]}" crashwatch --rescan 1d "$@" >events 2>messages
	watcher=$pid
	eventually is_asleep
}

is_asleep() {
	[[ $(<"/proc/$watcher/stat") == *'(crashwatch) S '* && $(ls -l "/proc/$watcher/fd") == *inotify* ]]
}

# Holds crashwatch still, so that it meets the events of several steps at once.
pause() {
	kill -STOP "$watcher"
	eventually grep -q '^State:.*stopped' "/proc/$watcher/status"
}

resume() {
	kill -CONT "$watcher"
}

stop() {
	kill -TERM "$watcher"
	wait "$watcher"
}

# Takes from root what others lack: leases on any file, and reading whatever the mode.
drop_privileges() {
	((EUID != 0)) || WRAPPER=(setpriv --bounding-set=-all --inh-caps=-all)
}

# trace OPTION...: runs crashwatch under strace, which logs to ./calls. LeakSanitizer cannot work there.
trace() {
	needs strace
	WRAPPER=(strace -D -o calls -E ASAN_OPTIONS=exitcode=99:detect_leaks=0 "$@")
}

# reports: NAME:SIZE for each event so far, sorted, on one line.
reports() {
	jq -r '"\(.path | sub(".*/"; "")):\(.size)"' events | sed '/^marker/d' | sort | paste -sd ' '
}

has_reported() {
	[[ $(reports) == "$1" ]]
}

# Files are examined in turn, so once a new one is reported, all before it have had their chance.
catch_up() {
	local marker=marker$((++markers))
	echo marker >"${1:-crash}/$marker"
	eventually grep -q "/$marker\"" events
}

# libfuzzer_name WORD CONTENT
libfuzzer_name() {
	echo "$1-$(printf %s "$2" | sha1sum | cut -c-40)"
}
