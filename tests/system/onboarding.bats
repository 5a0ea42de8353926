#!/usr/bin/env bats
# fuzzctl init and fuzzctl doctor, on a host with systemd, the user fuzzpipe, Docker and node_exporter.
# shellcheck disable=SC2154,SC2086 # bats sets stderr; STATE and TEXTFILE are one word each

load ../lib/box
load ../lib/doctor

teardown() {
	box_down
}

# Runs those of init's commands that match.
follow() {
	box sh -ec "$(grep -E "^  ($1)" <<<"$2")"
}

@test "targets in a closed home run once init's commands are followed" {
	box_up
	box useradd -m una
	copy_in "$DATA/update" /home/una crate
	built=/home/una/crate/fuzz/target/x86_64-unknown-linux-gnu/release
	box install -D /srv/toys/steady $built/value
	box sh -c 'mkdir "/home/una/it'\''s out" && cp /srv/toys/overflow* /home/una/it*out && chown -R una: /home/una && chmod -R go= /home/una'

	run -0 box sh -c 'umask 077 && fuzzctl init /home/una/it*out'
	said=$output
	contains "$said" 'setfacl -m u:fuzzpipe:x /home/una' 'systemctl start fuzz@overflow'
	finds 1 failed 'setfacl -R' 'may not read' -- box fuzzctl doctor access targets
	follow 'setfacl|systemctl' "$said"
	eventually holds overflow '.crash_count > 0'
	box fuzzctl stop --all
	finds 0 ok 'the user fuzzpipe' -- box fuzzctl doctor access targets state systemd sandbox symboliser ptrace textfile
	box runuser -u fuzzpipe -- test ! -r /home/una

	# A crate's corpus lies in the crate, and stays its owner's too.
	box rm /etc/fuzzpipe/fuzzpipe.yaml
	run -0 box fuzzctl init /home/una/crate
	contains "$output" 'setfacl -m u:fuzzpipe:rx /home/una'
	follow 'setfacl|install|systemctl' "$output"
	eventually holds value '.corpus_inputs > 1'
	box fuzzctl stop --all
	finds 0 ok -- box fuzzctl doctor access targets
	as una sh -c 'cat crate/fuzz/corpus/value/* >/dev/null && rm -r crate/fuzz/corpus/value'

	# Without root, the system's file is neither changed nor passed for checked.
	run -1 as una fuzzctl init /srv/toys
	contains "$output" 'is left as it is' "'fuzzctl doctor' as root"
	finds 0 warning 'these checks as una' 'join the group' -- as una fuzzctl doctor access state textfile

	run -0 as una fuzzctl init --user /srv/toys/steady
	said=$output
	finds 1 failed enable-linger -- box runuser -u una -- env XDG_RUNTIME_DIR=/nowhere fuzzctl doctor systemd
	finds 0 warning 'enable-linger una' -- as una fuzzctl doctor lingering
	box loginctl enable-linger una
	eventually as una systemctl --user is-active -q default.target
	finds 0 ok -- as una fuzzctl doctor lingering systemd
	as una sh -ec "$(grep '^  systemctl --user start' <<<"$said")"
	as una systemctl --user is-active fuzz@steady
}

@test "doctor tries the units' needs as fuzzpipe, and asks the node_exporter that runs" {
	box_up
	box fuzzctl init /srv/toys/steady
	finds 0 warning 'no node_exporter runs' -- box fuzzctl doctor exporter
	start_exporter /srv
	finds 0 warning "reads /srv, and not $TEXTFILE" "--collector.textfile.directory=$TEXTFILE" -- box fuzzctl doctor exporter
	box systemctl stop exporter
	start_exporter
	finds 0 ok 'no file yet' -- box fuzzctl doctor exporter

	box campaign-db ingest </dev/null
	box campaign-db metrics --publish
	finds 0 ok 'has all our files' -- box fuzzctl doctor exporter
	run -0 box fuzzctl doctor
	box chmod 600 $TEXTFILE/fuzzpipe.prom
	finds 0 warning 'lacks our fuzzpipe.prom' -- box fuzzctl doctor exporter
	box systemctl stop exporter

	# As in a container: a network of its own, and another name for the directory.
	box systemd-run -q -u exporter -p Type=exec -p PrivateNetwork=yes -p "BindPaths=$TEXTFILE:/mnt" prometheus-node-exporter \
		--web.listen-address 127.0.0.1:9100 --collector.textfile.directory /mnt
	finds 0 ok 'was not asked' -- box fuzzctl doctor exporter

	box setfacl -x u:fuzzpipe $TEXTFILE
	finds 1 failed 'setfacl -m u:fuzzpipe:rwx' -- box fuzzctl doctor textfile
	box chown root: $STATE
	finds 1 failed 'install -d -o fuzzpipe' -- box fuzzctl doctor state
	box chmod 700 /usr/bin/bwrap
	finds 1 failed bwrap -- box fuzzctl doctor sandbox
	box chmod 600 /etc/fuzzpipe/fuzzpipe.yaml
	finds 1 failed 'may not read /etc/fuzzpipe/fuzzpipe.yaml' -- box fuzzctl doctor targets
	box sh -c 'rm /usr/local/lib/systemd/system/fuzz@.service && systemctl daemon-reload'
	finds 1 failed 'does not know fuzz@.service' -- box fuzzctl doctor systemd
}

@test "doctor proves the Docker group and the host's paths, and leaves nothing" {
	box_up --docker
	run -0 box fuzzctl init /srv/compose
	contains "$output" 'fuzzctl start --all --build'
	finds 0 warning 'no image yet: address_parse, roundtrip, script' -- box fuzzctl doctor docker host-paths
	build_image script
	finds 0 ok 'the daemon finds' -- box fuzzctl doctor host-paths

	# We see the project at a path that the daemon does not have.
	box mkdir /mnt/project
	# shellcheck disable=SC2016 # for the shell in the box
	elsewhere() { box unshare -m sh -c 'mount --bind /srv/compose /mnt/project && exec "$@"' - "$@"; }
	configure <<<'sources: [{compose: /mnt/project, include: script}]'
	finds 1 failed 'host-path: {/mnt/project: ' -- elsewhere fuzzctl doctor host-paths
	configure <<<'sources: [{compose: /mnt/project, include: script, host-path: /srv/compose}]'
	finds 0 ok 'answers the user fuzzpipe' 'the daemon finds' -- elsewhere fuzzctl doctor docker host-paths
	prints_nothing box docker ps -aq
	prints_nothing box find $STATE /mnt/project -mindepth 1

	box gpasswd -d fuzzpipe docker
	finds 1 failed 'usermod -aG docker fuzzpipe' -- elsewhere fuzzctl doctor docker
}

@test "start --all tells of a missing .env once" {
	box_up
	box rm /srv/compose/.env
	configure <<<'sources: [{compose: /srv/compose}]'
	for build in '' --build; do
		run -78 box fuzzctl start --all $build
		same "${#lines[@]}" 1
		contains "$output" '/srv/compose/.env does not exist' 'cp .env.example .env'
	done
}
