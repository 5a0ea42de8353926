#!/usr/bin/env bats
# The dashboard's pages of coverage in Chromium, on a real fuzzer's reports. With SHOTS=DIRECTORY, pictures are
# left there.

load ../lib/campaign
load ../lib/dashboard
load ../lib/sealed

setup() {
	campaign_setup
}

CHOSEN='.source [aria-current]'

# reported JQ-FILTER [FILE]
reported() {
	jq -rs "$1" "state/coverage/sealed/${2:-summary.json}"
}

# rows SECTION: the names of its rows.
rows() {
	text "[aria-label='$1'] tbody th" | xargs
}

lists() {
	[[ $(rows "$1") == "$2" ]]
}

# in_sight CSS-SELECTOR
in_sight() {
	is "(({ top, bottom }) => top >= 0 && bottom <= innerHeight)(document.querySelector('$1')?.getBoundingClientRect() ?? {})" true
}

# at_line NUMBER PART...: that one is marked, in sight and focused, and has each part.
at_line() {
	eventually is "document.querySelector('$CHOSEN')?.dataset.line" "$1" && eventually in_sight "$CHOSEN" &&
		is "document.activeElement.matches('$CHOSEN')" true && contains "$(text "$CHOSEN")" "${@:2}"
}

# fits NAME: the page is no wider than a phone, or than a desk.
fits() {
	local width
	for width in 320 1100; do
		screen "$width" 800
		eventually is 'document.documentElement.scrollWidth <= innerWidth' true || fail "$1 is wider than $width" || return
		[[ -z ${SHOTS-} ]] || webdriver GET /screenshot | base64 -d >"$SHOTS/$1-$width.png"
	done
	screen 1280 900
}

@test "clicks lead from a stuck target on the overview to the blocking line, and to an input that gets there" {
	build_sealed
	configure <<<'targets: {sealed: {command: [./sealed, -seed=1, -runs=2200000]}, idle: {command: [./sealed]}}'
	fuzzctl run sealed >/dev/null
	fuzz-measure sealed
	line=$(line_of 'the obstacle')
	open_dashboard

	eventually shows .facts '1 target stuck'
	same "$(targets)" 'sealed idle'
	advice=$(fuzzctl status | sed -n 's/^sealed is stuck: //p')
	contains "$advice" "behind sealed.c:$line in read_record"
	shows '[aria-label=Advice]' "sealed: $advice See the line"
	fits overview
	click "$(reported '.[0].edges' blockers.jsonl) edges behind sealed.c:$line"
	eventually shows main "Sign in to see the source at line $line" read_record
	never_prints 'the obstacle' text body
	screen 360 640
	sign_in
	at_line "$line" 'seal * seal * seal' Blocker "never to sealed.c:$((line + 1))" \
		"$(reported '.[0].edges' blockers.jsonl) unreached edges"
	fits source

	# The marks are in the text, and have a label.
	shows "[data-line='$(line_of 'int LLVMFuzzer')']" ✓
	shows "[data-line='$(line_of 'void read_record')']" ±
	shows "[data-line='$((line + 1))']" '✗ 0/1'
	is "document.querySelector('[data-line=\"$((line + 1))\"] [role=img]').ariaLabel" '0 of 1 edges reached'
	prints_nothing text '[data-line="1"] .mark'

	# From the line, the keyboard gets to its input.
	press "$TAB$TAB"
	name=$(reported '"input-" + .[0].input_sha256[:8]' blockers.jsonl)
	same "$(focused)" "Download $name"
	press "$ENTER"
	eventually cmp -s "downloads/$name" "$(reported '.[0].input' blockers.jsonl)"
	same "$(head -c 1 "downloads/$name")" M
	click 'Sign out'
	eventually not shows body 'the obstacle'

	click sealed
	eventually shows main "Advice: $advice" 'ago in campaign #1'
	fits target
	edges=$(reported '.[0] | "\(.measured_edges) of \(.total_edges) edges"')
	click 'Campaign 1'
	click "$edges"
	eventually shows h1 'Coverage of sealed'
	click sealed
	click "$edges"
	eventually shows '[aria-label=Blockers] tbody tr:first-child' read_record "sealed.c:$line" "$name"
	same "$(rows 'Work for a new harness')" write_fields
	same "$(rows 'What indirect calls hide')" log_letters
	shows main '1 call through a pointer'
	shows '[data-key="Behind blockers"]' "$(reported '.[0].blocked_edges')"
	fits coverage
	sign_in
	click "sealed.c:$line"
	at_line "$line" 'the obstacle'
	prints_nothing complaints
}

