#!/usr/bin/env bats
# fuzzlog2prom: its options and outputs, and that it is never the cause of trouble.
# shellcheck disable=SC2154,SC2016
# bats file_tags=quick

load ../lib/common
load ../lib/fuzzlog2prom

@test "the manual has every option" {
	run -0 fuzzlog2prom --help
	while read -r option; do
		grep -qE "^\.It Fl .*${option#-}\b" "$TOP/man/fuzzlog2prom.1" || fail "not in the manual: $option"
	done < <(grep -oE ' --[a-z]+' <<<"$output")
}

@test "bad usage exits 2 and names the cause" {
	local arguments message
	while IFS='|' read -r arguments message; do
		read -ra arguments <<<"$arguments"
		run -2 --separate-stderr fuzzlog2prom "${arguments[@]}" </dev/null
		contains "$stderr" "$message"
		same "$output" ""
	done <<-'END'
		--bogus|unknown option '--bogus'
		-o|-o needs a value
		--target=|--target needs a value
		--label host|'host' has no value
		--label a-b=1|'a-b' cannot name a label
		--label __name__=1|'__name__' cannot name a label
		--label kind=1|'kind' is reserved
		--label target=1|set with --target
		--label a=1 --label a=2|'a' is given twice
		--marks --label campaign_id=1|comes from the input
		--prefix 9lives|'9lives' cannot start
		--events --tee|choose one
		-o f --state f|both name 'f'
		a b|'b' is one log too many
	END
}

@test "a log that cannot be read exits 1" {
	run -1 fuzzlog2prom missing
	same "$output" "fuzzlog2prom: cannot read missing: No such file or directory"
	run -1 fuzzlog2prom .
	same "$output" "fuzzlog2prom: cannot read .: Is a directory"
}

@test "labels are escaped, and the prefix gets its underscore" {
	run -0 fuzzlog2prom --target $'a"b\\c\nd\xff' --label host=x=y --prefix bitcoinfuzz < <(pulse 5)
	contains "$output" 'bitcoinfuzz_executions_total{target="a\"b\\c\nd'$'\xef\xbf\xbd''",host="x=y"} 5'
}

