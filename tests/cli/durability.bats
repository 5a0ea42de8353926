#!/usr/bin/env bats
# What a power cut would leave, read from the order of system calls: no row may outlive its artifact.

load ../lib/common

setup() {
	needs strace
	enter_scratch
	cd -P . || return
	export FUZZPIPE_CONFIG=$PWD/fuzzpipe.yaml
	# LeakSanitizer cannot trace a process that is traced already.
	ASAN_OPTIONS+=:detect_leaks=0
	cat >fuzzpipe.yaml <<-END
		state: state
		targets:
		  toy: {command: [$EXAMPLES/toys/steady], sandbox: false, retries: 0, memory: 512M}
	END
}

teardown() {
	end_background
}

traced() {
	strace -o trace -y -s 8192 -e trace=mkdir,fsync,fdatasync,pwrite64,fcntl "$@"
}

# story ARTIFACT: what was done up to the end of the transaction that stored it, a step a line.
story() {
	awk -v hash="$(sha256sum <"$1" | cut -c -64)" -v here="$PWD/" '
		function path(text) {
			match(text, /[<"][^>"]*/)
			return substr(text, RSTART + 1 + length(here), RLENGTH - 1 - length(here))
		}
		/^mkdir.* = 0$/ { print "make", path($0) }
		/^f(data)?sync.* = 0$/ && (written || !/fuzzpipe\.db/) { print "sync", path($0) }
		/^pwrite64.*fuzzpipe\.db/ && index($0, hash) && !written++ { print "write the row" }
		/^fcntl.*-shm>.*F_UNLCK/ && written { print "unlock"; exit }' trace
}

# ends_safely ARTIFACT
ends_safely() {
	same "$(story "$1" | tail -n 5)" "sync $1
sync ${1%/*}
write the row
sync state/fuzzpipe.db-wal
unlock"
}

@test "crashwatch | campaign-db ingest syncs an artifact and its directory, and then commits its row" {
	mkdir found
	echo 'an input' >found/crash-1
	crashwatch --once found | traced campaign-db ingest --target toy
	same "$(campaign-db crashes --json | jq -r .path)" "$PWD/found/crash-1"
	ends_safely found/crash-1
}

@test "the launcher does the same for an artifact that no reader has seen, and syncs the directories that it makes" {
	mkdir -p state/corpus/toy/live
	echo -n 'open sesame' >state/corpus/toy/live/planted
	background budgetd
	run -1 traced fuzz-launch toy

	artifact=$(echo state/campaigns/1/artifacts/crash-*)
	same "$(campaign-db crashes --json | jq -r .path)" "$PWD/$artifact"
	ends_safely "$artifact"
	for made in state/campaigns state/campaigns/1 state/campaigns/1/artifacts; do
		contains "$(story "$artifact")" "make $made"$'\n'"sync ${made%/*}"$'\n'
	done
}

@test "an artifact that was cut short, and that a later attempt writes in full, is recorded in full" {
	cat >engine <<-END
		#!/bin/sh
		echo 'INFO: Seed: 1' && cp $PWD/input $PWD/state/campaigns/1/artifacts/crash-1 && exit 1
	END
	chmod +x engine
	echo "  cut: {command: [$PWD/engine], sandbox: false, retries: 1, memory: 512M}" >>fuzzpipe.yaml
	background budgetd
	: >input
	run -75 fuzz-launch cut
	echo 'an input' >input
	run -1 fuzz-launch cut
	same "$(campaign-db crashes --json | jq .size | xargs)" '9 0'
}
