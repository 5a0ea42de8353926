#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# From a real engine to a webhook, through examples/monitoring and so through real node_exporter,
# Prometheus and Alertmanager.
#
# A minute of the rules, of the scrapes and of report-every lasts MINUTE seconds here. MINUTE=60 runs
# the shipped files unchanged, which takes twenty minutes.

load ../lib/box
load ../lib/corpus

MINUTE=${MINUTE:-10}
RECEIVED=/tmp/received

# Scales durations such as 15m, 15s and 15 * 60, wherever they stand.
shorten() {
	awk -v minute="$MINUTE" '{
		for (done = ""; match($0, /[[ ][0-9]+([ms]| \* 60)([] )]|$)/); $0 = substr($0, RSTART + RLENGTH)) {
			found = substr($0, RSTART + 1, RLENGTH - 1)
			seconds = found * minute / (found ~ /s/ ? 60 : 1)
			sub(/^[0-9]+[ms]/, int(seconds * 1000) "ms", found) || sub(/^[0-9]+ \* 60/, seconds, found)
			done = done substr($0, 1, RSTART) found
		}
		print done $0
	}'
}

setup() {
	needs prometheus prometheus-alertmanager prometheus-node-exporter socat curl ss
	box_up
	copy_in "$TOP" /srv/tree examples/monitoring units/prometheus tests/data/alerts/webhook
	local file
	for file in units/prometheus/alerts.yml examples/monitoring/{prometheus,alertmanager}.yml; do
		((MINUTE == 60)) || shorten <"$TOP/$file" | put "/srv/tree/$file"
	done
	box touch $RECEIVED
	box systemd-run -q -u webhook socat TCP-LISTEN:8080,bind=127.0.0.1,reuseaddr,fork \
		"EXEC:/srv/tree/tests/data/alerts/webhook $RECEIVED"
}

teardown() {
	[[ -n ${BATS_TEST_COMPLETED-} || -z ${BOX-} ]] || { box cat $RECEIVED && box journalctl -q -o cat -u monitoring; }
	box_down
}

start_monitoring() {
	box systemd-run -q -u monitoring -p User=nobody -p RemainAfterExit=yes \
		/srv/tree/examples/monitoring/run -d /tmp/monitoring -w http://127.0.0.1:8080/
	eventually box journalctl -q -u monitoring -g 'Ctrl-C stops them'
}

# received ALERT TARGET: prints the first such alert that has reached the webhook.
received() {
	box cat $RECEIVED | jq -cen --arg name "$1" --arg target "$2" \
		'first(inputs | select(.alertname == $name and .target == $target)) // empty' | grep .
}

# await ALERT TARGET MINUTES: and tells how long after $since it came.
await() {
	# Waits on the file, since polling for minutes would take a core from the engines.
	box timeout $(($3 * MINUTE + 60)) bash -c 'grep -q "$1" < <(tail -n +1 --pid $$ -f "$2")' - \
		"\"alertname\":\"$1\".*\"target\":\"$2\"" $RECEIVED || fail "no $1 for $2" || return
	received "$1" "$2" | jq -r --argjson since "$since" \
		'"# \(.alertname) after \(.received - $since | round) s: \(.summary)"' >&3
}

# query PROMQL: the values, if there are any.
query() {
	box curl -sfG http://127.0.0.1:19090/api/v1/query --data-urlencode "query=$1" | jq -r '.data.result[].value[1]' | grep .
}