@test "the metrics of every log pass promtool" {
	needs promtool
	local log n=0
	for log in "$LOGS"/*.{log,fuzzer_stats,plot_data} "$LOGS"/written/*; do
		sed "s/^/log$((n++)) | /; \$a\\" "$log"
	done | fuzzlog2prom --label $'odd="\\\n\xff' >all.prom
	(($(grep -c ^fuzz_executions_total all.prom) > 60))
	promtool check metrics <all.prom
	fuzzlog2prom --marks "$LOGS/written/marks.log" | promtool check metrics
	fuzzlog2prom "$LOGS/go119-pass.log" | promtool check metrics
}

@test "node_exporter serves thirty files, and loses no series" {
	needs prometheus-node-exporter curl
	local inputs=("$LOGS"/{go1[12]?-[ps]*.log,afl404-n*_stats,written/honggfuzz*,libfuzzer14*.log}) n
	mkdir textfiles
	for n in {0..29}; do
		fuzzlog2prom --target $'t"\\\n\xff'"$n" -o "textfiles/$n.prom" "${inputs[n]}" 2>/dev/null
	done
	background prometheus-node-exporter --web.listen-address 127.0.0.1:0 --collector.disable-defaults \
		--collector.textfile --collector.textfile.directory textfiles 2>exporter.log
	eventually grep -q 'Listening on.*address=' exporter.log
	curl -sf --noproxy '*' "http://$(sed -n 's/.*Listening on.*address=//p' exporter.log)/metrics" >scrape

	same "$(metric node_textfile_scrape_error <scrape)" 0
	same "$(metric 'promhttp_metric_handler_errors_total' <scrape | sort -u)" 0
	same "$(grep -c ^node_textfile_mtime scrape)" 30
	same "$(grep -c ^fuzz_ scrape)" "$(cat textfiles/* | grep -c ^fuzz_)"
	(($(grep -c ^fuzz_ scrape) > 250))
}

@test "-o follows input that falls silent, and replaces the file" {
	umask 077
	follow -o live.prom
	pulse 100 >&7
	eventually shows live.prom executions_total 100
	ln live.prom first
	pulse 3000000 >&7
	eventually shows live.prom executions_total 3000000
	stop
	same "$(value executions_total first) $(stat -c %a live.prom) $(echo live*)" "100 644 live.prom"
	prints_nothing cat out err
}

@test "a flood of status lines is thinned to one write and one event a second" {
	needs strace
	local began=$SECONDS
	seq -f $'#%.0f\tNEW    cov: 1 rss: 1Mb' 300000 | ASAN_OPTIONS=detect_leaks=0 \
		strace -o trace -e trace=/^rename fuzzlog2prom -o live.prom --events >out
	(($(grep -c ^rename trace) <= SECONDS - began + 2 && $(wc -l <out) <= SECONDS - began + 2))
	same "$(tail -n 1 out | jq .executions) $(value executions_total live.prom)" "300000 300000"
}

@test "events come while the input is still open" {
	follow --events
	cat "$LOGS/libfuzzer14-abort.log" >&7
	eventually grep -q '"executions":16905' out
	eventually grep -q '"event":"failure"' out
}

@test "a signal prints the metrics, with all the input that was waiting" {
	for signal in TERM INT; do
		: >out
		follow
		kill -STOP "$pid"
		cat "$LOGS/libfuzzer14-jobs2.log" >&7
		kill "-$signal" "$pid"
		stop CONT
		same "$(value executions_total out)" 2885203
	done
}

@test "a signal ends it however fast the input comes" {
	follow --tee
	local filter=$pid
	background yes >&7
	eventually test -s out
	pid=$filter stop
}

@test "a terminal gets a live line, which the metrics replace" {
	needs script
	mkfifo fifo
	exec 7<>fifo
	TERM=xterm background script -qfec 'fuzzlog2prom fifo' screen </dev/null >/dev/null 7>&-
	pulse 12345 >&7
	eventually grep -qs $'\r12.3k executions, 10 edges, 3 inputs' screen
	exec 7>&-
	wait "$pid"
	contains "$(<screen)" $'\r\e[K# HELP fuzz_executions_total'
}

@test "--tee passes every byte" {
	{ cat "$LOGS/afl404-pty.log" "$BUILD/bin/fuzzlog2prom" "$LOGS/libfuzzer19-noise.log" && printf 'no newline'; } >input
	fuzzlog2prom --tee -o live.prom <input >copy
	cmp input copy
	same "$(value executions_total live.prom)" 20000
}

@test "without a status line it gives the hint, at the end or meanwhile" {
	run -0 --separate-stderr fuzzlog2prom </dev/null
	same "$output" ""
	contains "$stderr" "no status line came" "2>&1"
	follow
	eventually grep -q 'no status line has come yet.*2>&1' err
}

@test "without a status line it quotes the last line, printable and bounded" {
	said='fuzzlog2prom: the last line read was: '
	run -0 --separate-stderr fuzzlog2prom < <(seq 50000 && printf 'Error: No such container: script\r\n\n')
	same "$output${stderr##*$'\n'}" "${said}Error: No such container: script"
	run -0 fuzzlog2prom < <(printf 'first\n\e[2Ja\0b\xff')
	same "${lines[-1]}" "$said"'\x1b[2Ja\x00b\xff'
	run -0 fuzzlog2prom < <(printf '%0300000d end\n' 0)
	same "${lines[-1]}" "$said...$(printf '%0196d end' 0)"
	run -0 fuzzlog2prom <<<' '
	lacks "$output" 'last line'
	run -0 --separate-stderr fuzzlog2prom < <(pulse 100 && echo other)
	same "$stderr" ''
}

@test "last words that come after the hint are quoted too, though they come in two reads" {
	follow
	printf 'No such ' >&7
	eventually grep -q 'was: No such$' err
	echo container >&7
	exec 7>&-
	eventually grep -q 'was: No such container$' err
}

@test "a vanished directory is reported once, and reading goes on" {
	mkdir textfiles
	# The first status line is there at the start, or a late one would draw the hint.
	mkfifo fifo
	exec 7<>fifo
	pulse 100 >&7
	follow -o textfiles/live.prom
	eventually shows textfiles/live.prom executions_total 100
	mv textfiles gone
	pulse 200 >&7
	eventually test -s err
	head -c 1000000 /dev/zero >&7
	mkdir textfiles
	eventually shows textfiles/live.prom executions_total 200
	stop
	same "$(<err)" "fuzzlog2prom: cannot write textfiles/live.prom: No such file or directory; reading goes on
fuzzlog2prom: textfiles/live.prom is written again"
}

@test "when standard output fails, the rest is still read" {
	{ seq 500000 && pulse 7 && touch survived; } | { fuzzlog2prom --tee -o live.prom 2>err || echo $? >code; } | true
	same "$(<code) $(value executions_total live.prom) $(echo surv*)" "1 7 survived"
	same "$(<err)" "fuzzlog2prom: cannot write the output: Broken pipe"
	run -1 bash -c 'fuzzlog2prom "$0" >/dev/full' "$LOGS/go119-pass.log"
	contains "$output" "No space left on device"
}

@test "-o replaces nothing but a regular file" {
	mkfifo special
	run -1 fuzzlog2prom -o special < <(pulse 5)
	contains "$output" "cannot write special: Not a regular file"
	[[ -p special ]]
}

@test "a line of 1 GB passes in 64 MB, and the next counts" {
	# AddressSanitizer reserves terabytes of addresses, so it has its own limit to apply.
	local limit=65536
	if grep -q __asan_init "$BUILD/bin/fuzzlog2prom"; then limit=unlimited; fi
	{ pulse 5 && head -c 1G /dev/zero && echo && pulse 9 12; } |
		(ulimit -v $limit && ASAN_OPTIONS=hard_rss_limit_mb=64 fuzzlog2prom --tee -o live.prom) | wc -c >size
	same "$(value executions_total live.prom) $(value coverage_edges live.prom)" "9 12"
	same "$(<size)" $(((1 << 30) + 1 + $({ pulse 5 && pulse 9 12; } | wc -c)))
}

@test "a status line counts behind any amount of unfinished output" {
	run -0 fuzzlog2prom < <(head -c 1000000 /dev/zero | tr '\0' '\377' && pulse 9)
	same "$(figures)" "9 10 20 3"
}
