#!/usr/bin/env bats
# fuzzlog2prom: the numbers that it takes from each engine, and those that it must not.
# shellcheck disable=SC2154,SC2016
# bats file_tags=quick

load ../lib/common
load ../lib/fuzzlog2prom

@test "each recorded failure is one event, with its kind and artifact" {
	local file ending artifacts kind
	while IFS=$'\t' read -r file _ _ _ _ _ _ ending artifacts; do
		[[ $file == libfuzzer* || $file == go* ]] && [[ $artifacts != - ]] || continue
		run -0 --separate-stderr fuzzlog2prom --events "$LOGS/$file"
		same "$file $(events 'map(select(.event == "failure") | .artifact) | join(" ")')" "$file $artifacts"
		kind=$(grep -oE 'leak|timeout|oom|slow' <<<"$ending ${artifacts%-*}" | head -n 1)
		same "$file $(events 'map(.kind // empty) | unique | join(" ")')" "$file ${kind:-crash}"
	done <"$LOGS/INDEX.tsv"
}

@test "the line that the article on bitcoinfuzz quotes" {
	run -0 fuzzlog2prom < <(printf '#2097152 pulse  cov: 847 ft: 3201 corp: 412/2Mb exec/s: 14832 rss: 387Mb')
	same "$(figures)" "2097152 847 3201 412"
	same "$(value corpus_bytes) $(value peak_rss_bytes)" "$((2 << 20)) $((387 << 20))"
	same "$(value exec_per_second)" -
}

@test "fields are found by key, and one that is missing is absent" {
	run -0 fuzzlog2prom < <(printf '#9\tNEW    ft: 4 focus: 1 novel: 8 corp: 2 exec/s: 0 rss: 1Mb\n')
	same "$(figures) $(value corpus_bytes)" "9 - 4 2 -"
}

@test "no particular line is needed, and lines that are not understood are counted" {
	run -0 fuzzlog2prom < <(pulse 50)
	same "$(figures) $(value log_unparsed_lines_total)" "50 10 20 3 0"
	run -0 fuzzlog2prom < <(pulse 50 && echo 'runs=60 edges=11' && echo hello && pulse 70)
	same "$(figures) $(value log_unparsed_lines_total) $(failures)" "70 10 20 3 2 "
}

@test "a status line that other output cuts short keeps the fields of the one before" {
	run -0 fuzzlog2prom < <(pulse 50 && printf '#60\tNEW    cov: 11hello\n ft: 21 corp: 4/9b\n')
	same "$(figures)" "60 11 20 3"
}

@test "fork mode counts each failure once, whether a report or only a counter shows it" {
	run -0 fuzzlog2prom "$LOGS/libfuzzer14-fork-ignore-crashes.log"
	same "$(failures)" crash=6
	run -0 fuzzlog2prom "$LOGS/libfuzzer14-fork-crash.log"
	same "$(failures)" crash=1
	run -0 fuzzlog2prom "$LOGS/libfuzzer19-fork-oom.log"
	same "$(failures)" oom=3
	run -0 fuzzlog2prom < <(sed 's/AddressSanitizer: heap.*/LeakSanitizer: detected memory leaks/' "$LOGS/libfuzzer14-fork-ignore-crashes.log")
	same "$(failures)" leak=6
}

@test "a fork child's log changes nothing, even for a reader that missed the banner" {
	run -0 fuzzlog2prom < <(tail -n +7 "$LOGS/libfuzzer14-fork-sigint-group.log")
	same "$(figures) $(value peak_rss_bytes)" "713360 - 67 26 -"
}

@test "final statistics of zero lower nothing" {
	run -0 fuzzlog2prom < <(pulse 500 && printf 'stat::number_of_executed_units: 0\nstat::peak_rss_mb:  0\n')
	same "$(value executions_total) $(value peak_rss_bytes)" "500 $((30 << 20))"
}

@test "runs add up, with or without their banners" {
	cat "$LOGS"/libfuzzer{14-fork-crash,14-seed-crash,19-fork-sigkill,14-abort}.log >runs
	run -0 fuzzlog2prom runs
	same "$(figures) $(failures)" "$((2243 + 3 + 998460 + 16905)) 38 56 23 crash=3"
	run -0 fuzzlog2prom < <(grep -h 'cov: ' "$LOGS"/libfuzzer{14-abort,19-dict}.log)
	same "$(value executions_total)" $((16905 + 60000))
	run -0 fuzzlog2prom < <(cat "$LOGS"/go{119-pass,126-fail-index,126-sigint-group}.log)
	same "$(value executions_total) $(failures)" "$((449386 + 342424)) crash=1"
}

