#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# A real Gitea, on loopback. A proxy in front of it holds replies back, so that a kill comes at the worst time.

load ../lib/harms
load ../lib/bisect
load ../lib/tracker

# It refuses to run as root.
gitea() {
	local as=()
	((EUID > 0)) || as=(setpriv --reuid=65534 --regid=65534 --clear-groups --pdeathsig=keep)
	exec "${as[@]}" env -C "$GITEA" HOME="$GITEA" USER=nobody PATH=/usr/bin:/bin "$GITEA/gitea" --work-path "$GITEA" --config "$GITEA/app.ini" "$@"
}

setup_file() {
	[[ -x $TOP/build/gitea/bin/gitea ]] || skip 'needs gitea'
	needs node git
	# bats's own folders are closed to other users.
	GITEA=$(mktemp -d)
	URL=http://127.0.0.1:$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(s.address().port); s.close(); })')
	export GITEA URL
	cp "$TOP/build/gitea/bin/gitea" "$GITEA"
	printf '%s\n' '[server]' 'HTTP_ADDR = 127.0.0.1' "HTTP_PORT = ${URL##*:}" "ROOT_URL = $URL/" 'DISABLE_SSH = true' 'OFFLINE_MODE = true' \
		'[database]' 'DB_TYPE = sqlite3' 'SQLITE_JOURNAL_MODE = WAL' '[security]' 'INSTALL_LOCK = true' '[log]' 'LEVEL = Error' \
		'[cron.update_checker]' 'ENABLED = false' '[oauth2]' 'ENABLED = false' >"$GITEA/app.ini"
	((EUID > 0)) || chown -R 65534 "$GITEA"
	(gitea migrate)
	for user in team ada; do (gitea admin user create --username "$user" --email "$user@example.org" --random-password --must-change-password=false); done
	TOKEN=$(gitea admin user generate-access-token -u team -t admin --raw --scopes all)
	NARROW_TOKEN=$(gitea admin user generate-access-token -u team -t narrow --raw --scopes write:issue,read:repository)
	(gitea web) >"$GITEA/log" 2>&1 3>&- &
	export TOKEN NARROW_TOKEN GITEA_PID=$!
	eventually curl -sf -o /dev/null "$URL/api/healthz"
}

teardown_file() {
	[[ -z ${GITEA_PID-} ]] || { kill -KILL "$GITEA_PID" && wait "$GITEA_PID"; } 2>/dev/null || true
	[[ -z ${GITEA-} ]] || rm -rf "$GITEA"
}

setup() {
	bisect_setup
	start_service "$URL"
	echo "$NARROW_TOKEN" >token
}

teardown() {
	end_background
}

# api PATH [JSON]
api() {
	curl -sf -H "Authorization: token $TOKEN" ${2:+--json "$2"} "$URL/api/v1/$1"
}

# killed_after PATTERN: notifyd and its child die once Gitea has carried out such a request, before they hear of it.
killed_after() {
	next_request "$1" hold
	: >service/requests
	background notifyd --once
	eventually grep -q ' hold$' service/requests
	kill -KILL "$(child_of "$pid" fuzz-tracker)" "$pid"
	wait "$pid" || true
}

# move_to SUBJECT: the project is updated to that commit, and triaged.
move_to() {
	git -C project checkout -q "$(commit_named "$1")"
	fuzzctl update --all
	triaged --once
}

@test "a bug is found, filed, bisected, fixed, closed, regressed and reopened, through kills, as one issue" {
	api user/repos '{"name": "parser", "private": true}'
	api repos/team/parser/labels '{"name": "fuzzing", "color": "#aa0000"}'
	history project commits=16 bug='3-8 13-99'
	MORE="notify: [{gitea: '$service/team/parser', token-file: token, labels: fuzzing}]" \
		follow 'directory: project/out, checkout: project, build: ./build, bisect: true'
	issue() { api 'repos/team/parser/issues?state=all' | jq -r "if length == 1 then .[0] | $1 else \"\(length) issues\" end"; }

	move_to 'Change 6'
	# The receiver is left out of this one run, so that the first kill finds its work undone.
	sed '/^notify/d' fuzzpipe.yaml >quiet.yaml
	run -1 fuzzctl --config quiet.yaml run parser --for 10m
	triaged --job minimise:1
	killed_after 'POST .*/issues$'
	notifyd --once
	same "$(issue '"\(.title) \(.state) \(.labels[0].name)"')" 'heap-buffer-overflow READ in read_header_0 open fuzzing'
	same "$(bug .url)" "$URL/team/parser/issues/1"

	fuzz-bisect --due
	killed_after 'POST .*/comments$'
	notifyd --once

	move_to 'Change 11'
	notifyd --once
	same "$(bug .status) $(issue .state)" 'fixed open'
	fuzz-bisect --due
	killed_after PATCH
	notifyd --once
	same "$(issue .state)" closed

	move_to 'Change 16'
	killed_after 'POST .*/comments$'
	fuzzctl triage
	same "$(issue .state)" open
	short() { git -C project log --format=%h --abbrev=12 --grep "^$1\$" main | sed -n "$2p"; }
	same "$(api repos/team/parser/issues/1/comments | jq -r '.[].body | split("\n")[0]')" "This came with $(short 'Bring the bug' 2) \`Bring the bug\`
The input no longer fails. This was fixed by $(short 'Fix the bug' 1) \`Fix the bug\`
This has come back at $(short 'Change 16' 1), and fails on the same input.
It came back with $(short 'Bring the bug' 1) \`Bring the bug\`"
}

@test "as Gitea renders it, a target's text mentions no one, links nowhere and stays in its block" {
	api user/repos '{"name": "public"}'
	api repos/team/public/issues '{"title": "the first"}'
	build_harms
	configure_harms "notify: [{gitea: '$service/team/public', token-file: token}]"
	harm m w
	run -0 notifyd --once
	contains "$output" 'bug 2: it may be a vulnerability'
	render() { api markup "$(jq -n --arg text "$1" '{Text: $text, Mode: "comment", Context: "/team/public"}')"; }
	contains "$(render '@ada #1 https://example.org')" '/ada"' 'issues/1' 'href="https://example.org"'

	html=$(render "$(api repos/team/public/issues/2 | jq -r .body)")
	contains "$html" '@ada #1 &lt;img src=x&gt; [x](https://example.org)' '&lt;/details&gt;'
	not grep -E '<(a|img|b)[ >]' <<<"$html"
	title=$(api repos/team/public/issues/2 | jq -r .title)
	contains "$title" ada example.org
	never_prints '<a ' render "${title//\`/}"
	same "$(api repos/team/public/issues/1/timeline | jq length)" 0

	echo 0123456789012345678901234567890123456789 >token
	run -78 fuzzctl bug file 2 --disclose
	contains "$output" 'Gitea has refused the token' 'the scopes write:issue and read:repository'
}
