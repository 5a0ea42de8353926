#!/usr/bin/env bats
# The dashboard's pages in Chromium, with thirty targets and a made-up past. tests/system/dashboard.bats
# has real campaigns. With SHOTS=DIRECTORY, a picture of each page is left there.

load ../lib/differential
load ../lib/dashboard

@test "numbers, durations, streams and ages come out right" {
	needs node
	enter_scratch
	cp "$TOP"/bin/fuzz-api/web/*.js "$DATA/dashboard/modules.test.js" .
	echo '{"type": "module"}' >package.json
	node --test modules.test.js
}

@test "the first screen puts what broke and what is stuck first, and works by keyboard" {
	open_weekend
	same "$(text .facts)" '7 new bugs · 1 target broken · 5 targets stuck · 13 running · 1 paused · 13 queued'
	same "$(text 'main h2' | head -n 4 | xargs)" 'New bugs Targets Budget Queue'
	shows '[aria-label="New bugs"]' 'All 7' read_field_10
	same "$(text '.targets tbody .note' | head -n 6)" "$(printf '%s\n' 'max retries exceeded: crash-00000000…' \
		'under 100 executions a second' 'silent for 1h' 'no find for 9h' 'near its memory limit' 'queued for 13h')"
	same "$(targets)" "$(echo t{02..07} t01 t{10..17} t08 t{18..29} t09 "$LONG")"
	is 'document.querySelectorAll(".trend path").length' 29
	shows '[aria-label=Budget]' '14 of 14 reserved' '28 GiB of 48 GiB'

	fill 'Filter the targets' stuck
	same "$(targets)" 't03 t04 t05 t06 t07'
	press "$TAB$TAB$TAB$ENTER"
	same "$(targets)" 't03 t04 t07 t05 t06'
	press "$ENTER"
	same "$(targets)" 't06 t05 t07 t04 t03'

	# The focus follows its row when an update moves that.
	press "$TAB$TAB$TAB$TAB"
	same "$(focused)" t06
	sqlite3 -cmd '.timeout 60000' state/fuzzpipe.db 'UPDATE campaign SET exec_per_second = 1 WHERE id = 4006'
	eventually is 'document.querySelector(".targets tbody tr:last-child th").innerText' t06
	same "$(focused)" t06
	press "$ENTER"
	eventually shows main 'Under 100 executions' History
	same "$(evaluate document.title)" 't06 · fuzzpipe'
	press "$TAB"
	same "$(focused)" 'Start another: t06'
	prints_nothing complaints
}

@test "a target's history comes in pages, any two of its runs compare, and bugs can be marked" {
	open_weekend
	click t01
	click 'Compare #3901 with #4001'
	eventually shows main 'not comparable' 'Functions gained: 1' 'read<marquee>' 'Functions lost: 1' skip
	shows '[data-key=coverage_edges]' 8,799 8,819 +20
	is 'Chart.getChart(document.querySelector("canvas")).data.datasets.map((line) => line.data.at(-1).y)' '[8799,8819]'

	click 'Campaign 4001'
	eventually shows '[data-key=Revision]' "$(field 4001 '.attempts[0].revision')"
	shows '[data-key="Edges measured"]' '8,819 of 20,000 edges, and 6,459 more that cannot be seen'
	click t01
	click 'Compare campaign 3901'
	click 'Older →'
	eventually shows main '← Newest'
	same "$(text '[aria-label=History] tbody th' | xargs)" "$(seq -f '#%g' 1501 -100 801 | xargs)"
	click 'Compare campaign 801'
	click 'Compare #801 with #4001'
	eventually shows main '#801 compared with #4001' 'has measured both runs'

	click Bugs
	click reported
	eventually is 'document.querySelectorAll("tbody tr").length' 1
	visit "$SITE#/bugs/3"
	eventually shows main 'Sign in to see the report' 'javascript:alert()'
	is 'document.querySelector("a[href^=javascript]")' null
	sign_in
	click 'Change address'
	fill 'Address of the report' "https://example.org/1$ENTER"
	eventually is 'document.querySelector(".facts a")?.href' https://example.org/1
	click Ignore
	eventually shows .facts ignored
	same "$(campaign-db bug show --json 3 | jq -r .status)" ignored
	click 'Sign out'
	eventually not shows main AddressSanitizer
	is 'sessionStorage.length + localStorage.length' 0
	prints_nothing complaints
}

@test "under the policy yield, shares and reasons are shown, and a plateau or a small share's wait is not stuck" {
	open_weekend
	sqlite3 -bail -cmd '.timeout 60000' state/fuzzpipe.db <"$DATA/dashboard/yield.sql"
	eventually shows '.targets [data-key=t01]' 31% 720/h 'still growing'
	shows '.targets [data-key=t05]' 0.7% 'on a plateau'
	same "$(text '.targets tbody .stuck')" "$(printf '%s\n' 'silent for 1h' 'near its memory limit' \
		'dying on bug 4: heap-buffer-overflow in read_field_4' 'the variant <b> is left out: no such file')"
	local width
	for width in 320 750 1100 1400; do
		screen "$width" 900
		eventually is 'document.documentElement.scrollWidth <= innerWidth' true || fail "wider than $width"
		[[ -z ${SHOTS-} ]] || screenshot "$SHOTS/yield-$width.png"
	done

	click t10
	eventually is 'document.querySelector(".tiles a")?.hash' '#/bugs/4'
	visit "$SITE#/targets/t01"
	eventually shows '[aria-label="Variants and levers"] [data-key="variant address"]' 12 2h 310 2
	visit "$SITE#/campaigns/4001"
	eventually shows '[aria-label=Attempts]' 'none, dictionary'
	shows main 31% 720/h 'variant none' 'Longest turn' 'Variants and levers'
	[[ -z ${SHOTS-} ]] || screenshot "$SHOTS/yield-campaign.png"
	prints_nothing complaints
}

@test "every page fits a phone and a desk, and asks nothing of another host" {
	open_weekend
	sign_in
	local path last width colours
	while read -r -u 4 path last; do
		visit "$SITE#/$path"
		eventually shows main "$last"
		# The tightest of each layout.
		for width in 320 750 1100 ${SHOTS:+1400}; do
			screen "$width" 900
			eventually is 'document.documentElement.scrollWidth <= innerWidth' true || fail "$path is wider than $width"
			is '[...document.querySelectorAll("tbody tr > *")].some((cell) => cell.offsetWidth < 50 && cell.offsetHeight > 150)' false ||
				fail "$path is squeezed at $width"
			for colours in ${SHOTS:+light dark}; do
				screen "$width" 900 && scheme "$colours"
				screenshot "$SHOTS/${path//[\/?]/_}-$width-$colours.png"
			done
		done
	done 4<<-END
		? Schedules
		bugs read_field_1
		bugs/5 AddressSanitizer
		campaigns Older
		campaigns/4001 No. 1
		campaigns/4002 No. 1
		targets/t01 Older
		targets/$LONG Press Start
		compare/3901/4001 Functions lost
	END
	is 'performance.getEntriesByType("resource").every(({ name }) => name.startsWith(location.origin))' true
	prints_nothing complaints
}

@test "an empty host, a broken configuration and a wrong address each say what to do" {
	campaign_setup
	open_dashboard
	eventually shows main 'Nothing is running' 'There are no targets yet' sources:
	click Campaigns
	eventually shows main 'Start one from the overview'
	local path
	for path in campaigns/7 bugs/7 targets/none compare/1/2 'bugs?status=odd' targets/..%2fhealth nowhere; do
		visit "$SITE#/$path"
		eventually shows main 'Nothing here' || fail "at $path"
		click 'Go to the overview'
		eventually shows h1 Overview
	done

	echo 'targtes: {}' | configure
	eventually shows body targtes
	echo 'targets: {gone: {command: /no/such/fuzzer}}' | configure
	eventually shows .targets gone
	eventually not shows body targtes
	prints_nothing complaints
}

@test "a mismatch has its table of answers, and a campaign shows which modules still answer" {
	campaign_setup
	build_modules
	touch library
	mkdir seeds
	printf 72/ >seeds/gamma
	configure <<-END
		budget: {helpers: 1}
		targets: {script: {command: [./fuzzer], seeds: seeds, env: {FUZZ: script, GAMMA_LIBRARY: $PWD/library}}}
	END
	run -1 fuzzctl run script
	rm library
	touch fuzzer
	fuzzctl triage
	open_dashboard

	eventually shows .targets 'Gamma has stopped answering'
	shows .facts '1 target broken'
	visit "$SITE#/campaigns/1"
	eventually shows '[aria-label=Modules]' TALLY_LITE 'has stopped answering'
	shows '[aria-label=Settings]' 'Alpha, Beta, Delta, Epsilon, Gamma'

	visit "$SITE#/bugs/1"
	answers='[aria-label="Each module, asked alone"] tbody'
	eventually shows main 'Gamma disagrees with 3 others' 'No answer any more from Gamma' 'Sign in to see the answers'
	same "$(text "$answers" | xargs)" 'Alpha majority answer 1 Beta majority answer 1 Delta no answer Epsilon majority answer 1 Gamma suspect answer 2'
	never_prints '"result"' curl -sS --noproxy '*' "${SITE}bugs" "${SITE}bugs/1"
	sign_in
	eventually not shows "$answers" 'answer 1'
	same "$(text "$answers" | xargs)" 'Alpha majority 3 Beta majority 3 Delta no answer Epsilon majority 3 Gamma suspect 1'
	prints_nothing complaints
}

@test "a bug's page says how each variant fares" {
	open_weekend
	sqlite3 state/fuzzpipe.db "UPDATE example SET variant = 'address',
		unaffected = json_object('none', NULL, 'undefined', 'shift in <b>') WHERE id = 5"
	visit "$SITE#/bugs/5"
	eventually shows main Variants
	same "$(text '[aria-label=Variants] tbody tr' | xargs)" \
		"address fails $(campaign-db bug show 5 --json | jq -r .title) none passes undefined stops at another fault shift in <b>"
}
