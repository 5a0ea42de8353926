#!/usr/bin/env bats
# A native target as a unit, from the start to a scrape.

load ../lib/box

setup() {
	box_up
	configure <<-END
		sources: [{directory: /srv/toys}]
		targets:
		  a-b.c: {command: [/srv/toys/steady], retries: 0}
		  forked: {command: [/srv/toys/steady], cpus: 2}
		budget: {cpus: 4}
	END
}

teardown() {
	box_down
}

# The toy crashes on this input, once libFuzzer has noticed it in the corpus.
crashed_on_demand() {
	echo -n 'open sesame' | box tee "$STATE/corpus/$1/live/planted" >/dev/null
	box touch "$STATE/corpus/$1/live"
	holds "$1" '.crash_count > 0'
}

status_has_executions() {
	[[ $(unit_property "$1" StatusText) == running:*executions* ]]
}

# recorder_is_not PID
recorder_is_not() {
	local now
	now=$(unit_property fuzzlog@steady MainPID) && ((now != 0 && now != $1))
}

@test "a scrape shows rising executions, and then the crash under the right campaign" {
	start_exporter
	box systemctl start fuzz@steady.service
	box systemctl start fuzz@a-b.c.service
	eventually holds a-b.c '.state == "running"'
	same "$(field a-b.c '"\(.id) \(.state) \(.started_by)"')" '2 running systemd'

	series='fuzz_executions_total\{campaign_id="2",target="a-b.c"\}'
	eventually scraped "$series" '>' 0
	eventually scraped "$series" '>' "$(scrape | metric "$series")"
	eventually scraped 'fuzz_campaign_state\{campaign_id="2",state="running"' == 1
	eventually scraped 'fuzz_cpu_seconds_total\{campaign_id="2"' '>' 0
	scraped 'fuzz_crash_total\{kind="crash",target="a-b.c"\}' == 0
	scraped node_textfile_scrape_error == 0
	box sh -c "cat $TEXTFILE/fuzzpipe.prom | promtool check metrics"
	box sh -c "cat $TEXTFILE/fuzzpipe-budget.prom | promtool check metrics"
	eventually status_has_executions fuzz@a-b.c

	eventually crashed_on_demand a-b.c
	eventually scraped 'fuzz_crash_total\{kind="crash",target="a-b.c"\}' == 1
	scraped 'fuzz_crash_total\{kind="crash",target="steady"\}' == 0
	run -0 box campaign-db crashes --json
	same "$(jq -r '"\(.target) \(.campaign_id) \(.kind)"' <<<"$output")" 'a-b.c 2 crash'
	same "$(box cat "$(jq -r .path <<<"$output")")" 'open sesame'

	# Its live series go with it, and the lasting ones stay.
	eventually never_prints 'campaign_id="2"' scrape 2>/dev/null
	scraped 'fuzz_campaigns_failed_total\{target="a-b.c"\}' == 1
	scraped node_textfile_scrape_error == 0
	eventually box systemctl -q is-failed fuzz@a-b.c
}

@test "after a stop nothing is left, in fork mode too" {
	box systemctl start fuzz@steady fuzz@forked
	eventually holds forked '.executions > 0'
	eventually holds steady '.executions > 0'
	same "$(field forked '.attempts[0].fork_workers')" 2
	contains "$(leftovers)" fuzz@forked.service

	box systemctl stop fuzz@steady fuzz@forked
	box_not pgrep -f /srv/toys/steady
	prints_nothing box find "$STATE/campaigns" -name tmp
	same "$(field forked '"\(.state) \(.exit_reason) \(.stopped_by)"')" 'completed stopped systemd'
	holds steady '.executions > 0 and .retry_count == 0'
	eventually nothing_is_left
	prints_nothing box systemctl list-units --plain --no-legend --failed 'fuzz*'
}

