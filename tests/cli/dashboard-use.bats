#!/usr/bin/env bats
# The dashboard as a hand and an eye meet it: what moves, what it says, and what fits.
# tests/system/dashboard.bats has the starts, which need systemd. With SHOTS=DIRECTORY, pictures are left there.
# shellcheck disable=SC2016 # JavaScript's templates
# shellcheck disable=SC2154 # background sets pid

load ../lib/campaign
load ../lib/dashboard

sql() {
	sqlite3 -bail -cmd '.timeout 60000' state/fuzzpipe.db "$@"
}

# As after an action, so that no test waits for the next poll.
look_again() {
	evaluate 'dispatchEvent(new Event("refresh"))' >/dev/null
}

# soon_shows CSS-SELECTOR PART...
soon_shows() {
	look_again && eventually shows "$@"
}

# under "X, Y": the label of what is at that place in the window.
under() {
	evaluate "(element => element.ariaLabel ?? element.innerText)(document.elementFromPoint($1))"
}

# fails ID
fails() {
	sql "UPDATE campaign SET state = 'failed', exit_reason = 'error', ended_at = changed_at,
		detail = 'a reason so long that it takes the row several lines to give it in full, on any screen' WHERE id = $1"
}

# moves ID STATE...: just now.
moves() {
	local state
	for state in "${@:2}"; do
		sql "UPDATE campaign SET state = '$state', changed_at = unixepoch() * 1000000 WHERE id = $1;
			INSERT INTO change (campaign_id, time, state) VALUES ($1, unixepoch() * 1000000, '$state')"
	done
}

first_target() {
	[[ $(targets) == "$1 "* ]]
}

@test "the row under the pointer stays there, whatever changes around it" {
	open_weekend
	local place
	place=$(middle_of '[aria-label="Pause: t10 #4010"]')
	point_at "$place"

	# Another row is due at the top; one above grows; and the list of bugs above the table shrinks and grows.
	fails 4001
	fails 4012
	soon_shows .facts '3 targets broken'
	same "$(under "$place")" 'Pause: t10 #4010'
	sql "UPDATE bug SET status = 'ignored' WHERE status = 'new'"
	soon_shows main 'No new bugs'
	same "$(under "$place")" 'Pause: t10 #4010'
	sql "UPDATE bug SET status = 'new'"
	soon_shows main 'All 10'
	same "$(under "$place")" 'Pause: t10 #4010'

	# Once the pointer has left they are sorted, and a click that was already on its way does nothing.
	evaluate 'void new MutationObserver((changes, observer) => {
		if (document.querySelector(".targets tbody th").innerText !== "t01") return;
		observer.disconnect();
		window.clicked = true;
		document.querySelector("[aria-label^=\"Pause: t10\"]").dispatchEvent(new MouseEvent("click", {bubbles: true, detail: 1}));
	}).observe(document.querySelector(".targets tbody"), {childList: true})'
	point_at '1, 1'
	look_again
	eventually first_target t01
	is '[window.clicked, document.querySelector("dialog")]' '[true,null]'

	# So it is in every list. A row that has gone keeps its room, and a new one waits at the end.
	visit "$SITE#/campaigns?state=running"
	eventually shows main t17
	place=$(middle_of '[aria-label="Campaign 4011"]')
	point_at "$place"
	fails 4017
	moves 4029 running
	moves 4028 running
	soon_shows 'tbody tr:last-child' t28
	same "$(under "$place")" 'Campaign 4011'
	shows .gone t17

	# A finger holds them from its first touch, but not against a wish to sort.
	screen 375 700
	visit "$SITE#/"
	eventually shows .targets t29
	tap "$(middle_of h1)"
	local order
	order=$(targets)
	fails 4015
	soon_shows .facts '5 targets broken'
	same "$(targets)" "$order"
	tap "$(middle_of '.targets thead button')"
	eventually shows '[aria-sort=ascending]' Target
	same "$(targets)" "$(echo t{01..29} "$LONG")"
	prints_nothing complaints
}

