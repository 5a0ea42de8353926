#!/usr/bin/env bats
# fuzz-notify, and notifyd, which feeds it from the database.
# shellcheck disable=SC2154 # bats sets stderr, and background sets pid
# bats file_tags=quick

load ../lib/campaign

setup() {
	campaign_setup
	needs socat ss
	executable receiver <<-'END'
		while IFS=$': \r' read -r name value && [[ -n $name ]]; do
			[[ ${name,,} != content-length ]] || size=$value
		done
		status=$(cat status 2>/dev/null || echo 200)
		body=$(head -c "$size")
		! grep -qsFf unwelcome <<<"$body" || status=$(cat unwelcome-status 2>/dev/null || echo 400)
		printf '%s\n' "$body" >>"posted-$status"
		echo "${EPOCHREALTIME/./}" >>times
		printf 'HTTP/1.1 %s Whatever\r\n%bContent-Length: 0\r\nConnection: close\r\n\r\n' "$status" "$(cat headers 2>/dev/null)"
	END
	background socat TCP-LISTEN:0,bind=127.0.0.1,fork EXEC:./receiver
	eventually sh -c "ss -Hltnp | grep -q 'pid=$pid,'"
	URL=http://$(ss -Hltnp | awk "/pid=$pid,/ { print \$4 }")/secret-path
}

teardown() {
	end_background
}

# shellcheck disable=SC2016,SC2028 # JSON, to be taken as it is
events() {
	printf '\xef\xbb\xbf{"event":"status"}\r\n\n'
	echo '{"event":"bug","change":"new","status":"new","id":4,"target":"t","title":"<!channel> @all $(touch owned) \u001b[2J"}'
	echo '{"event":"bug","change":"fixed","status":"fixed","id":5,"target":"t"}'
	echo '{"event":"campaign","state":"running","campaign_id":7,"target":"t"}'
	printf '{"event":"campaign","state":"failed","campaign_id":7,"target":"t","reason":"start_failed"}'
}

fail_a_campaign() {
	run -78 fuzzctl run /bin/false
}

@test "a command gets new bugs and failed campaigns, as data" {
	# shellcheck disable=SC2016 # for the command's shell
	run -0 fuzz-notify sh -c 'echo "$FUZZ_EVENT/$FUZZ_BUG_ID/$FUZZ_CAMPAIGN_ID/$FUZZ_TEXT/$(jq -r .target)"' < <(events)
	# shellcheck disable=SC2016
	same "$output" 'bug/4//New bug 4 in t: <!channel> @all $(touch owned) \x1b[2J/t
campaign//7/Campaign 7 of t has failed: start_failed/t'
	[[ ! -e owned ]]
}

@test "a webhook gets them as JSON, in which the text calls on nobody" {
	events | fuzz-notify --webhook "$URL"
	same "$(jq -r .event posted-200 | xargs)" 'bug campaign'
	contains "$(jq -r .title posted-200)" '<!channel> @all'
	never_prints '<!channel>' jq -r .text posted-200
	never_prints '@all' jq -r .text posted-200
}

@test "a refusal, a timeout and a bad line are failures, and the URL is not repeated" {
	echo 302 >status
	run -1 fuzz-notify --retries 1 --webhook "$URL" < <(events)
	contains "$output" 'status 302'
	lacks "$output" secret-path
	same "$(wc -l <posted-302)" 4
	run -1 fuzz-notify --retries 0 --timeout 100ms sleep 600 < <(events)
	contains "$output" 'sleep was ended after'
	run -1 fuzz-notify true <<<'not json'
	contains "$output" 'stdin:1: not an event'
	run -1 fuzz-notify --retries 0 --webhook "file://$PWD/status" < <(events)
	run -2 fuzz-notify
}

