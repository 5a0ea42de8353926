# shellcheck shell=bash
# For tests of trackers. tests/data/trackers/stand-in.js runs in the folder "service".

# start_service github|gitlab|URL: sets $service to its address.
start_service() {
	needs node
	mkdir service
	background env -C service node "$DATA/trackers/stand-in.js" "$1"
	eventually test -s service/port
	# shellcheck disable=SC2034 # for the test files
	service=http://127.0.0.1:$(<service/port)
	echo the-token-of-the-stand-in >token
}

# next_request PATTERN FAULT
next_request() {
	printf '%s\n' "$@" >service/fault.new
	mv service/fault.new service/fault
}

# issues JQ-FILTER: of a stand-in.
issues() {
	jq -r "$1" service/issues.json
}

# time_passes SECONDS: for what the state knows of its trackers.
time_passes() {
	local column
	for column in filed_at sent_at due_at limited_until; do echo "UPDATE issue SET $column = $column - $1 * 1000000;"; done |
		sqlite3 -cmd '.timeout 30000' state/fuzzpipe.db
}