@test "the headline counts those that start, and calls broken only a crash that is not expected" {
	open_weekend
	local order
	order=$(targets)
	sql "UPDATE campaign SET detail = 'finding: crash-1' WHERE id IN (4005, 4010, 4011, 4012)"
	moves 4005 crashed
	moves 4010 crashed
	moves 4011 crashed restarting
	moves 4012 crashed restarting starting
	moves 4018 queued starting
	soon_shows .facts '12 queued'
	same "$(text .facts)" '7 new bugs · 1 target broken · 5 targets stuck · 13 running · 1 starting · 1 paused · 12 queued'
	same "$(targets)" "${order/t08 t18/t18 t08}"
	never_prints finding text '.targets :is([data-key=t10], [data-key=t11], [data-key=t12])'
	shows '.targets [data-key=t10]' running Pause

	# One does not keep going, one has no finding, and one has not come back.
	sql "UPDATE campaign SET keep_going = 0 WHERE id = 4005; UPDATE campaign SET detail = 'oom_killed' WHERE id = 4010;
		UPDATE campaign SET changed_at = changed_at - 100000000 WHERE id = 4011"
	soon_shows .facts '4 targets broken'
	shows '.targets [data-key=t11]' restarting 'has not come back'
	shows '.targets [data-key=t10]' crashed 'oom killed'

	# Its time ran out in the queue.
	sql "UPDATE campaign SET state = 'completed', exit_reason = 'duration_reached', ended_at = changed_at, attempt_count = 0
		WHERE id = 4019"
	soon_shows '.targets [data-key=t19]' expired 'duration reached before it ran'
	prints_nothing complaints
}

@test "a campaign that keeps going reads the same through its crashes and its change of mode" {
	campaign_setup
	configure <<<"targets: {asserts: {command: $TOYS/asserts, seeds: $TOP/examples/toys/seeds/asserts}}"
	campaign-db ingest </dev/null
	open_dashboard
	eventually shows .targets 'never started'
	never_prints 'for triage' text main
	# Each headline, and each state that the API has given, ten times a second.
	evaluate '(window.seen = {headlines: [], states: new Set()}, setInterval(async () => {
		dispatchEvent(new Event("refresh"));
		seen.headlines.push(document.querySelector(".facts")?.innerText);
		seen.states.add((await (await fetch("campaigns/1")).json()).state);
	}, 100))' >timer
	background fuzzctl run asserts --keep-going
	PATIENCE=180 eventually holds 1 '.attempts[-1].fork_workers == 1 and .state == "running"'
	is 'seen.states.has("crashed")' true
	evaluate "(clearInterval($(<timer)), seen.headlines.join('\n'))" | uniq >headlines
	same "$(sed -n '/1 running/,$p' headlines)" 'Nothing is broken or stuck · 1 running'
	never_prints 'target broken' cat headlines

	fuzzctl stop 1
	wait "$pid" || true
	local waiting name
	waiting=$(fuzzctl bugs | sed -n 's/^Artifacts that wait for triage: \(.*\)\.$/\1/p')
	((waiting > 1))
	soon_shows '[aria-label="New bugs"]' "$waiting findings wait for triage"

	visit "$SITE#/campaigns/1"
	eventually shows '[data-key=Mode]' "fork mode, 1 worker since attempt $(field 1 '.builds[1].attempt')"
	never_prints since text '[data-key=Build]'
	same "$(fuzzctl show 1 | sed -n 's/^  \(program\|mode\)  .*/\1/p' | xargs)" 'program mode'
	never_prints + fuzzctl history asserts

	# A finding downloads under the name that the page gives, whatever the target has called it.
	sign_in
	eventually shows '[aria-label=Findings]' crash-
	name=$(text '[aria-label=Findings] tbody tr:last-child code')
	on '//*[@aria-label="Findings"]//tbody/tr[last()]//button' click '{}'
	eventually cmp -s "downloads/$name" "state/campaigns/1/artifacts/$name"
	echo odd >'state/campaigns/1/artifacts/crash-<a>.exe'
	sql "INSERT INTO crash (id, target, campaign_id, sha256, kind, path, discovered_at)
		VALUES (9999, 'asserts', 1, '', 'crash', 'campaigns/1/artifacts/crash-<a>.exe', 0)"
	soon_shows '[aria-label=Findings]' 'crash-<a>.exe' 'Downloads as crash-_a__exe'
	click 'Download finding 9999'
	eventually grep -qs odd downloads/crash-_a__exe

	# Another build is still told.
	sql "INSERT INTO build (id, digest, name, stamp, modules, build_args, revision) VALUES (99, 'sha256:99', 'x', '', '', '{}', '');
		INSERT INTO attempt (campaign_id, number, build_id, workers, started_at, ended_at) VALUES (1, 99, 99, 1, 0, 0)"
	webdriver POST /refresh '{}'
	eventually shows '[data-key=Build]' '99 since attempt 99'
	shows '[data-key=Mode]' "since attempt $(field 1 '.builds[1].attempt')"
	contains "$(fuzzctl history asserts)" 99+
	prints_nothing complaints
}