@test "a receiver that is down gets its notices later, in order, and holds up no other" {
	configure <<<"notify: [{webhook: '$URL'}, {command: [tee, -a, heard]}]"
	echo 503 >status
	fail_a_campaign
	fail_a_campaign
	same "$(jq -r .campaign_id heard | xargs)" '1 2'
	run -1 notifyd --once

	tries=$(wc -l <posted-503)
	background notifyd
	eventually sh -c "test \$(wc -l <posted-503) -gt $tries"
	kill -KILL "$pid"
	background notifyd
	rm status
	wait "$pid"
	same "$(jq -r '"\(.campaign_id):\(.notice_id)"' posted-200 | xargs)" '1:1 2:2'
	same "$(wc -l <heard)" 2
	contains "$(head -n 1 posted-200 | jq -r .text)" 'Campaign 1 of false has failed: start_failed: '
	run -1 grep -rq secret-path state
}

@test "a new receiver is not told old news" {
	fail_a_campaign
	sqlite3 state/fuzzpipe.db 'UPDATE notice SET time = time - 2 * 86400000000'
	fail_a_campaign
	configure <<<'notify: [{command: [tee, -a, heard]}]'
	notifyd --once
	same "$(jq -r .campaign_id heard)" 2
}

@test "a corrected receiver gets the backlog, once, however many deliver" {
	configure <<<'notify: [{command: [./mistyped]}]'
	fail_a_campaign
	fail_a_campaign
	sqlite3 state/fuzzpipe.db 'UPDATE notice SET time = time - 2 * 86400000000'
	configure <<<"notify: [{command: [sh, -c, 'cat >>heard; sync']}]"
	seq 4 | xargs -P 4 -I{} notifyd --once
	same "$(jq -r .campaign_id heard | xargs)" '1 2'
}

# notices ID...: a failed campaign for each.
notices() {
	[[ -e state/fuzzpipe.db ]] || { fail_a_campaign && sqlite3 state/fuzzpipe.db 'DELETE FROM notice'; }
	printf "INSERT INTO notice (time, event) VALUES ($EPOCHSECONDS * 1000000,
		json_object('event', 'campaign', 'state', 'failed', 'target', 't', 'campaign_id', %d));" "$@" |
		sqlite3 -cmd '.timeout 10000' state/fuzzpipe.db
}

ids() {
	jq -r .campaign_id "$1" | xargs
}

has_ids() {
	[[ -e $1 && $(ids "$1") == "$2" ]]
}

problems() {
	sqlite3 -cmd '.timeout 10000' state/fuzzpipe.db 'SELECT problem FROM (SELECT problem FROM delivery UNION ALL SELECT problem FROM refusal) WHERE problem NOT NULL'
}

