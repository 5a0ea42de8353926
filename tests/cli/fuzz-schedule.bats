#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
# fuzz-schedule without a manager. tests/system/schedules.bats has one.

load ../lib/common
load ../lib/targets

# schedules ENTRY...: the first is on line 3.
schedules() {
	needs systemd-analyze
	write fuzzpipe.yaml 'targets: {a: {command: sh}, b: {command: sh}}' 'schedules:' "${@/#/- }"
}

timers() {
	fuzz-schedule list --json | jq -r .timer
}

# Runs the generator as the manager of that scope would, into ./out.
generator() {
	ln -sf "$BUILD/bin/fuzz-schedule" fuzz-schedule-generator
	mkdir -p out
	SYSTEMD_SCOPE=$1 ./fuzz-schedule-generator out early late
}

@test "list gives the next run, in local time for people and in UTC for programs" {
	schedules '{target: a, when: "2099-07-01 02:00", duration: 6h}' '{target: b, when: "2001-01-01"}'
	TZ=Europe/Berlin run -0 fuzz-schedule list
	same "$output" "$(
		cat <<-END
			TARGET  WHEN              FOR  NEXT
			a       2099-07-01 02:00  6h   Wed 2099-07-01 02:00:00 CEST
			b       2001-01-01        -    never
		END
	)"
	same "$(TZ=Europe/Berlin fuzz-schedule list --json | jq -c '[.target, .next_run, .origin]')" \
		"$(printf '%s\n' "[\"a\",\"2099-07-01T00:00:00.000Z\",\"$PWD/fuzzpipe.yaml:3\"]" \
			"[\"b\",null,\"$PWD/fuzzpipe.yaml:4\"]")"
}

@test "the next run of a day or a weekday is the earlier of the two" {
	schedules '{target: a, when: "0 0 1 * 0-6"}' '{target: a, when: "0 0 1-31 * mon"}' '{target: a, when: daily}'
	same "$(fuzz-schedule list --json | jq -sc 'map(.next_run | values) | [length, (unique | length)]')" '[3,1]'
}

@test "each problem has its line and its cure, and hides no other entry" {
	schedules '{target: a, when: "0 25 * * *"}' '{target: a, when: "0 2 * *"}' '{target: bb, when: daily}' \
		'{target: a, when: daily}' '{target: a, when: daily, cpus: 2}'
	run -78 --separate-stderr fuzz-schedule list --json
	same "${#stderr_lines[@]}" 4
	contains "${stderr_lines[0]}" "fuzzpipe.yaml:3: when cannot be '0 25 * * *': '25' is no hour; write 0 to 23"
	contains "${stderr_lines[1]}" "fuzzpipe.yaml:4: when cannot be '0 2 * *': write cron's five fields"
	contains "${stderr_lines[2]}" fuzzpipe.yaml:5: "'bb'" "'b'"
	contains "${stderr_lines[3]}" fuzzpipe.yaml:7: "fuzzpipe.yaml:6 already starts a at these times; remove one"
	same "$(jq -sc 'map(has("problem"))' <<<"$output")" '[true,true,true,false,true]'
}

@test "no schedules is no error" {
	write fuzzpipe.yaml ''
	run -0 --separate-stderr fuzz-schedule list --json
	same "$output" ""
	contains "$stderr" "there are no schedules; add schedules: to $PWD/fuzzpipe.yaml"
}

@test "a timer keeps its name through every edit but of its target or its time" {
	schedules '{target: a, when: "@daily"}' '{target: b, when: "@daily"}'
	local before
	mapfile -t before < <(timers)
	schedules '{target: a, when: "@weekly"}' '{target: b, when: "@daily", cpus: 3}' '{target: a, when: "@daily"}'
	same "$(timers | tail -n 2)" "${before[1]}"$'\n'"${before[0]}"
	same "$(timers | sort -u | wc -l)" 3
}

@test "the generator writes a persistent timer for each sound entry, and does not fail for the others" {
	schedules '{target: a, when: "30 4 1,15 * fri"}' '{target: a, when: soon}' '{target: later, when: Sat 02:00 UTC}'
	run -0 generator system
	contains "$output" "fuzzpipe.yaml:4: when cannot be 'soon'"
	same "$(grep -hE '^(OnCalendar|Persistent)' out/timers.target.wants/*)" "$(
		printf '%s\n' Persistent=yes 'OnCalendar=*-*-01,15 04:30:00' 'OnCalendar=Fri *-*-* 04:30:00' \
			Persistent=yes 'OnCalendar=Sat 02:00 UTC'
	)"
	run -78 fuzz-schedule generate out
}

@test "the generator writes nothing without a configuration, or with a broken one" {
	write fuzzpipe.yaml 'schedules: ['
	run -0 generator system
	contains "$output" fuzzpipe.yaml:
	unset FUZZPIPE_CONFIG
	run -0 generator user
	same "$output" ""
	prints_nothing ls -A out
}

@test "a user's generator reads that user's file" {
	schedules '{target: a, when: "@daily"}'
	install -D fuzzpipe.yaml home/.config/fuzzpipe/fuzzpipe.yaml
	unset FUZZPIPE_CONFIG
	generator user
	same "$(cd out && echo *.timer)" "$(FUZZPIPE_CONFIG=fuzzpipe.yaml timers)"
}

@test "no setting reaches a unit file, nor a time that is special there" {
	schedules '{target: a, when: daily, env: {TOKEN: secret}}' '{target: b, when: "daily\nUnit=other.service"}' \
		'{target: b, when: "%H"}' '{target: b, when: "daily\\"}' '{target: b, when: "--help"}'
	run -78 fuzz-schedule generate out
	same "${#lines[@]}" 4
	same "$(find out -type f | wc -l)" 1
	run -1 grep -rq secret out
}

@test "start hands fuzzctl each setting, exactly" {
	local name settings='cpus: 0.05, memory: 1.5G, priority: 9, retries: 0, keep-going: yes, network: no,'
	settings+=' duration: 1h250ms, slice: 0, env: {A: "%i $B \"c\"\nd"}'
	schedules '{target: b, when: daily}' "{target: a, when: daily, $settings}"
	name=$(timers | sed -n '2s/.*@\(.*\)\.timer/\1/p')
	# It runs the fuzzctl that lies beside it; this one shows its arguments.
	install -D -t bin "$BUILD/bin/fuzz-schedule"
	write bin/fuzzctl '#!/bin/sh' 'printf "<%s>" "$@"'
	chmod +x bin/fuzzctl
	run -0 bin/fuzz-schedule start --user "$name"
	same "$output" "$(printf '<%s>' start --user --unless-live --by schedule --cpus=0.050 --memory=1610612736 \
		--priority=9 --retries=0 --keep-going=true --network=false --duration=3600.250000 --slice=0.000000 \
		$'--env=A=%i $B "c"\nd' a)"

	run -78 fuzz-schedule start a-0
	contains "$output" "fuzzpipe.yaml has no schedule 'a-0'"
}

@test "bad usage exits 2" {
	local arguments
	for arguments in '' lst 'list x' generate start 'start x --json' apply 'apply --user --config x' --bogus; do
		# shellcheck disable=SC2086
		run -2 fuzz-schedule $arguments
		contains "$output" "see 'fuzz-schedule --help'"
	done
}
