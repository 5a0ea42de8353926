#!/usr/bin/env bats
# fuzzwatch on work that a cgroup holds back. That takes root, and a box with a systemd of its own.

load ../lib/common

setup() {
	needs root unshare nsenter /lib/systemd/systemd
	enter_scratch
	BOX=$PWD/box
}

teardown() {
	[[ ! -e ${BOX-}/log ]] || "$TOP/tests/lib/systemd-box" down "$BOX"
}

box() {
	"$TOP/tests/lib/systemd-box" run "$BOX" env -C / "$@" 3>&-
}

@test "work under a quota, or in a freezer, is inconclusive" {
	cc -O1 -pthread -o work "$DATA/fuzzwatch/work.c"
	"$TOP/tests/lib/systemd-box" up "$BOX"
	tar -c -C "$BUILD/bin" fuzzwatch -C "$PWD" work -C "$DATA/fuzzwatch" frozen | box tar -C /srv -x

	run -75 box systemd-run -q --wait -p CPUQuota=10% /srv/fuzzwatch 500ms /srv/work spin 1
	for freezer in v1 v2; do
		run -75 box /srv/fuzzwatch 400ms /srv/frozen "$freezer"
	done
}
