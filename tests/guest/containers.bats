#!/usr/bin/env bats
# Debian's Docker with its own settings, under which systemd makes each container's cgroup.

load ../lib/box

setup() {
	box_up_after build_roundtrip --docker
}

build_roundtrip() {
	build_image roundtrip
}

teardown() {
	box_down
}

@test "the kernel holds a container to its limits, and a stop leaves nothing" {
	same "$(box docker info -f '{{.CgroupDriver}} {{.CgroupVersion}}')" 'systemd 2'
	configure <<<'{sources: [{compose: /srv/compose/docker-compose.yml}], budget: {helpers: 0}}'
	box fuzzctl start roundtrip --cpus 0.5 --memory 1G --tasks 99
	eventually holds 1 '.executions > 0'
	cgroup=$(engine_cgroup /app/fuzzer)
	contains "$cgroup" "/docker-$(containers)"
	has_limits "$cgroup" '50000 100000' $((1 << 30)) 99
	is_held_to "$cgroup" 50
	holds 1 .limits_enforced
	eventually box grep -qE '^fuzz_cpu_seconds_total.* [1-9]' "$TEXTFILE/fuzzpipe.prom"

	box systemctl stop fuzz@roundtrip
	prints_nothing containers
	box_not pgrep -f /app/fuzzer
	box test ! -e "$cgroup"
	eventually nothing_is_left
}

# Not the example's own crash, whose triage asks each module in a container of its own.
@test "a container's crash becomes a bug" {
	put /srv/plain/compose.yaml <<-'END'
		services:
		  direct:
		    image: fuzzpipe-example:roundtrip
		    entrypoint: [/toys/steady, -artifact_prefix=/data/crash/, /data/corpus]
		    volumes: [./data:/data, /srv/toys:/toys:ro]
	END
	configure <<<'{sources: [{compose: /srv/plain/compose.yaml}], defaults: {memory: 1G, retries: 0}, budget: {helpers: 1}}'
	echo -n 'open sesame' | put /srv/plain/data/corpus/bad
	box mkdir /srv/plain/data/crash
	box systemctl start fuzz@direct
	eventually holds 1 '.attempts[0].reason == "finding" and .crash_count == 1'
	eventually bugs_hold 'length == 1'
	contains "$(box fuzzctl bug show 1)" is_password
}

@test "the kernel's kill of a container for its memory is reported, as far as Docker notices it" {
	add_greedy_targets
	put /srv/plain/compose.yaml <<-'END'
		services:
		  glutton:
		    image: fuzzpipe-example:roundtrip
		    entrypoint: [/bin/sh, /glutton, -artifact_prefix=/crash/]
		    volumes: [/srv/glutton:/glutton:ro, /usr/bin/dd:/bin/dd:ro]
	END
	configure <<<'{sources: [{compose: /srv/plain/compose.yaml}], budget: {helpers: 0}}'
	box fuzzctl start glutton --memory 100M --retries 0
	eventually holds 1 '.state == "failed"'
	kernel_killed_in 'docker-[0-9a-f]+.scope'
	holds 1 '.attempts[0].exit_status == 137 and .crash_count == 0'

	# systemd may remove the cgroup before Docker has read its count of kills.
	events=$(box docker events --since 1h --until 0s --filter event=oom --filter event=die --format '{{.Action}}')
	if ! holds 1 '.attempts[0].reason == "oom_killed"'; then
		lacks "$events" $'oom\ndie'
		contains "$(field 1 .detail)" 'perhaps at its memory limit of 100.0M'
	fi
	eventually nothing_is_left
}
