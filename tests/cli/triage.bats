#!/usr/bin/env bats
# From artifacts to bugs.
# shellcheck disable=SC2154 # bats sets stderr, and background sets pid
# shellcheck disable=SC2016 # scripts for other shells

load ../lib/triage

setup() {
	export INPUT_TIMEOUT=60
	triage_setup
}

teardown() {
	end_background
}

@test "artifacts become one bug each, confirmed, minimised and announced once" {
	triage_configure <<<'disk: {duplicates: 2}'
	found crash a-long-one a-second a-third a-fourth b-other quiet
	fuzzctl triage
	same "$(bugs 'sort_by(.hits) | map("\(.status) \(.hits) \(.reproduced)/\(.runs) \(.minimised) \(.size)") | join(", ")')" \
		'new 1 5/5 true 1, new 4 5/5 true 1'
	same "$(bugs '.[].reproducer' | sort | xargs cat | fold -w1 | sort | xargs)" 'a b'
	same "$(notices)" 'new:1 new:2'

	# Duplicates past the limit are counted and gone. What did not reproduce stays.
	same "$(campaign-db crashes --json | jq -r '"\(.verdict):\(.kept)"' | sort | uniq -c | xargs)" \
		'1 not_reproduced:true 2 reproducible:false 3 reproducible:true'
	same "$(find state/found state/reproducers -type f | wc -l)" 6
	prints_nothing ls -A state/staging
	same "$(campaign-db metrics | metric fuzz_bugs | xargs)" '2 0 0 0'

	found crash a-fifth
	fuzzctl triage
	same "$(notices) $(bugs 'map(.hits) | add')" 'new:1 new:2 6'
}

@test "repro shows a bug and runs its reproducer" {
	found crash a1
	fuzzctl triage
	run -77 fuzzctl repro 1
	contains "$output" 'Bug 1: ' "letter != 'a'" '  seen  ' 'hits        1' 'targets     letters' state/reproducers/ 'Running: '
	same "$(fuzzctl repro --json 1 | jq -r '.examples[0].reproducer')" "$(bugs '.[0].reproducer')"
	run -1 fuzzctl repro 9
	contains "$output" 'there is no bug 9'
}

@test "a fix is noticed, and so is its undoing" {
	found crash a1
	fuzzctl triage
	found crash b1
	fuzzctl triage
	fuzzctl bug report 1 https://example.org/1
	build_letters -DFIXED=97
	fuzzctl triage
	same "$(bugs 'map(.status) | join(" ")') $(notices)" 'fixed new new:1 new:2'

	# A program that cannot run proves nothing.
	executable letters <<<'exit 0'
	fuzzctl triage
	executable letters <<<'echo "==1==ERROR: AddressSanitizer: SEGV on unknown address 0x0"; exit 1'
	fuzzctl triage
	same "$(bugs 'map(.status) | join(" ")')" 'fixed new'

	build_letters
	fuzzctl triage
	same "$(bugs 'map("\(.status) \(.url)") | join(" ")') $(notices)" 'new https://example.org/1 new null new:1 new:2 reopened:1'
	contains "$(tail -n 1 notices | jq -r .text)" 'Regression of bug 1 in letters'
}

@test "a bug is not fixed while one of its targets still fails, or reports say too little" {
	cp letters other
	sed -i 's|^targets: {|&other: {command: [./other]}, |' fuzzpipe.yaml
	found crash a-long
	crashwatch --once state/found | campaign-db ingest --target other
	fuzzctl triage
	build_letters -DFIXED=97
	fuzzctl triage
	same "$(bugs 'map("\(.status) \(.targets | sort)") | join(",")')" 'new ["letters","other"]'

	build_letters -DSMALLEST=2
	install letters other
	fuzzctl triage
	same "$(bugs 'map("\(.status) \(.size)") | join(",")')" 'fixed 1,new 2'

	found crash s1
	fuzzctl triage
	strip letters
	fuzzctl triage
	same "$(bugs 'map("\(.status) \(.hits)") | join(",")') $(notices)" 'fixed 1,new 1,new 1 new:1 new:2 new:3'
}

@test "an ignored bug stays ignored and quiet, and status shows what it costs" {
	# Left to itself, the fuzzer may first meet the letter that hangs.
	mkdir seeds
	printf a >seeds/a
	sed -i 's/letters: {/&seeds: seeds, /' fuzzpipe.yaml
	run -1 fuzzctl run letters
	id=$(bugs '.[0].id')
	fuzzctl bug ignore "$id"
	before=$(notices)
	build_letters -DFIXED="$(od -An -tu1 -N1 "$(bugs '.[0].reproducer')" | xargs)"
	fuzzctl triage
	same "$(bugs '.[0].status') $(notices)" "ignored $before"
	[[ $(fuzzctl status) =~ 1\ ignored\ \([0-9]+s\ lost\) ]]
	fuzzctl status --json | jq -e '.bugs.ignored.lost_seconds > 0'
}

