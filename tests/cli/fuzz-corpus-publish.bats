#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # bats sets stderr; scripts are in single quotes

load ../lib/common
load ../lib/corpus

HOME_OF_T=state/corpus/t
CURRENT=$HOME_OF_T/current

setup() {
	enter_scratch
	inputs old one two
	inputs new three four
}

teardown() {
	end_background
	[[ -z ${elsewhere-} ]] || rm -rf "$elsewhere"
}

publish() {
	fuzz-corpus publish --root state --target t "$@"
}

nothing_is_stale() {
	same "$(names $HOME_OF_T)/$(names state/staging)" '.lock current versions/'
}

# refused PART OPTION...: publishing new fails with that in its message, and changes nothing.
refused() {
	local before
	before=$(find new $HOME_OF_T/versions -mindepth 1 -printf '%p %y %s %m %i %C@\n')
	run -1 --separate-stderr publish "${@:2}" new
	same "$output" ''
	contains "$stderr" "$1"
	same "$(find new $HOME_OF_T/versions -mindepth 1 -printf '%p %y %s %m %i %C@\n')" "$before"
	same "$(contents $CURRENT)" 'one two'
	nothing_is_stale
}

# bats test_tags=quick
@test "publish makes a version current, and keeps only the one before" {
	run -0 publish old
	same "$output" 'Published generation 1 of t: 2 inputs, 6B'
	run -0 publish --json --max-len 5 new
	same "$(jq -c . <<<"$output")" '{"target":"t","generation":2,"inputs":2,"bytes":9}'
	same "$(readlink $CURRENT) $(names $CURRENT)" 'versions/2 four three'
	publish $HOME_OF_T/versions/1
	same "$(names $HOME_OF_T/versions): $(contents $CURRENT)" '2 3: one two'
	nothing_is_stale
}

