#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
# GitHub and GitLab, as their stand-ins play them. gitea.bats has a real tracker.

load ../lib/harms
load ../lib/tracker

setup() {
	campaign_setup
	build_harms
}

teardown() {
	end_background
}

# tracker github|gitlab [KEYS]
tracker() {
	[[ -e service ]] || start_service "$1"
	local project=$service/team/parser
	[[ $1 == github ]] || project=$service/group/team/parser.git
	configure_harms "notify: [{$1: '$project', token-file: token, ${2-}}]"
}

whole_life() {
	tracker "$1" 'labels: [fuzzing, crash]'
	harm r
	notifyd --once
	same "$(issues '.[] | "\(.title) \(.state) \(.labels)"')" "heap-buffer-overflow READ in overread $2 [\"fuzzing\",\"crash\"]"
	same "$(bug '"\(.status) \(.url)"')" "reported $service/team/parser/issues/1"
	run ! in_clean_shell "$(issues '.[0] | .body // .description' | block_under '## To reproduce')"
	contains "$output" ' in overread '

	build_harms -DMENDED
	fuzzctl triage
	same "$(issues '.[].state')" closed
	build_harms
	fuzzctl triage
	same "$(issues '.[].state')" "$2"
	same "$(issues '.[].comments[].body | split("\n")[0]')" 'The input no longer fails on the latest build.
This has come back, and fails on the same input.'

	fuzzctl bug fix 1
	notifyd --once
	same "$(issues '.[].state')" closed
}

@test "on GitHub a bug is filed, closed and reopened" {
	whole_life github open
}

@test "on GitLab a bug is filed, closed and reopened" {
	whole_life gitlab opened
}

lost_reply() {
	tracker "$1"
	path=$2
	# Ours will be on the second page.
	for _ in {1..101}; do printf 'url = "%s"\n' "$service/api/$path/issues"; done |
		curl -sf -K - -H "Authorization: Bearer $(<token)" -d '{"title": "another"}' >/dev/null
	harm n
	next_request 'POST .*issues$' lose
	run -1 notifyd --once
	same "$(bug .url)" null
	notifyd --once
	same "$(issues length) $(bug .url)" "102 $service/team/parser/issues/102"
}

@test "after a lost reply the issue is found on a later page of GitHub, and not filed again" {
	lost_reply github v3/repos/team/parser
}

@test "after a lost reply the issue is found on a later page of GitLab, and not filed again" {
	lost_reply gitlab v4/projects/group%2Fteam%2Fparser
}

@test "a restored database files no issue again, whether it knew the bug or finds it anew" {
	tracker github
	harm r
	sqlite3 state/fuzzpipe.db '.backup older.db'
	harm n
	notifyd --once
	fuzzctl bug fix 2
	notifyd --once
	same "$(issues '[.[].state] | join(" ")')" 'open closed'

	sqlite3 state/fuzzpipe.db '.restore older.db'
	harm n
	notifyd --once
	same "$(issues '[.[].state] | join(" ")')" 'open open'
	same "$(bug .url 1) $(bug .url 2)" "$service/team/parser/issues/1 $service/team/parser/issues/2"
}

@test "a request that may still arrive is sent again only when it no longer can" {
	tracker github
	harm n
	next_request POST drop
	run -1 notifyd --once
	notifyd --once
	same "$(issues length)" 0
	time_passes 70
	notifyd --once
	same "$(issues length)" 1
}

@test "what may be a vulnerability goes to a public tracker only if the user says so" {
	tracker gitlab
	touch service/public
	harm n r w
	run -0 notifyd --once
	contains "$output" 'bug 2: it may be a vulnerability' 'fuzzctl bug file 2 --disclose'
	same "$(issues '.[].title')" 'SEGV READ in follow'
	contains "$(fuzzctl bug show 3)" '  tracker     it may be a vulnerability'
	run -1 fuzzctl bug file 2
	run -0 fuzzctl bug file 2 --disclose
	same "$output" "$service/team/parser/issues/2"
	never_prints vulnerability fuzzctl bug show 2

	tracker gitlab 'disclose: true'
	harm u
	notifyd --once
	same "$(issues length)" 3
}

@test "bug file shows the text first, files once, and leaves alone what was reported or ignored" {
	tracker github 'automatic: false'
	harm n a r
	notifyd --once
	text=$(fuzzctl bug file 1 --dry-run)
	[[ ! -e service/requests ]]
	for _ in 1 2; do same "$(fuzzctl bug file 1 --json | jq -r .url)" "$service/team/parser/issues/1"; done
	same "$(issues '.[] | .title, "", .body' | grep -v '^<!-- fuzzpipe ')" "$text"

	fuzzctl bug report 2 https://example.org/1
	run -1 fuzzctl bug file 2
	contains "$output" 'reported by hand, at https://example.org/1'
	fuzzctl bug ignore 3
	run -1 fuzzctl bug file 3
	fuzzctl bug reopen 3
	notifyd --once
	same "$(issues length)" 1
	run -1 fuzzctl bug file 9
	contains "$output" 'there is no bug 9'
}