@test "a target cannot reach the database, the bus, Docker, the network or its launcher" {
	needs dockerd
	box systemctl start docker.socket
	put /srv/probe <<-'END'
		#!/bin/bash
		# Tries each thing, says whether it worked, and then fuzzes.
		try() { if (eval "$2") >/dev/null 2>&1; then echo "can $1"; else echo "cannot $1"; fi; }
		try 'see the database' 'test -e /var/lib/fuzzpipe/fuzzpipe.db'
		try 'see it through /proc' 'compgen -G "/proc/*/root/var/lib/fuzzpipe/fuzzpipe.db"'
		try 'read the configuration' 'grep -q probe /etc/fuzzpipe/fuzzpipe.yaml'
		try 'write metrics' 'touch /var/lib/prometheus/node-exporter/forged.prom'
		try 'ask Docker' 'curl -sf --unix-socket /run/docker.sock http://localhost/_ping'
		try 'ask the bus' 'busctl --system status'
		try 'use the network' 'curl -sf http://127.0.0.1:9100/metrics'
		try 'see its launcher' 'pgrep -x fuzz-launch'
		try 'notify systemd' 'test -n "$NOTIFY_SOCKET"'
		try 'write its corpus' "touch ${*: -1}/seed"
		try 'write a temporary file' 'mktemp'
		exec /srv/toys/steady "$@"
	END
	box chmod 755 /srv/probe
	configure <<<'targets: {probe: {command: [/srv/probe]}, open: {command: [/srv/probe], sandbox: false}}'
	start_exporter
	box systemctl start fuzz@probe
	eventually has_spoken probe
	run -0 box fuzzctl logs probe
	same "$(grep '^can ' <<<"$output")" $'can write its corpus\ncan write a temporary file'
	same "$(grep -c '^cannot ' <<<"$output")" 9

	# Without the sandbox each try works, so the refusals above are the sandbox's.
	box systemctl start fuzz@open
	eventually has_spoken open
	run -0 box fuzzctl logs open
	same "$(grep '^cannot ' <<<"$output")" 'cannot notify systemd'
}

@test "killing the reader's programs disturbs no engine, and loses or doubles no artifact" {
	box systemctl start fuzz@steady
	eventually has_spoken steady
	engine=$(box pgrep -f '^/srv/toys/steady.*-artifact_prefix')
	count=0
	for program in fuzzlog2prom crashwatch 'campaign-db ingest' fuzz-record 'campaign-db --system metrics' budgetd; do
		eventually box pgrep -f "^/usr/local/(bin|libexec/fuzzpipe)/$program" >/dev/null
		victim=$(box pgrep -of "^/usr/local/(bin|libexec/fuzzpipe)/$program")
		recorder=$(unit_property fuzzlog@steady MainPID)
		box kill -STOP "$victim"
		box sh -c "echo $program | runuser -u fuzzpipe tee $STATE/campaigns/1/artifacts/crash-$((++count))"
		box kill -KILL "$victim"
		eventually holds 1 ".crash_count == $count"
		# The rest of the pipeline is about to end too, and must not give the next victim.
		[[ $program == *metrics || $program == budgetd ]] || eventually recorder_is_not "$recorder"
	done
	before=$(field 1 .executions)
	# An engine that finds nothing speaks only when its executions have doubled.
	PATIENCE=500 eventually holds 1 ".executions > $before"
	same "$(box pgrep -f '^/srv/toys/steady.*-artifact_prefix')" "$engine"
	same "$(field 1 '"\(.attempt_count) \([.crashes[].path] | unique | length) \(.crash_count)"')" '1 6 6'
}

@test "a reader that is stuck stalls no engine" {
	printf '#!/bin/sh\necho "INFO: Seed: 1"\nuntil [ -e /srv/go ]; do sleep 0.1; done\nseq 3000000\necho through\nexec /srv/toys/steady "$@"\n' | put /srv/chatty
	box chmod 755 /srv/chatty
	configure <<<'targets: {chatty: {command: [/srv/chatty]}}'
	box systemctl start fuzz@chatty
	eventually box pgrep -x fuzzlog2prom
	reader=$(box pgrep -x fuzzlog2prom)
	box kill -STOP "$reader"
	box touch /srv/go
	eventually box grep -qs INITED "$STATE/campaigns/1/engine.log"
	box kill -CONT "$reader"
	eventually holds 1 '.executions > 0 and .attempt_count == 1'

	# The flood has not gone through the journal, whose rate limit would have dropped lines.
	same "$(box fuzzctl logs 1 | grep -B 100000 -x through | cksum)" "$({ seq 2900001 3000000 && echo through; } | cksum)"
	never_prints 'INFO: Seed' box journalctl -o cat -u fuzz@chatty
}

