#!/usr/bin/env bats
# A Compose service as a unit, on Debian's Podman. No Docker daemon runs.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; scripts for the shell in the box

load ../lib/box
load ../lib/doctor

DATA_DIR=/srv/compose/docker
PODMAN='podman --url unix:///run/podman/podman.sock'

setup() {
	needs podman catatonit
	box_up_after build_with_podman
	use_source 'compose: /srv/compose'
}

build_with_podman() {
	pace_compose
	box podman build -q --network none -t fuzzpipe-example:roundtrip --build-arg FUZZ=roundtrip /srv/compose &>/dev/null
	box systemctl -q enable podman.socket
}

teardown() {
	box_down
}

# use_source SOURCE [HELPERS]
use_source() {
	configure <<<"{docker: $PODMAN, sources: [{$1}], budget: {cpus: 4, helpers: ${2:-0}}}"
}

# Runs the command that doctor names for a socket that is closed to us.
open_socket() {
	finds 1 failed "no access to Podman's socket" -- box fuzzctl doctor docker
	cure=$(jq -r .cure <<<"$output")
	box sh -ec "${cure#*As root, run: }"
}

@test "doctor leads to Podman's service, under which a campaign finds a bug and triage confirms it" {
	configure <<<'{docker: podman, sources: [{compose: /srv/compose}]}'
	finds 1 failed "set 'docker: $PODMAN'" -- box fuzzctl doctor docker
	use_source 'compose: /srv/compose, include: roundtrip, build: [podman, build, --network=none, --build-arg=FUZZ=roundtrip, -t, "fuzzpipe-example:$TARGET", .]' 1
	open_socket
	finds 0 ok 'answers the user fuzzpipe' 'can save a finding' -- box fuzzctl doctor docker host-paths
	box fuzzctl update --missing --all

	# Podman by itself makes no missing source of a volume.
	box test ! -e $DATA_DIR
	box fuzzctl start roundtrip --memory 1G --retries 0
	eventually holds 1 '.executions > 0 and .corpus_inputs > 1'
	same "$(field 1 '"\(.limits_enforced) \(.builds[0].digest)"')" \
		"true sha256:$(box podman image inspect -f '{{.Id}}' fuzzpipe-example:roundtrip)"
	box systemctl start fuzzpipe-coverage.service
	holds 1 '.measured_edges > 1'

	echo -n 'open sesame' | put $DATA_DIR/roundtrip/hint
	eventually holds 1 '.state == "failed" and .attempts[0].reason == "finding" and .crash_count == 1'
	same "$(box ls $DATA_DIR/roundtrip/crash)" "$(box ls "$STATE/campaigns/1/artifacts")"
	PATIENCE=180 eventually bugs_hold 'length == 1 and (.[0] | .runs > 0 and .reproduced == .runs)'
	same "$(bugs '.[0].title')" 'Alpha disagrees with 2 others: Address roundtrip failed'

	box systemctl stop fuzzpipe-triage.service
	box fuzzctl stop --all
	eventually prints_nothing box podman ps -aq
	prints_nothing box podman volume ls -q
}

@test "under Podman a stop leaves nothing, a stray container is swept, and a corpus in the image is told from a file" {
	open_socket
	put /srv/plain/compose.yaml <<-'END'
		services:
		  direct:
		    image: fuzzpipe-example:roundtrip
		    entrypoint: [/bin/env, /app/fuzzer, -artifact_prefix=/data/, -dict=/data/words, /etc]
		    volumes: [./data:/data]
	END
	printf '\xef\xbb\xbf"word"\r\n' | put /srv/plain/data/words
	use_source 'compose: /srv/plain/compose.yaml'
	run -0 box fuzz-exec direct /srv/plain/compose.yaml
	contains "$output" 'Running 1 inputs'

	box fuzzctl start direct
	eventually holds 1 '.executions > 0'
	contains "$(box fuzzctl logs 1)" 'Dictionary: 1 entries'
	ours=$(box podman ps -q)
	label=$(box podman inspect -f '{{index .Config.Labels "fuzzpipe.state"}}' "$ours")
	box podman create --network none -l "fuzzpipe.state=$label" -l fuzzpipe.campaign=99 fuzzpipe-example:roundtrip
	box systemctl start fuzzpipe-recover.service
	same "$(box podman ps -aq)" "$ours"

	box sh -c "chmod 0 $STATE/fuzzpipe.db && kill -KILL $(unit_property fuzz@direct MainPID)"
	eventually prints_nothing box podman ps -q
	box chmod 660 "$STATE/fuzzpipe.db"
	eventually holds 1 '.state == "running" and .attempt_count == 2'

	box fuzzctl stop direct
	holds 1 '.state == "completed" and .attempt_count == 2'
	prints_nothing box podman ps -aq
	eventually nothing_is_left
}

# No box has SELinux. So the refusal is made by a mount that is read-only, and only our view says "enforcing".
@test "a container that cannot save a finding never fuzzes, and under SELinux doctor names the label" {
	open_socket
	enforcing() { box unshare -m sh -c 'mount -t tmpfs none /sys/fs && mkdir /sys/fs/selinux && echo 1 >/sys/fs/selinux/enforce && exec "$@"' - "$@"; }
	put /srv/refusing <<-END
		#!/bin/bash
		exec $PODMAN "\${@/%artifacts\"/artifacts\",readonly}"
	END
	box chmod 755 /srv/refusing
	configure <<<'{docker: /srv/refusing, sources: [{compose: /srv/compose}]}'
	finds 1 failed 'findings of roundtrip would be lost' 'Read-only file system' \
		"semanage fcontext -a -t container_file_t '$STATE(/.*)?' && restorecon -R $STATE" -- enforcing fuzzctl doctor host-paths
	refused fuzz@roundtrip 'findings of roundtrip would be lost' 'set state:'

	put /srv/plain/compose.yaml <<-'END'
		services:
		  plain:
		    image: fuzzpipe-example:roundtrip
		    user: "1234"
		    entrypoint: [/app/fuzzer, -artifact_prefix=/data/, /data/corpus]
		    volumes: ["./data:/data:Z"]
	END
	box mkdir -p /srv/plain/data/corpus
	use_source 'compose: /srv/plain/compose.yaml'
	finds 0 warning 'cannot write in /data/corpus' "container_file_t '/srv/plain/data(/.*)?'" -- enforcing fuzzctl doctor host-paths
	box fuzzctl start plain
	eventually has_spoken plain
	contains "$(box journalctl -o cat -u fuzz@plain)" 'will lose the inputs that it finds'
	contains "$(box podman inspect "$(box podman ps -q)")" '--volume=/srv/plain/data:/data:z"'
}
