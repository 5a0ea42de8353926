#!/usr/bin/env bats
# Load can turn any verdict into inconclusive, so a test of "hung" tries again, as a user would.
# shellcheck disable=SC2154,SC2016 # bats sets stderr, and background pid; the inner shells expand
# bats file_tags=quick

load ../lib/common

setup_file() {
	cc -O1 -pthread -o "$BATS_FILE_TMPDIR/work" "$DATA/fuzzwatch/work.c"
}

setup() {
	enter_scratch
	PATH=$BATS_FILE_TMPDIR:$PATH
}

teardown() {
	end_background
}

# exits STATUS COMMAND...
exits() {
	run "${@:2}"
	((status == $1))
}

report_holds() {
	jq -en "input | $1" report >/dev/null || fail "not $1: $(<report)"
}

is_gone() {
	[[ -s $1 ]] && ! grep -qs '^State:.[^Z]' "/proc/$(<"$1")/status"
}

@test "a command that ends keeps its input, output and status" {
	run -3 --separate-stderr fuzzwatch --report report 1h sh -c 'cat; echo err >&2; exit 3' <<<in
	same "$output $stderr" 'in err'
	report_holds '.verdict == "finished" and .status == 3 and .budget_seconds == 3600'
	run -137 fuzzwatch 1h -- sh -c 'kill -KILL $$'
	run -124 fuzzwatch --report report 1h sh -c 'exit 124'
	report_holds '.verdict == "finished"'
}

@test "the command starts with the signals and descriptors that it would have had" {
	for look in 'grep ^Sig[BI] /proc/self/status' 'ls /proc/self/fd'; do
		read -ra words <<<"$look"
		same "$(nohup fuzzwatch --report report 1h "${words[@]}" </dev/null)" "$(nohup "${words[@]}" </dev/null)"
	done
}

@test "bad usage, a command that cannot run and a report that cannot be written each have a status" {
	run -2 fuzzwatch
	run -2 fuzzwatch 1s
	run -2 fuzzwatch soon true
	contains "$output" "'soon'"
	run -2 fuzzwatch 249ms true
	contains "$output" 250ms
	run -127 fuzzwatch 1h ./missing
	run -126 fuzzwatch 1h /dev/null
	run -125 fuzzwatch --report missing/report 1h touch ran
	[[ ! -e ran ]]
	run -125 fuzzwatch --report /dev/full 1h true
}

@test "a deadlock is hung" {
	eventually exits 124 fuzzwatch --report report 250ms work deadlock
	[[ $output =~ ^fuzzwatch:\ hung:\ wall=[0-9.]+s\ scheduled=[0-9.]+s\ lost=[0-9.]+s\ longest=[0-9.]+s\ cpu=[0-9.]+s$ ]]
	report_holds '.verdict == "hung" and .scheduled_seconds >= 0.25'
}

@test "spinning threads in a grandchild are ended, and their CPU time is seen" {
	run fuzzwatch --report report 500ms sh -c 'work spin 4; true'
	report_holds ".status == $status and .cpu_seconds > 0"
	report_holds '.verdict == "hung" and .scheduled_seconds >= 0.5 or .verdict == "inconclusive"'
}

@test "a stopped orphan makes it inconclusive" {
	run -75 fuzzwatch --report report 250ms sh -c '(sh -c "kill -STOP \$\$" &); exec work deadlock'
	contains "$output" 'fuzzwatch: inconclusive: wall='
	report_holds '.lost_seconds >= .scheduled_seconds'
}

@test "no descendant is left, in whatever session, however the command ends" {
	escape='(setsid sh -c "trap \"\" TERM; echo \$\$ >escaped; exec work deadlock" &); until [ -s escaped ]; do :; done'
	fuzzwatch 1h sh -c "$escape"
	is_gone escaped

	escapes_and_hangs() {
		rm -f escaped
		exits 124 fuzzwatch 250ms sh -c "$escape; work deadlock" && [[ -s escaped ]]
	}
	eventually escapes_and_hangs
	is_gone escaped
}

@test "a child that was there before the command is spared" {
	bash -c 'exec > >(sort >sorted); exec fuzzwatch 1h printf "b\na\n"' 3>&-
	eventually test -s sorted
	same "$(xargs <sorted)" 'a b'
}

@test "signals are passed on, and a request to end reaches a shell's child too" {
	background fuzzwatch 1h bash -c 'trap "touch poked" USR1; trap "exit 7" TERM
		work deadlock & touch ready; wait; sh -c "touch waiting; exec work deadlock"'
	eventually test -e ready
	poke() { kill -USR1 "$pid" && [[ -e poked && -e waiting ]]; }
	eventually poke
	kill -TERM "$pid"
	wait "$pid" && status=0 || status=$?
	same "$status" 7
}

@test "the command dies with a fuzzwatch that is killed" {
	background fuzzwatch 1h sh -c 'echo $$ >command; exec work deadlock'
	eventually test -s command
	kill -KILL "$pid"
	eventually is_gone command
}
