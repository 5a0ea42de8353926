# shellcheck shell=bash
# Opens the dashboard in a browser on this machine. It needs campaign.bash.

load ../lib/browser

# shellcheck disable=SC2034 # for the test files
LONG=t30-$(printf 'long%.0s' {1..30})

near() {
	"$@"
}

teardown() {
	browser_down || true
	end_background
}

# port_in FILE PATTERN
port_in() {
	sed -n "s|.*$2\\([0-9]*\\).*|\\1|p" "$1" | grep .
}

open_dashboard() {
	needs chromium chromedriver curl jq
	background fuzz-api --listen 127.0.0.1:0 2>api.log
	background chromedriver --port=0 >driver.log
	SITE=http://127.0.0.1:$(eventually port_in api.log 'listening on http://127.0.0.1:')/
	browser_up "$(eventually port_in driver.log 'successfully on port ')" "$PWD"
	visit "$SITE"
}

open_weekend() {
	needs sqlite3
	campaign_setup
	{
		printf 'budget: {cpus: 14, memory: 48G}\ndisk: {reserve: 0}\n'
		echo 'schedules: [{target: t09, when: "0 2 * * *", duration: 6h}]'
		echo targets:
		printf "  %s: {command: $TOYS/steady}\n" t{01..29} "$LONG"
	} | configure
	campaign-db ingest </dev/null
	sqlite3 -bail state/fuzzpipe.db <"$DATA/dashboard/weekend.sql"
	printf 'open sesame' >state/input
	open_dashboard
	eventually shows .targets t29
}

sign_in() {
	click 'Sign in'
	fill Token "$(<state/api-token)$ENTER"
	eventually shows '#session' 'Sign out'
}

targets() {
	text '.targets tbody th' | xargs
}
