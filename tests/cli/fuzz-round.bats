#!/usr/bin/env bats
# Planning and merging rounds, and Lodestar's files. The jobs are in tests/system/rounds.bats.
# shellcheck disable=SC2154,SC2016 # bats sets stderr, and $TARGET is not the shell's

load ../lib/common
load ../lib/round

setup() {
	enter_scratch
	needs git jq
	example_project
	host
}

teardown() {
	end_background
}

# result TARGET [JQ-FILTER]: what that job of ./round could have written.
result() {
	jq --arg target "$1" 'del(.targets, .url) + {result: {$target, engine: "aflpp", started_at: (.id * 60 | todate),
		run_seconds: 60, executions: 900, coverage_edges: 4, total_edges: 9, corpus_inputs: 3, new_inputs: 1, crashes: 1, timeouts: 0,
		crash_sample: {input_base64: "QlVH", minimised: true}, timeout_sample: null, replay_command: ["repro"]}} | '"${2:-.}" round/plan.json
}

# finished ID [JQ-FILTER]: a round that waits for its merge.
finished() {
	fuzz-round plan --id "$1" round >/dev/null
	mkdir round/results
	result header "${2-}" >round/results/header.json
	result records "${2-}" >round/results/records.json
}

# refused PART...: the merge fails with these words, and changes nothing.
refused() {
	cp rounds.json before
	run -1 fuzz-round merge round rounds.json
	contains "$output" "$@"
	cmp before rounds.json
	same "$(echo rounds.json*)" rounds.json
}

@test "plan resolves a branch, a tag, and a commit in full or in short" {
	git -C project tag -a -m Release v1
	first=$(git -C project rev-parse HEAD)
	commit Second
	run -0 fuzz-round plan --id 7 --url https://ci.example.org/7 round
	same "$output" $'header\nrecords'
	is round/plan.json ".commit == \"$(git -C project rev-parse HEAD)\" and .ref == \"main\" and .id == 7 and .project == \"example\"
		and .url == \"https://ci.example.org/7\" and (.committed_at | sub(\".000\"; \"\") | fromdate) == $(git -C project log -1 --format=%ct)"
	is round/plan.json '.targets[1] == {target: "records", max_len: 32, corpus_version: null, duration_seconds: 7200}'

	for ref in v1 "$first" "${first::8}"; do
		fuzz-round plan --ref "$ref" --for 5m round
		is round/plan.json ".commit == \"$first\" and .ref == \"$ref\" and .targets[0].duration_seconds == 300"
	done
	same "$(ls round)" $'plan.json\nround.lock'
}

@test "a checkout has its submodules" {
	git config --global protocol.file.allow always
	git init -q -b main lists
	echo '{"include": [{"target": "inner", "max_input_len": 1}]}' >lists/targets.json
	git -C lists add . && git -C lists commit -qm Start
	git -C project submodule -q add ../lists
	commit Lists
	echo '{repository: project, fuzzer: x, directory: lists}' >own.yaml
	same "$(fuzz-round plan -f own.yaml round)" inner
}

@test "a ref is only ever a name, and one that is missing keeps the earlier round" {
	git -C project branch '<b>$(id)</b>'
	fuzz-round plan --ref '<b>$(id)</b>' round
	is round/plan.json '.ref == "<b>$(id)</b>"'

	for ref in --all +main main:other 'refs/heads/*' main~1 '' $'a\nb' $'\xff' "$(printf 'a%.0s' {1..257})"; do
		run -2 fuzz-round plan --ref="$ref" round
		contains "$output" 'write a branch, a tag or a commit'
	done
	finished 1
	for ref in nowhere abcdef12; do
		run -1 fuzz-round plan --ref "$ref" round
		contains "$output" "cannot check out '$ref' of $PWD/project"
	done
	fuzz-round merge round rounds.json
}

