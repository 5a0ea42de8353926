#!/usr/bin/env bats
# fuzz-api without systemd: its guards, limits and streams. tests/system/api.bats starts campaigns.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # bats sets stderr; scripts in quotes; bats's subshells

load ../lib/campaign
load ../lib/api

setup() {
	needs curl jq
	campaign_setup
}

teardown() {
	local said
	end_background
	said=$(grep -s 'Sanitizer\|runtime error' said) || true
	same "$said" ''
}

http() {
	curl "$@"
}

# serve [OPTION]...
serve() {
	: >said
	background fuzz-api --listen 127.0.0.1:0 "$@" 2>said
	server=$pid
	eventually grep -q 'listening on' said
	URL=$(sed -n 's|.*listening on \(.*\)/|\1|p' said)
	[[ ! -e state/api-token ]] || TOKEN=$(<state/api-token)
}

# follow FILE PATH [CURL-ARGUMENT]...
follow() {
	background curl -sN --noproxy '*' -H "Authorization: Bearer $TOKEN" "${@:3}" "$URL$2" >"$1"
}

# A campaign that prints each file N.say as it appears, and ends at the file "end".
start_talker() {
	executable talker <<-'END'
		echo 'INFO: Seed: 1'
		for ((n = 1; ; n++)); do
			until [ -e $n.say ]; do [ ! -e end ] || exit 0; sleep 0.05; done
			cat $n.say
		done
	END
	background fuzzctl run ./talker >/dev/null 2>&1
	eventually grep -qs Seed state/campaigns/1/engine.log
}

say() {
	cat >next && mv next "$1.say"
}

# Opens a connection as $held, which sends a GET and reads nothing.
hold() {
	exec {held}<>"/dev/tcp/127.0.0.1/${URL##*:}"
	printf 'GET %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n' "$1" "$TOKEN" >&"$held"
}

# exits STATUS: of the server.
exits() {
	local status=0
	wait "$server" || status=$?
	same "$status" "$1"
}

has_status() {
	[[ $(status_of "${@:2}") == "$1" ]]
}

@test "the OpenAPI document has exactly the routes, and says which need the token" {
	serve
	ask 200 GET /openapi.json
	cmp reply "$OPENAPI"
	replied .info.version "$(fuzz-api --version | sed 's/.* //')"
	same "$(jq -r '.paths | keys[] as $route | .[$route] | to_entries[]
		| "\(.key | ascii_upcase) \($route) \(if .value.security then "token" else "-" end)"' reply | sort)" \
		"$(fuzz-api --routes | awk 'NR > 1 { print $1, $2, $3 }' | sort)"
	replied '. as $all | [.. | .["$ref"]? // empty | select(split("/")[1:] as $path | $all | getpath($path) | not)]' '[]'

	while read -r method route needs; do
		status=$(TOKEN='' status_of "${route//[\{\}]/}" -X "$method")
		[[ $needs$status == token401 || ($needs == - && $status != 401) ]] || fail "$method $route gave $status"
	done < <(fuzz-api --routes | tail -n +2)

	# The check of replies can itself fail.
	for change in '.components.schemas.Totals.properties |= del(.new_bugs)' '.components.schemas.Totals.required += ["more"]' \
		'.components.schemas.Totals.properties.new_bugs.type = "string"'; do
		jq "$change" "$OPENAPI" >changed.json
		OPENAPI=changed.json not ask 200 GET /dashboard/summary 2>/dev/null
	done
	ask 200 GET /dashboard/summary
}

@test "the token is made once, kept from others, and must match whole" {
	serve
	[[ $TOKEN =~ ^[0-9a-f]{64}$ ]]
	same "$(stat -c %a state/api-token)" 640
	never_prints "$TOKEN" cat said
	ask 200 GET /api/token
	for wrong in "${TOKEN%?}" "${TOKEN}0" "${TOKEN%?}x"; do TOKEN=$wrong denied 401 GET /api/token '' 'not the token'; done
	contains "$(TOKEN='' call "/api/token?token=$(<state/api-token)" -i)" ' 401 ' 'WWW-Authenticate: Bearer'

	first=$TOKEN
	kill "$server" && wait "$server"
	serve
	same "$TOKEN" "$first"

	echo sixteen-letters. >own
	serve --token-file own
	ask 401 GET /api/token
	TOKEN=sixteen-letters. ask 200 GET /api/token
	serve --token-file new
	same "$(stat -c %a new)" 600
}

