# shellcheck shell=bash
# Loaded by every test file. Puts the built programs first in PATH.

bats_require_minimum_version 1.5.0

TOP=$(realpath "${BASH_SOURCE[0]%/*}/../..")
BUILD=$(cd "$TOP" && realpath -m "${BUILD:-build}")
export TOP BUILD DATA=$TOP/tests/data EXAMPLES=$TOP/build/examples PATH=$BUILD/bin:$PATH
# A sanitizer's report must not pass for one of our own failures, which exit 1.
export UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 ASAN_OPTIONS=exitcode=99

# For setup(): moves to an empty directory, with a home and a configuration that are not the user's.
enter_scratch() {
	cd "$BATS_TEST_TMPDIR" || return
	export HOME=$PWD/home
	unset "${!XDG_@}" FUZZPIPE_CONFIG NOTIFY_SOCKET COLUMNS
	mkdir "$HOME"
}

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

# same ACTUAL EXPECTED
same() {
	[[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"
}

# contains TEXT PART...
contains() {
	local part
	for part in "${@:2}"; do
		[[ $1 == *"$part"* ]] || fail "missing: $part" "     in: $1" || return
	done
}

# lacks TEXT PART
lacks() {
	[[ $1 != *"$2"* ]] || fail "unwanted: $2" "      in: $1"
}

# Bash drops the status of a command that is substituted into an argument, so to compare its output with
# nothing would pass when the command dies. These two say that something is absent, and check the status too.

# prints_nothing COMMAND...: it succeeds, and its standard output is empty.
prints_nothing() {
	local printed
	printed=$(set -o pipefail && "$@") || fail "failed with status $?: $*" || return
	same "$printed" ''
}

# never_prints PART COMMAND...: it succeeds, and PART is not in its standard output.
never_prints() {
	local printed
	printed=$(set -o pipefail && "${@:2}") || fail "failed with status $?: ${*:2}" || return
	lacks "$printed" "$1"
}

# Unlike "!", this fails a test wherever it stands.
not() {
	! "$@"
}

# The seconds between the tries of eventually; the last repeats. A long wait is not to take the CPU from what it waits for.
PAUSES=(0.02 0.05 0.1 0.1 0.2 0.2 0.3)

# Runs the command until it succeeds. The limit only keeps a broken test from hanging.
eventually() {
	local deadline=$((SECONDS + ${PATIENCE:-60})) eventually_tries=0
	until "$@"; do
		((SECONDS < deadline)) || fail "never came true: $*" || return
		sleep "${PAUSES[eventually_tries++]:-${PAUSES[-1]}}"
	done
}

# Skips the test, naming what it lacks, unless each argument is "root" or a command that exists.
needs() {
	local need
	for need in "$@"; do
		if [[ $need == root ]]; then ((EUID == 0)); else command -v "$need" >/dev/null; fi || skip "needs $need"
	done
}

# Starts a command in the background, sets $pid, and notes it for end_background.
background() {
	"$@" <&0 3>&- &
	pid=$!
	echo "$pid" >>"$BATS_TEST_TMPDIR/.pids"
}

# thaw PID: continues it only if it is stopped. In a process that is exiting, SIGCONT can cancel the
# SIGSTOP with which LeakSanitizer attaches, and both then wait for ever.
thaw() {
	! grep -qs '^State:.T' "/proc/$1/status" || kill -CONT "$1"
}

# For teardown(): ends what background started and the test has not waited for.
end_background() {
	local job
	for job in $(jobs -pr); do
		grep -qsx "$job" "$BATS_TEST_TMPDIR/.pids" || continue
		thaw "$job" && kill -TERM "$job"
		wait "$job"
	done 2>/dev/null || true
}

# metric SERIES-PATTERN: the value of each matching sample of the metrics on stdin.
metric() {
	grep -v '^#' | grep -E -- "^$1" | sed 's/.* //'
}

# in_clean_shell LINE: as if it were pasted into another terminal, with none of our variables.
in_clean_shell() {
	env -i PATH=/usr/bin:/bin sh -c "$1"
}

# block_under HEADING: the indented block that follows it, in the Markdown on stdin.
block_under() {
	awk -v heading="$1" '$0 == heading { inside = 1; next } inside && /^    / { print substr($0, 5) } inside && /^[^ ]/ { exit }'
}
