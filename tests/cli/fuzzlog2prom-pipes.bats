#!/usr/bin/env bats
# fuzzlog2prom: what pipes add to a log, and the rates that their stamps give.
# shellcheck disable=SC2154
# bats file_tags=quick

load ../lib/common
load ../lib/fuzzlog2prom

# stamped SECOND COUNT...: pairs of them, as docker logs -t gives them.
stamped() {
	while (($#)); do
		printf '2026-01-31T08:%02d:%02d.000000000Z %s\n' $(($1 / 60)) $(($1 % 60)) "$(pulse "$2")"
		shift 2
	done
}

@test "one run gives the same through the real docker logs, json-file and journalctl" {
	local log
	for log in docker-t docker-tty-t json-file json-file-tty journal-cat journal-short journal-short-iso-precise; do
		run -0 fuzzlog2prom --target script "$LOGS/pipes/$log.log"
		same "$log $(figures) $(failures)" "$log 73492 8 8 5 crash=1"
		contains "$output" 'fuzz_executions_total{target="script"}'
		run -0 fuzzlog2prom --events "$LOGS/pipes/$log.log"
		contains "$(first_failure '.report')" $'Module A: 1\n==' $'\nSUMMARY: libFuzzer: deadly signal\nMS: '
	done
}

@test "each service of the real Compose is a target" {
	local log
	for log in compose-colour compose-t compose-up compose-up-tty; do
		run -0 fuzzlog2prom --target ignored "$LOGS/pipes/$log.log"
		same "$(grep -E '^fuzz_(executions|log_events.* 1$)' <<<"$output" | LC_ALL=C sort)" 'fuzz_executions_total{target="psbt_parse-2"} 500
fuzz_executions_total{target="script"} 73492
fuzz_log_events_total{target="script",kind="crash"} 1'
	done
}

@test "services that write in turn, with different engines, are kept apart" {
	paste -d '\n' <(sed 's/^/a-1    | /' "$LOGS/libfuzzer14-fork-crash.log") <(sed 's/^/go_1   | /' "$LOGS/go119-pass.log") \
		<(sed 's/^/a-2    | /' "$LOGS/libfuzzer14-abort.log") <(yes 'grafana | level=info' | head -n 50) >mixed
	run -0 fuzzlog2prom mixed
	same "$(grep ^fuzz_executions <<<"$output")" 'fuzz_executions_total{target="a"} 2243
fuzz_executions_total{target="go"} 449386
fuzz_executions_total{target="a-2"} 16905'
	lacks "$output" grafana
	run -0 fuzzlog2prom --events mixed
	same "$(events 'map(select(.event == "failure") | .target + " " + .summary[:9]) | sort | join(", ")')" "a AddressSa, a-2 libFuzzer"
}

@test "writers whose names would be the same still get a series each" {
	run -0 fuzzlog2prom < <(echo "[pod/p/one] $(pulse 1)" && echo "[pod/p/two] $(pulse 2)")
	contains "$output" 'executions_total{target="p"} 1' 'executions_total{target="p/two"} 2'
	run -0 fuzzlog2prom < <(echo "a-1 | $(pulse 1)" && echo "a | $(pulse 2)")
	contains "$output" 'executions_total{target="a"} 1' 'executions_total{target="a#2"} 2'
}

@test "there are at most 256 targets, and writers that are no fuzzers take none of the places" {
	run -0 --separate-stderr fuzzlog2prom < <(seq -f 'idle%g | hello' 1000 && seq -f "s%g | $(pulse 5)" 1000)
	same "$(grep -c ^fuzz_executions_total <<<"$output")" 256
	same "$stderr" "fuzzlog2prom: the input has more than 256 targets; the later ones are left out"
}

@test "json-file's pieces are joined, each stream by itself" {
	run -0 fuzzlog2prom <<-'END'
		{"log":"#70\tNEW    cov: 1","stream":"stderr","time":"2026-01-31T08:00:00Z"}
		{"log":"hello\u0000\n","stream":"stdout","time":"2026-01-31T08:00:00.5Z"}
		{"log":"2 ft: 13\n","stream":"stderr","time":"2026-01-31T08:00:01.25Z"}
	END
	same "$(figures) $(value last_status_timestamp_seconds)" "70 12 13 - $(date -d 2026-01-31T08:00:01Z +%s)"
}

@test "a replayed log's rate is that of its last stamps" {
	run -0 fuzzlog2prom < <(stamped 0 1000 1 31000 2 61000 12 61500)
	same "$(value exec_per_second)" 50
	run -0 fuzzlog2prom < <(stamped 0 1000 1 31000 2 61000 3 61010 4 61020)
	same "$(value exec_per_second)" 10
	run -0 fuzzlog2prom < <(stamped 0 1000 400 1001)
	same "$(value exec_per_second)" 0.003
}

@test "stamps give the times of the last status and the last find, in any zone" {
	run -0 fuzzlog2prom < <(
		echo "2026-01-31T10:00:00.5+02:00 $(pulse 10)"
		echo "2026-01-31T10:00:05.5+02:00 $(pulse 20 11 REDUCE | sed 's/ft: 20/ft: 21/')"
		echo "2026-01-31T03:00:09.5-05:00 $(pulse 28 11 REDUCE | sed 's/ft: 20/ft: 21/')"
	)
	local eight
	eight=$(date -d 2026-01-31T08:00:00Z +%s)
	same "$(value last_find_timestamp_seconds) $(value last_status_timestamp_seconds)" "$((eight + 5)) $((eight + 9))"
	same "$(value exec_per_second)" 2
}

@test "the journal's dates are local, and lie in the past year" {
	export TZ=XYZ-9
	local then=$(($(date +%s) - 200 * 86400))
	run -0 fuzzlog2prom < <(
		echo "$(LC_ALL=C date -d @$then '+%b %d %T') host toy[1]: $(pulse 1000)"
		echo "$(LC_ALL=C date -d @$((then + 20)) '+%b %d %T') host toy[1]: $(pulse 1500)"
	)
	same "$(value exec_per_second) $(value last_status_timestamp_seconds)" "25 $((then + 20))"
}

@test "a file without stamps gives no rate, least of all the engine's mean" {
	run -0 fuzzlog2prom "$LOGS/libfuzzer19-slowdown.log"
	same "$(value exec_per_second)" -
}

@test "fork mode's rate is that of all workers, not of one job" {
	run -0 fuzzlog2prom < <(for job in {1..40}; do
		echo "#$((job * 8000)): cov: 1 ft: 1 corp: 1 exec/s: 500 oom/timeout/crash: 0/0/0 time: $((job * 2))s job: $job dft_time: 0"
	done)
	same "$(value exec_per_second)" 4000
}

@test "a live fuzzer gets a rate, and its last count is the engine's" {
	needs clang
	printf '%s\n' '#include <unistd.h>' 'int LLVMFuzzerTestOneInput(const char *data, long size) { return usleep(1000) * 0; }' >toy.c
	clang -fsanitize=fuzzer -o toy toy.c
	follow -o toy.prom --tee
	local filter=$pid
	background ./toy -print_final_stats=1 >&7 2>&7
	eventually grep -qs '^fuzz_exec_per_second [1-9]' toy.prom
	stop TERM 72
	pid=$filter stop
	same "$(value executions_total toy.prom)" "$(sed -n 's/^stat::number_of_executed_units: *//p' out)"
}
