#!/usr/bin/env bats
# The dashboard in Chromium, against real campaigns. tests/cli/dashboard.bats has thirty targets.

load ../lib/box
load ../lib/browser

SITE=http://127.0.0.1:8000/
MARKUP='</pre><marquee>&amp;<script>alert()</script>'

near() {
	box "$@"
}

setup_file() {
	needs clang
	clang -g -O1 -fsanitize=fuzzer,address -o "$BATS_FILE_TMPDIR/markup" "$DATA/dashboard/markup.c"
}

setup() {
	needs chromium chromedriver curl jq
	box_up
	copy_in "$BATS_FILE_TMPDIR" /srv markup
	configure <<-END
		defaults: {cpus: 0.5, memory: 512M}
		disk: {reserve: 0}
		targets: {markup: {command: /srv/markup, corpus: $STATE/markup, env: {FLAVOUR: secret}}}
	END
	box systemctl -q enable --now fuzzpipe-api.socket
	box systemd-run -q -u browser -E HOME=/tmp chromedriver --port=9515
	browser_up 9515 /tmp
}

teardown() {
	browser_down || true
	box_down
}

sign_in() {
	fill Token "$(box cat "$STATE/api-token")$ENTER"
}

executions() {
	evaluate 'Number(document.querySelector(".tiles data")?.value ?? 0)'
}

points() {
	evaluate 'Chart.getChart(document.querySelector("canvas"))?.data.datasets[0].data.length ?? 0'
}

# The numbers of the target's own lines.
log_lines() {
	text .log | sed -n 's/^line \([0-9]*\) .*/\1/p'
}

last_line() {
	log_lines | tail -n 1
}

# exceeds NUMBER COMMAND
exceeds() {
	local now
	now=$("$2") && ((${now:-0} > $1))
}

everything_moves() {
	local figure
	for figure in executions points last_line; do
		eventually exceeds 0 "$figure" && eventually exceeds "$("$figure")" "$figure" || return
	done
}

# downloaded NAME CONTENT
downloaded() {
	[[ $(box cat "/tmp/downloads/$1" 2>/dev/null) == *"$2"* ]]
}

stayed_text() {
	is 'document.querySelector("marquee, main script, main img")' null || fail 'markup became an element' || return
	prints_nothing complaints
}

@test "start a campaign, watch it, open its bug, download the reproducer and stop it; markup stays text" {
	visit $SITE
	eventually shows main 'No new bugs' 'never started'
	click 'Start: markup'
	fill Token "wrong$ENTER"
	eventually shows dialog "not this host's token"
	sign_in

	# A refusal is shown in the form, which keeps what was typed.
	fill Priority 7
	fill 'Run for' "soon$ENTER"
	eventually shows dialog '“soon” is no duration'
	fill 'Run for' "0$ENTER"
	eventually shows dialog '“Run for” must be from 1s'
	fill 'Run for' '1h 30m'
	fill Cores 0.6
	fill Retries 20
	fill 'Memory, MiB' 600
	click Environment
	fill FLAVOUR mint
	never_prints secret evaluate document.body.outerHTML
	click Start
	eventually shows .heading 'markup #1' running
	holds 1 '.priority == 7 and .duration_seconds == 5400 and .cpus == 0.6 and .memory_limit_bytes == 600 * 1048576'
	box grep -qz FLAVOUR=mint "/proc/$(box pgrep -nx markup)/environ"

	everything_moves
	shows .log "$MARKUP"
	click 'Download the log'
	eventually downloaded campaign-1.log "line 1 $MARKUP"

	# The focus stays on the button, through the updates and its change of name.
	click 'Pause: markup #1'
	eventually holds 1 '.state == "paused"'
	eventually shows .heading paused
	same "$(focused)" 'Resume: markup #1'
	press "$ENTER"
	eventually shows .heading running

	printf 'open sesame' | put /srv/input
	box install -m 644 /srv/input "$STATE/markup/"
	eventually holds 1 '.crash_count == 1'
	box rm "$STATE/markup/input"
	echo harmless | put "$STATE/campaigns/1/artifacts/crash-<marquee title=\"'>"$'\xe2\x80\xae'gnp.exe
	eventually shows '[aria-label=Findings]' "crash-<marquee title=\"'>\\u202egnp.exe"
	PATIENCE=240 eventually shows '[aria-label=Findings]' 'Bug 1' 'not reproduced'
	stayed_text

	click 'Bug 1'
	eventually shows main 'fuzzctl repro 1' '6f 70 65 6e 20'
	shows .report '"<marquee onstart=alert()>"'
	shows h1 '<marquee'
	click 'Download reproducer'
	eventually downloaded bug-1 'open sesame'
	box cmp /srv/input /tmp/downloads/bug-1
	run ! box sh -c "$(text .command\ pre | tail -n 1)"
	contains "$output" 'marquee onstart'
	stayed_text

	click Overview
	eventually shows main '1 new bug' '<marquee'
	stayed_text
	click 'Stop: markup #1'
	eventually shows dialog 'Stop markup #1?'
	press "$ESCAPE"
	eventually is 'document.querySelector("dialog")' null
	holds 1 '.ended_at == null'
	click 'Stop: markup #1'
	click Stop
	eventually shows .targets 'stopped from the dashboard'
	holds 1 '.exit_reason == "stopped"'
	stayed_text
}