@test "a log that is read again counts once" {
	local log once
	for log in libfuzzer14-jobs2-crash.log libfuzzer14-fork-ignore-crashes.log go119-pass.log atheris211-runs.log \
		afl404-resume.plot_data afl404-notty.fuzzer_stats written/honggfuzz.log written/libafl-multi.log; do
		run -0 fuzzlog2prom "$LOGS/$log"
		once="$log $(figures) $(failures)"
		run -0 fuzzlog2prom < <(head -n 20 "$LOGS/$log" && cat "$LOGS/$log" "$LOGS/$log")
		same "$log $(figures) $(failures)" "$once"
	done
}

@test "a log of more runs than are remembered also counts once" {
	for n in {1..100}; do banner "$n" && pulse 10; done >runs
	run -0 fuzzlog2prom < <(cat runs runs && banner 101 && pulse 10)
	same "$(value executions_total)" 1010
}

@test "the stamped tail of a log, read again, counts once" {
	run -0 fuzzlog2prom < <(cat "$LOGS/pipes/docker-t.log" && tail -n 38 "$LOGS/pipes/docker-t.log")
	same "$(value executions_total) $(failures)" "73492 crash=1"
}

@test "a forged count is dropped, whether a true line follows it or none" {
	sed '/^#999999999/q' "$LOGS/libfuzzer19-noise.log" >forged
	run -0 fuzzlog2prom forged
	same "$(figures)" "51 17 18 5"
	{ banner 1 && pulse 5000000 77 && pulse 60 && pulse 5000000 77 && pulse 70; } >forged
	run -0 fuzzlog2prom forged
	same "$(figures)" "70 10 20 3"
	run -0 fuzzlog2prom < <(banner 1 && pulse 60 && echo 'stat::number_of_executed_units: 999999999999')
	same "$(value executions_total)" 60
	run -0 fuzzlog2prom < <(banner 1 && pulse 50 && pulse 60 && pulse 5 77)
	same "$(figures)" "60 10 20 3"
}

@test "a forged count that is small enough to pass is made up by the true ones" {
	run -0 fuzzlog2prom < <(banner 1 && pulse 50 && pulse 900 77 && pulse 60)
	same "$(figures)" "900 10 20 3"
	run -0 fuzzlog2prom < <(banner 1 && pulse 50 && pulse 900 77 && pulse 60 && pulse 1000)
	same "$(figures)" "1000 10 20 3"
}

@test "no one line of the target's starts a new run, or passes for another mode or engine" {
	local line
	for line in 'INFO: Seed: 5' "$(pulse 2 1 INITED)" "$(pulse 1 1 NEW)" 'INFO: -fork=2: fuzzing' \
		'INFO: log from the inner process:' 'execs_done        : 9000' 'Summary iterations:9000 time:1' \
		'#9000: cov: 1 ft: 1 corp: 1 exec/s: 0 oom/timeout/crash: 1/1/1 time: 0s job: 1 dft_time: 0' \
		'fuzz: elapsed: 3s, execs: 9000 (1/sec)' 'other-1  | #9000 NEW cov: 1'; do
		run -0 fuzzlog2prom < <(banner 1 && pulse 500 && echo "$line" && pulse 600)
		same "$line: $(figures) $(failures)" "$line: 600 10 20 3 "
	done
}

@test "dictionary words and the dump of an input are no status" {
	run -0 fuzzlog2prom < <(
		banner 1
		printf '#40\tNEW    ft: 20 corp: 3/9b exec/s: 0 rss: 30Mb L: 1/1 MS: 1 CMP- DE: " cov: 9 ft: 9"-\n'
		printf '"#900        NEW cov: 9" # Uses: 3\n==1== ERROR: libFuzzer: deadly signal\n'
		printf 'MS: 1 CMP- DE: "#900        NEW cov: 9"-; base unit: 0\n0x23,0x39,\n#900 NEW cov: 9 ft: 9\n'
	)
	same "$(figures) $(failures)" "40 - 20 3 crash=1"
}

@test "an image build's steps are no status" {
	run -0 --separate-stderr fuzzlog2prom < <(printf '#5 [2/3] RUN make\n#5 DONE 0.1s\n#6 CACHED\n')
	same "$output" ""
}

