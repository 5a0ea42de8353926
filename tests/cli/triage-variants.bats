#!/usr/bin/env bats
# Triage of a target with several variants. The target is tests/data/triage/faults.c.
# shellcheck disable=SC2016,SC2034,SC2154 # for jq; api.bash reads URL and TOKEN, and tracker.bash sets service

load ../lib/triage
load ../lib/variants
load ../lib/api
load ../lib/tracker

setup_file() {
	local variant
	needs clang
	build_variants "$BATS_FILE_TMPDIR/broken" "$DATA/triage/faults.c" address undefined none
	for variant in address none; do
		build_variant "$variant" "$DATA/triage/faults.c" "$BATS_FILE_TMPDIR/fixed/$variant/faults" -DFIXED
	done
	build_variant none "$DATA/triage/faults.c" "$BATS_FILE_TMPDIR/near/none/faults" -DNEAR
}

setup() {
	campaign_setup
	mkdir -p state/found
}

teardown() {
	end_background
}

http() {
	curl "$@"
}

# rebuild broken|fixed|near VARIANT...
rebuild() {
	local variant
	for variant in "${@:2}"; do install -D "$BATS_FILE_TMPDIR/$1/$variant/faults" "out/$variant/faults"; done
}

# sources_are YAML
sources_are() {
	configure <<-END
		budget: {helpers: 1}
		notify: [{command: [tee, -a, notices]}]
		$1
	END
}

# use VARIANT...: builds those that are not there yet.
use() {
	local variant
	for variant; do [[ -e out/$variant ]] || rebuild broken "$variant"; done
	sources_are "$(variant_sources "$PWD/out" "$@")"
}

# triage INPUT...: records each as an artifact first.
triage() {
	local input
	for input; do printf %s "$input" >"state/found/crash-$(printf %s "$input" | sha1sum | cut -c1-40)"; done
	crashwatch --once state/found | campaign-db ingest --target faults
	fuzzctl triage
}

# A line for each bug, with the results of its variants.
results() {
	bugs '.[] | "\(.id) \(.status): " + (.variants | map("\(.variant) \(.result)") | join(", "))'
}

# plain_campaign INPUT: a campaign of the plain build, which dies on the input.
plain_campaign() {
	mkdir -p state/corpus/faults/live
	printf %s "$1" | tee input >state/corpus/faults/live/seed
	not out/none/faults input >report 2>&1
	run fuzzctl run faults --variant none --for 30s
	fuzzctl triage
}

# reported INPUT...: more artifacts of that campaign, each with its report.
reported() {
	local input name
	mkdir -p state/campaigns/1/reports
	for input; do
		name=crash-$(printf %s "$input" | sha1sum | cut -c1-40)
		cp report "state/campaigns/1/reports/$name"
		printf %s "$input" >"state/campaigns/1/artifacts/$name"
	done
	crashwatch --once state/campaigns/1/artifacts | campaign-db ingest
	fuzzctl triage
}

unreplayed() {
	campaign-db crashes --json | jq -s 'map(select(.unreplayed)) | length'
}

@test "a crash of the plain build is named by ASan, and every view shows the variants" {
	use none address
	plain_campaign h-long
	same "$(results)" '1 new: address fails, none fails'
	same "$(bugs '.[0] | "\(.variant) \(.size) \(.reproduced)/\(.runs) \(.title)"')" \
		'address 1 5/5 heap-buffer-overflow WRITE in write_far'
	same "$(sqlite3 state/fuzzpipe.db "SELECT name FROM credit WHERE kind = 'variant' AND new_bugs = 1")" none

	contains "$(fuzzctl bugs)" 'write_far (fails in address, none)'
	contains "$(fuzzctl bug show 1)" 'address fails: heap-buffer-overflow' 'none fails: SEGV'
	contains "$(notices)" new:1
	contains "$(jq -r .text notices)" '(fails in address, none)'
	fuzzctl bug export 1 bundle
	contains "$(<bundle/README.md)" 'Variant: `address`' out/address/faults 'none fails: SEGV'
	run ! fuzzctl repro 1
	contains "$output" 'fuzz-exec --variant address 1 '
}

@test "duplicates of the plain build need no replay once three agree, until a variant is rebuilt" {
	use none address
	plain_campaign h
	reported h{1..5}
	same "$(campaign-db crashes --json | jq -rs '.[0].variant')" none
	before=$(unreplayed)
	((before >= 2))
	same "$(bugs 'map(.hits) | join(" ")')" 6

	# An attempt of another variant is no new build.
	printf '[libfuzzer]\nruns = 0\n' >out/address/faults.options
	fuzzctl run faults --variant address
	reported h6 h7
	(($(unreplayed) > before))

	before=$(unreplayed)
	rebuild broken address
	reported h8
	same "$(unreplayed)" "$before"
}

@test "two overflows that make the plain build abort in one free() stay two bugs" {
	use none address
	plain_campaign c
	reported c{1..4}
	reported d
	same "$(bugs '.[] | "\(.hits) \(.title)"')" \
		$'5 heap-buffer-overflow WRITE in spoil_size\n1 heap-buffer-overflow WRITE in spoil_flags'
	same "$(results)" $'1 new: address fails, none fails\n2 new: address fails, none fails'
}

@test "one fault under three names is one bug, whichever input comes first" {
	use address undefined none
	for order in 'i I' 'I i'; do
		for input in $order; do triage "$input"; done
		same "$(results) $(bugs '.[].hits')" '1 new: address fails, none fails, undefined fails 2'
		rm -r state
		mkdir -p state/found
	done
}

