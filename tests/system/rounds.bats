#!/usr/bin/env bats
# Whole rounds, with the real engines.
# shellcheck disable=SC2154,SC2016 # background sets pid, and not every $ is this shell's

load ../lib/common
load ../lib/round

setup() {
	enter_scratch
	needs git jq clang afl-fuzz bwrap
	example_project
	host
}

teardown() {
	end_background
}

published() {
	find "${2:-state}/corpus/$1/current/" -type f | wc -l
}

campaigns_hold() {
	campaign-db list --json | jq -es "$1" >/dev/null
}

@test "two rounds go from the plan to the site, and the second starts from the first's corpus" {
	# The engines' minimisers would split these paths.
	mkdir 'with blank' && mv project round.yaml 'with blank' && cd 'with blank'
	host
	until_first_crash
	run -0 fuzz-round all --id 1 round rounds.json
	lacks "$output" 'the minimiser failed'
	is rounds.json '.rounds[0].results | map(.engine) == ["libfuzzer", "aflpp"] and all(.executions > 0 and .coverage_edges > 0
		and .total_edges >= .coverage_edges and .crashes > 0 and .corpus_published and .corpus_inputs == .new_inputs + 1)'
	is rounds.json '.rounds[0].results[0] | .timeouts == 0 and .timeout_sample == null and .crash_sample.minimised
		and (.crash_sample.title | contains("version < 0xc0")) and (.crash_sample.input_base64 | test("^...=$"))'
	prints_nothing ls round/work

	# The samples fail when they are replayed as the results say.
	cp -r project built
	make -s -C built out/fuzz-header out/fuzz-records
	for n in 0 1; do
		jq -r ".rounds[0].results[$n].crash_sample.input_base64" rounds.json | base64 -d >built/input
		run ! env -C built "$(jq -r ".rounds[0].results[$n].replay_command[0]" rounds.json)" input
		contains "$output" '< 0xc0'
	done

	# Without its seeds, all that the second round starts from is the first's.
	header=$(published header) records=$(published records)
	git -C project rm -qr seeds
	commit 'Drop the seeds'
	fuzz-round all --id 2 round rounds.json
	is rounds.json "[.rounds[].id] == [2, 1] and .rounds[0].commit != .rounds[1].commit
		and (.rounds[0].results | map(.corpus_inputs - .new_inputs)) == [$header, $records] and $header > 0 and $records > 0"
	campaigns_hold 'map(.target) | sort == ["header", "header", "records", "records"]'
	same "$(campaign-db history --json records | jq -cs 'map(select(.round_id) | [.round_id, .engine])')" '[[2,"aflpp"],[1,"aflpp"]]'

	fuzz-report -o site rounds.json
	contains "$(<site/index.html)" header records "$(git -C project rev-parse --short HEAD)"
	fuzz-round export rounds.json >data.json
	is data.json '[.campaigns[].campaign_id] == [2, 1]'
}

@test "a job fuzzes the plan's commit, and only the canonical ref publishes" {
	only_libfuzzer other
	git -C project branch topic
	run -0 fuzz-round plan --ref topic round
	contains "$output" "will publish no corpus, since the ref in round.yaml is 'main'"
	echo broken >project/header.c
	commit Break
	git -C project branch -f topic
	fuzz-round run round header
	is round/results/header.json '.result | .crashes == 1 and .corpus_published == false'
	campaigns_hold 'map(.target) == ["header.trial"]'
	[[ ! -e state/corpus/header ]]

	run -1 fuzz-round all round rounds.json
	contains "$output" "header: 'make -s out/fuzz-header' has failed" 'missing result for header' 'missing result for other' 'merge --record'
	[[ ! -e rounds.json && -e round/work/header/checkout/header.c ]]
}

