#!/usr/bin/env bats
# crashwatch: the traps of inotify.
# shellcheck disable=SC2154
# bats file_tags=quick

load ../lib/common
load ../lib/crashwatch

@test "a file that is open for writing waits for its close, however old" {
	watch crash
	exec 5>crash/a
	printf half >&5
	touch -d '1 hour ago' crash/a # which also closes it once
	catch_up
	prints_nothing reports
	printf half >&5
	exec 5>&-
	eventually has_reported a:8
}

@test "a file that was half written before the start waits too" {
	exec 5>crash/a
	printf half >&5
	watch crash 5>&-
	catch_up
	printf half >&5
	exec 5>&-
	eventually has_reported a:8
}

@test "a libFuzzer name proves a file whole while it is still open" {
	name=$(libfuzzer_name crash halfhalf)
	watch crash
	exec 5>"crash/$name"
	printf half >&5
	catch_up
	printf half >&5
	eventually has_reported "$name:8"
}

@test "a file that belies its libFuzzer name is reported, but only after a quiet period" {
	name=$(libfuzzer_name crash halfhalf)
	watch crash
	printf half >"crash/$name"
	eventually has_reported "$name:4"
	(($(date -d "$(jq -r .time events)" +%s%3N) - $(date -r "crash/$name" +%s%3N) >= 1999))
}

@test "a file that is renamed into place is reported under its last name" {
	watch crash
	printf 1 >outside
	mv outside crash/a
	printf 22 >crash/b.tmp
	mv crash/b.tmp crash/b
	eventually has_reported "a:1 b:2"
	printf 333 >outside
	mv outside crash/a
	eventually has_reported "a:1 a:3 b:2"
}

@test "a hard link is reported" {
	printf abc >outside
	watch crash
	ln outside crash/a
	eventually has_reported a:3
}

@test "a file that goes before it is examined is passed over in silence" {
	watch crash
	pause
	printf abc >crash/a
	rm crash/a
	resume
	catch_up
	prints_nothing reports
	prints_nothing cat messages
}

@test "an overflow of the queue loses and doubles nothing" {
	printf old >crash/old
	watch crash
	pause
	# The kernel merges an event only with the one just before it, so two files in turn fill the queue.
	awk -v count="$(</proc/sys/fs/inotify/max_queued_events)" \
		'BEGIN { while (count-- >= 0) { file = "crash/." count % 2; print "" >file; fflush(file) } }'
	printf lost >crash/new
	resume
	eventually has_reported "new:4 old:3"
	catch_up
	same "$(reports)" "new:4 old:3"
}

@test "a burst of files is reported once each" {
	watch crash
	seq 3000 | split -l 1 -a 4 - crash/
	stop
	same "$(jq -r .path events | sort)" "$(find "$PWD/crash" -type f | sort)"
}

@test "a directory that is moved away and replaced is followed by its path" {
	watch crash
	mv crash crash.old
	mkdir crash
	printf old >crash.old/a
	printf new >crash/b
	eventually has_reported b:3
	catch_up
	same "$(reports)" b:3
}

@test "a directory that is replaced by a copy is not reported again" {
	printf old >crash/a
	watch crash
	pause
	cp -r crash copy
	printf new >copy/b
	mv crash crash.old
	mv copy crash
	resume
	catch_up
	eventually has_reported "a:3 b:3"
}

@test "a directory that is deleted and made again is followed, even while the old one is in use" {
	watch crash
	exec 5<crash
	rmdir crash
	mkdir crash
	printf new >crash/a
	eventually has_reported a:3
}

@test "a directory is awaited, with its parents" {
	watch x/y/z
	same "$(<messages)" "crashwatch: waiting for $PWD/x/y/z to appear"
	for directory in x x/y x/y/z; do
		mkdir $directory
		eventually is_asleep
	done
	printf 1 >x/y/z/a
	eventually has_reported a:1
	rm -r x
	mkdir -p x/y/z
	printf 22 >x/y/z/b
	eventually has_reported "a:1 b:2"
}

@test "a replaced ancestor is noticed" {
	mkdir -p x/y/z new/y/z
	printf abc >new/y/z/a
	watch x/y/z
	mv x old
	mv new x
	eventually has_reported a:3
}

@test "a symbolic link on the way is followed anew when it changes" {
	mkdir -p one/y/z two/y/z
	printf abc >two/y/z/a
	ln -s one x
	watch x/y/z
	ln -sfn two x
	eventually has_reported a:3
}

@test "replaced directories leave no watches behind" {
	watches() { cat "/proc/$watcher"/fdinfo/* 2>/dev/null | grep -c '^inotify'; }
	watch crash
	local before
	before=$(watches)
	for round in 1 2 3; do
		mv crash old$round
		mkdir crash
		catch_up
	done
	eventually is_asleep
	same "$(watches)" "$before"
}

@test "a directory and its parent can be watched together" {
	watch crash/inner crash
	mkdir crash/inner
	printf 1 >crash/inner/a
	eventually has_reported a:1
	printf 22 >crash/b
	eventually has_reported "a:1 b:2"
}

@test "the timer finds a change that raises no event" {
	printf old >elsewhere
	ln elsewhere crash/a
	watch --rescan 50ms crash
	eventually has_reported a:3
	printf unseen >elsewhere
	eventually has_reported "a:3 a:6"
}

@test "without watches it warns once, and scans" {
	trace -e inject=inotify_add_watch:error=ENOSPC
	watch crash
	eventually test -s messages
	printf abc >crash/a
	eventually has_reported a:3
	same "$(wc -l <messages)" 1
	contains "$(<messages)" fs.inotify.max_user_watches
}
