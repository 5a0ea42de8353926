#!/usr/bin/env bats
# After each attempt, the sanitised variants run the inputs that they have not run yet.
# shellcheck disable=SC2154 # bats sets stderr, and background sets pid

load ../lib/campaign
load ../lib/corpus
load ../lib/variants

LIVE=state/corpus/checked/live
ASIDE=state/aside/checked

setup_file() {
	build_variants "$BATS_FILE_TMPDIR/out" "$DATA/corpus/checked.c" none address undefined
}

setup() {
	campaign_setup
	cp -r "$BATS_FILE_TMPDIR/out" .
	variants none address
}

teardown() {
	end_background
}

# variants VARIANT...: each only loads the corpus. Those with ASan write to the file log.
variants() {
	local variant
	for variant; do
		printf '[libfuzzer]\nruns = 0\ntimeout = %s\n' "${TIMEOUT:-1}" >"out/$variant/checked.options"
	done
	{ variant_sources out "$@" && echo "defaults: {sandbox: ${SANDBOX:-false}, env: {LOG: '$PWD/log'}}"; } | configure
}

# campaign VARIANT [OPTION]...
campaign() {
	: >log
	fuzzctl run checked --variant "$@"
}

logged() {
	LC_ALL=C sort log | xargs
}

# found: the variant, the kind and the contents of each finding.
found() {
	local variant kind path
	campaign-db crashes --json | jq -r '"\(.variant) \(.kind) \(.path)"' | while read -r variant kind path; do
		echo "$variant:$kind:$(<"$path")"
	done | LC_ALL=C sort | xargs
}

# is_past FILE: a file that is written now is newer.
is_past() {
	touch now && [[ now -nt $1 ]]
}

# reload ID: ends the campaign's attempt, as an import does.
reload() {
	eventually holds "$1" '.state == "running"' && touch "state/campaigns/$1/reload" && echo >"state/campaigns/$1/bell"
}

# check VARIANT FILE...
check() {
	printf '%s\0' "${@:2}" | fuzz-exec --check --variant "$1" checked
}

@test "each sanitizer finds what the plain build has passed, and the inputs after it are checked too" {
	SANDBOX=true variants none address undefined
	inputs $LIVE a1 o1 l1 b1 u1 h1 o22 c1
	run -1 campaign none
	same "$(found)" 'address:crash:o1 address:crash:o22 address:leak:l1 address:timeout:h1 undefined:crash:u1'
	same "$(contents $LIVE), $(contents $ASIDE), $(names state/staging)" 'a1 b1 c1, h1 l1 o1 o22 u1, '
	contains "$output" '5 findings'
}

@test "an input that only the fuzzing variant fails on is set aside at no retry, and that variant is named to replay it" {
	variants address undefined
	inputs $LIVE a1 u1
	run -1 campaign undefined --keep-going
	run ! sh -c "$(sed -n 's/^To see the last one again: //p' <<<"$output")"
	contains "$output" 'signed integer overflow'
	holds 1 '.exit_reason == "completed" and .retry_count == 0 and [.attempts[].reason] == ["finding", "completed"]'
	same "$(contents $LIVE), $(contents $ASIDE)" 'a1, u1'
}

