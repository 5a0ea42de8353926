#!/usr/bin/env bats
# crashwatch on another user's files, which takes root to set up.

load ../lib/common
load ../lib/crashwatch

@test "another user's file, which gives no lease, waits for its close" {
	needs root setpriv
	drop_privileges
	watch crash
	pause
	exec 5>crash/a
	chown nobody crash/a
	printf half >&5
	touch -cd '10 seconds ago' crash/a # past the quiet period; with -c it opens nothing
	resume
	catch_up
	prints_nothing reports
	printf half >&5
	exec 5>&-
	eventually has_reported a:8
}

@test "another user's file that was not seen being written waits for a quiet period" {
	needs root setpriv
	drop_privileges
	printf abc >crash/a
	chown nobody crash/a
	watch crash
	eventually has_reported a:3
	(($(date -d "$(jq -r .time events)" +%s%3N) - $(date -r crash/a +%s%3N) >= 1999))
}
