#!/usr/bin/env bats
# fuzz-api as a unit, on real campaigns.
# shellcheck disable=SC2154 # background sets pid

load ../lib/box
load ../lib/api
load ../lib/sealed

setup() {
	needs curl jq
	cd "$BATS_TEST_TMPDIR" || return
	URL=http://127.0.0.1:8000
}

teardown() {
	local status=0
	box_down || status=$?
	end_background
	return $status
}

http() {
	box curl "$@"
}

enable_api() {
	box systemctl -q enable --now fuzzpipe-api.socket
	ask 200 GET /health
	TOKEN=$(box cat "$STATE/api-token")
}

# Of each route, what it answers without the token, and for something that does not exist.
ask_for_common_errors() {
	local method route status
	while read -r method route status; do
		route=${route//\{[a-z][a-z]\}/999}
		case $status in
		401) TOKEN='' denied 401 "$method" "$route" '' 'needs the token' ;;
		404) denied 404 "$method" "${route//[\{\}]/}" '' 'there is no ' ;;
		esac </dev/null
	done < <(documented_replies)
}

control_campaigns() {
	ask 201 POST /campaigns '{"target_name": "steady", "cpu_quota": 50000, "memory_mb": 700, "env_overrides": {"LEVEL": "2"}}'
	replied '[.id, .started_by, .resource_limits, .priority]' '[1,"api",{"cpu_quota":50000,"memory_mb":700},7]'
	eventually answers /campaigns/1 '.state == "running" and .total_executions > 0 and .final_coverage > 0'
	same "$(unit_property fuzz@steady.service CPUQuotaPerSecUSec)" 500ms
	box cat "/proc/$(box pgrep -xo steady)/environ" | grep -qzx LEVEL=2
	ask 201 POST /campaigns '{"target_name": "steady"}'
	replied '[.id, .state]' '[2,"queued"]'
	denied 422 POST /campaigns '{"target_name": "steady", "cpu_quota": 200000}' 'can never fit'
	denied 400 POST /campaigns '{"target_name": "stedy"}' steady

	ask 200 GET '/campaigns?state=queued'
	replied 'map(.id)' '[2]'
	ask 200 GET /dashboard/resources
	replied '[.cpu_allocated, .cpu_remaining, .cpu_utilization_pct, .memory_allocated_mb, .active_allocations, .queue_depth]' \
		'[50000,50000,50,700,1,1]'
	ask 200 GET /dashboard/targets
	replied '.targets[] | select(.name == "steady").campaigns | [map(.id), (.[0].trend | length > 0)]' '[[1,2],true]'
	ask 200 DELETE /campaigns/2
	replied '[.state, .exit_reason, .started_at]' '["completed","stopped",null]'

	denied 409 POST /campaigns/1/resume '' 'not paused'
	ask 200 POST /campaigns/1/pause
	replied .state paused
	box_not pgrep -x steady
	denied 409 POST /campaigns/1/pause '' 'already paused'
	ask 200 POST /campaigns/1/resume
	eventually holds 1 '.state == "running" and .attempt_count == 2'
}

scrape_and_stop() {
	eventually has_metrics
	ask 200 GET /metrics
	promtool check metrics <reply
	same "$(metric 'fuzz_budget_cpus' <reply) $(metric 'fuzz_campaign_state.*"1".*"running"' <reply)" '1 1'
	ask 200 DELETE /campaigns/1
	replied '[.state, .exit_reason, .stopped_by]' '["completed","stopped","api"]'
	eventually is_down fuzz@steady.service
	# The figures are final once their reader has gone.
	eventually is_down fuzzlog@steady.service
	denied 409 DELETE /campaigns/1 '' 'already completed'
	box fuzz-measure 1
}

has_metrics() {
	call /metrics | grep -q '^fuzz_executions_total.*campaign_id="1"'
}

read_history() {
	ask 200 GET /campaigns/1
	replied '[.total_executions, .final_coverage, .max_retries]' "$(field 1 '[.executions, .coverage_edges, .retries] | tojson')"
	ask 200 GET /campaigns/1/series
	replied . "$(field 1 '.series | tojson')"
	ask 200 GET /campaigns/1/coverage
	replied 'last.measured_edges > 0' true
	ask 200 GET /campaigns/1/attempts
	replied 'map(.reason)' '["paused","stopped"]'
	ask 200 GET /campaigns/1/events
	replied '[first.state, last.state, last.actor]' '["queued","completed","api"]'
	ask 200 GET /campaigns/1/metrics
	same "$(events metrics reply | jq .id)" 1
	ask 200 GET '/campaigns/1/logs?tail=10000'
	replied '.logs[]' "$(box fuzzctl logs 1)"
	ask 200 GET /targets/steady/history
	replied '[map(.id), .[1].duration_seconds]' "[[2,1],$(field 1 .run_seconds)]"
	ask 200 GET '/targets/steady/compare?campaign_ids=1,999,2'
	replied 'map(.id)' '[1,2]'
	ask 200 GET /campaigns/1/compare/2
	replied '[.comparable, .objections[0]]' '[false,"campaign 2 has no figures"]'
	denied 400 GET '/targets/leak/compare?campaign_ids=1' '' 'is of steady'
	ask 400 GET '/targets/steady/compare?campaign_ids='
	ask 422 GET /targets/steady/compare
	for path in '/campaigns?state=asleep' '/bugs?status=old'; do denied 400 GET "$path" '' 'write one of'; done
	for path in /campaigns /campaigns/1/crashes /targets/steady/history /bugs /api/alerts; do ask 422 GET "$path?limit=0"; done
	ask 422 GET '/campaigns/1/logs?tail=10001'
}

