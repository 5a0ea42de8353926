#!/usr/bin/env bats
# The same as a user unit, for someone without root.

load ../lib/box

HER_STATE=/home/una/.local/state/fuzzpipe

setup() {
	[[ $BATS_TEST_DESCRIPTION == *container* ]] && docker=--docker
	box_up ${docker:+"$docker"}
	box useradd -m ${docker:+-G docker} una
	box chmod 755 /home/una
	as una mkdir -p .config/fuzzpipe
	as una tee .config/fuzzpipe/fuzzpipe.yaml >/dev/null <<-END
		sources: [{directory: /srv/toys}, {compose: /srv/compose/docker-compose.yml}]
		targets: {a-b.c: {command: [/srv/toys/steady], retries: 0}}
		textfile: /home/una/metrics
		budget: {helpers: 0}
	END
}

teardown() {
	box_down
}

log_in() {
	box loginctl enable-linger una
	eventually as una systemctl --user is-active -q default.target
}

hers() {
	# Without a login, which would start her systemd.
	box runuser -u una campaign-db -- show --json "$1" 2>/dev/null | jq -en "input | $2" >/dev/null
}

crashed_on_demand() {
	as una sh -c "printf 'open sesame' >$HER_STATE/corpus/a-b.c/live/planted && touch $HER_STATE/corpus/a-b.c/live"
	hers a-b.c '.crash_count > 0'
}

no_unit_is_left() {
	prints_nothing as una systemctl --user list-units --plain --no-legend --state=active 'fuzz@*' 'fuzzlog@*' \
		fuzzpipe-budget.service 2>/dev/null
}

@test "a scrape shows a user unit's executions, and then its crash" {
	log_in
	as una systemctl --user start fuzz@a-b.c.service
	start_exporter /home/una/metrics
	series='fuzz_executions_total\{campaign_id="1",target="a-b.c"\}'
	eventually scraped "$series" '>' 0
	eventually scraped "$series" '>' "$(scrape | metric "$series")"

	# Whether a user's systemd has controllers depends on the host; she must be told the truth.
	if as una sh -c 'grep -qs cpu /sys/fs/cgroup/user.slice/user-*.slice/user@*.service/cgroup.controllers'; then
		hers 1 .limits_enforced
	else
		contains "$(as una fuzzctl status)" 'limits are not enforced'
		contains "$(box journalctl -t fuzz-launch)" 'are not enforced'
	fi

	eventually crashed_on_demand
	eventually scraped 'fuzz_crash_total\{kind="crash",target="a-b.c"\}' == 1
	# The campaign's files are being removed, which is an error to a scrape that has just listed them.
	eventually scraped node_textfile_scrape_error == 0
	same "$(as una campaign-db crashes --json | jq -r '"\(.target) \(.campaign_id)"')" 'a-b.c 1'
	eventually no_unit_is_left
	prints_nothing box campaign-db list --json
}

@test "a user unit runs a container, and a stop leaves nothing" {
	pace_compose
	build_image roundtrip
	log_in
	as una fuzzctl start roundtrip
	eventually hers 1 '.executions > 0'
	echo -n 'open sesame' | put /srv/compose/docker/roundtrip/hint
	eventually hers 1 '.crash_count == 1'
	as una systemctl --user stop fuzz@roundtrip
	prints_nothing box docker ps -aq --filter label=fuzzpipe.campaign=1
	same "$(box sh -c 'cat /srv/compose/docker/roundtrip/crash/*')" 'open sesame'
	eventually no_unit_is_left
}

@test "a user's campaigns go on when her systemd comes back" {
	log_in
	as una fuzzctl start steady
	eventually hers 1 '.state == "running"'
	box systemctl stop "user@$(box id -u una).service"
	box_not pgrep -f /srv/toys/steady
	hers 1 '.state == "queued" and .attempts[0].reason == "shutdown"'
	box systemctl start "user@$(box id -u una).service"
	eventually hers 1 '.state == "running" and .attempt_count == 2 and .retry_count == 0'
}

@test "a user can install for herself alone" {
	box make -s -C /usr/src/fuzzpipe uninstall
	log_in
	as una make -s -C /usr/src/fuzzpipe -o all install PREFIX=/home/una/.local
	as una systemctl --user start fuzz@steady
	eventually as una sh -c '.local/bin/fuzzctl status | grep -q "steady .* running"'
	as una make -s -C /usr/src/fuzzpipe uninstall PREFIX=/home/una/.local
	box_not pgrep -f /srv/toys/steady
	prints_nothing box find /home/una/.local -path /home/una/.local/state -prune -o ! -type d -print
}
