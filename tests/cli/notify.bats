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
		{ head -c "$size" && echo; } >>"posted-$status"
		printf 'HTTP/1.1 %s Whatever\r\nContent-Length: 0\r\nConnection: close\r\n\r\n' "$status"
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