@test "a target's text is no markup in Slack or Discord, and fits each" {
	# shellcheck disable=SC2016 # JSON
	fuzz-notify --webhook "$URL" <<<'{"event":"bug","id":1,"target":"t","title":"*b* _i_ a_b `c` [x](http://h) ||s|| <@1>"}'
	# shellcheck disable=SC2016
	same "$(jq -r '.text, .content | gsub("\u200b"; "^")' posted-200)" 'New bug 1 in t: `*b*` `_i_` a_b '\''c'\'' [x]^(http:^//h) ||s|| &lt;@^1&gt;
New bug 1 in t: \*b\* \_i\_ a\_b \`c\` \[x\]^(http:^//h) \|\|s\|\| \<@^1>'
	same "$(jq -c .allowed_mentions posted-200)" '{"parse":[]}'

	rm posted-200
	jq -cn '{event: "bug", id: 1, title: ("é*<" * 5000)}' | fuzz-notify --webhook "$URL"
	jq -e '(.content | utf8bytelength | . > 1500 and . <= 2000) and (.text | utf8bytelength | . > 3000 and . <= 4000)
		and (.content | endswith("...")) and (.text + .content | contains("\ufffd") | not) and (.title | length) == 15000' posted-200
}

@test "a command gets a text that is too long for a variable" {
	jq -cn '{event: "bug", id: 1, title: ("x" * 200000)}' | fuzz-notify --retries 0 tee heard >/dev/null
	same "$(jq '.title | length' heard)" 200000
}

@test "trouble and its end are passed on, whatever the severity" {
	run -0 fuzz-notify --severity high printenv FUZZ_TEXT <<-'END'
		{"event":"trouble","kind":"disk","subject":"/srv","message":"the disk of /srv is full","cure":"free 1G"}
		{"event":"trouble_over","kind":"disk","subject":"/srv","message":"the disk of /srv is full","cure":"free 1G"}
	END
	same "$output" 'Trouble: the disk of /srv is full; free 1G
The trouble is over: the disk of /srv is full'
}

@test "a 4xx is not sent again, and Retry-After is waited out" {
	echo 400 >status
	run -1 --separate-stderr fuzz-notify --json --webhook "$URL" <<<'{"event":"bug","id":1}'
	same "$output, $(wc -l <posted-400)" '{"delivered":false,"problem":"the webhook answered with status 400","refused":true}, 1'

	echo 429 >status && printf %s 'Retry-After: 2\r\n' >headers && rm times
	run -1 fuzz-notify --retries 1 --webhook "$URL" <<<'{"event":"bug","id":1}'
	(($(tail -n 1 times) - $(head -n 1 times) >= 2000000))

	notices 1 && rm times
	configure <<<"notify: [{webhook: '$URL'}]"
	background notifyd
	eventually test -s times
	rm status
	wait "$pid"
	(($(sed -n 2p times) - $(head -n 1 times) >= 2000000))
}

@test "notices that a command refuses hold up no other, and are given up only once it has taken others" {
	notices 1 2 3 4 5 6 7 8 9
	# shellcheck disable=SC2016 # for the command's shell
	executable picky <<<'((FUZZ_CAMPAIGN_ID >= 8)) || { cat >>refused; exit 1; }; cat >>heard'
	configure <<<'notify: [{command: [./picky]}]'
	background notifyd
	eventually grep -qsF '"campaign_id":8,' heard && eventually grep -qF '"campaign_id":9,' heard
	kill "$pid" && wait "$pid"
	same "$(ids heard | xargs -n 1 | sort | xargs)" '8 9'

	# Without a sign that the command works, no refusal counts.
	for _ in 1 2 3 4; do run -1 notifyd --once; done
	contains "$(problems)" 'notice 2 was not taken, though a later one was: ' 'picky has failed with status 1'
	contains "$(fuzzctl status)" 'it gets those that wait'
	for id in 10 11 12; do notices $id && { notifyd --once || true; }; done
	rm refused
	notices 13
	notifyd --once
	[[ ! -e refused && $(ids heard) == *' 10 11 12 13' ]]
	contains "$(fuzzctl status)" 'was not taken' 'that is given up'
}

@test "a notice on which a webhook breaks down holds up no other after a minute, and arrives once it can" {
	notices 1 2
	echo '"campaign_id":1,' >unwelcome && echo 500 >unwelcome-status
	configure <<<"notify: [{webhook: '$URL'}]"
	run -1 notifyd --once
	run -1 notifyd --once
	[[ ! -e posted-200 ]]
	sqlite3 state/fuzzpipe.db 'UPDATE delivery SET problem_since = problem_since - 60000000'
	background notifyd
	eventually has_ids posted-200 2
	rm unwelcome
	wait "$pid"
	same "$(ids posted-200), $(problems)" '2 1, '
}

@test "a revoked webhook loses nothing: its successor gets all in order, though another receiver has had them" {
	notices 1 2 3
	echo 404 >status
	configure <<<"notify: [{webhook: '$URL'}, {command: [tee, -a, heard]}]"
	for _ in 1 2 3 4 5; do run -1 notifyd --once; done
	same "$(ids heard), $(problems)" '1 2 3, the webhook answered with status 404'
	rm status
	configure <<<"notify: [{webhook: '$URL-new'}, {command: [tee, -a, heard]}]"
	notifyd --once
	same "$(ids posted-200), $(ids heard), $(problems)" '1 2 3, 1 2 3, '
}