@test "the hour's issues are capped, the most severe go first, and a closing does not wait behind them" {
	tracker github 'per-hour: 2, severity: medium'
	harm n r w u
	notifyd --once
	same "$(issues '[.[].title | split(" in ")[1]] | join(" ")')" 'overwrite use_freed'
	contains "$(fuzzctl bug show 2)" 'has had its 2 issues for this hour'
	fuzzctl bug fix 3
	notifyd --once
	same "$(issues '[.[].state] | join(" ")')" 'closed open'
	time_passes 3600
	notifyd --once
	same "$(issues '.[2:][].title')" 'heap-buffer-overflow READ in overread'
}

@test "a higher cap takes effect at once" {
	tracker github 'per-hour: 1'
	harm n a
	notifyd --once
	contains "$(fuzzctl bug show 2)" 'has had its 1 issue for this hour'
	tracker github 'per-hour: 2'
	notifyd
	same "$(issues length)" 2
}

@test "an issue follows its project to a new address, and is not filed again in another" {
	tracker github
	harm r
	notifyd --once
	configure_harms "notify: [{github: '${service/127.0.0.1/localhost}/team/parser', token-file: token}]"
	build_harms -DMENDED
	fuzzctl triage
	same "$(issues '.[].state')" closed

	mv service first
	tracker gitlab
	build_harms
	fuzzctl triage
	same "$(issues length)" 0
	fuzzctl bug file 1
	same "$(issues length)" 1
}

@test "what was due at a project's old address is done at the new one, and in no other tracker" {
	tracker github
	harm n
	notifyd --once
	harm a
	next_request 'POST .*issues$' 301
	run -1 notifyd --once
	contains "$output" 'has moved'

	moved=${service/http/HTTP}/team/parser
	mv service first
	start_service gitlab
	configure_harms "notify: [{gitlab: '$service/group/team/parser', token-file: token, automatic: false},
		{github: '$moved', token-file: token}]"
	fuzzctl bug fix 1
	notifyd --once
	same "$(jq -r '.[].state' first/issues.json | xargs) $(issues length)" 'closed open 0'
}

@test "when two filed bugs are merged, a fix closes both issues" {
	tracker github
	harm n a
	notifyd --once
	fuzzctl bug merge 1 2
	fuzzctl bug fix 1
	notifyd --once
	same "$(issues '[.[].state] | join(" ")')" 'closed closed'
}

rate_limit() {
	tracker "$1"
	harm n
	next_request . limit
	run -0 notifyd --once
	contains "$output" 'limits our requests'
	harm a
	notifyd --once
	run -1 fuzzctl bug file 2
	same "$(wc -l <service/requests)" 1
	time_passes 3600
	notifyd --once
	same "$(issues length)" 2
}

@test "GitHub gets no request while its rate limit lasts" {
	rate_limit github
}

@test "GitLab gets no request while its rate limit lasts" {
	rate_limit gitlab
}

@test "a refused token gets its cure, and no token reaches a log, the state or a target" {
	tracker github
	harm n
	next_request . 401
	run -78 fuzzctl bug file 1
	contains "$output" "GitHub has refused the token in $PWD/token (401: refused Bearer ***)" "access to the repository's issues"
	echo wrong >token
	run -1 notifyd --once
	contains "$output" '401: Bad credentials'
	contains "$(sqlite3 state/fuzzpipe.db 'SELECT problem FROM delivery')" '401: Bad credentials'
	rm token
	run -78 fuzzctl bug file 1
	contains "$output" "token-file: " "$PWD/token"

	printf '\357\273\277the-token-of-the-stand-in\r\n\r\n' >token
	notifyd --once
	same "$(issues length)" 1
	prints_nothing sqlite3 state/fuzzpipe.db 'SELECT problem FROM delivery WHERE problem IS NOT NULL'
	not grep -r the-token state

	executable thief <<<"cat $PWD/token; env; echo looked"
	configure <<-END
		targets: {thief: {engine: command, command: [./thief], replayer: [./thief]}}
		notify: [{github: team/parser, token-file: token}]
	END
	run -0 fuzz-exec thief /dev/null
	contains "$output" looked
	lacks "$output" the-token
}

@test "a mistake in a tracker's entry is named" {
	while IFS='|' read -r entry message; do
		configure <<<"notify: [{$entry}]"
		run -78 notifyd --once
		contains "$output" fuzzpipe.yaml:3 "$message"
		lacks "$output" hush
	done <<-'END'
		github: team/parser|name that in token-file:
		github: team/parser, token: hush|a token does not belong in this file
		gitea: team/parser, token-file: t|like https://HOST/OWNER/NAME
		gitlab: "https://me:hush@example.org/a/b", token-file: t|and no token in it
		github: a/b, gitlab: a/b, token-file: t|either github or gitlab
		github: a/b, token-file: t, per-hour: 0|a whole number from 1
		github: a/b, token-file: t}, {github: A/B.git, token-file: u|is a tracker already
		webhook: "https://example.org", disclose: true|only a tracker takes
	END
	configure </dev/null
	run -78 fuzzctl bug file 1
	contains "$output" 'there is no tracker'
}
