#!/usr/bin/env bats
# A user's own units, to which only unified cgroups can delegate controllers.

load ../lib/box

setup() {
	box_up_after add_una
}

add_una() {
	add_greedy_targets
	box useradd -m -u 1000 una
	as una mkdir -p .config/fuzzpipe
	as una tee .config/fuzzpipe/fuzzpipe.yaml >/dev/null <<-END
		targets:
		  busy: {command: [/srv/busy], cpus: 0.25, memory: 1G, tasks: 50}
		  glutton: {command: [/srv/glutton], memory: 100M, retries: 0}
		textfile: /home/una/metrics
		budget: {cpus: 2, helpers: 0}
	END
	box loginctl enable-linger una
	eventually as una systemctl --user is-active -q default.target
}

teardown() {
	box_down
}

# hers ID|TARGET JQ-CONDITION
hers() {
	box runuser -u una campaign-db -- show --json "$1" 2>/dev/null | jq -en "input | $2" >/dev/null
}

@test "the kernel holds a user's engine to its limits, its kill is reported, and a stop leaves nothing" {
	contains "$(as una fuzzctl doctor)" 'cpu, memory and pids are there, on unified cgroups'
	as una systemctl --user start fuzz@busy
	eventually hers busy '.executions > 0'
	cgroup=$(engine_cgroup /srv/busy)
	same "$cgroup" /sys/fs/cgroup/user.slice/user-1000.slice/user@1000.service/app.slice/app-fuzz.slice/fuzz@busy.service
	has_limits "$cgroup" '25000 100000' $((1 << 30)) 50
	is_held_to "$cgroup" 25
	hers busy .limits_enforced
	never_prints 'not enforced' as una fuzzctl status
	eventually box grep -qs '^fuzz_executions_total{.*} [1-9]' /home/una/metrics/fuzz@busy.prom

	as una systemctl --user start fuzz@glutton
	eventually hers glutton '.state == "failed"'
	kernel_killed_in 'user@1000.service/.*/fuzz@glutton.service'
	hers glutton '.attempts[0].reason == "oom_killed"'
	hers busy '.state == "running" and .attempt_count == 1'

	as una systemctl --user stop fuzz@busy
	box_not pgrep -f /srv/busy
	box test ! -e "$cgroup"
	eventually prints_nothing as una systemctl --user list-units --plain --no-legend --state=active 'fuzz@*' 'fuzzlog@*'
	prints_nothing box campaign-db list --json
}

# delegate CONTROLLER...: as an administrator would.
delegate() {
	printf '[Service]\nDelegate=\nDelegate=%s\n' "$*" | put /etc/systemd/system/user@.service.d/delegate.conf
	box systemctl daemon-reload
	box systemctl restart user@1000.service
}

@test "a user who is not given the cpu controller is told so, and how to get it" {
	delegate memory pids
	as una fuzzctl start busy
	eventually hers busy '.executions > 0'
	box test ! -e "$(engine_cgroup /srv/busy)/cpu.max"
	hers busy '.limits_enforced == false'
	contains "$(as una fuzzctl status)" 'limits are not enforced'
	contains "$(as una fuzzctl doctor)" 'not delegated to you: cpu' 'Delegate=cpu memory pids'

	delegate cpu memory pids
	eventually hers busy '.state == "running" and .attempt_count == 2 and .limits_enforced'
	has_limits "$(engine_cgroup /srv/busy)" '25000 100000' $((1 << 30)) 50
}