@test "AFL++: old names, plot_data, a resumed run and a new one" {
	run -0 fuzzlog2prom "$LOGS/written/afl257.fuzzer_stats"
	same "$(figures) $(failures) $(value exec_per_second)" "480000 - - 77 crash=2 timeout=1 -"
	same "$(value last_status_timestamp_seconds) $(value last_find_timestamp_seconds)" "1769847420 1769847400"
	run -0 fuzzlog2prom < <(cat "$LOGS/afl404-resume.plot_data" && printf '17, 0, 15, 1')
	same "$(figures) $(value exec_per_second)" "48275 11 - 16 3645"
	run -0 fuzzlog2prom < <(cat "$LOGS"/afl404-{notty,resume}.fuzzer_stats)
	same "$(value executions_total)" 48275
	run -0 fuzzlog2prom < <(cat "$LOGS"/afl404-{notty,restart-no-resume}.fuzzer_stats)
	same "$(value executions_total)" $((33695 + 15646))
}

@test "AFL++'s own output leads to fuzzer_stats" {
	run -0 --separate-stderr fuzzlog2prom "$LOGS/afl404-pty.log"
	same "$(figures)" "- - - -"
	contains "$stderr" "no status line" fuzzer_stats
}

@test "honggfuzz: log, screen and statistics file" {
	run -0 fuzzlog2prom "$LOGS/written/honggfuzz.log"
	same "$(figures) $(failures) $(value exec_per_second)" "123456 17 - - crash=1 timeout=3 -"
	run -0 fuzzlog2prom "$LOGS/written/honggfuzz-screen.log"
	same "$(figures) $(failures) $(value exec_per_second)" "1234567 1727 - 329 crash=2 timeout=1 15315"
	run -0 fuzzlog2prom "$LOGS/written/honggfuzz.stats"
	same "$(figures) $(failures) $(value exec_per_second)" "900500 15 - 5 crash=1 50"
}

@test "LibAFL: the global line counts, and the rate is not its mean" {
	run -0 fuzzlog2prom "$LOGS/written/libafl-multi.log"
	same "$(figures) $(failures) $(value exec_per_second)" "902000 7 - 9 crash=1 100"
	run -0 fuzzlog2prom "$LOGS/written/libafl-simple.log"
	same "$(figures) $(value exec_per_second)" "7000000750 121 - 41 50"
}

@test "Jazzer's and Atheris's exceptions are crashes" {
	run -0 fuzzlog2prom --events "$LOGS/written/jazzer.log"
	contains "$(first_failure '.kind + " " + .summary')" "crash java.lang.ArrayIndexOutOfBoundsException"
	run -0 fuzzlog2prom --events "$LOGS/atheris211-crash.log"
	contains "$(first_failure '.kind + " " + .report')" "crash " "Uncaught Python exception" "ValueError: bad header"
	run -0 fuzzlog2prom "$LOGS/atheris211-runs.log"
	same "$(value executions_total)" 3000
}

@test "a report is whole, and starts with what the target printed last" {
	sed -n '/ERROR: libFuzzer/,$p' "$LOGS/libfuzzer14-abort.log" >report
	run -0 fuzzlog2prom --events < <(banner 1 && echo earlier && pulse 9 && printf 'A: 51\nB: \xff\0\nassertion...' && cat report)
	same "$(first_failure '.report')" $'A: 51\nB: \xef\xbf\xbd\xef\xbf\xbd\nassertion...'"$(<report)"
	same "$(first_failure '.summary')" "libFuzzer: deadly signal"
}

@test "a timeout's report goes on past its artifact" {
	run -0 fuzzlog2prom --events "$LOGS/libfuzzer19-timeout.log"
	same "$(first_failure '.report')" "$(sed -n '/^ALARM/,/^SUMMARY/p' "$LOGS/libfuzzer19-timeout.log")"
}

@test "UBSan's error is a crash only if it ends the run" {
	printf 'a.c:1:2: runtime error: overflow\nSUMMARY: UndefinedBehaviorSanitizer: undefined-behavior a.c:1:2 \n' >error
	run -0 fuzzlog2prom < <(banner 1 && cat error && pulse 9)
	prints_nothing failures
	run -0 fuzzlog2prom --events < <(banner 1 && cat error && tail -n 5 "$LOGS/libfuzzer14-abort.log")
	same "$(first_failure '.summary')" "UndefinedBehaviorSanitizer: undefined-behavior a.c:1:2"
	contains "$(first_failure '.report')" "runtime error: overflow" "Base64: QlVH"
}

@test "an endless report keeps its two ends" {
	run -0 --separate-stderr fuzzlog2prom --events < <(seq 90000 && echo '==1==ERROR: AddressSanitizer: SEGV' && seq -f 'frame %g' 90000 && echo 'SUMMARY: the end')
	first_failure '.report' >report
	contains "$(<report)" $'\n90000\n==1==ERROR' $'\n[...]\n' $'frame 90000\nSUMMARY: the end'
	(($(wc -c <report) < 70000))
}
