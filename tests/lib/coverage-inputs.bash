# shellcheck shell=bash
# shellcheck disable=SC2154 # bats sets output
# Inputs for fuzz-cov in ./corpus, and how many of them a run has measured.

sha() {
	printf %s "$1" | sha256sum | cut -d ' ' -f 1
}

# put TEXT...: each becomes an input.
put() {
	local text
	for text in "$@"; do printf %s "$text" >"corpus/$(sha "$text")"; done
}

counts() {
	jq -r '"\(.measured_inputs) \(.known_inputs) \(.failed_inputs)"' <<<"$output"
}