@test "plan leaves alone the repository that git's variables name, and a directory that is not a round's" {
	git init -q mine
	GIT_DIR=$PWD/mine/.git fuzz-round plan round
	prints_nothing git -C mine remote

	mkdir -p notes/results
	run -1 fuzz-round plan notes
	contains "$output" 'neither empty nor an earlier round'
	[[ -d notes/results ]]
}

@test "a password in the repository's address is not published" {
	git config --global "url.$PWD/project.insteadOf" https://user:secret@git.example.org/parser.git
	sed -i -e '/^project:/d' -e 's|^repository:.*|repository: https://user:secret@git.example.org/parser.git|' round.yaml
	fuzz-round plan round
	is round/plan.json '.repository == "https://git.example.org/parser.git" and .project == "parser"'
}

@test "plan refuses a bad matrix and a failed command" {
	for case in '[]|list of 1 to' '[{"target": "../x", "max_input_len": 1}]|cannot be called' '[{"target": "a"}]|max_input_len' \
		'[{"target": "a", "max_input_len": 1}, {"target": "a", "max_input_len": 1}]|twice'; do
		echo "{\"include\": ${case%|*}}" >project/targets.json
		commit Matrix
		echo '{repository: project, fuzzer: x}' >own.yaml
		run -1 fuzz-round plan -f own.yaml round
		contains "$output" "$PWD/round/planning/targets.json: " "${case#*|}"
		cmp project/targets.json round/planning/targets.json
	done
	echo '{repository: project, fuzzer: x, metadata: [[true], [sh, -c, exit 3]]}' >own.yaml
	run -1 fuzz-round plan -f own.yaml round
	contains "$output" "'sh -c exit 3' has failed with status 3"
	[[ ! -e round/plan.json ]]
}

@test "a mistake in the round file is given with its line, and one as Windows saves it is read" {
	for case in 'biuld: make|the nearest is '\''build' 'engine: honggfuzz|libfuzzer or aflpp' 'directory: ../x|out of the checkout' \
		'preset: roc|no preset' 'build: make && make|no shell reads' 'targets: {a: {matrix: x}}|unknown key' 'ref: -x|write a branch'; do
		printf '%s\n' 'repository: project' 'fuzzer: x' "${case%|*}" >own.yaml
		run -78 fuzz-round plan -f own.yaml round
		contains "$output" own.yaml:3: "${case#*|}"
	done
	grep -v replayer round.yaml >own.yaml
	run -78 fuzz-round plan -f own.yaml round
	contains "$output" 'records runs on AFL++; add a replayer'

	{ printf '\xef\xbb\xbf' && sed -e 's/^ref:/Ref:/' -e 's/aflpp/AFLpp/' -e 's/$/\r/' round.yaml && echo '  ghost: {duration: 1m}'; } >own.yaml
	run -0 fuzz-round plan -f own.yaml round
	contains "$output" records "names the target 'ghost'"
}

@test "merge keeps the latest rounds of each project, and replaces one that is run again" {
	for id in 1 2 4 3; do
		finished $id
		fuzz-round merge round rounds.json
	done
	is rounds.json '[.rounds[].id] == [4, 3, 2] and [.rounds[0].results[].target] == ["header", "records"]'
	finished 3 '.result.executions = 5'
	fuzz-round merge round rounds.json
	is rounds.json '[.rounds[] | .id, .results[0].executions] == [4, 900, 3, 5, 2, 900]'

	finished 1
	run -0 fuzz-round merge round rounds.json
	contains "$output" 'round 1 is left out'
	fuzz-round merge --keep 4 round rounds.json
	sed -i 's/^project:.*/project: other/' round.yaml
	finished 4
	fuzz-round merge --keep 1 round rounds.json
	is rounds.json '[.rounds[] | "\(.project) \(.id)"] == ["other 4", "example 4", "example 3", "example 2", "example 1"]'
}

