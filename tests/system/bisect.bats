#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Bisection on a host: as a unit, for a checkout of the user dev, and for containers.

load ../lib/box

teardown() {
	box_down
}

# history NAME=VALUE...: in /srv/project.
history() {
	local assignment options=()
	for assignment; do options+=(-v "$assignment"); done
	box useradd -m dev
	box install -d -o dev /srv/project
	box install -d -m 777 /srv/out
	as dev git init -q -b main /srv/project
	awk "${options[@]}" -f "$DATA/bisect/history.awk" | as dev git -C /srv/project fast-import --quiet
	as dev git -C /srv/project reset -q --hard
	culprit=$(as dev git -C /srv/project log -1 --format=%H --grep 'Bring the bug')
}

@test "a unit bisects a new bug as the checkout's owner, within the budget, after the first notice" {
	box_up
	history commits=8 bug=4-99
	box mkfifo -m 666 /srv/out/gate
	put /srv/out/build <<-'END'
		id -un >>/srv/out/builders
		[ "$(wc -l </srv/out/builders)" != 2 ] || cat /srv/out/gate
		./build
	END
	configure <<-'END'
		budget: {cpus: 1}
		defaults: {memory: 1G}
		sources: [{directory: /srv/project/out, checkout: /srv/project, build: sh /srv/out/build, bisect: true}]
		targets: {steady: {command: [/srv/toys/steady]}}
		notify: [{command: [tee, -a, /srv/out/notices]}]
	END
	box fuzzctl update parser
	box fuzzctl start --retries 0 parser || true
	eventually box grep -qs '"change":"new"' /srv/out/notices
	box fuzzctl start steady
	eventually holds steady '.waiting == "waits for CPU: a build has 1 of the budget'\''s 1"'
	bugs_hold '.[0].first_bad_exact | not'

	box tee /srv/out/gate </dev/null
	eventually box grep -q "came with ${culprit:0:12} Bring the bug" /srv/out/notices
	same "$(box sort -u /srv/out/builders)" dev
	prints_nothing box find /var/lib/fuzzpipe/builds ! -type l ! -user fuzzpipe
	eventually holds steady '.state == "running"'
	box fuzzctl stop steady
	eventually is_down fuzzpipe-bisect.service
	prints_nothing box find /var/tmp -maxdepth 1 -name 'fuzz-bisect.*'
}

@test "a Compose service is bisected under other image names, filed with its command, and debugged" {
	PATH=$PATH:$TOP/build/tools/bin needs docker-compose node gdb
	box_up --docker
	box install /dev/stdin /usr/local/bin/docker-compose <"$(PATH=$TOP/build/tools/bin:$PATH command -v docker-compose)"
	history commits=5 bug=3-99
	box usermod -aG docker dev
	box usermod -aG docker fuzzpipe
	# None of these is in git.
	as dev cp /srv/compose/pack-rootfs /srv/project
	printf '%s\n' 'FROM scratch' 'ADD rootfs.tar /' 'ENV ASAN_SYMBOLIZER_PATH=/bin/addr2line' 'ENTRYPOINT ["/app/fuzzer"]' | put /srv/project/Dockerfile
	echo 'services: {parser: {image: parser, build: {context: ., tags: [parser:extra]}}}' | put /srv/project/compose.yml
	echo './build && ./pack-rootfs out/parser rootfs.tar && docker-compose build parser' | put /srv/project/make-image
	copy_in "$DATA/trackers" /srv/out stand-in.js
	box systemd-run --working-directory=/srv/out node stand-in.js github
	eventually box test -s /srv/out/port
	echo the-token-of-the-stand-in | put /etc/fuzzpipe/token
	configure <<-END
		defaults: {memory: 1G}
		sources: [{compose: /srv/project, build: sh make-image}]
		notify: [{github: 'http://127.0.0.1:$(box cat /srv/out/port)/team/parser', token-file: token}]
	END
	box fuzzctl update parser
	images() { box docker images --format '{{.Repository}}:{{.Tag}} {{.ID}}' parser; }
	before=$(images)
	box fuzzctl start --retries 0 parser || true
	eventually bugs_hold '.[0].status == "reported"'
	command=$(box jq -r '.[0].body' /srv/out/issues.json | block_under '## To reproduce')
	run ! box env -C /srv/out sh -c "$command"
	contains "$output" 'heap-buffer-overflow'

	box fuzzctl bug bisect 1
	bugs_hold ".[0] | .first_bad_exact and .first_bad_revision == \"$culprit\""
	same "$(images)" "$before"

	run -0 box fuzzctl repro 1 --gdb <<<'print last'
	contains "$output" ' in read_header_0 (block=' '$1 = 4'
	prints_nothing containers

	# A script that names the image itself is found out at the first build, and the name goes back.
	echo 'date >stamp && docker build -t parser --label "at=$(date +%N)" .' | put /srv/project/make-image
	box sed -i '1i ./build && ./pack-rootfs out/parser rootfs.tar' /srv/project/make-image
	run -78 box fuzzctl bug bisect 1
	contains "$output" 'must let us name the image'
	same "$(images)" "$before"
}
