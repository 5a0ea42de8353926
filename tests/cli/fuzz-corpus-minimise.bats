#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # bats sets stderr; scripts are in single quotes
# bats file_tags=quick

load ../lib/common
load ../lib/corpus

CURRENT=state/corpus/t/current

setup() {
	enter_scratch
	inputs queue a1 a22 a333 b1 b22
}

minimise() {
	fuzz-corpus minimise --root state --target t --json "$@"
}

# with SCRIPT: the option for a minimiser that has {in} as $1 and {out} as $2.
with() {
	echo "--with=sh -ec '$1' sh {in} {out}"
}

KEEP_ONES='cp $(grep -l 1 $1/*) $2'

result() {
	jq -r "[$1] | join(\" \")" <<<"$output"
}

@test "libFuzzer's merge minimises the queue, the current version and the seeds together" {
	needs clang zip
	build_initial fuzzer clang
	inputs earlier c1 c22
	fuzz-corpus publish --root state --target t earlier
	inputs seeds x1 y22 && zip -qr seeds.zip seeds
	inputs queue '!crash'
	run -0 --separate-stderr minimise --with './fuzzer -merge=1 {out} {in}' --replay './fuzzer -runs=0' --seeds seeds.zip queue
	same "$stderr" ''
	same "$(result '.generation, .inputs, .bytes, .minimised, .inputs_before, .pruned')" '2 4 8 true 10 0'
	same "$(contents $CURRENT)" 'a1 b1 c1 x1'
	same "$(<"$CURRENT/$(sha1 b1)")" b1
	same "$(contents queue)/$(names state/staging)" '!crash a1 a22 a333 b1 b22/'
}

@test "afl-cmin minimises a queue as afl-fuzz leaves it" {
	needs afl-clang-fast afl-cmin
	build_initial fuzzer afl-clang-fast
	mv queue/a1 'queue/id:000000,time:0,execs:0,orig:$(a) "b"'
	inputs queue/.state/auto_extras c1
	AFL_ALLOW_TMP=1 run -0 --separate-stderr minimise --with 'afl-cmin -t 30000 -i {in} -o {out} -- ./fuzzer' queue
	same "$stderr" ''
	same "$(result '.inputs, .minimised')" '2 true'
	same "$(<"$CURRENT/$(sha1 a1)") $(<"$CURRENT/$(sha1 b1)")" 'a1 b1'
}

@test "a minimiser that fails, is missing, keeps nothing or does not end costs no input" {
	for minimiser in "$(with "$KEEP_ONES; rm \$1/*; exit 1")" '--with=./absent {in} {out}' "$(with true)" \
		"$(with 'rmdir $2')" "$(with 'exec sleep 600')"; do
		rm -rf state
		run -0 --separate-stderr minimise "$minimiser" --timeout 2s --prune queue
		contains "$stderr" 't: keeping every input, since the minimiser failed'
		same "$(result '.inputs, .minimised, .pruned')" '5 false 0'
		same "$(contents $CURRENT), $(contents queue)" 'a1 a22 a333 b1 b22, a1 a22 a333 b1 b22'
	done
}

@test "only contents that the minimiser was given are taken from it" {
	run -0 --separate-stderr minimise queue "$(with "
		cp \$1/$(sha1 a1) \$2/once; cp \$2/once \$2/twice
		echo forged >\$1/$(sha1 b1); mv \$1/$(sha1 b1) \$2
		ln -s \$1/$(sha1 a22) \$2/link; mkfifo \$2/fifo; mkdir \$2/directory; truncate -s 1T \$2/huge")"
	contains "$stderr" "left out 2 of the minimiser's files"
	same "$(names $CURRENT) $(contents $CURRENT)" "$(sha1 a1) a1"
}

@test "oversized inputs are counted, and excepted ones and what is no file are passed over" {
	inputs seeds c4444 c1
	inputs aside "$(sha1 b1)"
	ln -s ../seeds/c1 queue/link && mkfifo queue/fifo && truncate -s 1T queue/huge
	run -0 --separate-stderr minimise "$(with 'cp $1/* $2')" --max-len 3 --except aside --seeds seeds/c4444 --prune queue
	contains "$stderr" 'left out files of more than 3 bytes: 3'
	same "$(result '.inputs_before, .oversized, .pruned'): $(contents $CURRENT)" '3 3 1: a1 a22 b22'
	same "$(names queue)" 'a1 a22 a333 b22 fifo huge link'
}

@test "--prune removes what was not kept, but nothing that was added or completed meanwhile" {
	inputs second a1 c22
	run -0 minimise "$(with "$KEEP_ONES; printf late >queue/late; printf more >>queue/b22; rm queue/a333")" --prune queue second
	same "$(result '.inputs, .pruned')" '2 2'
	same "$(contents queue), $(contents second)" 'a1 b1 b22more late, a1'
}

@test "nothing is pruned unless it is published, and a version never" {
	run -1 minimise "$(with "$KEEP_ONES")" --replay false --prune queue
	not test -e $CURRENT
	same "$(contents queue)" 'a1 a22 a333 b1 b22'

	fuzz-corpus publish --root state --target t queue
	run -1 minimise "$(with "$KEEP_ONES")" --prune $CURRENT
	contains "$output" 'is a published version'
	same "$(contents $CURRENT)" 'a1 a22 a333 b1 b22'
}

@test "a signal does not pass for a failure of the minimiser" {
	run -75 minimise "$(with 'kill -TERM $PPID; exec sleep 600')" --prune queue
	prints_nothing find state/corpus/t/versions state/staging -mindepth 1
}

@test "minimise says what it lacks" {
	run -2 minimise --with 'cp {in} out' queue
	contains "$output" '{in} and {out}'
	run -2 minimise "$(with true)"
	run -1 minimise "$(with true)" absent
	contains "$output" 'absent: No such file'
	run -1 minimise "$(with true)" --seeds absent queue
	contains "$output" 'absent: No such file'
	mkdir empty
	run -1 minimise "$(with true)" empty
	contains "$output" 'no input to minimise'
}