@test "each kind of bad result is named, and leaves the rounds as they were" {
	finished 1
	fuzz-round merge round rounds.json
	finished 2
	file=round/results/records.json

	cp $file round/results/copy.json
	refused 'duplicate result for records' copy.json records.json
	result stranger >round/results/copy.json
	refused 'unexpected result for stranger' copy.json
	rm round/results/copy.json $file
	refused 'missing result for records'

	for change in .id=1 '.project="x"' '.repository="x"' '.ref="x"' '.commit=("0" * 40)' '.committed_at="2020-01-01T00:00:00Z"'; do
		result records "$change" >$file
		key=${change%=*}
		refused "mismatched result for records: its ${key#.} is"
	done
	for case in '.schema_version=2|newer fuzzpipe' '.result.executions=-1|executions' '.result.coverage_edges=10|more than its total_edges' \
		'.result.crashes=0|has a crash_sample' '.result.crash_sample.input_base64="<b>"|base64' 'del(.result)|must be an object' \
		'.result.started_at="today"|started_at' '.result.pad=("x" * 4200000)|larger than 4'; do
		result records "${case%|*}" >$file
		refused "bad result: $PWD/$file" "${case#*|}"
	done
	result records | head -c 100 >$file
	refused 'is not JSON'
	rm $file round/results/header.json && mkfifo $file
	refused 'not a regular file' 'missing result for header' 'missing result for records'
}

@test "a file of rounds that is damaged, or would pass 32 MiB, is not replaced" {
	finished 1
	for text in '' '{"schema_version": 1, "rounds": [{}]}' '[1]' '{"schema_version": 2, "campaigns": []}'; do
		printf %s "$text" >rounds.json
		refused rounds.json:
		run -1 fuzz-round all fresh rounds.json
		[[ ! -e fresh ]]
	done

	rm rounds.json
	fuzz-round merge round rounds.json
	{ printf '{"rounds": [{"pad": "%33000000s",' '' && jq -c '.rounds[0]' rounds.json | tail -c +2 && echo '], "schema_version": 1}'; } >big
	mv big rounds.json
	finished 2 '.result.crash_sample.input_base64 = "QlVH" * 100000'
	refused 'may be at most 32' 'lower --keep'
	fuzz-round merge --keep 1 round rounds.json
}

@test "a merge that is killed at any of its writes leaves the old rounds or the new" {
	needs strace
	finished 1
	fuzz-round merge round old.json
	finished 2
	cp old.json new.json
	fuzz-round merge round new.json
	for call in write:1 fsync:1 fsync:3 '/^rename:1' '/^rename:2'; do
		cp old.json rounds.json
		run -137 strace -o /dev/null -e "inject=${call%:*}:signal=KILL:when=${call#*:}" fuzz-round merge round rounds.json
		cmp rounds.json "$([[ $call == fsync:3 ]] && echo new || echo old).json"
	done
	fuzz-round merge round rounds.json
	same "$(echo rounds.json*)" rounds.json
}

@test "merges of one file take turns, and a plan is not replaced under a job" {
	for id in 1 2 3 4 5 6; do
		finished $id
		mv round round$id
	done
	printf 'round%s\n' 1 2 3 4 5 6 | xargs -P 6 -I{} fuzz-round merge --keep 9 {} rounds.json
	is rounds.json '[.rounds[].id] == [6, 5, 4, 3, 2, 1]'

	echo '{project: example, repository: project, fuzzer: x, build: [sh, -c, "touch $HOME/building; exec sleep 600"]}' >slow.yaml
	background fuzz-round run -f slow.yaml round1 header
	eventually test -e "$HOME/building"
	run -75 fuzz-round plan round1
	run -75 fuzz-round run -f slow.yaml round1 header
	contains "$output" 'already running'
	build=$(pgrep -P "$pid")
	kill "$pid"
	not wait "$pid"
	[[ ! -e /proc/$build ]]
}

@test "merge --record puts a round in the history, once" {
	finished 2
	fuzz-round merge --record round rounds.json
	finished 2 '.result.executions = 5'
	fuzz-round merge --record round rounds.json
	same "$(campaign-db history --json header | jq -c '[.round_id, .project, .engine, .executions, .crashes]')" '[2,"example","aflpp",5,1]'
	contains "$(campaign-db history records)" ROUND example main
}

