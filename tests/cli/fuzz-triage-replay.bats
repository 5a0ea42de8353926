#!/usr/bin/env bats
# fuzz-triage replay and minimise, on the examples and on commands that misbehave.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; the commands are for another shell
# bats file_tags=quick

load ../lib/common

setup() {
	enter_scratch
	unset ASAN_OPTIONS MODULES FUZZ_HINT
	mkdir tmp
	export TMPDIR=$PWD/tmp
	five=$EXAMPLES/toys/five
	printf 'peek\377 and a long tail that changes nothing' >input
}

teardown() {
	end_background
}

# says FIELD...: those of the event in the file "event".
says() {
	jq -r '[.[$ARGS.positional[]] | tostring] | join(" ")' --args "$@" <event
}

# script TEXT OPTION...: replays the input with a shell's command.
script() {
	fuzz-triage replay "${@:2}" input -- sh -c "$1" sh >event
}

# A busy host may leave a run inconclusive, and then the cure is to try again.
conclusively() {
	"$@" && [[ $(says verdict) != inconclusive ]]
}

gone() {
	[[ -s $1 ]] && not kill -0 "$(<"$1")" 2>/dev/null
}

@test "a crash is reproducible, and has the signature that it had while fuzzing" {
	mkdir corpus && cp "$TOP"/examples/toys/seeds/five/* corpus
	not "$five" -seed=1 -max_total_time=60 corpus 2>log
	fuzz-triage replay --target five --runs 2 crash-* -- "$five" >event
	same "$(says event target verdict runs reproduced kind weak signature_version)" \
		'finding five reproducible 2 2 crash false 2'
	same "$(says sha256)  $(says path)" "$(sha256sum crash-*)"
	same "$(says signature)" "$(fuzz-triage signature log | cut -f1)"
	same "$(says signature)" "$(says report | fuzz-triage signature - | cut -f1)"
}

@test "five has five bugs, and fixing one leaves the others' signatures alone" {
	needs clang
	{ echo && cat "$TOP/examples/toys/five.c"; } >five.c
	clang -g -O0 -fno-pie -no-pie -fsanitize=fuzzer,address -DFIXED=3 five.c -o fixed
	for word in peek drop hour mins find; do
		printf '%s\310' $word >$word
		fuzz-triage replay --runs 1 $word -- "$five" | jq -r .signature >>before
		fuzz-triage replay --runs 1 $word -- ./fixed | jq -r .signature >>after
	done
	same "$(grep -v null before | sort -u | wc -l)" 5
	same "$(<after)" "$(sed 3s/.*/null/ before)"
}

@test "an input that passes is not reproduced, and one that sometimes fails is flaky" {
	script true
	same "$(says verdict runs reproduced signature report)" 'not_reproduced 5 0 null null'
	script 'rm flag 2>/dev/null || { touch flag && kill -USR1 $$; }'
	same "$(says verdict runs reproduced weak title)" 'flaky 5 3 true signal 10'
}

@test "a known signature takes one run" {
	script 'exit 3'
	says signature >known
	script 'exit 3' --known known
	same "$(says verdict runs)" 'reproducible 1'
	script 'exit 4' --known known
	same "$(says runs)" 5
}

@test "the command's status says hung, inconclusive or unable, unless it printed a failure" {
	script 'exit 124'
	same "$(says verdict runs kind)" 'reproducible 2 timeout'
	script 'exit 75'
	same "$(says verdict runs signature)" 'inconclusive 1 null'
	for code in 78 125 126 127; do
		run -1 --separate-stderr fuzz-triage replay input -- sh -c "echo first; echo no image; exit $code"
		same "$output|$stderr" '|fuzz-triage: no image'
	done
	for code in 75 78 124 127; do
		script "cat '$DATA/reports/leak--clang14-O0.txt'; exit $code"
		same "$(says verdict kind)" 'reproducible leak'
	done
	run -1 fuzz-triage replay input -- ./missing
	contains "$output" 'cannot run ./missing'
}

@test "a run that hangs, ignores SIGTERM and leaves its session is ended with all it started" {
	eventually conclusively script 'trap "" TERM; setsid tail -f /dev/null & echo $! >pid; wait' --runs 1 --budget 500ms
	same "$(says verdict kind)" 'reproducible timeout'
	gone pid
}

@test "a daemon that keeps the output open does not hold up the verdict" {
	script 'setsid tail -f /dev/null & echo $! >pid' --runs 1
	same "$(says verdict)" not_reproduced
	gone pid
}

@test "an engine's timeout is inconclusive if the run was starved" {
	report=$DATA/reports/spin--clang14-O0.txt
	eventually conclusively script "timeout 0.3 tail -f /dev/null; cat '$report'; exit 70" --runs 1
	same "$(says verdict kind)" 'reproducible timeout'

	background fuzz-triage replay input -- sh -c "echo \$\$ >pid; kill -STOP \$\$; cat '$report'; exit 70" >event
	eventually test -s pid
	eventually grep -q '^State:.T' "/proc/$(<pid)/status"
	eventually eval "((SECONDS >= $((SECONDS + 3))))" # the starvation itself
	kill -CONT "$(<pid)"
	wait "$pid"
	same "$(says verdict runs)" 'inconclusive 1'
}

@test "a flood leaves a bounded report with the failure in it" {
	script "seq 1000000; cat '$DATA/reports/use-after-free--clang19-O1.txt'; head -c 20M /dev/zero; exit 1" --runs 1
	same "$(says title)" 'heap-use-after-free READ in use_node'
	(($(jq -j .report event | wc -c) <= 65536))
}

@test "SIGTERM reaches the run, and leaves no process, file or event" {
	background fuzz-triage minimise -o small input -- sh -c \
		'[ "$1" != input ] || exit 3; trap "touch told; exit" TERM; setsid tail -f /dev/null & echo $! >pid; wait' sh >event
	eventually test -s pid
	kill "$pid"
	not wait "$pid"
	gone pid
	[[ -e told && ! -e small && ! -s event ]]
	prints_nothing ls tmp
}

@test "minimise finds the smallest input with the same signature, in few runs" {
	fuzz-triage minimise --for 10m -o small input -- sh -c 'stat -c %a "$1" >>modes; exec "$0" "$1"' "$five" >event
	same "$(<small)" $'peek\377'
	same "$(says verdict minimised_path minimised_size title)" 'reproducible small 5 heap-buffer-overflow READ in peek'
	same "$(says sha256)  input" "$(sha256sum input)"
	(($(wc -l <modes) < 30))
	same "$(sed 1d modes | sort -u)" 644
	prints_nothing ls tmp
}

@test "minimise does not slip into another bug" {
	printf 'xxaxxbxx' >input
	fuzz-triage minimise -o small input -- sh -c 'grep -q "a.*b" "$1" && exit 3; exit 4' sh >event
	same "$(<small)" ab
}

@test "minimise copies when it has no time, and writes nothing for an input that does not reproduce" {
	fuzz-triage minimise --for 0 -o copy input -- "$five" >event
	cmp input copy
	fuzz-triage minimise --runs 1 --signature 0123456789abcdef -o small input -- "$five" >event
	same "$(says verdict minimised_path)" 'not_reproduced null'
	[[ ! -e small ]]
}