@test "waiting, a stop in the queue and Resume are put plainly, on the terminal too, and JSON keeps its values" {
	campaign_setup
	executable idle <<<'printf "INFO: Seed: 1\n#2\tINITED cov: 3 ft: 3 corp: 1/1b exec/s: 0 rss: 30Mb\n"; exec sleep 600'
	configure <<-END
		budget: {cpus: 0.3, helpers: 0}
		targets: {big: {command: ./idle, cpus: 0.3}, small: {command: ./idle, cpus: 0.1}}
	END
	background fuzzctl run big
	local launcher run=$pid why='waits for CPU: too little is free; it needs 0.1 of a budget of 0.3 CPUs'
	eventually holds 1 '.state == "running"'
	background fuzzctl run small
	eventually holds 2 '.waiting == "waits for CPU: needs 0.1 of a budget of 0.3 CPUs"'
	open_dashboard
	eventually shows '[aria-label=Queue]' 'Free: no core' "$why"
	contains "$(fuzzctl status)" "$why"

	sign_in
	click 'Stop: small #2'
	click Stop
	eventually shows '.targets [data-key^=small] .state' stopped
	shows .targets 'stopped from the dashboard or the API before it ran'
	never_prints completed text main
	contains "$(fuzzctl show 2)" 'Campaign 2 of small: stopped from the dashboard or the API before it ran'
	never_prints completed fuzzctl status
	contains "$(campaign-db list --state completed)" ' completed ' 'before it ran'
	same "$(curl -sS --noproxy '*' "${SITE}campaigns/2" | jq -c '[.state, .stopped_by, .note]')" '["completed","api","stopped by api"]'

	# The second click of a double click does not resume it.
	double_click '[aria-label="Pause: big #1"]'
	eventually shows '#notice' 'big #1 is paused'
	# With its launcher held up, it stays on its way.
	launcher=$(child_of "$run" fuzz-launch)
	kill -STOP "$launcher"
	click 'Resume: big #1'
	eventually shows '#notice' 'big #1 is resuming'
	eventually shows .facts '1 starting'
	shows .targets resuming
	contains "$(fuzzctl status big)" resuming
	holds 1 '.state == "restarting"'
	thaw "$launcher"
	soon_shows .facts '1 running'
	prints_nothing complaints
}

# refuses LABEL TEXT MESSAGE
refuses() {
	fill "$1" "$2$ENTER"
	eventually shows 'dialog [role=alert]' "$3"
	not grep -E '[a-z]_[a-z]|url|string' <<<"$(text 'dialog [role=alert]')"
	fill "$1" ''
}

@test "a form opens once, is filled in for Start again, and refuses in its own words" {
	open_weekend
	sign_in
	sql "UPDATE campaign SET duration = 5400000000, slice = 600000000, priority = 8, millicores = 500 WHERE id = 4009;
		UPDATE campaign SET started_by = 'api' WHERE id = 4009; UPDATE campaign SET started_by = 'ci-hook push at 1f2e' WHERE id = 4002"
	visit "$SITE#/campaigns/4002"
	eventually shows .facts 'started by the CI hook (push at 1f2e)'
	visit "$SITE#/campaigns/4009"
	eventually shows .facts 'started from the dashboard or the API'
	contains "$(fuzzctl show 4009)" ' from the dashboard or the API'

	# On a slow line, both clicks of a double click come before the form, and so do two separate ones.
	devtools Network.enable '{}'
	devtools Network.emulateNetworkConditions '{"offline": false, "latency": 300, "downloadThroughput": -1, "uploadThroughput": -1}'
	double_click '[aria-label="Start again: t09"]'
	evaluate 'document.querySelector("[aria-label^=\"Start again\"]").click()'
	eventually shows dialog 'Start t09'
	devtools Network.disable '{}'
	is 'JSON.stringify([...new FormData(document.querySelector("dialog form")).values()])' '["1h 30m","8","0.5","2048","3","","10m","on"]'
	[[ -z ${SHOTS-} ]] || screenshot "$SHOTS/start-again.png"

	refuses 'Run for' 0 '“Run for” must be from 1s to 3660d'
	refuses Slice 9999d '“Slice” must be from 0s to 3660d'
	refuses Modules 'a b' '“Modules” takes'
	fill Cores 99999
	is 'document.querySelector("dialog form").checkValidity()' false
	is 'document.querySelectorAll("dialog").length' 1
	press "$ESCAPE"

	# One that was started with no slice does not get its target's.
	sed -i 's/^  t09: {/&slice: 1h, /' fuzzpipe.yaml
	sql 'UPDATE campaign SET slice = NULL WHERE id = 4009'
	eventually is 'fetch("targets/t09").then((reply) => reply.json()).then((target) => target.slice_seconds)' 3600
	webdriver POST /refresh '{}'
	click 'Start again: t09'
	eventually is 'document.querySelector("dialog [name=slice]")?.value' 0
	press "$ESCAPE"

	visit "$SITE#/targets/none"
	eventually shows main 'There is no target “none”. Go to'
	visit "$SITE#/bugs/5"
	click 'Mark as reported'
	refuses 'Address of the report' ftp://example.org/1 'The address must start with https:// or http://'
	fill 'Address of the report' "HTTPS://example.org/1$ENTER"
	eventually is 'document.querySelector(".facts a")?.href' https://example.org/1
	fuzzctl bug report 6 Http://example.org/2
	shows '[aria-label=Reproducer]' 'downloads as bug-5'
	click 'Download reproducer'
	eventually cmp -s downloads/bug-5 state/input
	prints_nothing complaints
}