@test "it refuses to start off loopback without a token, or with a bad one, address or port" {
	for address in 0.0.0.0:0 '[::]:0'; do
		run -78 timeout 60 fuzz-api --listen "$address"
		contains "$output" 'is not on loopback, and there is no token'
	done
	[[ ! -e state/api-token ]]
	for contents in '' '\n' 'two words, both long enough' fifteen-letters; do
		printf %b "$contents" >token
		run -78 timeout 60 fuzz-api --listen 127.0.0.1:0 --token-file token
		contains "$output" 'holds no token'
	done
	for address in 8000 example.org:80 127.0.0.1 127.0.0.1:65536 ::1:80; do run -2 fuzz-api --listen "$address"; done
	serve
	run -1 timeout 60 fuzz-api --listen "${URL#http://}"
	contains "$output" 'Address already in use'
}

@test "a foreign Host or Origin is refused, even with the token" {
	serve --allow-host fuzz.example.org
	for host in localhost LOCALHOST:9 127.0.0.1:1 '[::1]:8000' fuzz.example.org:443; do
		has_status 200 /health -H "Host: $host"
	done
	for host in other.example localhost.example 127.0.0.1.example fuzz.example.org.example localhost:x '[::1'; do
		has_status 403 /health -H "Host: $host"
	done
	has_status 400 /health -H Host:
	for origin in "$URL" https://fuzz.example.org; do has_status 200 /api/token -H "Origin: $origin"; done
	for origin in null http://other.example http://127.0.0.1:1 "$URL.example" "file://${URL#http://}"; do
		has_status 403 /api/alerts/webhook -H "Origin: $origin" -d '{"alerts": [{}]}'
	done
	ask 200 GET /api/alerts
	replied length 0
}

@test "a start names only what is configured, within its ranges" {
	configure <<<"targets: {t: {command: [$TOYS/steady], env: {LEVEL: 1}}}"
	serve
	while IFS='|' read -r fields part; do
		denied 422 POST /campaigns "{\"target_name\": \"t\", $fields}" "$part"
	done <<-'END'
		"cpu_quota": 0|every campaign reserves its share
		"memory_mb": 0|cannot be 0 for unlimited
		"max_duration_seconds": 0|cannot be 0 for unlimited
		"cpu_quota": -1|from 1000 to
		"memory_mb": 1e30|whole number
		"priority": 11|from 1 to 10
		"priority": "5"|from 1 to 10
		"priority": 1.5|from 1 to 10
		"max_retries": 21|from 0 to 20
		"keep_going": 1|true or false
		"command": ["true"]|no field 'command'
		"image": "debian"|no field 'image'
		"network": true|no field 'network'
		"modules": "A B"|letters, digits
		"modules": ["A"]|letters, digits
		"env_overrides": ["LEVEL=2"]|an object
		"env_overrides": {"LD_PRELOAD": "x"}|cannot set LD_PRELOAD
		"env_overrides": {"LEVEL": "/bin/true"}|letters, digits
		"env_overrides": {"LEVEL": "dir=.."}|no two dots
		"env_overrides": {"LEVEL=1": "2"}|no variable's name
		"target_name": "t"|duplicate
	END
	for body in '{' '[]' '{}' '{"target_name": 1}'; do ask 422 POST /campaigns "$body"; done
	for name in u "$TOYS/steady" ../t; do denied 400 POST /campaigns "{\"target_name\": \"$name\"}" "target '$name'"; done
	denied 422 POST /api/ci-hook '{"targets": []}' 'array of names'
	ask 200 GET /campaigns
	replied length 0
}

@test "no open route shows the value of a variable or a build argument" {
	needs sqlite3
	configure <<<"targets: {t: {command: [$TOYS/steady, -runs=1, -x=in-argument], env: {KEY: in-file, MODULES: ALL}}}"
	fuzzctl run t --env KEY=in-flag --modules ONE
	fuzzctl run t
	sqlite3 -bail -cmd '.timeout 60000' state/fuzzpipe.db "UPDATE build SET build_args =
		json_object('FUZZ', 't', 'CXXFLAGS', '-O1', 'KEY', 'in-build-' || id, 'ONLY_' || id, 'in-build')"
	serve
	ask 200 GET /campaigns/1/attempts
	replied '.[0].build_args' '{"FUZZ":"t","CXXFLAGS":"-O1","KEY":"***","ONLY_1":"***"}'
	ask 200 GET /campaigns/1/compare/2
	contains "$(jq .objections reply)" '"the build arguments differ: KEY, ONLY_1, ONLY_2"'
	ask 200 GET /targets/t
	replied '[.modules, .env_overrides]' '["ALL",{"KEY":"***"}]'
	ask 200 GET /campaigns/1
	replied '[.modules, .env_overrides.KEY, ([.env_overrides[]] | unique)]' '["ONE","***",["***"]]'
	for route in $(fuzz-api --routes | awk '$1 == "GET" && $3 == "-" && $2 !~ /^\/(web|openapi|bugs|$)/ { print $2 }'); do
		route=${route/\{name\}/t}
		route=${route/\{id\}/1}
		call "${route/\{other\}/2}?campaign_ids=1" -f
	done >everything
	run -1 grep -E 'in-(file|flag|argument|build)' everything

	for slip in KEY=in-file KEY:in-file 'KEY: a,in-file'; do
		configure <<<"targets: {t: {command: [$TOYS/steady], env: {$slip}}}"
		eventually answers /targets '.detail | contains("has no value")'
		never_prints in-file call /targets
	done
}

