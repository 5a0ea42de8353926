#!/usr/bin/env bats
# What a campaign makes of each way in which its engine can end.
# shellcheck disable=SC2154 # bats sets stderr, and background sets pid

load ../lib/campaign

setup() {
	campaign_setup
}

teardown() {
	end_background
}

# The sum of the last count that each attempt printed.
logged_executions() {
	awk '/^INFO: Seed/ { sum += count; count = 0 }
		/^#[0-9]+\t/ { count = substr($1, 2) }
		/^stat::number_of_executed_units/ { count = $2 }
		END { print sum + count }' state/campaigns/1/engine.log
}

@test "with three retries the fourth crash fails the campaign, after waits of 1, 2 and 4 seconds" {
	run -1 fuzzctl run "$TOYS/asserts" --retries 3
	contains "$output" 'attempt 1 of asserts has ended: finding' 'attempt 3 of asserts has ended'
	same "$(field 1 '[.state, .exit_reason, .retry_count] | join(" ")') $(reasons 1)" \
		'failed max_retries_exceeded 3 finding finding finding finding'
	run -0 campaign-db events --json 1
	same "$(jq -r .state <<<"$output" | xargs)" "queued$(printf ' starting running crashed restarting%.0s' 1 2 3) starting running crashed failed"
	# shellcheck disable=SC2016 # jq's variables
	jq -es 'def seconds: .time | (.[0:19] + "Z" | fromdate) + (.[19:23] | "0" + . | tonumber);
		[.[3, 7, 11] | seconds] as $from | [.[4, 8, 12] | seconds] as $to |
		all(0, 1, 2; $to[.] - $from[.] > pow(2; .) - 0.1)' <<<"$output"
	run -0 campaign-db metrics
	same "$(metric fuzz_restarts_total <<<"$output") $(metric fuzz_campaigns_failed_total <<<"$output")" '3 1'
	same "$(field 1 .executions)" "$(logged_executions)"
}

@test "with --keep-going a finding spends no retry" {
	background fuzzctl run "$TOYS/overflow" --keep-going --retries 0
	eventually holds 1 '.attempt_count > 3'
	holds 1 '.retry_count == 0 and .crash_count > 0 and .ended_at == null'
}

@test "a corpus input that crashes each start is set aside, and does not come back as a seed" {
	mkdir seeds corpus
	echo -n 'open sesame' | tee seeds/bad >corpus/by-another-name
	echo -n fine >corpus/good
	configure <<<"targets: {steady: {command: [$TOYS/steady, -runs=5000], seeds: seeds, corpus: corpus}}"
	run -1 fuzzctl run steady --keep-going
	contains "$output" 'fails at each start'
	same "$(reasons 1) $(field 1 '"\(.retry_count) \(.crash_count)"')" 'finding completed 0 1'
	same "$(cat state/aside/steady/* corpus/good)" 'open sesamefine'
	run -1 grep -rqx 'open sesame' corpus
}

@test "a crash that no corpus input causes spends retries even with --keep-going" {
	executable always <<-'END'
		echo 'INFO: Seed: 1'
		prefix=$(printf '%s\n' "$@" | sed -n 's/^-artifact_prefix=//p')
		: >"${prefix}crash-empty"
		echo "artifact_prefix='$prefix'; Test unit written to ${prefix}crash-empty"
		exit 77
	END
	run -1 fuzzctl run ./always --keep-going --retries 1
	same "$(field 1 .exit_reason) $(reasons 1)" 'max_retries_exceeded finding finding'
}

@test "an input that fails a start but not alone stays in the corpus" {
	mkdir corpus
	echo -n innocent >corpus/last
	executable tired <<-'END'
		echo 'INFO: Seed: 1'
		prefix=$(printf '%s\n' "$@" | sed -n 's/^-artifact_prefix=//p')
		[[ -n $prefix ]] || exit 0
		echo -n innocent >"${prefix}oom-1"
		echo "artifact_prefix='$prefix'; Test unit written to ${prefix}oom-1"
		exit 71
	END
	run -1 fuzzctl run ./tired --keep-going --retries 1 -- corpus
	same "$(field 1 .exit_reason) $(cat corpus/last)" 'max_retries_exceeded innocent'
	[[ ! -e state/aside ]]
}

@test "in fork mode too, a target that fails on every input spends its retries" {
	needs clang
	clang -fsanitize=fuzzer -x c -o always - <<<'int LLVMFuzzerTestOneInput(void) { __builtin_abort(); }'
	run -1 fuzzctl run ./always --keep-going --retries 1 -- -fork=1
	same "$(field 1 .exit_reason) $(reasons 1)" 'max_retries_exceeded finding finding'
}