@test "merge prints an event for each result, without what is not known" {
	finished 2 '.result.total_edges = null'
	fuzz-round merge --events round rounds.json | jq -s . >events
	is events 'length == 2 and (.[1] | del(.commit)) == {event: "round", time: "1970-01-01T00:02:00.000Z", target: "records", round_id: 2,
		project: "example", ref: "main", engine: "aflpp", started_at: "1970-01-01T00:02:00.000Z",
		run_seconds: 60, executions: 900, coverage_edges: 4, corpus_inputs: 3, new_inputs: 1, crashes: 1, timeouts: 0}'
}

lodestar_data() {
	jq -n '{schema_version: 2, campaigns: [9, 8] | map({project_id: "lodestar-z", repository: "ChainSafe/lodestar-z", campaign_id: .,
		ref: "main", commit_sha: ("ab" * 20), commit_timestamp: 1790000000, start_timestamp: (1790000000 + .),
		results: [{target: "ssz_basic", corpus_version: 2, start_timestamp: (1790000000 + .), run_time_seconds: 7200, edges_found: 60,
			total_edges: 14000, corpus_count: 90, corpus_found: 12, unique_crashes: 2, unique_hangs: 0, total_execs: 5000000000,
			encoded_crash: "QlVH", encoded_hang: null}]})} | '"${1:-.}"
}

@test "Lodestar's data.json goes in and comes out the same, also from its first schema" {
	lodestar_data >data.json
	fuzz-round import data.json rounds.json
	is rounds.json '.rounds[0] | .id == 9 and .repository == "https://github.com/ChainSafe/lodestar-z" and .started_at == "2026-09-21T14:13:29.000Z"
		and (.results[0] | .new_inputs == 12 and .executions == 5000000000 and .crash_sample.input_base64 == "QlVH")'
	same "$(fuzz-round export rounds.json | jq -S .)" "$(jq -S . data.json)"

	lodestar_data '.schema_version = 1 | del(.campaigns[] | .project_id, .repository, .results[].corpus_version)' | sed 's/$/\r/' >old.json
	fuzz-round import old.json rounds.json
	same "$(fuzz-round export rounds.json | jq -S .)" "$(jq -S 'del(.campaigns[].results[].corpus_version)' data.json)"

	cp rounds.json before
	for change in .schema_version=3 '.campaigns[1].commit_sha="x"' '.campaigns[1].results=[]' '.campaigns[1].start_timestamp=9000000000000000'; do
		lodestar_data "$change" >bad.json
		run -1 fuzz-round import bad.json rounds.json
		contains "$output" bad.json:
		cmp before rounds.json
	done
}

@test "export invents no figure" {
	finished 1 '.result.total_edges = null'
	fuzz-round merge round rounds.json
	run -1 --separate-stderr fuzz-round export rounds.json
	same "$output" ''
	contains "$stderr" "round 1 of example: header: 'total_edges' is missing"
}

@test "the legacy array is accepted once, and kept" {
	jq -n '[{branch: "main", commit_sha: ("ab" * 20), target: "ssz_basic", kind: "success", encoded_failure: ""}]' | tee legacy.json >rounds.json
	run -0 fuzz-round import legacy.json fresh.json
	is fresh.json '.rounds == []'
	finished 1
	run -0 fuzz-round merge round rounds.json
	contains "$output" 'legacy array'
	cmp legacy.json rounds.json.legacy
	is rounds.json '[.rounds[].id] == [1]'
	run -0 fuzz-round merge round rounds.json
	same "$output" ''
}

@test "bad usage is refused" {
	finished 1
	for words in '' frob plan 'plan a b' 'plan --keep 2 x' 'plan --for 0 x' 'plan --id 0 x' 'plan --url javascript:x x' \
		'merge --ref main round x' 'run round stranger'; do
		# shellcheck disable=SC2086
		run -2 fuzz-round $words
	done
	run -1 fuzz-round run nowhere header
	contains "$output" "begin with 'fuzz-round plan'"
}
