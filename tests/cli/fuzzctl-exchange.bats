#!/usr/bin/env bats
# fuzzctl corpus import and export, on native targets.
# shellcheck disable=SC2154 # bats sets stderr, and background sets pid

load ../lib/campaign
load ../lib/corpus

LIVE=state/corpus/t/live

setup_file() {
	build_initial "$BATS_FILE_TMPDIR/fuzzer" clang
}

setup() {
	campaign_setup
	cp "$BATS_FILE_TMPDIR/fuzzer" .
	configure <<<'targets: {t: {command: [./fuzzer], max-len: 5}}'
	inputs $LIVE a22 a333
}

teardown() {
	end_background
}

counts() {
	fuzzctl corpus --json "$@" | jq -r '"\(.inputs) \(.added) \(.failed) \(.oversized)"'
}

@test "import keeps what adds coverage, and records what crashes" {
	inputs offer a1 a22 b22 '!1' c666666 && inputs offer/below b1 && inputs offer/.git c1
	same "$(counts import t offer)" '6 1 1 1'
	same "$(contents $LIVE), $(findings), $(names state/staging)" 'a22 a333 b1, crash:!1, '
	same "$(<"$LIVE/$(sha1 b1)")" b1
	run -0 --separate-stderr fuzzctl corpus import t offer
	same "$output, $(findings)" 'Imported 0 of 6 inputs into t; 1 failed, crash:!1'
}

@test "import takes archives, also for a target that has never run" {
	rm -r state
	inputs one a1 a22 && tar -czf one.tar.gz one
	inputs two b1 && zip -qr two.zip two
	same "$(counts import t one.tar.gz), $(counts import t two.zip), $(contents $LIVE)" '2 1 0 0, 1 1 0 0, a1 b1'
}

@test "an archive with a link, an absolute path, .. or too much is refused whole" {
	inputs . b1 c1
	ln -s b1 soft && ln c1 hard && mkfifo fifo && truncate -s 65M huge
	tar -cf soft.tar b1 soft && zip -qy soft.zip b1 soft && tar -cf hard.tar c1 hard && tar -cf fifo.tar b1 fifo
	tar -cPf absolute.tar b1 "$PWD/c1" && tar -cPf up.tar --transform 's,c1,in/../../c1,' b1 c1
	zip -q up.zip b1 "../${PWD##*/}/c1" && tar -czf huge.tgz b1 huge && head -c 100 huge.tgz >cut.tgz
	while read -r archive why; do
		run -1 fuzzctl corpus import t "$archive"
		contains "$output" "$archive" "$why"
	done <<-END
		soft.tar is a link
		soft.zip is a link
		hard.tar is a link
		fifo.tar is a special file
		absolute.tar has an absolute path
		up.tar has '..' in its path
		up.zip has '..' in its path
		huge.tgz is larger than 64
		cut.tgz cannot unpack
		absent.zip No such file
	END
	same "$(contents $LIVE), $(names state/staging)" 'a22 a333, '
}

@test "an archive of too many bytes or members is refused before any is written" {
	needs strace
	inputs . b1
	truncate -s 64M hole{1..65}
	tar -cSf bytes.tar b1 hole*
	# Streams of gzip can be joined, and so can tar's members.
	touch empty && tar -c empty | head -c 512 >members
	for _ in {1..10}; do cat members members >twice && mv twice members; done
	gzip members
	{ tar -c b1 | head -c 1024 | gzip && yes members.gz | head -n 977 | xargs cat; } >count.tgz

	# Were b1 written, this would be its name.
	for archive in 'bytes.tar:4' 'count.tgz:1000000 inputs'; do
		run -1 strace -f --seccomp-bpf -o calls -e trace=linkat,renameat,renameat2 \
			env ASAN_OPTIONS=detect_leaks=0 fuzzctl corpus import t "${archive%:*}"
		contains "$output" "in ${archive%:*} is past the limit of ${archive#*:}"
		never_prints "$(sha1 b1)" cat calls
	done
	same "$(contents $LIVE), $(names state/staging)" 'a22 a333, '
}

@test "export writes a minimised corpus without crashes, named by content, and changes no other" {
	inputs $LIVE b1 '!1'
	umask 027
	same "$(counts export t out/t)" '4 2 1 0'
	same "$(names out/t)" "$(printf '%s\n' "$(sha1 a22)" "$(sha1 b1)" | sort | xargs)"
	same "$(stat -c %a out/t "out/t/$(sha1 b1)" | xargs), $(contents out/t)" '750 640, a22 b1'
	same "$(contents $LIVE), $(findings), $(names state/corpus/t/versions)" '!1 a22 a333 b1, crash:!1, '
}

@test "a second export adds only new coverage, and removes nothing" {
	inputs out a4444 '!1'
	inputs $LIVE b1
	run -0 --separate-stderr fuzzctl corpus export t out
	contains "$stderr" "already holds an input that fails; remove the one with the SHA-1 $(sha1 '!1')"
	same "$(contents out)" '!1 a4444 b1'
}

@test "import and export say what they lack" {
	for arguments in 'import t' 'export t' 'export --all t out' 'import t a b'; do
		# shellcheck disable=SC2086
		run -2 fuzzctl corpus $arguments
	done
	run -78 fuzzctl corpus export tt out
	mkdir empty && touch file
	run -1 fuzzctl corpus import t empty
	contains "$output" 'empty holds no input'
	run -1 fuzzctl corpus export t file
	contains "$output" 'file: Not a directory'
	rm $LIVE/*
	run -1 fuzzctl corpus export t out
	contains "$output" 'no input to export'
	not test -e out
}

@test "a running libFuzzer takes up what was imported, and spends no retry" {
	build_locks locks clang
	configure <<<'targets: {locks: {command: [./locks]}}'
	keys offer '' 1 2 3 4 5 6 7 8
	background fuzzctl run locks
	eventually holds 1 '.coverage_edges > 0'
	before=$(field 1 .coverage_edges)
	fuzzctl corpus import locks offer
	eventually holds 1 ".coverage_edges >= $before + 8 and .attempts[0].reason == \"reloaded\" and .retry_count == 0"
}

@test "a running AFL++ takes up what was imported, and what it has found is exported" {
	export AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1
	queue=state/campaigns/1/engine/default/queue
	build_locks locks afl-clang-fast
	configure <<<'targets: {locks: {command: [./locks], engine: aflpp}}'
	background fuzzctl run locks
	eventually compgen -G "$queue/*src:*"
	fuzzctl corpus export locks out
	prints_nothing find state/corpus/locks/live -type f -size +7c
	[[ -n $(find out -type f -size +7c) ]]

	keys offer '' 1 2 33
	same "$(counts import locks offer), $(findings)" "3 2 1 0, crash:$(key 33)"
	eventually grep -qsr "$(key 2)" $queue
	eventually holds 1 '.attempts[0].reason == "reloaded" and .state == "running" and .retry_count == 0'
}