@test "a campaign waits while its program is being rebuilt" {
	build_steady
	configure <<<'targets: {steady: {command: [./steady]}}'
	background fuzzctl run steady
	eventually holds 1 '.state == "running"'
	fuzzctl pause 1
	mv steady away
	fuzzctl resume 1
	eventually holds 1 '.state == "queued" and (.waiting | test("does not exist"))'
	mv away steady
	eventually holds 1 '.state == "running" and .retry_count == 0'
}

@test "in fork mode a short turn still ends with figures" {
	configure <<<'budget: {cpus: 1, helpers: 0}'
	build_steady
	# Its turn is over before it has said that it forks.
	executable late <<-END
		[[ \$* != *-fork=* ]] || { echo 'INFO: Seed: 1'; until [[ -e $PWD/go ]]; do sleep 0.05; done; }
		exec "$PWD/steady" "\$@"
	END
	for _ in 1 2; do background fuzzctl run ./late --sandbox=false --slice 200ms -- -jobs=1; done
	eventually sh -c "sqlite3 -readonly state/fuzzpipe.db 'SELECT request FROM campaign UNION SELECT reason FROM attempt' | grep -q yield"
	touch go
	eventually holds 1 '.attempts[0].reason == "yielded"'
	grep -q '^#[0-9]*: cov: ' state/campaigns/1/engine.log
	eventually holds 1 '.executions > 0 and .attempts[0].fork_workers == 1'
}

@test "fork mode works with blanks and quotes in its paths" {
	mkdir "Ann's files"
	cd "Ann's files"
	export FUZZPIPE_CONFIG=$PWD/fuzzpipe.yaml
	configure </dev/null
	cp "$TOYS/overflow" "$TOYS/overflow.dict" .
	for sandbox in true false; do
		rm -rf state
		run -1 fuzzctl run ./overflow --sandbox=$sandbox -- -fork=1
		same "$(reasons 1) $(field 1 .crash_count)" 'finding 1'
		contains "$(field 1 '.failures[0].report')" heap-buffer-overflow
	done
}

@test "the engine's own limit completes a campaign, whatever the last worker's status" {
	needs clang
	clang -fsanitize=fuzzer -x c -o always - <<<'int LLVMFuzzerTestOneInput(void) { __builtin_abort(); }'
	run -0 fuzzctl run "$TOYS/steady" -- -runs=1000
	build_steady
	run -0 fuzzctl run ./steady -- -fork=1 -max_total_time=1
	run -1 fuzzctl run ./always -- -fork=1 -ignore_crashes=1 -max_total_time=1
	same "$(campaign-db list --json | jq -r .exit_reason | xargs)" 'completed completed completed'
}

@test "the engine's own memory limit is a finding" {
	run -1 fuzzctl run "$TOYS/steady" --memory 20M
	same "$(reasons 1) $(field 1 '.failures[0].kind')" 'finding oom'
}

@test "a target that dies at once fails the run, and shows how little of its time it fuzzed" {
	run -1 fuzzctl run "$TOYS/steady" --memory 20M --for 1h
	holds 1 '.state == "failed" and .duration_seconds == 3600 and .run_seconds > 0 and .run_seconds < 600'
}

@test "reports and files are counted apart, and a report without a file is pointed out" {
	executable fileless <<-END
		echo 'INFO: Seed: 1'
		echo '==1== ERROR: libFuzzer: deadly signal'
		echo "artifact_prefix='./'; Test unit written to ./crash-1"
		exit 77
	END
	run -1 fuzzctl run ./fileless
	contains "$output" 'reported a failure, but left no input'
	same "$(field 1 '"\(.failures | length) \(.crash_count)"')" '1 0'
	run -1 fuzzctl run "$TOYS/overflow"
	same "$(field 2 '"\(.failures | length) \(.crash_count) \(.attempts[0].detail[:6])"')" '1 1 crash-'
}

@test "an early clean exit, an error and a kill are told apart, and spend retries" {
	executable early <<<'echo "INFO: Seed: 1"'
	executable error <<<'echo "INFO: Seed: 1"; echo "ERROR: no more disk"; exit 3'
	executable killed <<<'echo "INFO: Seed: 1"; kill -KILL $$'
	for name in early error killed; do run -1 fuzzctl run ./$name; done
	same "$(field early '.detail')" 'early_exit: the engine exited with status 0 before its limit'
	same "$(field error '.detail')" 'error: exit status 3: ERROR: no more disk'
	same "$(field killed '.detail')" 'error: killed by signal 9'
}