find_a_bug() {
	ask 400 POST /api/ci-hook '{"targets": ["overflow", "nothing"]}'
	ask 422 POST /api/ci-hook '{"commit": 1}'
	ask 200 POST /api/ci-hook '{"commit": "1f2e3d", "trigger": "push", "targets": ["overflow", "huge"], "keep_going": false, "max_retries": 0}'
	replied '[.status, .commit, (.campaigns[] | .id, .started_by), (.skipped[] | .target, (.reason | contains("never fit")))]' \
		'["acknowledged","1f2e3d",3,"ci-hook push at 1f2e3d","huge",true]'
	PATIENCE=240 eventually answers '/bugs?status=new&target_name=overflow' '.[0].minimised'
	ask 200 GET /campaigns/3/crashes
	replied 'map([.target_name, .bug_id])' '[["overflow",1]]'
	sha256=$(jq -r '.[0].sha256' reply)
	ask 200 GET /crashes/1/artifact
	same "$(sha256sum <reply)" "$sha256  -"
	ask 200 GET /bugs
	reproducer=$(jq -r '.[0].reproducer' reply)
	ask 200 GET /bugs/1/reproducer
	box cat "$reproducer" | cmp - reply
	ask 200 GET /bugs/1/report
	replied '.report | contains("heap-buffer-overflow")' true
	run ! box sh -c "$(jq -r .command reply)"
	contains "$output" heap-buffer-overflow

	for body in '{"status": "fixed"}' '{"status": "reported"}' '{"status": "reported", "url": "javascript:1"}'; do
		ask 422 PATCH /bugs/1 "$body"
	done
	ask 200 PATCH /bugs/1 '{"status": "reported", "url": "https://bugs.example.org/7"}'
	ask 200 GET /bugs/1
	replied '[.status, .url]' '["reported","https://bugs.example.org/7"]'
	replied . "$(box campaign-db bugs --json | jq -c .)"
	ask 200 GET /dashboard/summary
	replied '[.active_campaigns, .completed_campaigns, .failed_campaigns, .total_crashes, .new_bugs]' '[0,2,1,1,0]'

	# An artifact that has been swapped for a link leads nowhere.
	box ln -sf "$STATE/api-token" "$(field 3 '.crashes[0].path')"
	denied 404 GET /crashes/1/artifact '' 'no longer a regular file'
}

read_coverage() {
	local at=/targets/sealed/coverage
	build_sealed -fdebug-prefix-map="$PWD=/srv/sealed"
	box install /dev/stdin /srv/toys/sealed <sealed
	put /srv/sealed/sealed.c <sealed.c
	put /srv/sealed/seeds/input <<<'M and no seal'
	box fuzzctl corpus import sealed /srv/sealed/seeds
	box fuzzctl coverage sealed
	eventually answers $at .report
	for path in '' /history /files /functions /apart /files/0/lines /blockers; do ask 200 GET "$at$path"; done
	ask 200 GET "$at/inputs/$(jq -r '.rows[0].input_sha256' reply)"
	same "$(<reply)" 'M and no seal'
	ask 200 GET $at/files/0/source
	cmp reply sealed.c
	for path in files functions blockers apart; do ask 422 GET "$at/$path?limit=0"; done
	for path in 'files?sort=' 'functions?sort=' 'apart?reason='; do ask 400 GET "$at/$path"; done
}

hear_from_alertmanager() {
	put /srv/alertmanager.yml <<-END
		route: {receiver: api, group_wait: 0s}
		receivers:
		  - name: api
		    webhook_configs: [{url: "$URL/api/alerts/webhook", http_config: {authorization: {credentials: "$TOKEN"}}}]
	END
	box systemd-run -q prometheus-alertmanager --config.file=/srv/alertmanager.yml --storage.path=/var/tmp/alerts \
		--web.listen-address=127.0.0.1:9093 --cluster.listen-address=
	eventually box curl -sf -H 'Content-Type: application/json' http://127.0.0.1:9093/api/v2/alerts \
		-d '[{"labels": {"alertname": "LowExecRate", "target": "steady"}, "annotations": {"summary": "slow"}}]'
	eventually answers /api/alerts 'length > 0'
	ask 200 GET /api/alerts
	replied 'last | [.name, .target, .status, .ends_at, .alert.annotations.summary]' '["LowExecRate","steady","firing",null,"slow"]'
	ask 200 POST /api/alerts/webhook '{"alerts": [{}, {}]}'
	replied . '{"status":"received","count":2}'
	ask 422 POST /api/alerts/webhook '{"alerts": [{}, 1]}'
}