@test "objects are campaign-db's, and pages lead through all of them once" {
	needs sqlite3
	campaign-db ingest </dev/null
	sqlite3 -bail -cmd '.parameter set :campaigns 250' state/fuzzpipe.db <"$TOP/tests/bench/data/history.sql"
	serve
	ask 200 GET /campaigns/7
	same "$(jq --argjson ours "$(campaign-db list --json | jq 'select(.id == 7)')" '. == . + $ours' reply)" true
	ask 200 GET /campaigns/7/compare/37
	replied . "$(campaign-db compare --json 7 37 | jq -c .)"

	walk() {
		local query=$2
		while [[ $query ]]; do
			call "$1$query" -f -D headers | jq '.[].id'
			query=$(sed -n 's/^Link: <\(.*\)>; rel="next".*/\1/p' headers)
		done
	}
	same "$(walk /campaigns '?')" "$(seq 280 -1 1)"
	same "$(walk /campaigns '?limit=4&state=completed&target_name=target07')" \
		"$(campaign-db list --json --state completed target07 | jq .id)"
	same "$(walk /targets/target07/history '?limit=2')" "$(campaign-db history --json target07 | jq .id)"
	same "$(walk /campaigns/7/crashes '?limit=5')" "$(campaign-db crashes --json 7 | jq .id)"
	ask 200 GET /dashboard/summary
	replied '[.completed_campaigns + .failed_campaigns, .total_crashes]' '[250,2500]'
	for query in limit=0 limit=101 before=x; do denied 422 GET "/campaigns?$query" '' 'whole number'; done
}

@test "a log's tail spans its rotation, and what a target prints stays one line of text" {
	configure <<<'disk: {log: 8K}'
	start_talker
	serve
	seq 1200 | say 1
	eventually answers '/campaigns/1/logs?tail=1' '.logs == ["1200"]'
	[[ -s state/campaigns/1/engine.log.1 ]]
	for tail in 100 1100; do
		ask 200 GET "/campaigns/1/logs?tail=$tail"
		replied '.logs[]' "$(seq $((1201 - tail)) 1200)"
	done

	printf '<b>\t"\0\xff\revent: end\r\r\033[2J\nno newline' | say 2
	eventually answers /campaigns/1/logs '.logs[-2:] == ["<b>\t\"\ufffd\ufffd\revent: end\r\r\u001b[2J", "no newline"]'
	touch end
	ask 200 GET '/campaigns/1/logs?follow=true&tail=2'
	same "$(events log reply)" $'<b>\t"\xef\xbf\xbd\xef\xbf\xbd''\x0devent: end\x0d\x0d\x1b[2J'$'\nno newline'
	same "$(grep -c '^event: end' reply)" 1
}

@test "a followed log goes on from its last event after a kill, with no gap or repeat" {
	configure <<<'disk: {log: 8K}'
	start_talker
	serve
	follow first '/campaigns/1/logs?follow=true'
	eventually grep -q Seed first
	seq 1200 | say 1
	eventually grep -qx 'data: 1200' first
	kill -KILL "$server"
	seq 1201 2000 | say 2
	eventually grep -qx 2000 state/campaigns/1/engine.log

	serve
	follow second '/campaigns/1/logs?follow=true' -H "Last-Event-ID: $(sed -n 's/^id: //p' first | tail -n 1)"
	eventually grep -qx 'data: 2000' second
	touch end
	wait "$pid"
	same "$(events log first && events log second)" "INFO: Seed: 1"$'\n'"$(seq 2000)"
	same "$(events end second | jq -r .state)" "$(field 1 .state)"
}

@test "live metrics follow a campaign through a pause to its end" {
	build_steady
	background fuzzctl run ./steady >/dev/null 2>&1
	eventually holds 1 '.executions > 0'
	serve
	follow stream /campaigns/1/metrics
	eventually grep -q '"state":"running"' stream
	ask 200 POST /campaigns/1/pause
	eventually grep -q '"state":"paused"' stream
	ask 200 POST /campaigns/1/resume
	ask 200 DELETE /campaigns/1
	wait "$pid"
	same "$(events metrics stream | jq -sc 'last | [.state, .stopped_by, .executions > 0, .resources.queue_depth]')" \
		'["completed","api",true,0]'
	same "$(events end stream)" '{"state":"completed"}'
}

