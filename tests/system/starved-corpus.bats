#!/usr/bin/env bats
# A merge on a host that has next to no CPU for it.

load ../lib/box
load ../lib/corpus

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	box_up
}

teardown() {
	box_down
}

@test "a starved import takes a slow input for neither a hang nor a broken target" {
	mkdir files
	clang -O0 -fsanitize=fuzzer -o files/fuzzer "$DATA/corpus/laborious.c"
	inputs files/offer a1 a22 b1 l1
	copy_in files /srv/t .
	box chmod -R a+rX /srv/t
	configure <<<'targets: {t: {command: [/srv/t/fuzzer, -timeout=1]}}'

	began=$SECONDS
	run -0 box systemd-run -q --wait --pipe -p CPUQuota=4% fuzzctl corpus import t /srv/t/offer
	same "$output" 'Imported 3 of 4 inputs into t'
	same "$(box sh -c "awk 1 $STATE/corpus/t/live/* | sort | xargs")" 'a1 b1 l1'
	prints_nothing box campaign-db crashes --json
	# The quota has held: l1 alone takes longer than four times its timeout.
	((SECONDS - began >= 6))
}
