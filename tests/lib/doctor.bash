# shellcheck shell=bash disable=SC2154
# For the tests of fuzz-doctor.

# finds EXIT STATUS PART... -- COMMAND...: with --json added, the command exits so, and has a finding of that
# status with each part. A problem has a cure, and "ok" means that there is none.
finds() {
	local exit=$1 wanted=$2 parts=()
	shift 2
	while [[ $1 != -- ]]; do parts+=("$1") && shift; done
	run --separate-stderr "${@:2}" --json
	same "$status" "$exit" || fail "$output" "$stderr" || return
	jq -es --arg wanted "$wanted" 'any(.status == $wanted) and
		all(if .status == "ok" or .status == "skipped" then has("cure") | not else $wanted != "ok" and .cure > "" end)' \
		<<<"$output" >/dev/null || fail "not $wanted: $output" || return
	contains "$(jq -r --arg wanted "$wanted" 'select(.status == $wanted) | .detail, .cure' <<<"$output")" "${parts[@]}"
}
