#!/usr/bin/env bats
# What a replay sees in a real container, under a real memory limit, and under sudo.

load ../lib/box
load ../lib/replay

setup() {
	enter_scratch
	build_faults faults clang -fsanitize=fuzzer,undefined
}

teardown() {
	box_down
}

# An image with the target, a corpus and a launcher. Each service starts the target in another way.
build_faults_image() {
	"$EXAMPLES/compose/pack-rootfs" faults rootfs.tar
	copy_in . /srv/faults rootfs.tar
	put /srv/faults/launcher <<-'END'
		[ "$1" = faults ] && shift && exec /app/fuzzer "$@"
	END
	put /srv/faults/Dockerfile <<-'END'
		FROM scratch
		ADD rootfs.tar /
		COPY launcher /app/
		COPY launcher /app/old/input
		ENV ASAN_SYMBOLIZER_PATH=/bin/addr2line UBSAN_OPTIONS=external_symbolizer_path=/bin/addr2line
		WORKDIR /app
	END
	put /srv/faults/compose.yaml <<-'END'
		services:
		  direct: {image: faults, command: ./fuzzer -timeout=1 -close_fd_mask=3 old, user: "1234"}
		  launched: {image: faults, command: env MODE=x sh launcher faults old}
		  script:
		    image: faults
		    entrypoint: [sh, -c, "exec /app/fuzzer old -close_fd_mask=3 -artifact_prefix=/crash/ /app/old"]
		  small: {image: faults, command: ./fuzzer}
	END
	box docker build -q -t faults /srv/faults
}

boot_with_containers() {
	box_up_after build_faults_image --docker
	configure <<<'{sources: [{compose: /srv/faults}], targets: {small: {memory: 100M}}}'
}

# title_in_box WORD COMMAND...: what fuzz-triage, as the end of that command, makes of the input.
title_in_box() {
	printf %s "$1" | put /srv/input
	title_by box "${@:2}"
}

# title_of WORD TARGET
title_of() {
	title_in_box "$1" fuzz-triage replay --runs 1 /srv/input -- fuzz-exec "$2"
}

@test "a container's replay keeps its words, its unflushed output and its own status, and a hang has a place" {
	boot_with_containers
	for target in direct launched script; do
		contains "$(title_of say $target)" 'in say_and_abort'
		contains "$(jq -r .report event)" 'Running 1 inputs' $'never flushed\n'
	done
	contains "$(title_of overflow launched)" 'undefined behaviour' 'in scale'
	contains "$(title_of 'exit 75' direct)" 'exit status 75'
	contains "$(title_of 'exit 255' direct)" 'exit status 255'
	contains "$(title_of rows direct)" timeout 'in wait_for_rows'
	contains "$(title_of devour small)" out-of-memory
	contains "$(jq -r .report event)" 'fuzz-triage: the run ended: out of memory'
	eventually nothing_is_left
}

@test "a replay that is stopped leaves no container, even where Docker is slow to remove it" {
	boot_with_containers
	put /srv/slow-docker <<-'END'
		#!/bin/sh
		[ "$1" != rm ] || sleep 7
		exec docker "$@"
	END
	box chmod 755 /srv/slow-docker
	configure <<<'{sources: [{compose: /srv/faults}], docker: /srv/slow-docker}'
	printf rows | put /srv/input
	box systemd-run -q --unit replay -p KillMode=mixed fuzz-triage replay --budget 1h /srv/input -- fuzz-exec --budget 1h small
	eventually box sh -c 'docker ps -q | grep -q .'
	box systemctl stop replay
	prints_nothing box sh -c "docker ps -aq && ls -A $STATE/staging"
}

@test "a container's dictionary is read whatever ends its lines, in a mount or in the image" {
	boot_with_containers
	printf '# SQL\r"SELECT"\r"FROM"\r"WHERE"\r' | put /srv/faults/words/sql
	put /srv/faults/Dockerfile <<<$'FROM faults\nCOPY words /app/baked'
	box docker build -q -t worded /srv/faults
	put /srv/faults/compose.yaml <<-'END'
		services:
		  folder: {image: worded, command: ./fuzzer -runs=0 -dict=/words/sql, volumes: ["./words:/words"], user: "1234"}
		  file: {image: worded, command: ./fuzzer -runs=0 -dict=/sql.dict, volumes: ["./words/sql:/sql.dict:ro"]}
		  baked:
		    image: worded
		    environment: {WORDS: baked/sql}
		    entrypoint: [sh, -c, "exec /app/fuzzer -runs=0 -artifact_prefix=/crash/ $${WORDS:+-dict=$$WORDS}"]
	END
	configure <<<'sources: [{compose: /srv/faults}]'
	for target in folder file baked; do
		box fuzzctl run $target
		contains "$(box fuzzctl logs $target)" 'Dictionary: 3 entries'
	done
	same "$(box wc -l /srv/faults/words/sql)" '0 /srv/faults/words/sql'
	eventually nothing_is_left
}

has_report() {
	box sh -c "grep -qs 'in read_header\|SEGV' $STATE/campaigns/$1/reports/crash-*"
}

@test "the reports of a container's fork workers reach us, and are ours to remove" {
	boot_with_containers
	configure <<<'{sources: [{compose: /srv/faults}], budget: {helpers: 0}}'
	id=0
	for target in launched script; do
		box fuzzctl start $target --keep-going --env ANY_BYTE=read
		id=$((id + 1))
		eventually has_report $id
		box fuzzctl stop $target
		box setpriv --reuid=fuzzpipe --regid=fuzzpipe --init-groups rm -r "$STATE/campaigns/$id/reports"
	done
	eventually nothing_is_left
}

@test "a replay that the kernel kills for memory is a bug, with or without fuzz-exec" {
	box_up
	copy_in . /srv faults
	configure <<<'targets: {t: {command: [/srv/faults]}}'
	limited=(systemd-run -q --scope -p MemoryMax=150M -p MemorySwapMax=0 -p OOMPolicy=continue fuzz-triage replay --runs 1 --target t /srv/input --)
	for command in 'fuzz-exec t' /srv/faults; do
		# shellcheck disable=SC2086 # its words
		contains "$(title_in_box devour "${limited[@]}" $command)" out-of-memory
		same "$(jq -r '"\(.kind) \(.weak)"' event)" 'oom false'
		contains "$(jq -r .report event)" 'fuzz-triage: the run ended: out of memory'
	done
}

@test "root's triage and repro run the target as the user fuzzpipe" {
	box_up
	copy_in . /srv faults
	put /srv/who <<-'END'
		#!/bin/sh
		echo "running as $(id -un)"
		exec /srv/faults "$@"
	END
	box chmod 755 /srv/who
	configure <<<'{targets: {t: {command: [/srv/who], env: {ANY_BYTE: first}}}, budget: {helpers: 0}}'
	box fuzzctl start t --retries 0
	eventually holds 1 '.state == "failed"'
	configure <<<'targets: {t: {command: [/srv/who], env: {ANY_BYTE: first}}}'
	box fuzzctl triage
	run ! box fuzzctl repro 1
	same "$(grep -o 'running as .*' <<<"$output" | sort -u)" 'running as fuzzpipe'
	contains "${output#*\$ fuzz-exec}" 'running as fuzzpipe'
	contains "$(box fuzzctl bug show 1 --full)" 'running as fuzzpipe'
	same "$(box stat -c %U "$STATE/staging")" fuzzpipe
}