@test "a merge and a split hold for later hits" {
	found crash a1
	fuzzctl triage
	found crash b1
	fuzzctl triage
	fuzzctl bug merge 1 2
	found crash b2
	fuzzctl triage
	same "$(bugs 'map("\(.id):\(.hits)") | join(" ")') $(fuzzctl bug show --json 2 | jq .id)" '1:3 1'

	run -1 fuzzctl bug split 1 1 2
	contains "$output" 'would leave nothing'
	run -0 fuzzctl bug split 1 2
	same "$output" 'That is now bug 3.'
	found crash b3
	fuzzctl triage
	same "$(bugs 'map("\(.id):\(.hits)") | join(" ")') $(notices)" '1:1 3:3 new:1 new:2'
	run -1 fuzzctl bug merge 1 1
	run -2 fuzzctl bug report 1 nowhere
	run -2 fuzzctl bug squash 1
}

@test "a disagreement keeps an example for each shape of its results" {
	found crash d1 d2 'd-!'
	fuzzctl triage
	same "$(bugs length)" 1
	contains "$(bugs '.[0].title')" ALPHA BETA
	same "$(fuzzctl bug show --json 1 | jq -r '[.examples[].size] | sort | join(" ")')" '1 2'
	contains "$(fuzzctl bug show 1 --full)" 'Example 1' 'Example 2' invalid
}

@test "a target's pattern tells apart what one assert hides" {
	found crash px1 py1
	fuzzctl triage
	same "$(bugs length)" 1
	PATTERN='^opcode (.)' triage_configure </dev/null
	found crash px2 py2 pz2
	fuzzctl triage
	same "$(bugs 'map(select(.id > 1)) | length >= 2')" true
	found crash px3 py3 pz3
	count=$(bugs length)
	fuzzctl triage
	same "$(bugs length)" "$count"
}

@test "a timeout is confirmed in scheduled time, and a false one is no bug" {
	INPUT_TIMEOUT=1 triage_configure </dev/null
	found timeout h-real false-alarm
	eventually fuzzctl triage
	same "$(bugs 'map("\(.kind) \(.hits)") | join(",")')" 'timeout 1'
	same "$(campaign-db crashes --json | jq -r .verdict | sort | xargs)" 'not_reproduced reproducible'
}

@test "of artifacts that do not reproduce, the newest of each kind are kept and all are counted" {
	triage_configure <<<'disk: {duplicates: 2}'
	found oom quiet-oom
	for number in 1 2 3 4; do found crash "quiet$number"; done
	fuzzctl triage
	same "$(awk 1 state/found/* | sort | xargs)" 'quiet-oom quiet3 quiet4'
	same "$(campaign-db crashes --json | jq -r '"\(.verdict):\(.kept)"' | sort | uniq -c | xargs)" \
		'2 not_reproduced:false 3 not_reproduced:true'
	contains "$(fuzzctl bugs)" 'do not fail alone: 5'
}

