#!/usr/bin/env bats
# rebuild-after. tests/system/update.bats has Docker's cache.
# shellcheck disable=SC2016,SC2154

load ../lib/campaign

setup() {
	needs git clang faketime
	campaign_setup
	git config --global user.name Upstream
	git config --global user.email upstream@example.org
	git init -q project
	cp "$DATA/update/parser.c" project
	# The module lies outside the checkout, as one that follows a branch does.
	echo '(void) 0;' >module
	executable project/build <<-'END'
		echo "${FUZZPIPE_NO_CACHE:-cached}" >>../builds
		sed "s|(void) 0;|$(<../module)|" parser.c >built.c && mkdir -p out &&
			clang -gdwarf-4 -O0 -fno-pie -no-pie -fsanitize=fuzzer -o out/parser built.c
	END
	git -C project add -A
	commit
	follow 'build: ./build, rebuild-after: 1d'
}

follow() {
	configure <<-END
		budget: {cpus: 2, helpers: 1}
		notify: [{command: [tee, -a, notices]}]
		sources: [{directory: project/out, checkout: project, $1}]
	END
}

commit() {
	git -C project commit -q --allow-empty -m change
}

# builds_at MINUTES [OPTION]...: updates with the clock that far ahead, and prints how it built, if it did.
builds_at() {
	: >builds
	ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 DONT_FAKE_MONOTONIC=1 \
		faketime -f "+$1m" fuzz-update --all "${@:2}" >&2 || echo failed
	cat builds
}

kept() {
	fuzz-update --list --json | jq -r .build | xargs
}

bug() {
	campaign-db bug show 1 --json | jq -r "$1"
}

@test "a nightly update rebuilds every night, even an hour early, and not in between" {
	same "$(builds_at 0)" 1
	prints_nothing builds_at 1200
	same "$(builds_at 1438)" 1
	same "$(builds_at $((1438 + 1380)))" 1
	# The program has not changed, but what it loads may have.
	same "$(kept)" '3 2'
	# The clock is put right.
	same "$(builds_at 0)" 1
}

@test "the time that a build takes does not count" {
	echo 'echo +10h >../clock' >>project/build
	git -C project commit -qam slow
	for now in +0 +1d; do
		echo $now >clock
		ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 DONT_FAKE_MONOTONIC=1 FAKETIME_NO_CACHE=1 \
			FAKETIME_TIMESTAMP_FILE=$PWD/clock faketime -f +0 env -u FAKETIME fuzz-update --all
	done
	same "$(xargs <builds)" '1 1'
}

@test "only a good build without the cache resets the age" {
	same "$(builds_at 0 --missing)" cached
	same "$(builds_at 0)" 1
	commit
	same "$(FUZZPIPE_NO_CACHE=1 builds_at 900)" cached
	same "$(builds_at 1000 --force)" cached
	prints_nothing builds_at 1440 --missing
	echo 'this is no C' >module
	same "$(builds_at 1440 | xargs)" 'failed 1'
	echo '(void) 0;' >module
	same "$(builds_at 1441)" 1
	prints_nothing builds_at 1442

	follow 'build: ./build'
	prints_nothing builds_at 99999
}

@test "a module's bug comes and goes at one revision, and nightly builds do not pile up" {
	builds_at 0
	echo 'abort();' >module
	builds_at 1440
	run -1 fuzzctl run parser --for 5m
	revision=$(git -C project rev-parse --short=12 HEAD)
	contains "$(fuzzctl bug show 1)" "came with   a rebuild of $revision"
	contains "$(jq -r .text notices)" "(came with a rebuild of $revision)"

	for night in 2 3 4 5; do
		echo "abort(); if (size == 99999$night) return -1;" >module
		builds_at $((night * 1440))
	done
	same "$(kept)" '6 5 2 1'

	echo '(void) 0;' >module
	builds_at $((6 * 1440))
	triaged --once
	same "$(bug .status)" fixed
}

@test "rebuild-after needs a time, and a command to run" {
	follow 'build: ./build, rebuild-after: nightly'
	run -78 fuzzctl update --all
	contains "$output" fuzzpipe.yaml:5 rebuild-after nightly
	follow 'rebuild-after: 1d'
	run -78 fuzzctl update --all
	contains "$output" 'rebuild-after has no command to run; add build:'
}