@test "an input is checked once, in one process, however it came, and again by a new build" {
	inputs elsewhere moved
	inputs elsewhere/folder below
	inputs $LIVE a1 b1
	campaign none
	same "$(logged)" 'a1 b1 start'
	campaign none
	prints_nothing logged

	mv elsewhere/* $LIVE
	printf b22 >$LIVE/b1
	campaign none
	same "$(logged)" 'b22 below moved start'

	cp --remove-destination "$BATS_FILE_TMPDIR/out/address/checked" out/address
	campaign none
	same "$(logged)" 'a1 b22 below moved start'
}

@test "a corpus that is replaced by an older one, or a damaged mark, skips no input" {
	inputs older c1
	inputs $LIVE a1
	campaign none
	rm -r $LIVE && mv older $LIVE
	campaign none
	same "$(logged)" 'c1 start'
	truncate -s 20 state/marks/checked/address.checked
	campaign none
	same "$(logged)" 'c1 start'
}

@test "a sanitised variant does not check what its own attempt has loaded" {
	inputs $LIVE a1 b1
	campaign address
	same "$(grep -c start log)" 1
	campaign none
	prints_nothing logged
}

@test "a variant that cannot run is named, is no finding, and checks the inputs once it can" {
	echo 'int unused;' | clang -shared -o libneeded.so -x c -
	build_variant address "$DATA/corpus/checked.c" out/linked/checked -L. -lneeded "-Wl,-rpath,$PWD"
	build_variant undefined "$DATA/corpus/checked.c" out/broken/checked -DBROKEN
	mv libneeded.so away
	variants none linked broken undefined
	inputs $LIVE a1 o1 u1
	run -1 --separate-stderr campaign none
	contains "$stderr" 'the variant broken cannot check new inputs: checked fails even on an empty input' \
		'the variant linked cannot check new inputs' libneeded.so
	same "$(found), $(contents $LIVE)" 'undefined:crash:u1, a1 o1'

	mv away libneeded.so
	run -1 campaign none
	same "$(found)" 'linked:crash:o1 undefined:crash:u1'
}

@test "a variant that fails on most inputs is left out, and the corpus stays" {
	build_variant undefined "$DATA/corpus/checked.c" out/broken/checked -DBROKEN=2
	variants none undefined broken
	rm out/*/checked.options
	inputs $LIVE a{10..39}
	background fuzzctl run checked --keep-going
	eventually holds 1 '.variant_problem // "" | contains("broken is left out: it fails on most of the corpus")'
	eventually holds 1 '.attempt_count > 3'
	fuzzctl stop 1
	holds 1 '.retry_count == 0 and .crash_count >= 8 and all(.attempts[]; .variant != "broken")'
	ls $LIVE/a{10..39} >/dev/null

	run -0 fuzzctl corpus minimise checked
	contains "$output" 'minimising without the variant broken: it fails on 16 of 16' 'Published generation 1'
}

@test "failures among the newest inputs do not count against a variant" {
	inputs $LIVE a{10..39}
	campaign none
	inputs $LIVE o{10..19}
	run -1 campaign none
	same "$(contents $ASIDE)" "$(echo o{10..19})"
}

@test "a corpus is imported and exported though its main variant cannot run" {
	build_variant address "$DATA/corpus/checked.c" out/address/checked -DBROKEN
	inputs offer a1
	run -0 fuzzctl corpus import checked offer
	contains "$output" 'merging without the variant address' 'Imported 1 of 1'
	fuzzctl corpus export checked exported
	same "$(contents exported)" a1
}

@test "a variant with a problem is named by the note alone, and goes on from its mark" {
	inputs $LIVE a1
	campaign none
	mv out/address away
	run -0 campaign none
	contains "$output" 'the variant address is left out'
	lacks "$output" 'cannot check'
	mv away out/address
	inputs $LIVE b1
	campaign none
	same "$(logged)" 'b1 start'
}

@test "a corpus that one variant's command names is that of all" {
	inputs named a1 && inputs other b1
	configure <<-END
		defaults: {sandbox: false, env: {LOG: '$PWD/log'}}
		targets:
		  checked:
		    variants: {address: [out/address/checked, named], none: out/none/checked, astray: [out/none/checked, other]}
	END
	run -0 campaign none
	same "$(logged)" 'a1 start'
	contains "$output" 'the variant astray is left out' "/other, but variants share one"
}

@test "a full aside/ takes no more of what comes during an attempt, but still what was there before" {
	printf '[libfuzzer]\nmax_len = 2\n' >out/none/checked.options
	mkdir -p $ASIDE
	seq 1000 | split -l 1 -a 3 - $ASIDE/
	inputs $LIVE o1
	background fuzzctl run checked --variant none --keep-going
	eventually holds 1 '.state == "running" and .coverage_edges > 0'
	inputs $LIVE o22
	reload 1
	eventually not test -e $LIVE/o1 -o -e $LIVE/o22
	contains "$(found)" address:crash:o{1,22}
	[[ -e $ASIDE/$(sha1 o1) && ! -e $ASIDE/$(sha1 o22) ]]
}

@test "a stop does not wait for a check, and the next campaign goes on with it" {
	TIMEOUT=600 variants none address
	inputs $LIVE a1
	eventually is_past $LIVE/a1
	inputs $LIVE h1
	touch log
	background fuzzctl run checked --variant none
	eventually grep -q h1 log
	fuzzctl stop 1
	PATIENCE=10 eventually holds 1 '.ended_at'
	wait "$pid"
	prints_nothing names state/staging

	variants none address
	run -1 campaign none
	same "$(logged), $(found)" 'h1 start start, address:timeout:h1'
}

