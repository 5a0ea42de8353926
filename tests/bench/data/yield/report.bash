# shellcheck shell=bash
# Gathers the results for report.awk, and prints what that makes of them.

# Each of the peer's runs that all targets have, whichever seeds were asked for.
peer_results() {
	local run target files
	for run in merged {cold,mature,bugs}-{1..5}; do
		files=()
		for target in "${TARGETS[@]}"; do
			[[ -e ${PEER[$target]}/$run/result ]] || continue 2
			files+=("${PEER[$target]}/$run/result")
		done
		[[ $run == *-* ]] || run+=-0
		sed "s/^/peer ${run/-/ } /" "${files[@]}"
	done
}

# Reads lines "KIND SEED", and reports on those runs of ours.
report_on() {
	local kind seed result what text value condition
	peer_results >results
	while read -r kind seed; do
		result=$(ours_folder "$kind" "$seed")/result
		[[ ! -e $result ]] || sed "s/^/ours $kind $seed /" "$result"
	done >>results
	gawk -v budgets="${BUG_BUDGETS[*]}" -v parts="${PARTS[*]}" -f "$BENCH_DATA/yield/report.awk" results >rows
	while IFS=$'\t' read -r what text value condition; do
		case $what in
		goal) goal "$text" "$value" "$condition" ;;
		figure) figure "$text" "$value" ;;
		*) echo "$text" ;;
		esac
	done <rows
}

# report_run KIND SEED
report_run() {
	local PARTS=("${1%%-*}")
	report_on <<<"$1 $2"
}

report() {
	# What is left out is compared with the mature runs.
	report_on < <({ runs_of ours && printf 'mature %s\n' "${ALL_SEEDS[@]}"; } | sort -u)
}