@test "memory that fills up over many inputs restarts the engine, and makes no bug and no notice" {
	clang -fsanitize=fuzzer -x c -o hoarder - <<-'END'
		#include <string.h>
		#include <sys/mman.h>
		#include <unistd.h>
		int LLVMFuzzerTestOneInput(void) {
			memset(mmap(0, 1 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, 1 << 20);
			return usleep(10000) * 0;
		}
	END
	background fuzzctl run ./hoarder --keep-going --retries 0 --memory 100M
	eventually holds 1 '.attempt_count > 1 and any(.crashes[]; .kind == "oom" and .verdict == "not_reproduced")'
	holds 1 '.retry_count == 0 and .ended_at == null'
	prints_nothing campaign-db bugs --json
	prints_nothing notices
}

@test "an artifact whose triage fails waits, with the reason, and is not dropped" {
	found crash a1
	mv letters away
	run -1 fuzzctl triage
	contains "$output" 'does not exist' '1 artifacts are not triaged'
	contains "$(fuzzctl crashes)" 'does not exist'
	contains "$(fuzzctl bugs)" 'wait for triage: 1'
	mv away letters
	fuzzctl triage
	same "$(bugs length)" 1
}

@test "an artifact of a campaign that another configuration runs is left to that one's triage" {
	echo '{state: state, budget: {helpers: 0}, targets: {guest: {command: [./letters, -runs=0]}}}' >guest.yaml
	fuzzctl run --config guest.yaml guest
	mkdir state/guest
	printf b >state/guest/crash-1
	crashwatch --once state/guest | jq -c '.campaign_id = 1' | campaign-db ingest --target guest
	found crash a1

	fuzzctl triage
	same "$(campaign-db crashes --json | jq -cs 'map([.target, .verdict, .problem]) | sort')" \
		'[["guest",null,null],["letters","reproducible",null]]'
	fuzzctl triage --config guest.yaml
	same "$(bugs length)" 2
}

@test "an artifact that has become a link is not followed" {
	found crash a1
	echo a-secret >secret
	ln -sf "$PWD/secret" state/found/crash-*
	fuzzctl triage
	same "$(campaign-db crashes --json | jq -r .verdict) $(bugs length)" 'missing 0'
}

@test "a new bug goes before a flood of duplicates, even one that came after it" {
	found crash a
	fuzzctl triage
	found crash b-new
	found crash a-{1..200}
	background triaged --once
	eventually bugs_hold 'length == 2'
	(($(sqlite3 state/fuzzpipe.db 'SELECT count(*) FROM crash WHERE verdict IS NULL') > 100))
}

@test "killed in mid-replay, triage loses and doubles nothing" {
	found crash a-{1..8}
	for hits in 1 3 5; do
		background triaged --once
		eventually bugs_hold "(.[0].hits // 0) >= $hits"
		kill -KILL "$pid" || true
		wait "$pid" || true
	done
	fuzzctl triage
	same "$(bugs 'map(.hits) | join(" ")') $(notices)" '8 new:1'
	is_swept() { budgetd --sweep && prints_nothing ls -A state/staging; }
	eventually is_swept
}

@test "a replay that is killed makes no bug" {
	run -0 fuzz-triage replay letters -- sh -c 'kill -KILL $$'
	same "$(jq -r .verdict <<<"$output")" inconclusive
}

@test "SARIF and a bundle carry the bug, and its text stays text" {
	found crash m d
	fuzzctl triage
	id=$(bugs '.[] | select(.title | contains("ALPHA") | not) | .id')
	fuzzctl bug ignore "$id"
	run -0 fuzzctl bugs --sarif
	same "$(jq -r '[.version, (.runs[0].results | length), ([.runs[0].results[].suppressions // empty] | length)] | join(" ")' <<<"$output")" '2.1.0 1 0'
	jq -e '.runs[0].results | all(.locations[0].physicalLocation | (.artifactLocation.uri | endswith("letters.c")) and .region.startLine > 0)' <<<"$output"
	never_prints '[x](y)' jq -r '.runs[0].results[].message.text' <<<"$output"

	fuzzctl bug export "$id" bundle
	never_prints '<b>' grep -v '^    ' bundle/README.md
	never_prints '@all' grep -v '^    ' bundle/README.md
	run -1 grep -q $'\e' bundle/README.md
	run -77 env -C bundle PATH=/usr/bin:/bin sh -c "$(sed -n '/^## To reproduce/{n;n;p}' bundle/README.md)"
	contains "$output" "letter != 'm'"
	run -1 fuzzctl bug export "$id" bundle

	fuzzctl bug export "$((3 - id))" other
	contains "$(<other/README.md)" '## Results' ALPHA
}

@test "with keep-going, five planted bugs give five bugs, and the engine stops restarting for them" {
	configure <<-END
		budget: {helpers: 1}
		sources: [{directory: $TOYS}]
		notify: [{command: [tee, -a, notices]}]
	END
	background fuzzctl run five --keep-going
	export PATIENCE=${FLOOD_PATIENCE:-600}
	eventually holds 1 ".crash_count >= ${FLOOD:-20}"
	eventually bugs_hold 'length >= 5 and any(.minimised)'
	fuzzctl stop 1
	wait "$pid" || true
	fuzzctl triage

	holds 1 '.attempt_count <= 6 and .retry_count == 0 and .attempts[-1].fork_workers == 1'
	same "$(bugs length) $(bugs 'all(.minimised)') $(notices | wc -w)" '5 true 5'
	same "$(bugs 'map(.hits) | add')" "$(campaign-db crashes --json | jq -s 'map(select(.bug_id)) | length')"
	for id in 1 2 3 4 5; do
		fuzz-exec five "$(bugs ".[$id - 1].reproducer")" >report || true
		same "$(fuzz-triage signature --target five report | cut -f1)" "$(bugs ".[$id - 1].signature")"
	done
	(($(campaign-db crashes --json | jq -s 'map(select(.bug_id and .kept)) | length') <= 50))
	echo "# $(field 1 .crash_count) artifacts: $(bugs 'map(.hits) | join(" ")')" >&3
}
