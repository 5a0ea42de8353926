#!/usr/bin/env bats
# The checks on which the other system tests rely can fail.

load ../lib/box

teardown() {
	box_down
}

# is_noticed PART: something is left, and its line has that part.
is_noticed() {
	not nothing_is_left && contains "$(leftovers)" "$1"
}

@test "nothing_is_left fails for each sort of leftover, for a probe that fails, and for a host that is gone" {
	box_up --docker
	eventually nothing_is_left

	for path in "$STATE/campaigns/1/tmp" "$STATE/staging/copy" /run/fuzzpipe/1.fifo "$TEXTFILE/fuzz@1.prom"; do
		put "$path" <<<planted
		is_noticed "${path##*/}"
		box rm "$path"
	done
	box systemd-run -q -u sleeper -p Type=exec -p User=fuzzpipe sleep infinity
	is_noticed 'sleep infinity'
	box systemctl stop sleeper
	put /etc/systemd/system/fuzz@planted.service <<<$'[Service]\nExecStart=sleep infinity'
	box systemctl start fuzz@planted
	is_noticed fuzz@planted.service
	box systemctl stop fuzz@planted
	box tar -c -C /srv toys/five.dict | box docker import - empty
	container=$(box docker create --network none empty /absent)
	is_noticed "${container:0:12}"
	box docker rm "$container"
	nothing_is_left

	for probe in pgrep systemctl docker find ls; do
		box install /dev/stdin "/usr/local/bin/$probe" <<<$'#!/bin/sh\nexit 3'
		not nothing_is_left
		box rm "/usr/local/bin/$probe"
	done
	nothing_is_left

	"$BOX_TOOL" cut "$BOX"
	not nothing_is_left
	not box_not false
	"$BOX_TOOL" up "$BOX"
}