@test "a long check makes way for the next attempt, and the last one outlives a killed launcher" {
	printf '[libfuzzer]\nmax_len = 2\n' >out/none/checked.options
	inputs $LIVE h1 h2 h3 h4
	touch log
	background fuzzctl run checked --variant none --keep-going --for 1h
	reload 1
	eventually holds 1 '(.attempts | length) == 2 and .state == "running"'
	holds 1 '.crash_count | . > 0 and . < 3'

	: >log
	sqlite3 -cmd '.timeout 60000' state/fuzzpipe.db 'UPDATE campaign SET duration = 1'
	echo >state/campaigns/1/bell
	eventually grep -aq ^h log
	kill -KILL "$(child_of "$pid" fuzz-launch)"
	eventually holds 1 '.exit_reason == "duration_reached"'
	contains "$(found)" address:timeout:h{1,2,3,4}
}

@test "without keep-going a failing input ends the campaign, and with it the campaign goes on" {
	printf '[libfuzzer]\nmax_len = 2\n' >out/none/checked.options
	inputs $LIVE o1
	background fuzzctl run checked --variant none
	reload 1
	eventually holds 1 '.state == "failed" and [.attempts[].reason] == ["finding"]'

	inputs $LIVE o2
	background fuzzctl run checked --variant none --keep-going
	reload 2
	eventually holds 2 '.crash_count > 0 and (.attempts | length) > 1 and .retry_count == 0'
}

@test "an AFL++ variant fails by a signal, and not by a leak" {
	needs afl-clang-fast
	build_variants out "$DATA/corpus/checked.c" afl-address
	SANDBOX=true variants none afl-address
	rm out/afl-address/checked.options
	inputs $LIVE a1 o1 l1 b1
	run -1 campaign none
	same "$(found), $(contents $LIVE)" 'afl-address:crash:o1, a1 b1 l1'

	# One process is for an empty input, and one for all the others.
	variants none afl-address
	rm out/afl-address/checked.options
	inputs $LIVE c1 d1 e1
	campaign none
	same "$(logged)" 'c1 d1 e1 start start'
}

@test "minimising removes no input that a sanitised variant has not run" {
	build_variant undefined "$DATA/corpus/checked.c" out/broken/checked -DBROKEN
	variants none address broken undefined
	inputs $LIVE a a1 u22 o22
	run -0 fuzzctl corpus minimise checked
	contains "$output" 'minimising without the variant broken: checked fails even on an empty input'
	same "$(found), $(contents $ASIDE), $(contents $LIVE)" 'address:crash:o22 undefined:crash:u22, o22 u22, a'
}

@test "minimising does not restart an AFL++ variant for the sake of a libFuzzer one" {
	needs afl-clang-fast afl-cmin
	export AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1
	build_variants out "$DATA/corpus/checked.c" afl-none
	{ variant_sources out none afl-none && echo 'budget: {cpus: 2, helpers: 0}'; } | configure
	inputs $LIVE a a1 a22
	background fuzzctl run checked --variant afl-none --cpus 2
	eventually holds 1 '.state == "running" and .coverage_edges > 0'
	run -0 --separate-stderr fuzzctl corpus minimise --json checked
	same "$(jq '.pruned > 0' <<<"$output")" true
	[[ ! -e state/campaigns/1/reload ]]
	holds 1 'all(.attempts[]; .fork_workers == 2 and .reason != "reloaded")'
}

@test "--check gives a verdict for each file, in order, and honours suppressions" {
	inputs in a1 o1 l1 b1
	ln -s a1 in/link
	run -1 --separate-stderr check address in/{a1,o1,gone,l1,link,b1}
	same "$(xargs <<<"$output")" 'passed in/a1 crash in/o1 skipped in/gone leak in/l1 skipped in/link passed in/b1'

	echo leak:LLVMFuzzerTestOneInput >suppressed
	LSAN_OPTIONS=suppressions=$PWD/suppressed run -0 check address in/l1
	run -2 fuzz-exec --check checked in/a1
}

@test "--check takes more inputs than fit in one run" {
	mkdir in
	seq 2100 | split -l 1 -a 4 - in/
	printf o >in/zzzz
	run -1 check address in/*
	same "$(grep -c ^passed <<<"$output"), ${lines[-1]}, $(grep -c start log)" '2100, crash in/zzzz, 2'
}
