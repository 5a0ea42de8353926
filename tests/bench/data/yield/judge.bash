# shellcheck shell=bash
# Measures what a run has found, in the same way for both sides. It works in the current folder.

# Symbols take longer than most of these runs.
export ASAN_OPTIONS=symbolize=0 UBSAN_OPTIONS=symbolize=0
unset PLANTED_BUGS

# edges_of TARGET CORPUS
edges_of() {
	local run=("$MEASURING/$1" -timeout=10 -detect_leaks=0)
	if ! "${run[@]}" -runs=0 "$2" >measure.log 2>&1; then
		# An input fails on this build. A merge leaves it out.
		rm -rf sound && mkdir sound
		"${run[@]}" -merge=1 sound "$2" >measure.log 2>&1
		"${run[@]}" -runs=0 sound >measure.log 2>&1 || true
	fi
	grep -oP 'INITED cov: \K\d+' measure.log || die "cannot measure $2 with ${run[0]}: $(tail -n 5 measure.log)"
}

# planted_bug_of TARGET INPUT: prints the planted function at the top of ASan's report, if there is one.
declare -A function_at
planted_bug_of() {
	local report place pattern='#0 0x[0-9a-f]+ +\([^)]*\+(0x[0-9a-f]+)\)'
	report=$(PLANTED_BUGS=1 "$SANITISED/$1" -timeout=10 "$2" 2>&1 | tr -d '\0') || true
	[[ $report =~ $pattern ]] || return 0
	place=$1+${BASH_REMATCH[1]}
	[[ ${function_at[$place]-} ]] || function_at[$place]=$(addr2line -fe "$SANITISED/$1" "${place##*+}" | sed -n 1p)
	[[ ${function_at[$place]} != planted_* ]] || echo "${function_at[$place]}"
}

# first_finds TARGET: reads lines "CPU-SECONDS INPUT" in order of time, and prints "bug CPU-SECONDS NAME" for the
# first input of each bug. Inputs of one name are the same.
first_finds() {
	local -A judged
	local cpu input
	while read -r cpu input; do
		[[ ! ${judged[${input##*/}]-} ]] || continue
		judged[${input##*/}]=1
		echo "at $cpu"
		planted_bug_of "$1" "$input" </dev/null
	done | awk '$1 == "at" { cpu = $2; next } !seen[$1]++ { print "bug", cpu, $1 }'
}