@test "blockers that share a line are told apart" {
	cp "$DATA/dashboard/shared-lines.c" sealed.c
	build_sealed
	configure_sealed
	measure_sealed
	open_dashboard
	sign_in
	visit "$SITE#/targets/sealed/coverage"
	eventually shows '[aria-label=Blockers]' 'check inlined in read_head' 'check inlined in read_tail' \
		"sealed.c:$(line_of "case 'N'")" "sealed.c:$(line_of "case 'R'")"

	click "sealed.c:$(line_of 'the copies')"
	at_line "$(line_of 'the copies')" 'this line in check inlined in read_head' 'this line in check inlined in read_tail'
	fill 'Go to line' "$(line_of 'switch (')$ENTER"
	at_line "$(line_of 'switch (')" '3 more blockers on this line'
	same "$(text "$CHOSEN" | grep -c '^Blocker: ')" 3
	click '3 more blockers on this line'
	same "$(text "$CHOSEN" | grep -o 'never to sealed.c:[0-9]*' | sort -u | wc -l)" 5
	fits shared
	prints_nothing complaints
}

@test "source stays text whatever it holds, and long files and lists come in pages" {
	{
		printf '/* <img src=x onerror=alert(1)> </table><script>alert(2)</script> &amp; */\r\n'
		printf '/* caf\xe9 \x1b[31m \xe2\x80\xae */\r/* after a lone return */\n'
		printf '/* %s */\n' "$(head -c 300000 /dev/zero | tr '\0' x)"
		many_functions 60
		seq -f '// filler %g' 40000
		sed 's/$/\r/' "$DATA/dashboard/sealed.c"
		seq -f '// more %g' 10000
	} >sealed.c
	odd='<b>a&b #1?.cc'
	echo 'template <class... T> void odd(volatile int *n, T...) { if (*n) ++*n; }
		template void odd(volatile int *, unsigned long long, unsigned long long);' >"$odd"
	build_sealed "$odd"
	configure_sealed
	measure_sealed
	line=$(line_of 'the obstacle')
	open_dashboard
	sign_in

	visit "$SITE#/targets/sealed/coverage"
	eventually shows '[aria-label=Functions]' '1–25 of 67'
	same "$(rows Functions | cut -d ' ' -f 1-2)" 'write_fields read_fields'
	click Functions
	in_sight '[aria-label=Functions] h2'
	click 'Sort the functions by function'
	fill 'Search the functions' EXTRA_
	eventually lists Functions "$(echo extra_{1..25})"
	click 'Next page of functions'
	eventually lists Functions "$(echo extra_{26..50})"
	tap "$(middle_of '[aria-label="Next page of functions"]')"
	eventually lists Functions "$(echo extra_{51..60})"
	same "$(focused)" 'Previous page of functions'
	click "sealed.c:$(line_of extra_60)"
	at_line "$(line_of extra_60)" 'void extra_60' ✗

	shows '[data-line="1"]' '<img src=x onerror=alert(1)> </table><script>alert(2)</script> &amp; */'
	same "$(text '[data-line="2"] code')" '/* caf� \x1b[31m \u202e */'
	shows '[data-line="3"]' 'after a lone return'
	shows '[data-line="4"]' '298,006 more characters'
	is 'document.querySelector("main :is(img, script)")' null
	fits awkward
	back
	eventually lists Functions "$(echo extra_{51..60})"
	fill 'Search the functions' '<none>'
	eventually shows '[aria-label=Functions]' 'None has “<none>”'

	click "sealed.c:$line"
	at_line "$line" 'the obstacle'
	never_prints '\x0d' text .source
	is 'document.querySelectorAll(".source tr").length' 2000
	click 'Later →'
	eventually in_sight "[data-line=\"$((line + 1000))\"]"
	back
	eventually in_sight "[data-line=\"$((line - 1000))\"]"
	last=$(line_of '// more 10000')
	fill 'Go to line' "$last$ENTER"
	at_line "$last" '// more 10000'
	fill 'Go to line' "99999$ENTER"
	eventually shows main 'There is no line 99,999'

	click 'all its coverage'
	click "$odd"
	eventually shows main 'void odd'
	same "$(text h1)" "$odd"
	same "$(rows 'Functions in this file')" odd
	click odd
	shows '[aria-label="Functions in this file"]' 'odd<unsigned long long, unsigned long long>(int volatile*'
	visit "$SITE#/targets/sealed/source?file=$PWD/fuzzpipe.yaml"
	eventually shows main 'Nothing here' 'has no file'
	prints_nothing complaints
}

