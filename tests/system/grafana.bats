#!/usr/bin/env bats
# shellcheck disable=SC2016 # Grafana's variables, and jq's
# The installed Grafana dashboard's queries, put to real Prometheus as Grafana puts them.

load ../lib/box
load ../lib/corpus

PROMETHEUS=http://127.0.0.1:19090/api/v1

teardown() {
	box_down
}

# queries TARGET-PATTERN: a line for each, with its panel, its kind, the labels of its legend and its text.
queries() {
	box cat /usr/local/share/fuzzpipe/grafana/fuzzpipe.json | jq -r --arg target "$1" '
		.panels[] | .title as $title | .targets[] | [
			$title,
			if .instant then "query" else "query_range" end,
			([.legendFormat // "" | scan("{{(\\w+)}}")[]] | tojson),
			(.expr | gsub("\\$target"; $target) | gsub("\\$__range"; "1h") | gsub("\\$__rate_interval"; "1m"))
		] | join("\t")'
}

# ask KIND QUERY
ask() {
	box curl -sSG --fail-with-body "$PROMETHEUS/$1" --data-urlencode "query=$2" \
		-d "start=$((EPOCHSECONDS - 60))" -d "end=$EPOCHSECONDS" -d step=1
}

# answered KIND LABELS QUERY: there are series, and each has the labels.
answered() {
	ask "$1" "$3" | jq -en --argjson labels "$2" \
		'input.data.result | length > 0 and all($labels - (.metric | keys) == [])' >/dev/null
}

# shows PANEL TARGET-PATTERN VALUE
shows() {
	[[ $(ask query "$(queries "$2" | grep "^$1"$'\t' | cut -f4)" | jq -r '.data.result[].value[1]') == "$3" ]]
}

@test "each query of the Grafana dashboard has an answer from real campaigns, and the counts are right" {
	needs prometheus prometheus-alertmanager prometheus-node-exporter curl
	box_up
	copy_in "$TOP" /srv/tree examples/monitoring units/prometheus
	box sed -i 's/: 15s/: 1s/' /srv/tree/examples/monitoring/prometheus.yml
	box systemd-run -q -u monitoring -p User=nobody /srv/tree/examples/monitoring/run -d /tmp/monitoring
	configure <<-END
		defaults: {cpus: 0.3, memory: 512M, retries: 0}
		budget: {cpus: 0.6, policy: yield}
		disk: {reserve: 0}
		targets:
		  planted: {command: /srv/toys/steady, corpus: $STATE/planted, slice: 0}
		  steady: {variants: {address: /srv/toys/steady}, slice: 0}
		  large: {command: /srv/toys/steady, cpus: 0.6}
	END
	# These two take no turns, so the third stays in the queue.
	box fuzzctl start planted steady
	eventually holds steady '.state == "running" and .corpus_inputs > 1'
	box fuzzctl start large
	eventually box journalctl -q -u monitoring -g 'Ctrl-C stops them'
	eventually shows Running .+ 2
	eventually shows 'Failing inputs' .+ 0

	crash_steady planted "$STATE/planted"
	box systemctl start fuzzpipe-coverage.service
	for panel in 'Failing inputs' 'Failed campaigns' 'New bugs'; do
		eventually shows "$panel" .+ 1
		shows "$panel" steady 0
	done
	eventually shows Running .+ 1
	eventually shows Queued .+ 1

	local count=0 kind labels query
	while IFS=$'\t' read -r -u 4 panel kind labels query; do
		eventually answered "$kind" "$labels" "$query" || fail "$panel: $(ask "$kind" "$query")"
		count=$((count + 1))
	done 4< <(queries .+)
	same $count "$(grep -c '"expr"' "$TOP/units/grafana/fuzzpipe.json")"

	# The menu of targets.
	query=$(jq -r '.templating.list[] | select(.name == "target").query' "$TOP/units/grafana/fuzzpipe.json")
	[[ $query =~ ^label_values\((.*),\ (.*)\)$ ]]
	same "$(box curl -sfG "$PROMETHEUS/label/${BASH_REMATCH[2]}/values" --data-urlencode "match[]=${BASH_REMATCH[1]}" | jq -c .data)" \
		'["large","planted","steady"]'
}

@test "the Grafana dashboard lists each alert, and no two panels overlap" {
	local dashboard=$TOP/units/grafana/fuzzpipe.json
	same "$(jq -r '.panels[].targets[].expr | capture("alertname=~\"(?<all>[^\"]*)").all | split("|")[]' "$dashboard" | sort)" \
		"$(sed -n 's/.*- alert: //p' "$TOP"/units/prometheus/*.yml | sort -u)"
	jq -e '[.panels[].gridPos | range(.x; .x + .w) as $x | range(.y; .y + .h) | [$x, .]] |
		length == (unique | length) and all(.[0] < 24)' "$dashboard"
}