@test "two callers that misuse one helper are two bugs, though both fail on its line" {
	use address none
	triage k
	triage K
	same "$(bugs '.[].title')" \
		$'heap-buffer-overflow WRITE in our_memcpy from parse_header\nSEGV WRITE in our_memcpy from parse_body'
}

@test "a null pointer is one bug, whichever variant meets it first" {
	use none
	triage n
	use none undefined address
	triage n2
	same "$(results) $(notices)" '1 new: address fails, none fails, undefined fails new:1'
	contains "$(bugs '.[0].variants[2].title')" 'null pointer'
}

@test "a bad pointer that UBSan sees at a call, and ASan in the callee, is one bug" {
	use address undefined
	triage g
	triage e
	same "$(results)" $'1 new: address fails, undefined fails\n2 new: address fails, undefined fails'
}

@test "an input that passes through two faults makes two bugs" {
	use address undefined none
	triage t
	same "$(results)" $'1 new: address fails, none passes, undefined other\n2 new: address other, none passes, undefined fails'
	contains "$(bugs '.[0].title')" read_one_more
	contains "$(bugs '.[1].title')" overflow_integer
}

@test "a harmless bug stays out of a public tracker if its input also shows a worse one" {
	start_service github
	touch service/public
	use address undefined
	triage t
	configure <<-END
		notify: [{github: '$service/team/parser', token-file: token}]
		$(variant_sources "$PWD/out" address undefined)
	END
	same "$(bugs '.[1].severity')" low
	run -1 fuzzctl bug file 2
	contains "$output" 'it may be a vulnerability'
}

@test "a second fault is found behind a known one" {
	use undefined address
	triage u
	triage t
	same "$(results) $(notices)" $'1 new: address passes, undefined fails\n2 new: address fails, undefined other new:1 new:2'
}

@test "what only the plain build or only AFL++'s fails on is a reproducible bug" {
	needs afl-clang-fast
	build_variants out "$DATA/triage/faults.c" afl-none
	use address none afl-none
	triage p
	triage a
	same "$(bugs '.[] | "\(.variant) \(.reproduced)/\(.runs)"')" $'none 5/5\nafl-none 5/5'
	same "$(results)" $'1 new: address passes, afl-none passes, none fails\n2 new: address passes, afl-none fails, none passes'
}

@test "a bug is fixed only when each variant that failed passes, and a missing one is no evidence" {
	use address none
	triage h
	rebuild fixed address
	fuzzctl triage
	same "$(results)" '1 new: address passes, none fails'
	run fuzzctl repro 1
	contains "$output" '/fuzz-exec --variant none ' SEGV

	rm out/none/faults
	fuzzctl triage
	same "$(bugs '.[].status')" new
	rmdir out/none
	fuzzctl triage
	same "$(bugs '.[].status')" new
	rebuild fixed none
	fuzzctl triage
	same "$(results)" '1 fixed: address passes, none passes'

	rebuild broken none
	fuzzctl triage
	same "$(results)" '1 new: address passes, none fails'
	use address
	fuzzctl triage
	same "$(bugs '.[].status')" fixed
}

@test "a bug is not fixed by the removal of the only variant that sees it" {
	use address none
	triage p
	use address
	fuzzctl triage
	same "$(bugs '.[].status')" new
}

@test "a bug is not fixed by a plain build that happens to survive it" {
	use address none
	triage h
	rebuild near none
	fuzzctl triage
	same "$(results)" '1 new: address fails, none passes'
	use none
	fuzzctl triage
	same "$(bugs '.[].status')" new
}

@test "the API gives a bug's variants as its document says" {
	needs curl
	use address undefined none
	triage t
	triage n
	background fuzz-api --listen 127.0.0.1:0 2>said
	eventually grep -qs 'listening on' said
	URL=$(sed -n 's|.*listening on \(.*\)/|\1|p' said)
	ask 200 GET /bugs
	replied '[.[].variants[].result] | unique' '["fails","other","passes"]'
	ask 200 GET /bugs/1
	TOKEN=$(<state/api-token)
	ask 200 GET /bugs/3/report
	replied '[.examples[].witness] | sort' '[false,true,true]'
}

@test "a crash that was put down to an overflow becomes a bug of its own if it outlasts the fix" {
	use address none
	triage w
	same "$(results)" '1 new: address fails, none fails'
	rebuild fixed address none
	fuzzctl triage
	same "$(bugs '.[] | "\(.status) \(.title)"')" \
		$'fixed heap-buffer-overflow WRITE in write_one_more\nnew SEGV READ in follow_null'
}

@test "a bug of a plain build keeps its id when ASan joins and names it" {
	rebuild broken none
	sources_are "sources: [{directory: '$PWD/out/none'}]"
	triage c
	same "$(bugs '.[0].variants')" null
	use none address
	triage c2
	same "$(results) $(notices)" '1 new: address fails, none fails new:1'
	same "$(bugs '.[] | "\(.hits) \(.title)"')" '2 heap-buffer-overflow WRITE in spoil_size'
}

@test "a bug that only UBSan sees is not fixed by variants that cannot see it" {
	rebuild broken undefined
	sources_are "sources: [{directory: '$PWD/out/undefined'}]"
	triage u
	# As release 0.1.0 has left it.
	sqlite3 state/fuzzpipe.db "UPDATE example SET version = 1, signature = 'old'"
	use address none
	fuzzctl triage
	same "$(bugs '.[].status')" new

	rebuild broken undefined
	use address none undefined
	fuzzctl triage
	same "$(results) $(notices)" '1 new: address passes, none passes, undefined fails new:1'
}