@test "without a report, source, symbols or code to decode, the pages show what is known and say what is missing" {
	build_sealed
	configure_sealed
	line=$(line_of 'the obstacle')
	open_dashboard
	sign_in
	click sealed
	click 'its coverage'
	eventually shows main 'No report of its coverage' 'fuzzctl coverage sealed'

	echo '/* edited */' >>sealed.c
	measure_sealed
	eventually shows '[aria-label=Files]' 'source changed'
	click "sealed.c:$line"
	at_line "$line" Blocker 'no source'
	shows "[data-line='$(line_of "== 'M'")']" ± 'one of its branches'
	shows main 'The source has changed since the target was built' '✗ 0/1'
	never_prints 'the obstacle' text main
	fits changed

	rm sealed.c
	fuzz-measure sealed
	click 'all its coverage'
	eventually shows '[aria-label=Files]' 'source missing'
	click "sealed.c:$line"
	at_line "$line" Blocker
	shows main 'The source was not found' '✗ 0/1'

	# A binary that claims to be for AArch64 cannot be run, so its report is made from an earlier measurement.
	fuzz-cov -o results ./sealed corpus >/dev/null
	cp sealed intact
	printf '\xb7' | dd of=sealed bs=1 seek=18 conv=notrunc status=none
	fuzz-cov report results foreign 2>/dev/null
	jq -s '(.[0] | {target, time, campaign_id}) + .[1]' state/coverage/sealed/summary.json foreign/summary.json >summary.json
	mv summary.json foreign && rm -r state/coverage/sealed && mv foreign state/coverage/sealed
	click 'all its coverage'
	eventually shows main 'code for x86-64 can be decoded' 'ran, but not all of it' read_fields
	never_prints 'new harness' text main

	strip -o sealed intact
	fuzz-measure sealed 2>/dev/null
	visit "$SITE#/targets/sealed"
	click "$(reported '.[0] | "\(.measured_edges) of \(.total_edges) edges"')"
	eventually shows main 'build it with -g'
	shows '[aria-label=Blockers] tbody tr:first-child' "$(reported '"sealed+" + .[0].address' blockers.jsonl)" input-
	fits stripped
	prints_nothing complaints
}

@test "the advice for a target that a known bug keeps ending leads to that bug" {
	needs clang
	clang -g -fsanitize=fuzzer -DTOY=frail -o frail "$DATA/coverage/stuck.c"
	configure <<<$'budget: {helpers: 1}\ntargets: {t: {command: [./frail], keep-going: true}}'
	background fuzzctl run t >/dev/null 2>&1
	open_dashboard
	eventually shows '[aria-label=Advice]' 'most often bug 1' 'See bug 1'
	fuzzctl stop t
	click 'bug 1 ends most runs'
	eventually shows h1 "$(fuzzctl bugs --json | jq -r .title)"
}

@test "coverage over days spans the campaigns, and says where the build changed" {
	needs sqlite3
	build_sealed
	configure_sealed
	measure_sealed
	printf %s "$UNSEALED" >corpus/seed
	measure_sealed
	many_functions 3 >>sealed.c
	build_sealed
	measure_sealed
	# Two days apart.
	sqlite3 -bail state/fuzzpipe.db 'UPDATE measurement SET time = time - (3 - campaign_id) * 172800000000;
		UPDATE attempt SET started_at = started_at - (3 - campaign_id) * 172800000000'
	open_dashboard
	visit "$SITE#/targets/sealed/coverage"

	days='[aria-label="Coverage over days"]'
	eventually shows "$days" 'where the build changed'
	edges=("$(field 1 .measured_edges)" "$(field 2 .measured_edges)" "$(field 3 .measured_edges)")
	((edges[1] > edges[0]))
	drawn='Chart.getChart(document.querySelector("canvas")).data.datasets'
	is "$drawn.map((line) => line.data.map(({ y }) => y))" "[[${edges[0]},${edges[1]}],[${edges[2]}]]"
	is "$drawn.flatMap((line) => line.pointStyle)" '["circle","circle","triangle"]'
	same "$(rows 'Coverage over days')" "$(field 3 '.builds[0].digest[7:15]') $(field 1 '.builds[0].digest[7:15]')"
	shows "$days tbody tr:last-child" '#1' '#2' "${edges[1]} of $(field 2 .total_edges)"
	fits days
	prints_nothing complaints
}