# A rule on a name that nothing exports would pass every other test, and never fire.
rules_read_real_metrics() {
	local name
	while read -r name; do
		query "$name" >/dev/null || return
	done < <(grep -Eoh '[ (]fuzz_[a-z_]+' "$TOP"/units/prometheus/*.yml | cut -c2- | sort -u)
}

@test "a planted crash, its failed campaign and a lone module reach the webhook, also from before the first scrape" {
	configure <<-END
		defaults: {cpus: 0.5, memory: 512M, retries: 0}
		disk: {reserve: 0}
		sources: [{directory: /srv/toys, include: leak, build: "true"}]
		targets:
		  early: {command: /srv/toys/steady, seeds: /srv/planted}
		  planted: {command: /srv/toys/steady, corpus: $STATE/planted}
		  lonely: {command: /srv/compose/fuzzer, env: {FUZZ: script, MODULES: BETA}}
		  halved: {variants: {here: /srv/toys/steady, gone: /srv/toys/gone}}
		budget: {policy: yield, levers: []}
	END
	pace_compose
	printf 'open sesame' | put /srv/planted/input
	box fuzzctl update leak
	box fuzzctl start early || true
	eventually holds early '.state == "failed"'
	eventually nothing_is_left

	since=$EPOCHREALTIME
	start_monitoring
	await NewCrashFound early 2
	await CampaignFailed early 2

	box fuzzctl start planted
	eventually query 'bitcoinfuzz_crash_total{target="planted"} == 0'
	eventually query 'bitcoinfuzz_container_status{target="planted"} == 1'
	since=$EPOCHREALTIME
	box fuzzctl start lonely halved
	await ModulesSilent lonely 6
	eventually rules_read_real_metrics
	local name
	for name in $(box sed -n 's/^# TYPE \([^ ]*\).*/\1/p' "$TEXTFILE"/fuzzpipe{,-budget}.prom); do
		grep -qw "$name" "$TOP/man/fuzzpipe-metrics.7" || fail "fuzzpipe-metrics(7) lacks $name"
	done
	box fuzzctl stop lonely halved
	since=$EPOCHREALTIME
	crash_steady planted "$STATE/planted"
	await NewCrashFound planted 2
	await CampaignFailed planted 2
	same "$(received NewCrashFound planted | jq -r .kind)" crash
	same "$(box jq -r .alertname $RECEIVED | sort -u | xargs)" 'CampaignFailed ModulesSilent NewCrashFound'
}

@test "a target that slows to 40 a second after a fast million reaches the webhook, and a steady one does not" {
	needs clang
	clang -O1 -fsanitize=fuzzer -o "$BATS_TEST_TMPDIR/slowdown" "$DATA/alerts/slowdown.c"
	copy_in "$BATS_TEST_TMPDIR" /srv slowdown
	configure <<-END
		defaults: {cpus: 1, memory: 256M, report-every: $((10 * MINUTE))}
		budget: {cpus: 3}
		disk: {reserve: 0}
		targets:
		  each-time: {command: /srv/slowdown}
		  for-good: {command: /srv/slowdown, corpus: $STATE/for-good, env: {SLOWDOWN_MARK: $STATE/for-good/mark}}
		  steady: {command: /srv/toys/steady}
	END
	start_monitoring
	since=$EPOCHREALTIME
	box fuzzctl start --all

	await ExecRateCollapsed each-time 14
	await LowExecRate for-good 8
	# The rate is absent between attempts, and a ratio falls whenever the host gets busier.
	eventually query 'fuzz_exec_per_second{target="for-good"} > 20 <= 41'
	eventually query 'max_over_time(campaign:fuzz_counted_to_reported_rate:ratio15m{target="steady"}[1h]) > 0.5'
	prints_nothing box jq -r 'select(.target == "steady" or (.alertname | test("Rate") | not))' $RECEIVED
}

@test "the stack listens on loopback alone, says why it cannot start, and ends at Ctrl-C" {
	start_monitoring
	same "$(box ss -Hlntup | awk '/prometheus/ { print $5 }' | sort | xargs)" \
		'127.0.0.1:19090 127.0.0.1:19093 127.0.0.1:19100'
	run -1 box /srv/tree/examples/monitoring/run -d /tmp/second
	contains "$output" 'address already in use'

	# As a terminal does: to every process.
	box systemctl kill -s INT monitoring
	eventually box_not pgrep -a prometheus
	eventually box_not pgrep -u nobody
	same "$(unit_property monitoring SubState)" exited
}
