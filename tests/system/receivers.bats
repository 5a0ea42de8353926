#!/usr/bin/env bats
# A webhook that refuses. The server on the host's loopback only stands for that fault.

load ../lib/mishaps

setup() {
	needs socat
	box_up
	put /srv/hook/answer <<-'END'
		while IFS=$': \r' read -r name value && [[ -n $name ]]; do
			[[ ${name,,} != content-length ]] || size=$value
		done
		body=$(head -c "$size") status=204
		[[ $body != *'"target":"unwelcome"'* ]] || status=400
		[[ ! -e revoked ]] || status=404
		printf '%s\n' "$body" >>"posted-$status"
		printf 'HTTP/1.1 %s Whatever\r\nContent-Length: 0\r\nConnection: close\r\n\r\n' "$status"
	END
	box systemd-run -q -u hook --working-directory=/srv/hook socat TCP-LISTEN:8123,bind=127.0.0.1,fork,reuseaddr 'EXEC:bash answer'
}

teardown() {
	box_down
}

# use_webhook PATH
use_webhook() {
	configure <<-END
		notify: [{webhook: 'http://127.0.0.1:8123/$1'}]
		targets:
		  unwelcome: {command: [/bin/false], engine: libfuzzer}
		  second: {command: [/bin/false], engine: libfuzzer}
		  third: {command: [/bin/false], engine: libfuzzer}
	END
}

fail_campaign() {
	box fuzzctl start "$1" 2>/dev/null || true
	eventually holds "$1" '.state == "failed"'
}

# answered STATUS: the targets of the notices that got it.
answered() {
	box cat "/srv/hook/posted-$1" 2>/dev/null | jq -r 'select(.event == "campaign").target' | xargs
}

has_answered() {
	[[ $(answered "$1") == *"$2"* ]]
}

@test "a refused notice holds up no later one, and a revoked webhook loses none" {
	use_webhook old
	fail_campaign unwelcome
	fail_campaign second
	eventually has_answered 204 second
	has_answered 400 unwelcome

	box touch /srv/hook/revoked
	fail_campaign third
	eventually has_answered 404 third
	eventually status_says 'misses notices'
	contains "$(box fuzzctl doctor troubles)" warning 'misses notices' 404
	never_prints 8123/old box fuzzctl status
	box systemctl kill --kill-whom=main -s KILL fuzzpipe-notify.service
	use_webhook new
	box rm /srv/hook/revoked
	eventually has_answered 204 third
	same "$(answered 204)" 'second third'
}