@test "an open page says that fuzz-api has gone, and goes on by itself with no line lost or repeated" {
	visit $SITE
	click 'Start all'
	sign_in
	fill 'Run each for' "1h$ENTER"
	eventually shows '#notice' 'Started 1 campaign'
	click 'running: campaign 1'
	eventually shows .facts 'started from the dashboard,'
	holds 1 '.started_by == "ci-hook from the dashboard"'
	everything_moves
	evaluate 'window.sameLoad = true'

	# The socket starts it again.
	box systemctl kill -s KILL fuzzpipe-api.service
	everything_moves

	box systemctl stop fuzzpipe-api.socket fuzzpipe-api.service
	eventually shows '#trouble' Reconnecting 'What you see is from'
	eventually holds 1 ".executions > $(executions) + 100"
	box systemctl start fuzzpipe-api.socket
	eventually never_prints Reconnecting text '#trouble'
	everything_moves

	local lines
	lines=$(log_lines)
	same "$lines" "$(seq "${lines%%$'\n'*}" "${lines##*$'\n'}")"
	is window.sameLoad true
	holds 1 '.state == "running" and .attempt_count == 1'

	# With a new token, the page asks again and does not keep trying the old one.
	box rm "$STATE/api-token"
	box systemctl restart fuzzpipe-api.service
	eventually shows main 'Sign in to see the log'
	box fuzzctl stop markup
	eventually shows .heading 'stopped by root' 'Start again'
	eventually prints_nothing evaluate 'document.querySelector("#trouble").innerText'
	stayed_text
}

@test "Start again repeats a campaign's settings, and Cancel during a slow start leaves nothing running" {
	box fuzzctl start markup --duration 90m --keep-going --priority 8 --cpus 0.6
	box fuzzctl stop markup
	visit "$SITE#/campaigns/1"
	click 'Start again: markup'
	sign_in
	eventually shows dialog 'the settings of #1'
	double_click 'dialog .primary'
	eventually shows .heading 'markup #2' running 'started from the dashboard or the API'
	holds 2 '.duration_seconds == 5400 and .keep_going and .priority == 8 and .cpus == 0.6 and .started_by == "api"'
	box fuzzctl stop 2

	# From here on a unit starts only when it is let.
	printf '[Service]\nExecStartPre=+sh -c "until rm /srv/go; do sleep 0.2; done 2>/dev/null"\n' |
		put /etc/systemd/system/fuzz@.service.d/slow.conf
	box systemctl daemon-reload
	click Overview
	local id=2 opener
	for opener in 'Start: markup' 'Start all'; do
		click "$opener"
		eventually shows dialog 'Like 90m'
		click Start
		eventually holds $((++id)) '.state == "queued"'
		if [[ $opener == 'Start all' ]]; then press "$ESCAPE"; else click Cancel; fi
		box touch /srv/go
		eventually holds $id '.exit_reason == "stopped"'
		eventually shows '#notice' "Cancelled: stopped markup #$id"
		shows h1 Overview
	done
	box_not pgrep -x markup
	prints_nothing complaints
}