@test "paging and Back keep the place on the page, and another page opens at its top" {
	open_weekend
	screen 1280 400
	local top
	evaluate 'scrollTo(0, 700)'
	click t14
	eventually shows main History
	is scrollY 0
	back
	eventually shows .targets t29
	eventually is scrollY 700

	visit "$SITE#/campaigns"
	eventually shows main Older
	middle_of .pager
	top=$(evaluate scrollY)
	((top > 400))
	click 'Older →'
	eventually shows main '← Newest'
	is scrollY "$top"
	evaluate 'scrollTo(0, 123)'
	back
	eventually not shows main Loading
	eventually is scrollY "$top"
	webdriver POST /forward '{}'
	eventually shows main '← Newest'
	is scrollY 123

	# A last page that is short leaves no blank window.
	visit "$SITE#/targets/t01"
	click 'Older →'
	eventually shows main '← Newest'
	eventually is '(({top, bottom}) => top > 0 && bottom <= innerHeight)(document.querySelector(".pager").getBoundingClientRect())' true
	prints_nothing complaints
}

# in_sight CSS-SELECTOR PART: that text lies within the window's width, with no need to scroll sideways.
in_sight() {
	[[ $(evaluate '((element, part) => {
		const range = new Range(), at = element.firstChild.data.indexOf(part);
		range.setStart(element.firstChild, at);
		range.setEnd(element.firstChild, at + part.length);
		return range.getBoundingClientRect().right <= Math.min(innerWidth, element.getBoundingClientRect().right);
	})(document.querySelector(arguments[0]), arguments[1])' "$@") == true ]] || fail "out of sight: $2"
}

@test "on a phone a report's file and line are in sight, and with large text so is everything" {
	open_weekend
	sql "UPDATE example SET report = 'ERROR: AddressSanitizer: heap-buffer-overflow on address 0x602000000011' || char(10) ||
		'    #0 0x55d4c1a2b3c4 in Reader<Span>::read_field(unsigned char const*, unsigned long) /src/project/reader.cc:217:9'"
	screen 375 700
	text_size 32
	eventually is 'getComputedStyle(document.documentElement).fontSize' 32px
	in_sight '#session button' 'Sign in'
	click 'Sign in'
	is '(({scrollWidth, clientWidth}) => scrollWidth <= clientWidth)(document.querySelector("dialog"))' true
	press "$ESCAPE"
	sign_in

	local path last
	while read -r -u 4 path last; do
		visit "$SITE#/$path"
		eventually shows main "$last"
		[[ -z ${SHOTS-} ]] || { screenshot "$SHOTS/large-${path//[\/?]/_}.png" && screen 375 700; }
		eventually is 'document.documentElement.scrollWidth <= innerWidth' true || fail "$path is too wide"
	done 4<<-END
		? Schedules
		bugs read_field_1
		campaigns Older
		campaigns/4002 No. 1
		targets/t01 Older
		compare/3901/4001 Functions lost
		bugs/5 AddressSanitizer
	END
	in_sight .report reader.cc:217
	text_size 16
	in_sight .report reader.cc:217
	[[ -z ${SHOTS-} ]] || screenshot "$SHOTS/phone-report.png"
	prints_nothing complaints
}