@test "the metrics of several campaigns are one valid page" {
	needs promtool
	serve
	for name in one two; do
		build_steady $name
		background fuzzctl run ./$name >/dev/null 2>&1
	done
	counts_both() {
		[[ $(call /metrics | grep -c '^fuzz_executions_total{') == 2 ]]
	}
	eventually counts_both
	ask 200 GET /metrics
	promtool check metrics <reply
	# The samples of one metric stand together.
	prints_nothing awk -F '[{ ]' '/^fuzz_/ && $1 != last && seen[$1]++; /^fuzz_/ { last = $1 }' reply
	same "$(metric fuzz_memory_limit_bytes <reply | wc -l)" 2
}

@test "clients that never read hold up nobody, streams are limited, and it stops cleanly among them" {
	start_talker
	yes "$(printf %0500d 0)" | head -n 20000 | say 1
	eventually test -s state/campaigns/1/engine.log.1
	serve
	hold '/campaigns/1/logs?follow=true&tail=10000'
	for _ in {2..256}; do hold /campaigns/1/metrics; done
	eventually has_status 503 /campaigns/1/logs
	denied 503 GET /campaigns/1/metrics '' '256 streams'
	ask 200 GET /health
	exec {held}>&-
	eventually has_status 200 /campaigns/1/logs
	kill "$server"
	wait "$server"
	holds 1 '.state == "running"'
}

@test "long bodies and headers, and unknown paths and methods, get their errors" {
	serve
	head -c 262145 /dev/zero | tr '\0' ' ' >long
	denied 413 POST /campaigns @long '262144 bytes'
	has_status 413 /campaigns --data-binary @long -H 'Transfer-Encoding: chunked'
	has_status 413 /campaigns -X POST -H 'Content-Length: 99999999999'
	has_status 431 /health -H "Long: $(printf %017000d 0)"
	contains "$(call /campaigns/1 -i -X PUT)" ' 405 ' 'Allow: GET, DELETE'
	contains "$(call /ws/campaigns/1/metrics)" '/campaigns/1/metrics streams'
	for path in /nothing /campaigns/ /web/../openapi.json /web/..%2fopenapi.json /campaigns/99999999999999999999; do
		has_status 404 "$path" --path-as-is
	done
	denied 404 GET /targets/%ff%3Cb%3E '' '<b>'
	has_status 200 /health -I
}

@test "a locked database holds up only the change that needs it" {
	needs sqlite3
	serve
	background sqlite3 state/fuzzpipe.db 'BEGIN IMMEDIATE' '.shell touch locked; until [ -e free ]; do sleep 0.05; done' COMMIT
	eventually test -e locked
	follow posted /api/alerts/webhook -d '{"alerts": [{"status": "firing"}]}'
	eventually sh -c "[ \$(ls /proc/$server/task | wc -l) = 2 ]"
	ask 200 GET /api/alerts
	replied length 0
	# Nor does a stop of the server lose the change.
	kill "$server"
	touch free
	wait "$server" "$pid"
	same "$(jq .count posted) $(sqlite3 -cmd '.timeout 60000' state/fuzzpipe.db 'SELECT status FROM alert')" '1 firing'
}

@test "an edit of the configuration applies at once, and a broken one still lets campaigns be stopped" {
	start_talker
	serve
	printf 'state: state\ntextfile: metrics\nbudget: {cpus: 3}\ntargets: {t: {command: [%s]}}\n' "$TOYS/steady" >good
	cp good next && mv next fuzzpipe.yaml
	ask 200 GET /dashboard/summary
	replied '[.total_targets, .cpu_total]' '[1,300000]'

	echo 'tragets: {}' >>fuzzpipe.yaml
	for path in /targets /schedules; do denied 503 GET $path '' "unknown key 'tragets'"; done
	denied 503 POST /campaigns '{"target_name": "t"}' tragets
	ask 200 GET /dashboard/targets
	replied '[(.problem | contains("tragets")), .targets[].name]' '[true,"talker"]'
	ask 200 DELETE /campaigns/1

	sed 's/state: state/state: elsewhere/' good >next && mv next fuzzpipe.yaml
	exits 75
	serve
	mv elsewhere aside
	exits 75
	contains "$(<said)" 'database has been replaced'
}

@test "every file of the dashboard is served as it is, under a strict policy" {
	serve
	for file in "$TOP"/bin/fuzz-api/web/*.{html,css,js,svg} /usr/share/javascript/chart.js/chart.min.js; do
		[[ $file != *'*'* ]] || continue
		call "/web/${file##*/}" -f -D headers | cmp - "$file"
		contains "$(<headers)" "default-src 'none'; script-src 'self';" nosniff
		has_status 304 "/web/${file##*/}" -H "If-None-Match: $(sed -n 's/^ETag: //p' headers | tr -d '\r')"
	done
}