@test "jobs wait for the host's budget, and a stop leaves no result and nothing running" {
	only_libfuzzer other
	sed -i '/assert(/d' project/header.c
	commit Mend
	host 'budget: {cpus: 1, helpers: 0}'
	background fuzz-round all --jobs 2 round rounds.json
	eventually campaigns_hold 'map(.state) | sort == ["queued", "running"]'
	kill "$pid"
	not wait "$pid"
	campaigns_hold 'map(.exit_reason) == ["stopped", "stopped"]'
	[[ ! -e round/results && ! -e rounds.json ]]
	run -1 pgrep -f "$PWD/round/work"

	fuzz-round plan --for 1s round
	fuzz-round run round header
	campaigns_hold '.[0] | .exit_reason == "duration_reached" and .duration_seconds == 1 and .memory_limit_bytes == 536870912'
	is round/results/header.json '.result | .run_seconds >= 1 and .crashes == 0 and .crash_sample == null'
}

@test "each job's findings become bugs, and a bug whose artifacts are not kept still gives a sample" {
	only_libfuzzer other
	host 'budget: {cpus: 2}'
	fuzz-round all --jobs 1 round rounds.json
	same "$(campaign-db crashes --json | jq -cs 'map([.target, .verdict, .kept]) | sort')" \
		'[["header","reproducible",false],["other","reproducible",false]]'
	is rounds.json '.rounds[0].results | all(.crash_sample.input_base64 | length >= 4)'
}

@test "a timeout is counted apart from the crashes, and has a sample of its own" {
	only_libfuzzer other
	sed '/assert(/d' project/records.c >project/header.c
	commit Hang
	sed -i -e 's/^fuzzer:.*/& -timeout=3/' -e 's/^minimise:.*/minimise: 1s/' round.yaml
	fuzz-round plan round
	fuzz-round run round header
	is round/results/header.json '.result | .crashes == 0 and .crash_sample == null and .timeouts == 1 and (.timeout_sample.input_base64 | test("^[A-H]"))'
}

@test "a target with the largest limit that a matrix can give is fuzzed" {
	only_libfuzzer other
	sed -i 's/: 64}/: 4294967295}/' project/Makefile
	commit Unlimited
	fuzz-round plan round
	fuzz-round run round header
	is round/results/header.json '.result | .crashes == 1 and .crash_sample != null and .corpus_published'
}

@test "a job that cannot start names the files to correct" {
	echo 'cpus: 9' >>round.yaml
	fuzz-round plan round
	run -78 fuzz-round run round header
	contains "$output" 'needs 9 CPUs' "correct round.yaml or $FUZZPIPE_CONFIG"
}

@test "a corpus that cannot be published costs no finding" {
	only_libfuzzer other
	touch blocked
	fuzz-round plan round
	run -0 fuzz-round run --corpus-root blocked round header
	contains "$output" 'the lasting corpus stays as it was'
	is round/results/header.json '.result | .crashes == 1 and .corpus_published == false'
}