@test "every route gives each reply that the OpenAPI document promises" {
	needs promtool prometheus-alertmanager
	box_up
	configure <<-END
		sources: [{directory: /srv/toys}]
		targets:
		  steady: {priority: 7, env: {LEVEL: 1}}
		  huge: {command: [/srv/toys/steady], cpus: 64}
		schedules: [{target: leak, when: "0 2 29 2 *"}]
		budget: {cpus: 1}
	END
	enable_api
	for path in / /web/index.html /openapi.json /api/token /targets/steady; do ask 200 GET $path; done
	ask 200 GET /targets
	replied '.[].name' "$(box fuzz-targets --json | jq -r .name)"
	ask 200 GET /schedules
	replied 'map([.name, .next_run[5:16]])' '[["leak","02-29T02:00"]]'

	control_campaigns
	scrape_and_stop
	read_history
	find_a_bug
	hear_from_alertmanager
	read_coverage
	ask_for_common_errors
	diff <(sort -u asked) <(documented_replies)
}

@test "it is off until enabled, and killing it touches no campaign" {
	box_up
	configure <<<'{sources: [{directory: /srv/toys}], budget: {helpers: 0}}'
	run -7 call /health
	enable_api
	same "$(box ss -Hltn | awk '{ print $4 }')" 127.0.0.1:8000
	same "$(box ps -o user= -C fuzz-api) $(box stat -c '%G %a' "$STATE/api-token")" 'fuzzpipe fuzzpipe 640'

	ask 201 POST /campaigns '{"target_name": "steady"}'
	eventually holds 1 '.executions > 0'
	engine=$(box pgrep -x steady)
	for _ in {1..7}; do
		background call /campaigns/1/metrics >stream 2>/dev/null
		eventually grep -q '^event: metrics' stream
		box systemctl kill -s KILL fuzzpipe-api.service
		not wait "$pid"
		# systemd holds the socket, so a client that comes back is never refused.
		ask 200 GET /api/token
	done
	same "$(box pgrep -x steady | head -n 1) $(field 1 '"\(.state) \(.attempt_count)"')" "${engine%%$'\n'*} running 1"
	ask 200 POST /api/ci-hook '{"targets": ["steady"]}'
	replied '[.campaigns, .skipped[].reason]' '[[],"it has a live campaign already"]'

	box systemctl restart fuzzpipe-api.service
	ask 200 DELETE /campaigns/1
	box systemctl stop fuzzpipe-api.service 2>/dev/null
	eventually nothing_is_left

	# Off loopback it needs a token that is there already.
	box rm "$STATE/api-token"
	run -78 box fuzz-api --listen 0.0.0.0:8001
	put /etc/systemd/system/fuzzpipe-api.socket.d/open.conf <<<$'[Socket]\nListenStream=\nListenStream=0.0.0.0:8000'
	box sh -c 'systemctl daemon-reload && systemctl restart fuzzpipe-api.socket'
	box_not systemctl start fuzzpipe-api.service 2>/dev/null
	same "$(unit_property fuzzpipe-api.service ExecMainStatus)" 78
	put "$STATE/api-token" <<<"$TOKEN"
	ask 200 GET /api/token

	box make -s -C /usr/src/fuzzpipe uninstall >/dev/null 2>&1
	prints_nothing box ss -Hltn
	prints_nothing box find /etc/systemd/system -type l -name 'fuzzpipe*'
}

@test "bitcoinfuzz-infra's own POST starts a container" {
	box_up --docker
	build_image script
	box cp /srv/compose/.env.example /srv/compose/.env
	configure <<<'{sources: [{compose: /srv/compose}], budget: {cpus: 2, memory: 4G, helpers: 0}}'
	enable_api
	ask 201 POST /campaigns '{"target_name": "script", "modules": "ALPHA,TALLY_LITE", "cpu_quota": 200000,
		"memory_mb": 2048, "priority": 5, "max_retries": 3, "max_duration_seconds": 86400}'
	replied '[.target_name, .modules, .resource_limits[], .priority, .max_retries, .max_duration_seconds]' \
		'["script","ALPHA,TALLY_LITE",200000,2048,5,3,86400]'
	eventually answers /campaigns/1/logs '.logs | length > 0'
	ask 200 GET /targets/script/history
	replied '.[0] | [.image_tag, .cxxflags, .builds[0].modules]' \
		'["fuzzpipe-example:script","-DALPHA -DBETA -DGAMMA -DREFERENCE -DTALLY_LITE","ALPHA,TALLY_LITE"]'
}