@test "each setup error fails the start with one message, and no restart" {
	refused fuzz@stedy "the nearest is 'steady'"
	prints_nothing box campaign-db list --json

	configure <<<'targets: {gone: {command: [/srv/gone]}}'
	refused fuzz@gone 'fuzzpipe.yaml:1' '/srv/gone does not exist'
	configure <<<$'defaults:\n  memroy: 1G'
	refused fuzz@key 'fuzzpipe.yaml:2' "'memory'"
	configure <<<'targets: [unclosed'
	refused fuzz@yaml 'fuzzpipe.yaml:'
	configure <<<'{state: /srv/state, targets: {state: {command: [/srv/toys/steady]}}}'
	refused fuzz@state /srv/state 'Permission denied' 'state:'
	configure <<<'{textfile: /srv/toys, targets: {text: {command: [/srv/toys/steady]}}}'
	refused fuzz@text /srv/toys setfacl
	configure <<<'targets: {corpus: {command: [/srv/toys/steady], corpus: /srv/toys}}'
	refused fuzz@corpus 'cannot write in /srv/toys'
	configure <<<'targets: {large: {command: [/srv/toys/steady], cpus: 999}}'
	refused fuzz@large 'can never fit' budget.cpus
	configure <<<'targets: {other: {command: [/bin/true]}}'
	refused fuzz@other 'is it a libFuzzer program?'
	eventually nothing_is_left
}

# is_denied USER SYSTEMCTL-ARGUMENT...
is_denied() {
	local said
	said=$(not as "$1" systemctl --no-ask-password "${@:2}" 2>&1)
	[[ $said == *@(Access denied|authentication required)* ]] || fail "$said"
}

@test "the group fuzzpipe may operate campaigns, and nothing else of systemd" {
	box useradd -m -G fuzzpipe olga
	box useradd -m eve
	as olga fuzzctl start steady
	as olga systemctl start fuzz@a-b.c
	eventually has_spoken steady
	as olga fuzzctl logs steady | grep -q 'INFO: Seed'
	as olga fuzzctl stop --all
	same "$(field steady '"\(.started_by) \(.stopped_by)"')" 'olga olga'

	is_denied olga restart systemd-journald.service
	is_denied olga set-property --runtime fuzz@steady.service MemoryMax=1G
	is_denied eve start fuzz@steady.service
	run -1 as eve fuzzctl status
	contains "$output" 'join the group'
	# She can still fuzz by herself.
	run -1 as eve fuzzctl run /srv/toys/overflow
	contains "$output" /home/eve/.local/state/fuzzpipe/campaigns/1/artifacts/crash-
}

@test "installing writes no configuration, and uninstalling stops all and keeps the data" {
	box mv /etc/fuzzpipe/fuzzpipe.yaml /srv
	box make -s -C /usr/src/fuzzpipe -o all install
	prints_nothing box ls -A /etc/fuzzpipe
	box mv /srv/fuzzpipe.yaml /etc/fuzzpipe

	box systemctl start fuzz@steady
	eventually has_spoken steady
	engine=$(box pgrep -f '^/srv/toys/steady.*-artifact_prefix')
	box make -s -C /usr/src/fuzzpipe -o all install
	eventually holds 1 ".executions > $(field 1 '.executions // 0')"
	same "$(box pgrep -f '^/srv/toys/steady.*-artifact_prefix')" "$engine"

	box make -s -C /usr/src/fuzzpipe uninstall
	box_not pgrep -u fuzzpipe
	prints_nothing box find /usr/local /etc/polkit-1 "$TEXTFILE" ! -type d \( -name '*fuzz*' -o -name 'campaign-db*' -o -name 'budgetd*' -o -name 'crashwatch*' \)
	same "$(box sqlite3 "$STATE/fuzzpipe.db" 'SELECT exit_reason FROM campaign')" stopped
	box test -s /etc/fuzzpipe/fuzzpipe.yaml
	[[ -n $(box ls "$STATE/corpus/steady/live") ]]
}
