#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Schedules, as timers of a real manager that start real campaigns.

load ../lib/box

CONFIG=/etc/fuzzpipe/fuzzpipe.yaml
OFTEN='when: "*:*:0/2"'

setup() {
	box_up
}

teardown() {
	box_down
}

# schedules ENTRY...: prints a configuration, whose first entry is on line 5.
schedules() {
	printf '%s\n' 'sources: [{directory: /srv/toys}]' 'defaults: {cpus: 0.2, memory: 256M}' 'disk: {reserve: 0}' \
		schedules: "${@/#/- }"
}

timers() {
	box fuzzctl schedules --json 2>/dev/null | jq -r 'select(.problem | not) | .timer' | sort
}

applied() {
	local loaded services=(fuzzpipe-schedules{,-edited}.service)
	# A run that is only queued, or starting, is not active.
	prints_nothing box systemctl list-jobs --no-legend "${services[@]}" 2>/dev/null || return
	loaded=$(box systemctl list-units --all --plain --no-legend 'fuzzpipe-schedules@*.timer') || return
	[[ $(awk 'NF { print $1, $3 }' <<<"$loaded") == "$(timers | sed 's/$/ active/')" ]] &&
		prints_nothing box systemctl list-units --no-legend --state=active "${services[@]}" 2>/dev/null
}

campaigns() {
	box campaign-db list --json | wc -l
}

has_run() {
	(($(box journalctl -q -o cat -u 'fuzzpipe-schedules@*.service' -g '^Finished' | wc -l) >= $1))
}

# Moves the time that systemd keeps of a timer's last run back by two years.
make_overdue() {
	box touch -c -d '-2 years' "/var/lib/systemd/timers/stamp-$1"
}

failed_units() {
	box systemctl list-units --plain --no-legend --failed 'fuzzpipe-schedules*'
}

@test "a saved entry starts its campaign with its settings, and never a second beside it" {
	schedules "{target: steady, $OFTEN, cpus: 0.25, priority: 9, duration: 1h, keep-going: true,
  env: {TEXT: \"%i \$HOME 'a' \\\"b\\\" \\\\\\nc\"}}" | configure
	eventually holds steady '.state == "running" and .executions > 0'
	same "$(field steady '[.started_by, .cpus, .priority, .duration_seconds, .keep_going] | @csv')" \
		'"schedule",0.25,9,3600,true'
	local engine
	# The oldest, since it forks to start its symboliser.
	engine=$(box pgrep -ox steady)
	same "$(box grep -z ^TEXT= "/proc/$engine/environ" | tr -d '\0')" $'TEXT=%i $HOME \'a\' "b" \\\nc'
	same "$(unit_property "$(timers | sed 's/timer$/service/')" User)" fuzzpipe

	eventually has_run 4
	same "$(campaigns)" 1
	box fuzzctl stop steady
	eventually holds 2 '.state == "running"'
}

@test "timers follow every edit, and the manager is reloaded only for a new target or time" {
	local minute reloads
	schedules '{target: steady, when: "@yearly"}' '{target: leak, when: "0 0 1 1 mon"}' | configure
	eventually applied
	same "$(timers | wc -l)" 2
	box systemd-analyze verify --man=no "/run/systemd/generator/$(timers | head -n 1)" fuzzpipe-schedules.{path,service}

	# Some of these come in the middle of a reload.
	for minute in {1..25}; do
		box sed -i "\$s/when: \"[0-9]*/when: \"$minute/" $CONFIG
	done
	eventually applied
	run -0 --separate-stderr box fuzzctl schedules
	contains "$output" '25 0 1 1 mon'
	same "$stderr" ''

	reloads=$(box systemctl show -P UnitsLoadTimestampMonotonic)
	((reloads > 0))
	box sed -i 's/cpus: 0.2/cpus: 0.3/' $CONFIG
	box fuzz-schedule apply --system
	same "$(box systemctl show -P UnitsLoadTimestampMonotonic)" "$reloads"

	box rm $CONFIG
	eventually applied
	prints_nothing failed_units
}

@test "a run missed while the host was down is made up once, though the entry has moved" {
	schedules '{target: steady, when: "@yearly"}' | configure
	eventually applied
	local timer
	timer=$(timers)
	schedules '{target: leak, when: "@yearly"}' '{target: steady, when: "@yearly", priority: 2}' | configure
	eventually applied
	prints_nothing box campaign-db list --json

	make_overdue "$timer"
	"$BOX_TOOL" cut "$BOX"
	"$BOX_TOOL" up "$BOX"
	eventually holds steady '.state == "running" and .priority == 2'
	eventually applied
	same "$(campaigns)" 1
}

@test "a bad time is reported and spares the rest; a run missed for a broken file is made up" {
	schedules '{target: steady, when: "@yearly"}' '{target: leak, when: "0 25 * * *"}' | configure
	eventually box systemctl -q is-failed fuzzpipe-schedules.service
	eventually applied
	eventually box journalctl -q -u fuzzpipe-schedules.service -g "yaml:6: when cannot be '0 25"
	local timer
	timer=$(timers)

	echo 'schedules: [' | configure
	eventually applied
	make_overdue "$timer"
	"$BOX_TOOL" cut "$BOX"
	"$BOX_TOOL" up "$BOX"
	eventually box systemctl -q is-failed fuzzpipe-schedules.service

	schedules '{target: steady, when: "@yearly"}' | configure
	eventually holds steady '.state == "running"'
	prints_nothing failed_units
}

@test "an entry that was removed forgets its last run, and a stopped timer is pointed out" {
	schedules '{target: steady, when: "@yearly"}' | configure
	eventually applied
	local timer
	timer=$(timers)
	box test -e "/var/lib/systemd/timers/stamp-$timer"
	schedules '{target: leak, when: "@yearly"}' | configure
	eventually applied
	box test ! -e "/var/lib/systemd/timers/stamp-$timer"

	box systemctl stop "$(timers)"
	run -0 box fuzzctl schedules
	contains "$output" "yaml:5: the timer is not running; run 'systemctl restart fuzzpipe-schedules'"
	box systemctl restart fuzzpipe-schedules
	eventually applied
}

user_timers() {
	as ada systemctl --user list-units --all --no-legend 'fuzzpipe-schedules@*.timer'
}

user_schedule_runs() {
	box useradd -m ada
	box loginctl enable-linger ada
	eventually as ada systemctl --user -q is-active fuzzpipe-schedules.path
	as ada mkdir -p .config/fuzzpipe
	schedules "{target: steady, $OFTEN}" | as ada tee .config/fuzzpipe/fuzzpipe.yaml
	eventually box pgrep -u ada -x steady
	same "$(as ada campaign-db list --json | jq -r .target)" steady
	prints_nothing box systemctl list-units --no-legend 'fuzz@*' 'fuzzpipe-schedules@*'

	as ada sed -i '/^schedules/,$d' .config/fuzzpipe/fuzzpipe.yaml
	eventually prints_nothing user_timers
}

@test "a user's entry runs under that user's manager" {
	user_schedule_runs
}

@test "a user's entry runs with no generator, as after an install in the home directory" {
	box rm /usr/local/lib/systemd/user-generators/fuzz-schedule-generator
	user_schedule_runs
}