@test "the preset runs Lodestar's commands, and finds what they leave" {
	mkdir -p tools project/test/fuzz/corpus
	cp -r project/seeds/records project/test/fuzz/corpus/ssz_basic-cmin
	commit Lodestar
	cat >tools/zig <<-'END'
		#!/bin/sh
		echo "${PWD##*/}: $*" >>"$HOME/zig.log"
		mkdir -p zig-out/bin zig-out/share/lodestar-z-fuzz
		echo '{"include": [{"target": "ssz_basic", "max_input_len": 34, "corpus_version": 2}]}' >zig-out/share/lodestar-z-fuzz/targets.json
		[ "$2" = fuzz-metadata ] || { make -s -C ../.. out/fuzz-records && tee zig-out/bin/fuzz-ssz_basic zig-out/bin/repro-ssz_basic <../../out/fuzz-records >/dev/null && chmod +x zig-out/bin/*; }
	END
	chmod +x tools/zig
	echo '{preset: lodestar, repository: project, engine-args: [-t, 1000], env: {AFL_BENCH_UNTIL_CRASH: 1}, minimise: 0, memory: 512M}' >round.yaml
	PATH=$PWD/tools:$PATH fuzz-round all round rounds.json
	same "$(<"$HOME/zig.log")" "fuzz: build fuzz-metadata
fuzz: build -Doptimize=ReleaseSafe -Dfuzz-target=ssz_basic
fuzz: build replay-corpus -Doptimize=ReleaseSafe -Dfuzz-target=ssz_basic"
	is rounds.json '.rounds[0].results[0] | .engine == "aflpp" and .corpus_version == 2 and .corpus_published
		and .replay_command == ["test/fuzz/zig-out/bin/repro-ssz_basic"]'
}

# step JOB EXPRESSION=VALUE...: the workflow's own script for that job, with the variables that it declares.
step() {
	local text name expression given variables=()
	text=$(sed -n "/^  $1:\$/,/^  [a-z]*:\$/p" "$TOP/examples/round/workflow.yml")
	while read -r name expression; do
		for given in "${@:2}"; do
			[[ ${given%%=*} != "$expression" ]] || { variables+=("$name=${given#*=}") && continue 2; }
		done
		fail "no value for $expression" || return
	done < <(sed -nE 's/^ {10}([A-Z_]+): \$\{\{ (.*) \}\}$/\1 \2/p' <<<"$text")
	env "${variables[@]}" bash -eo pipefail -c "$(awk '!/^          / { on = /run: \|$/; next } on' <<<"$text")"
}

@test "the workflow's own commands make a round, with one commit" {
	only_libfuzzer other
	sed -i "s|^repository:.*|repository: $PWD/project|" round.yaml
	git init -q --bare -b main origin
	git clone -q origin plan
	cp round.yaml plan
	git -C plan add . && git -C plan commit -qm Start && git -C plan push -q origin HEAD:main
	export GITHUB_RUN_ID=12345678901 GITHUB_SERVER_URL=https://github.example.org GITHUB_REPOSITORY=some/one GITHUB_OUTPUT=$PWD/output

	(cd plan && step plan inputs.ref= inputs.duration= vars.RUNNERS=)
	# On one runner, the second target would wait until GitHub cancels it.
	said=$(cd plan && not step plan inputs.ref= inputs.duration=23h vars.RUNNERS=)
	contains "$said" 'would wait about 23 hours'
	(cd plan && step plan inputs.ref= inputs.duration=23h vars.RUNNERS=2)
	(cd plan && step plan inputs.ref=main inputs.duration=3m vars.RUNNERS=)
	same "$(tail -n 1 output)" 'targets=["header","other"]'
	git clone -q origin merge
	mkdir -p merge/round/results
	cp plan/round/plan.json merge/round
	for target in header other; do
		git clone -q origin $target
		install -D plan/round/plan.json $target/round/plan.json
		(cd $target && step fuzz matrix.target=$target "vars.CORPUS_ROOT=$BATS_TEST_TMPDIR/shared")
		cp $target/round/results/$target.json merge/round/results
		(($(published $target shared) > 0))
	done
	(cd merge && step merge && step merge)

	same "$(git -C origin log --format=%s --name-only -1 | xargs), $(git -C origin rev-list --count main)" 'Add round 12345678901 rounds.json, 2'
	is merge/rounds.json '.rounds[0] | .url == "https://github.example.org/some/one/actions/runs/12345678901" and (.results | length) == 2'
	campaigns_hold 'all(.duration_seconds == 180)'
	[[ -s merge/site/index.html ]]

	# A runner that has never seen the target starts from the shared corpus.
	rm -r state
	git -C project rm -qr seeds
	commit 'Drop the seeds'
	inputs=$(published header shared)
	fuzz-round plan round
	fuzz-round run --corpus-root shared round header
	is round/results/header.json ".result | .corpus_inputs - .new_inputs == $inputs"
}