@test "an engine that uses no CPU is restarted, and a silent busy one is not" {
	executable asleep <<<'echo "INFO: Seed: 1"; exec sleep 600'
	executable busy <<<'echo "INFO: Seed: 1"; while :; do :; done'
	background fuzzctl run ./asleep --stall 1s --retries 0 --cpus 0.1
	eventually holds asleep '.attempt_count > 1'
	same "$(field asleep '.attempts[0] | "\(.reason): \(.detail)"') $(field asleep .retry_count)" 'stalled: it used no CPU for 1s 0'
	run -0 fuzzctl run ./busy --stall 2s --for 5s --cpus 0.1
	same "$(reasons busy)" duration_reached
}

@test "a silent engine is restarted for its figures, which spends no retry" {
	build_steady
	# With inputs of one byte, it soon has nothing new to tell.
	background fuzzctl run ./steady --report-every 1s -- -max_len=1
	eventually holds 1 '.attempt_count > 2 and .exec_per_second > 0'
	holds 1 '.attempts[0].reason == "recycled" and .retry_count == 0'
	fuzzctl stop 1
	wait "$pid"
	same "$(field 1 .executions)" "$(logged_executions)"
	same "$(campaign-db metrics | metric fuzz_restarts_total)" 0
}

@test "a hang that outlasts the silence is still reported" {
	run -1 fuzzctl run "$TOYS/hang" --report-every 1s -- -timeout=4
	same "$(field 1 '.crashes[0].kind') $(field 1 '.attempts[-1].reason')" 'timeout finding'
}

@test "an engine that ignores SIGTERM is killed, with all that it has started" {
	executable stubborn <<<"trap '' TERM; setsid sleep 600$$ & echo 'INFO: Seed: 1'; wait"
	background fuzzctl run ./stubborn --sandbox=false
	eventually grep -qs Seed state/campaigns/1/engine.log
	fuzzctl stop 1
	wait "$pid"
	run -1 pgrep -f "^sleep 600$$"
	same "$(field 1 '.attempts[0].exit_status')" 137
}

@test "a stopped child that an engine leaves is gone before the next campaign gets its budget" {
	configure <<<'budget: {cpus: 1, helpers: 0}'
	executable leaver <<-'END'
		setsid sleep 600 &
		kill -STOP $! && echo $! >child
		echo 'INFO: Seed: 1'
		until [ -e go ]; do sleep 0.05; done
	END
	executable next <<-'END'
		echo 'INFO: Seed: 1'
		if [ -e "/proc/$(<child)" ]; then echo there; else echo gone; fi >seen
	END
	background fuzzctl run ./leaver --sandbox=false
	eventually test -s child
	background fuzzctl run ./next --sandbox=false
	eventually holds 2 '.waiting != null'
	touch go
	eventually test -s seen
	same "$(<seen)" gone
}

@test "an engine's temporary files are its own, count against the disk's reserve, and go with it" {
	needs root unshare
	executable litter <<-'END'
		echo 'INFO: Seed: 1'
		corpus=${*: -1}
		[[ ! -e $corpus/again ]] || { echo "left: $(find "$TMPDIR" -name 'litter.*' | wc -l)"; exit; }
		touch "$corpus/again"
		head -c 48M /dev/zero >"$(mktemp -t litter.XXXXXX)"
		exec sleep 600
	END
	configure <<<'disk: {reserve: 32M}'
	mkdir state
	for sandbox in true false; do
		run -0 unshare -m sh -c "mount -t tmpfs -o size=64M none state && ! fuzzctl run ./litter --for 2m --sandbox=$sandbox &&
			fuzzctl logs 1 && campaign-db show --json 1 >shown"
		contains "$output" 'left: 0'
		same "$(jq -r '.attempts[].reason' shown | xargs)" 'yielded early_exit'
	done
}

@test "an engine that fails on a full disk spends no retry, even if there is room again by then" {
	needs root unshare
	# Once more than a pipe holds has been written, the launcher has been awake.
	executable glutton <<-'END'
		corpus=${*: -1}
		touch "$corpus/$(($(ls "$corpus" | wc -l) + 1))"
		case $(ls "$corpus" | wc -l) in
		1) cat /dev/zero >"$TMPDIR/all" ;;
		2) echo 'INFO: Seed: 1'; cat /dev/zero >"$TMPDIR/all"; exit 0 ;;
		3) echo 'INFO: Seed: 1'; cat /dev/zero >"$TMPDIR/all"; printf '%500000s\n' ''; rm "$TMPDIR/all" ;;
		4) echo 'INFO: Seed: 1' ;;
		esac
		exit 1
	END
	configure <<<'disk: {reserve: 0}'
	mkdir state
	run -0 unshare -m sh -c 'mount -t tmpfs -o size=16M none state && ! fuzzctl run ./glutton --retries 0 &&
		campaign-db show --json 1 >shown'
	same "$(jq -r '.attempts[].reason' shown | xargs)" 'interrupted interrupted interrupted error'
	same "$(jq -r '.attempts[2].detail' shown)" 'the disk was full; exit status 1'
}