# bats test_tags=quick
@test "a link, a subdirectory, a FIFO, an oversized input and an empty candidate are each refused" {
	publish old
	ln -s three new/odd
	refused 'new/odd is a symbolic link'
	rm new/odd && mkdir new/odd
	refused 'new/odd is a directory'
	rmdir new/odd && mkfifo new/odd
	refused 'new/odd is a FIFO'
	rm new/odd
	refused 'new/three is larger than 4 bytes' --max-len 4
	truncate -s 1T new/odd
	refused 'new/odd is larger than 67108864 bytes' --max-len 2T
	rm new/*
	refused 'new is empty'
	run -1 publish missing
	contains "$output" 'cannot read the directory missing: No such file'
}

# bats test_tags=quick
@test "a replay that fails, is killed, is missing or does not end is refused" {
	publish old
	refused 'the replay failed, so nothing is published: sh has failed with status 3' \
		--replay "sh -c 'yes | head -c 1M; printf \"bad \\033[2Jinput\\n\"; exit 3'"
	contains "$stderr" '| bad \x1b[2Jinput'
	refused 'status 137' --replay 'sh -c "kill -KILL $$"'
	refused 'cannot run ./absent' --replay ./absent
	refused 'was ended after 1s' --timeout 1 --replay 'sh -c "exec sleep 600"'
}

@test "the replay gets its words and the inputs, with no shell, and leaves no process" {
	printf '#!/bin/sh\necho "$1|$2|$(cat "$3/three")" >heard\nsetsid sleep 600 &\necho $! >straggler\n' >replay
	chmod +x replay
	publish --replay './replay "$HOME *" ";"' new
	same "$(<heard)" '$HOME *|;|three'
	not test -e "/proc/$(<straggler)"
}

# bats test_tags=quick
@test "nothing changes what is published: not the candidate, its hard links or the replay" {
	ln new/three twin
	publish --replay 'sh -c "echo x >new/four; echo x >$0/three; echo x >$0/more; rm $0/four"' new
	echo x >twin
	same "$(contents $CURRENT)" 'four three'
	prints_nothing find $CURRENT/ -type f \( -perm /222 -o -links +1 \)
}

# bats test_tags=quick
@test "publishers of one target take turns, and another target does not wait" {
	mkfifo gate
	background fuzz-corpus publish --root state --target t --replay 'sh -c "touch began; cat gate"' old
	first=$pid
	eventually test -e began
	background fuzz-corpus publish --root state --target t new
	eventually grep -qE -- "-> FLOCK +ADVISORY +WRITE +$pid " /proc/locks
	fuzz-corpus publish --root state --target t-other new
	: >gate
	wait "$first"
	wait "$pid"
	same "$(contents $HOME_OF_T/versions/1), $(contents $CURRENT)" 'one two, four three'
}

# bats test_tags=quick
@test "a signal ends the replay, and leaves the old version and nothing else" {
	publish old
	background fuzz-corpus publish --root state --target t --replay 'sh -c "echo $$ >replayer; exec sleep 600"' new
	eventually test -s replayer
	kill -TERM "$pid"
	status=0
	wait "$pid" || status=$?
	same "$status" 75
	not test -e "/proc/$(<replayer)"
	same "$(contents $CURRENT)" 'one two'
	nothing_is_stale
}

@test "cleaning up follows no link, and touches nothing of others" {
	inputs precious keep
	inputs $HOME_OF_T/versions/123-1 theirs
	inputs $HOME_OF_T/live queued
	mkdir -p state/staging/{corpus-t-abcdef/version,corpus-t-x-abcdef,t/run}
	for link in $HOME_OF_T/{versions/link,current.next,current.next-124-1} state/staging/corpus-t-{abcdef/link,ghijkl}; do
		ln -s "$PWD/precious" "$link"
	done
	ln -s "$PWD/$HOME_OF_T/versions/123-1" $CURRENT
	publish new
	same "$(names $HOME_OF_T), $(names $HOME_OF_T/versions)" '.lock current live versions, 1 123-1'
	same "$(names state/staging), $(contents $HOME_OF_T/live)" 'corpus-t-x-abcdef t, queued'

	ln -sfn "$PWD/precious" $CURRENT
	publish old
	same "$(names $HOME_OF_T/versions)" '1 2'
	rm -r $HOME_OF_T/versions && ln -s "$PWD/precious" $HOME_OF_T/versions
	run -1 publish new
	contains "$output" 'versions is a symbolic link'
	same "$(names precious) $(contents precious)" 'keep keep'
}

@test "root and a member of the state directory's group take turns, whatever the umask" {
	needs root setpriv
	elsewhere=$(mktemp -d)
	cp -r old new "$BUILD/bin/fuzz-corpus" "$elsewhere"
	cd "$elsewhere"
	chmod -R a+rX .
	install -d -m 2770 -o 65534 -g 65534 state
	umask 077
	publish old
	run -137 publish --replay 'sh -c "kill -KILL $PPID"' new
	for _ in 1 2; do
		run -0 setpriv --reuid 65534 --regid 65534 --clear-groups ./fuzz-corpus publish --root state --target t $CURRENT
		same "${#lines[@]}" 1
	done
	same "$(names $HOME_OF_T/versions): $(contents $CURRENT)" '2 3: one two'
	nothing_is_stale
}

@test "bad usage is refused before anything is made" {
	while IFS='#' read -r part arguments; do
		eval "run -2 fuzz-corpus publish $arguments"
		contains "$output" "$part"
	done <<-'END'
		--root#--target t new
		--target#--root state new
		--target cannot be '../t'#--root state --target ../t new
		one directory#--root state --target t old new
		--max-len cannot be '0'#--root state --target t --max-len 0 new
		--timeout cannot be 'soon'#--root state --target t --timeout soon new
		without a shell#--root state --target t --replay 'a | b' new
		open quote#--root state --target t --replay '"a' new
		needs a command#--root state --target t --replay '' new
	END
	not test -e state
}

# traced STRACE-OPTION...: publishes new. LeakSanitizer cannot work under a tracer.
traced() {
	ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -o trace "$@" fuzz-corpus publish --root state --target t new
}

@test "the inputs are synced before the version has its name, and that before the link" {
	needs strace
	publish old
	traced -y -e trace=syncfs,fsync,/^rename,/^symlink
	same "$(sed -nE 's/^(syncfs)\(.*/\1/p; s/^(fsync|rename|symlink).*\/([^/">]+)[">].* = 0$/\1 \2/p' trace | xargs)" \
		'syncfs rename 2 fsync versions symlink current.next rename current fsync t'
}

# In memory, since a sync of a busy disk for each of some hundred runs takes minutes.
prepare_sweep() {
	needs strace
	elsewhere=$(mktemp -d -p /dev/shm)
	cp -r old new "$elsewhere"
	cd "$elsewhere" || return
	publish old && publish old && mv state pristine
}

reset() {
	rm -rf state && cp -a pristine state
}

# Sets $whole to old or new, whichever current is. Then the next publisher has to recover.
check_and_recover() {
	local version files
	for version in "$HOME_OF_T"/versions/*; do
		diff -r "$version" old >/dev/null || diff -r "$version" new
	done
	whole=old
	diff -r $CURRENT old >/dev/null || whole=new
	diff -r $CURRENT $whole
	publish new >/dev/null
	files=("$HOME_OF_T"/versions/* "$HOME_OF_T"/current* state/staging/*)
	same "${#files[@]} ${files[*]:2}" "4 $CURRENT state/staging/*"
}

@test "killed at each of its system calls in turn, publish leaves one whole corpus" {
	# These change no file, so a kill at one of them leaves what a kill at the next other call does.
	local harmless='m(un)?map|mprotect|madvise|brk|p?read(64)?|readlink|lseek|close|fcntl|.*stat(at)?|get.*|rt_sig.*'
	prepare_sweep
	reset && traced
	declare -A kills=([old]=0 [new]=0)
	mapfile -t calls < <(sed -nE '2,$s/^([a-z0-9_]+)\(.*/\1/p' trace | sort -u | grep -vxE "$harmless")
	for call in "${calls[@]}"; do
		for ((nth = 1; ; nth++)); do
			echo "$call $nth"
			reset
			if traced -e "trace=$call" -e "inject=$call:signal=KILL:when=$nth" &>/dev/null; then break; else same $? 137; fi
			check_and_recover
			kills[$whole]=$((kills[$whole] + 1))
		done
	done
	((kills[old] > 30 && kills[new] > 5))
}

@test "whichever write fails, publish leaves one whole corpus, and claims no success" {
	prepare_sweep
	failures=0
	for call in write /^mkdir /^rename /^symlink syncfs fsync; do
		for ((nth = 1; ; nth++)); do
			reset
			run traced -e "trace=$call" -e "inject=$call:error=ENOSPC:when=$nth"
			grep -q INJECTED trace || break
			nothing_is_stale
			check_and_recover
			if ((status == 0)); then same "$whole" new; else same "$status" 1 && contains "$output" 'No space left'; fi
			failures=$((failures + status))
		done
	done
	((failures >= 10))
}
