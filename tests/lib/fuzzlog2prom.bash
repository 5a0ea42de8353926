# shellcheck shell=bash disable=SC2154,SC2034
# For the tests of fuzzlog2prom.

LOGS=$DATA/logs

setup() {
	enter_scratch
}

teardown() {
	exec 7>&-
	end_background
}

# value NAME [FILE]: that metric's value in the file or in $output, or "-".
value() {
	local found
	if (($# > 1)); then found=$(metric "fuzz_$1[{ ]" <"$2"); else found=$(metric "fuzz_$1[{ ]" <<<"$output"); fi
	echo "${found:--}"
}

# The executions, edges, features and corpus inputs in $output.
figures() {
	echo "$(value executions_total) $(value coverage_edges) $(value features) $(value corpus_inputs)"
}

# The kinds of failure that $output counts, such as "crash=2 oom=1".
failures() {
	sed -n 's/^fuzz_log_events_total.*kind="\(.*\)"} \([1-9][0-9]*\)$/\1=\2/p' <<<"$output" | paste -sd ' '
}

# shows FILE NAME VALUE
shows() {
	[[ -e $1 && $(value "$2" "$1") == "$3" ]]
}

# pulse COUNT [EDGES] [WORD]: a status line of libFuzzer's.
pulse() {
	printf '#%s\t%-6s cov: %s ft: 20 corp: 3/9b lim: 4 exec/s: 1000 rss: 30Mb\n' "$1" "${3:-pulse}" "${2:-10}"
}

# banner NUMBER: the start of a run of libFuzzer, which differs as the number does.
banner() {
	printf 'INFO: Seed: 1\nINFO: Loaded 1 modules   (75 inline 8-bit counters): 75 [0x55%s, 0x56), \n' "$1"
	pulse 2 5 INITED
}

# mark EVENT SECOND ATTEMPT EXECUTIONS_BEFORE [CAMPAIGN]
mark() {
	printf '\x1e{"event":"%s","time":"2026-01-31T08:15:%02dZ","target":"script",' "$1" "$2"
	printf '"campaign_id":%d,"attempt":%d,"executions_before":%d}\n' "${5:-7}" "$3" "$4"
}

# Starts fuzzlog2prom on a FIFO that descriptor 7 holds open, with its output in "out" and "err".
follow() {
	[[ -p fifo ]] || { mkfifo fifo && exec 7<>fifo; }
	background fuzzlog2prom "$@" <fifo >>out 2>>err 7>&-
	eventually waits_for_signals
}

waits_for_signals() {
	[[ $(readlink /proc/"$pid"/fd/*) == *signalfd* ]]
}

# stop [SIGNAL [STATUS]]
stop() {
	local code=0
	kill "-${1:-TERM}" "$pid"
	wait "$pid" || code=$?
	same "$code" "${2:-0}"
}

# events FILTER: jq on the events in $output, taken as one array.
events() {
	jq -crs "$1" <<<"$output"
}

# first_failure FILTER: jq on the first failure event in $output.
first_failure() {
	events "map(select(.event == \"failure\"))[0] | $1"
}
