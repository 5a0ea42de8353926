#!/usr/bin/env bats
# crashwatch: what it reports, and how it starts and ends.
# shellcheck disable=SC2154,SC2034
# bats file_tags=quick

load ../lib/common
load ../lib/crashwatch

@test "an event has the time, absolute path, kind, size and SHA-256" {
	printf abc >crash/oom-1
	run -0 --separate-stderr crashwatch --once ./crash/
	same "$(jq -c 'del(.time)' <<<"$output")" \
		"{\"event\":\"artifact\",\"path\":\"$PWD/crash/oom-1\",\"kind\":\"oom\",\"size\":3,\"sha256\":\"$(sha256sum <crash/oom-1 | cut -c-64)\"}"
	date -d "$(jq -er .time <<<"$output")"
	same "$stderr" ""
}

@test "a file in AFL++'s hangs/ is a timeout" {
	mkdir hangs
	echo a >crash/id:000000,sig:06
	echo b >hangs/id:000000,src:000002
	same "$(crashwatch --once crash hangs | jq -r .kind)" $'crash\ntimeout'
}

@test "an empty input is an artifact" {
	watch crash
	: >crash/empty
	eventually has_reported empty:0
	stop
	crashwatch --once crash >events
	same "$(reports)" empty:0
}

@test "links, FIFOs, directories, notes and temporaries are no artifacts" {
	echo secret >outside
	watch crash
	ln -s ../outside crash/link
	mkfifo crash/fifo
	mkdir crash/directory
	for name in directory/inner README.txt HONGGFUZZ.REPORT.TXT .hidden a.tmp a.part a~; do
		echo text >"crash/$name"
	done
	catch_up
	stop
	prints_nothing reports
	prints_nothing cat messages
	crashwatch --once crash >events
	prints_nothing reports
}

@test "any name stays one line of text" {
	local odd=$'a"\n\e[31m\\' binary=$'b\xff'
	echo 1 >"crash/$odd"
	echo 2 >"crash/$binary"
	run -0 crashwatch --once crash
	same "${#lines[@]}" 2
	lacks "$output" $'\e'
	same "$(jq -r '.path, .path_base64' <<<"${lines[0]}")" "$PWD/crash/$odd"$'\nnull'
	same "$(jq -r .path_base64 <<<"${lines[1]}" | base64 -d)" "$PWD/crash/$binary"
}

@test "a file is reported again only when its content changes" {
	printf one >crash/a
	watch crash
	printf one >crash/a
	touch crash/a
	chmod 600 crash/a
	catch_up
	same "$(reports)" a:3
	printf two >crash/a
	eventually has_reported "a:3 a:3"
	stop
	same "$(reports)" "a:3 a:3"
}

@test "a file that has gone is forgotten" {
	printf one >crash/a
	watch crash
	rm crash/a
	printf one >crash/a
	eventually has_reported "a:3 a:3"
}

@test "a directory under several names is reported once" {
	ln -s crash alias
	printf old >crash/a
	watch crash crash/ alias
	printf new >alias/b
	catch_up
	stop
	same "$(reports)" "a:3 b:3"
}

@test "--new-only passes over old files until their content changes" {
	printf old | tee crash/a >crash/b
	watch --new-only crash
	printf old >crash/a
	printf newer >crash/b
	printf new >crash/c
	stop
	same "$(reports)" "b:5 c:3"
}

@test "--new-only reports a file that was half written at the start" {
	exec 5>crash/a
	printf half >&5
	watch --new-only crash 5>&-
	printf half >&5
	exec 5>&-
	eventually has_reported a:8
}

@test "SIGTERM makes a last scan" {
	printf old >elsewhere
	ln elsewhere crash/a
	watch crash
	printf unseen >elsewhere # raises no event in crash/
	stop
	same "$(reports)" "a:3 a:6"
}

@test "the end does not wait for ever for a writer" {
	exec 5>crash/open
	printf half >&5
	printf whole >crash/closed
	crashwatch --once crash >events 2>messages
	same "$(reports)" closed:5
	same "$(<messages)" "crashwatch: leaving out $PWD/crash/open: it is still being written"
}

@test "a huge file holds up neither the others nor the end, and takes no memory" {
	watch crash
	local before
	before=$(awk '/^VmHWM/ { print $2 }' "/proc/$watcher/status")
	truncate -s 1T crash/huge
	printf small >crash/small
	eventually has_reported small:5
	eventually grep -Eq '^rchar: [0-9]{9}' "/proc/$watcher/io"
	(($(awk '/^VmHWM/ { print $2 }' "/proc/$watcher/status") < before + 16 * 1024))
	stop
	same "$(<messages)" "crashwatch: leaving out $PWD/crash/huge: no time is left to read it all"
}

@test "a large file gets the right digest" {
	seq 500000 >crash/large
	same "$(crashwatch --once crash | jq -r .sha256)" "$(sha256sum <crash/large | cut -c-64)"
}

@test "it sets no timer but the rescan's while idle" {
	printf old >crash/a
	trace -e 'trace=/^p?poll$'
	watch crash
	# A day, less the moment that has passed, in poll's milliseconds or ppoll's seconds.
	eventually grep -Eq ', 3, (86[34][0-9]{5}|\{tv_sec=86[34][0-9]{2},)' calls
}

@test "it exits 1 when its reader goes, even while idle" {
	mkfifo events
	exec 5<>events
	watch crash 5>&-
	exec 5>&-
	local status=0
	wait "$watcher" || status=$?
	same "$status $(<messages)" "1 crashwatch: cannot write the output: Broken pipe"
}

@test "it exits 1 when its output is full or closed" {
	echo a >crash/a
	run -1 sh -c 'crashwatch crash >/dev/full'
	same "$output" "crashwatch: cannot write the output: No space left on device"
	run -1 sh -c 'crashwatch crash >&-'
	same "$output" "crashwatch: cannot write the output: Bad file descriptor"
}

@test "an unreadable file is named once, and reported when it can be read" {
	drop_privileges
	(umask 777 && printf abc >crash/a)
	run -1 "${WRAPPER[@]}" crashwatch --once crash
	watch crash
	touch crash/a
	catch_up
	chmod 644 crash/a
	eventually has_reported a:3
	same "$(<messages)" "crashwatch: cannot read $PWD/crash/a: Permission denied"
}

@test "what is no directory is refused, and with --once so is a missing one" {
	echo a >crash/a
	run -1 crashwatch crash/a
	same "$output" "crashwatch: cannot read the directory $PWD/crash/a: Not a directory"
	run -1 --separate-stderr crashwatch --once missing crash
	same "$stderr" "crashwatch: cannot read the directory $PWD/missing: No such file or directory"
	contains "$output" "$PWD/crash/a"
}

@test "bad usage exits 2" {
	run -2 crashwatch
	contains "$output" "name a directory"
	run -2 crashwatch ""
	contains "$output" "is empty"
	run -2 crashwatch --rescan 0 crash
	contains "$output" "from 10ms to 1d, not '0'"
	run -2 crashwatch --twice crash
	contains "$output" "unknown option '--twice'"
}
