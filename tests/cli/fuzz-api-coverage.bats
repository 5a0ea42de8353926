#!/usr/bin/env bats
# The routes of fuzz-api for a target's coverage, on a real fuzzer's report.
# shellcheck disable=SC2034 # api.bash reads URL and TOKEN

load ../lib/campaign
load ../lib/api
load ../lib/sealed

AT=/targets/sealed/coverage
REPORT=state/coverage/sealed

setup() {
	needs curl jq
	campaign_setup
	build_sealed
	configure_sealed
	background fuzz-api --listen 127.0.0.1:0 2>said
	eventually grep -q 'listening on' said
	URL=$(sed -n 's|.*listening on \(.*\)/|\1|p' said)
	TOKEN=$(<state/api-token)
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

@test "source and inputs need the token, and only what the report names is served" {
	ask 200 GET $AT
	replied . '{"advice":null,"report":null}'
	ask 200 GET $AT/functions
	replied . '{"count":0,"rows":[]}'
	denied 404 GET $AT/files/0/source '' 'has no coverage report'
	measure_sealed

	sha256=$(sha256sum <corpus/input | cut -c 1-64)
	for path in '' /files /functions /apart /history /blockers; do
		TOKEN='' ask 200 GET "$AT$path"
		cat reply >>open
	done
	replied '.rows[0] | [.function, .line, .input_sha256]' "[\"read_record\",$(line_of 'the obstacle'),\"$sha256\"]"
	run -1 grep -E 'the obstacle|no seal|corpus/' open
	for path in files/0/source files/0/lines "inputs/$sha256"; do TOKEN='' ask 401 GET "$AT/$path"; done

	ask 200 GET $AT/files/0/source
	cmp reply sealed.c
	ask 200 GET $AT/files/0/lines
	replied . "$(jq -c . $REPORT/lines-0.json)"
	ask 200 GET "$AT/inputs/$sha256"
	cmp reply corpus/input

	# A file in the report's folder that its list does not have, and words that are no ids.
	echo stray >$REPORT/source-7.txt
	for word in 7 -1 sealed.c ..%2fsummary.json; do same "$(status_of "$AT/files/$word/source")" 404; done
	denied 404 GET "$AT/inputs/$(sha256sum <sealed.c | cut -c 1-64)" '' 'no blocker'
	ask 200 GET "$AT/files?file=$PWD/fuzzpipe.yaml"
	replied .count 0
	denied 404 GET /targets/other/coverage/functions '' 'no target'

	echo other >corpus/input
	denied 404 GET "$AT/inputs/$sha256" '' 'has changed since'
	rm corpus/input
	denied 404 GET "$AT/inputs/$sha256" '' 'No such file'

	# What is of the wrong type is unknown.
	echo '{"function": 1, "edges": "many", "input": 2}' >$REPORT/blockers.jsonl
	ask 200 GET $AT/blockers
	replied '[.rows[0][]] | unique' '[null]'
	echo '{' >$REPORT/summary.json
	denied 503 GET $AT '' 'it is damaged'
	ask 200 GET /dashboard/targets
}

@test "100,000 functions are searched, sorted and paged" {
	measure_sealed
	ask 200 GET "$AT/functions?sort=unreached&limit=2"
	replied '[.count, .rows[].function]' '[6,"write_fields","read_fields"]'
	ask 200 GET "$AT/functions?sort=reached&reverse=true&search=READ_"
	replied '[.rows[].function]' '["read_record","read_fields"]'
	ask 200 GET "$AT/apart?reason=indirect"
	replied '[.rows[].function]' '["log_letters"]'
	denied 400 GET "$AT/functions?sort=size" '' 'write one of'
	denied 422 GET "$AT/functions?offset=-1" '' 'whole number'

	seq 100000 | awk '{ printf "{\"function\": \"f%d\", \"total_edges\": %d, \"measured_edges\": 0}\n", $1, $1 * 7 % 100000 }' \
		>$REPORT/functions.jsonl
	ask 200 GET "$AT/functions?sort=name&offset=99998"
	replied '[.count, .rows[].function]' '[100000,"f99999","f100000"]'
	ask 200 GET "$AT/functions?sort=edges&offset=50000&limit=3"
	replied '[.rows[].total_edges]' '[49999,49998,49997]'
	ask 200 GET "$AT/functions?search=f9999&offset=11"
	replied . '{"count":11,"rows":[]}'
}

@test "a stuck target has the advice of fuzzctl, and each measurement is in its history" {
	configure <<<'targets: {sealed: {command: [./sealed, -seed=1, -runs=2200000]}}'
	measure_sealed
	fuzz-measure sealed
	advice=$(fuzzctl status --json sealed | jq -c .advice)
	ask 200 GET $AT
	replied '[.advice.kind, .advice.line]' "[\"blocker\",$(line_of 'the obstacle')]"
	replied .advice "$advice"
	ask 200 GET /dashboard/targets
	replied '.targets[0].campaigns[0].advice' "$advice"
	ask 200 GET $AT/history
	replied 'map([.time, .measured_edges, .build_changed])' "$(field 1 '.measurements | map([.time, .measured_edges, false]) | tojson')"
}