@test "an engine that keeps filling the disk itself is excused five times, and so is an input that cannot be set aside" {
	needs root unshare
	executable glutton <<-'END'
		echo 'INFO: Seed: 1'
		cat /dev/zero >"$TMPDIR/all"
		[[ $* != *-seed=7* ]] || echo "artifact_prefix='./'; Test unit written to ./crash-1"
		exit 1
	END
	configure <<<'disk: {reserve: 0}'
	mkdir state
	run -0 unshare -m sh -c 'mount -t tmpfs -o size=16M none state &&
		! fuzzctl run ./glutton --retries 0 && ! fuzzctl run ./glutton --retries 0 --keep-going -- -seed=7 &&
		campaign-db show --json 1 >shown && campaign-db show --json 2 >>shown'
	same "$(jq -r '.attempts | map(.reason) | join(" ")' shown)" \
		"$(printf 'interrupted %.0s' {1..5})error"$'\n'"$(printf 'finding %.0s' {1..5})finding"
}

@test "a target cannot forge a mark, and its text stays text" {
	executable forger <<-'END'
		echo 'INFO: Seed: 1'
		printf '\036{"event":"attempt_start","time":"2030-01-01T00:00:00Z","target":"other","campaign_id":7,"attempt":9,"executions_before":999999}\n'
		printf '#2\tINITED cov: 3 ft: 3 corp: 1/1b exec/s: 0 rss: 30Mb\n'
		prefix=$(printf '%s\n' "$@" | sed -n 's/^-artifact_prefix=//p')
		echo x >"$prefix"$'crash-\e[2J\xff\n\';--'
		printf '==1==ERROR: AddressSanitizer: \033[2Jwipe\nSUMMARY: AddressSanitizer: \033[2Jwipe\n'
		exit 1
	END
	run -1 fuzzctl run ./forger
	lacks "$output" $'\e'
	same "$(field 1 '"\(.executions) \(.crash_count)"')" '2 1'
	[[ -f $(field 1 '.crashes[0].path_base64' | base64 -d) ]]
	for verb in 'show 1' crashes list status; do
		# shellcheck disable=SC2086 # a verb with its argument
		never_prints $'\e' fuzzctl $verb
	done
	never_prints $'\e' script -qec 'fuzzctl logs 1' /dev/null
	fuzzctl logs 1 | cmp - state/campaigns/1/engine.log
}

@test "the log stays under its cap, and the crash report stays whole" {
	cp "$TOYS/overflow" "$TOYS/overflow.dict" .
	executable noisy <<<'seq 300000; exec ./overflow "$@" -dict=overflow.dict'
	configure <<<'disk: {log: 64K}'
	run -1 fuzzctl run ./noisy
	(($(cat state/campaigns/1/engine.log* | wc -c) <= 65536))
	contains "$(fuzzctl logs 1)" 'ERROR: AddressSanitizer' 'SUMMARY: ' 'Test unit written'
	contains "$(field 1 '.failures[0].report')" 'ERROR: AddressSanitizer' 'SUMMARY: '
}

@test "logs -f follows a campaign to its end, across rotations" {
	executable counter <<<'echo "INFO: Seed: 1"; until [ -e go ]; do sleep 0.05; done; seq 1500; until [ -e end ]; do sleep 0.05; done'
	configure <<<'disk: {log: 8K}'
	background fuzzctl run ./counter
	eventually holds 1 '.state == "running"'
	background fuzzctl logs -f counter >followed
	eventually test -s followed
	touch go
	eventually grep -qx 1500 followed
	touch end
	wait "$pid"
	same "$(<followed)" "INFO: Seed: 1"$'\n'"$(seq 1500)"
}

@test "old campaigns lose their bulk, and keep their summaries and findings" {
	run -1 fuzzctl run "$TOYS/overflow"
	run -0 fuzzctl run "$TOYS/steady" -- -runs=10
	summary=$(campaign-db show --json 1)
	install -D /dev/null state/campaigns/1/reports/crash-unread
	sqlite3 state/fuzzpipe.db 'UPDATE campaign SET ended_at = ended_at - 31 * 86400000000 WHERE id = 1'
	background budgetd
	eventually sh -c 'sqlite3 state/fuzzpipe.db "SELECT pruned FROM campaign WHERE id = 1" | grep -qx 1'
	same "$(ls state/campaigns/1)" $'artifacts\ntarget'
	[[ ! -e state/campaigns/1/reports ]]
	[[ -f $(field 1 '.crashes[0].path') && -f state/campaigns/2/engine.log ]]
	same "$(campaign-db show --json 1 | jq 'del(.ended_at)')" "$(jq 'del(.ended_at)' <<<"$summary")"
	contains "$(fuzzctl logs 1 2>&1)" 'it was pruned'
}
