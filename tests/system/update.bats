#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Campaigns that follow a git repository, which belongs to the user dev.

load ../lib/box
load ../lib/doctor

teardown() {
	box_down
}

# Makes /srv/upstream, as it is now, a repository, and /srv/project its clone.
publish() {
	box useradd -m dev
	box install -d -o dev /srv/project
	box chown -R dev /srv/upstream
	box install -d -m 777 /srv/out
	as dev git config --global user.name Upstream
	as dev git config --global user.email upstream@example.org
	as dev git init -q -b main /srv/upstream
	commit
	as dev git clone -q /srv/upstream /srv/project
}

# commit [SED-SCRIPT FILE]: sets $revision.
commit() {
	(($# == 0)) || as dev sed -i "$1" "/srv/upstream/$2"
	as dev git -C /srv/upstream add -A
	as dev git -C /srv/upstream commit -q -m change
	revision=$(as dev git -C /srv/upstream rev-parse HEAD)
}

# follow SOURCE [LINE]...
follow() {
	printf '%s\n' "sources: [{update: git pull --ff-only, $1}]" 'defaults: {cpus: 0.25, memory: 1G}' \
		'notify: [{command: [tee, -a, /srv/out/notices]}]' "${@:2}" | configure
}

runs() {
	holds "$1" ".state == \"running\" and .attempts[-1].revision == \"$2\""
}

# bug_holds TARGET JQ-CONDITION
bug_holds() {
	box fuzzctl bugs --json "$1" | jq -es "length == 1 and (.[0] | $2)" >/dev/null
}

# life TARGET FILE PLANT: a commit brings a bug, the next does not compile, and the last mends both.
life() {
	local good=$revision bad attempts
	commit "$3" "$2"
	bad=$revision
	PATIENCE=300 eventually bug_holds "$1" ".last_good_revision == \"$good\" and .first_bad_revision == \"$bad\""
	eventually box grep -qsF "(came with ${good:0:12}..${bad:0:12})" /srv/out/notices

	commit '$a this is no C' "$2"
	eventually box grep -q "The update of $1 has failed" /srv/out/notices
	eventually scraped "fuzz_build_failed.target=\"$1\"" == 1
	box fuzzctl pause "$1"
	attempts=$(field "$1" .attempt_count)
	box fuzzctl resume "$1"
	eventually holds "$1" ".attempt_count > $attempts and .attempts[-1].revision == \"$bad\""

	as dev git -C /srv/upstream checkout -q "$good" -- .
	commit
	PATIENCE=300 eventually bug_holds "$1" '.status == "fixed"'
	eventually runs "$1" "$revision"
	eventually scraped "fuzz_build_failed.target=\"$1\"" == 0
	same "$(box grep -c '"event":"build"' /srv/out/notices)" 1
	prints_nothing box find /srv/project ! -user dev ! -path '/srv/project/docker*'
}

@test "a native target follows upstream on a schedule" {
	box_up
	copy_in "$DATA/update" /srv/upstream parser.c build
	publish
	start_exporter
	source='directory: /srv/project/out, checkout: /srv/project, build: ./build'
	follow "$source"
	run -78 box fuzzctl start --all
	contains "$output" 'not built: /srv/project/out; add --build'
	box fuzzctl start --all --build
	eventually runs parser "$revision"

	follow "$source" 'schedules: [{update: true, when: "*:*:0/5"}]'
	same "$(box fuzzctl schedules --json 2>/dev/null | jq -c '[.update, .target]')" '[true,null]'
	life parser parser.c 's/(void) 0;/abort();/'
}

# Leaves roundtrip running.
compose_is_built_from_nothing() {
	local said
	PATH=$PATH:$TOP/build/tools/bin needs docker-compose
	box_up --docker
	box install /dev/stdin /usr/local/bin/docker-compose <"$(PATH=$TOP/build/tools/bin:$PATH command -v docker-compose)"
	box cp -r /srv/compose /srv/upstream
	printf '%s\n' fuzzer rootfs.tar .env docker | put /srv/upstream/.gitignore
	publish
	box usermod -aG docker dev
	as dev make -s -C /srv/project
	# Modules that agree, since a mismatch in these two would keep triage busy for minutes.
	calm='targets: {script: &calm {env: {MODULES: "BETA,TALLY_LITE"}}, address_parse: *calm}'
	follow 'compose: /srv/project' "$calm"
	same "$(box fuzzctl status | grep -c 'not built')" 3
	said=$(box fuzzctl start --all 2>&1) || said+=" ($?)"
	same "$said" 'fuzzctl: not built: address_parse, roundtrip, script; add --build (78)'

	box fuzzctl start --all --build
	for target in address_parse roundtrip script; do
		eventually holds $target ".executions > 0 and .attempts[0].revision == \"$revision\""
	done
	box fuzzctl stop address_parse script
}

@test "the Compose example is built from nothing" {
	compose_is_built_from_nothing
}

@test "docker-compose 1.29 builds what it can read, and for the rest the cure is named" {
	[[ -d $TOP/build/compose-1 ]] || skip 'needs docker-compose 1.29'
	box_up --docker
	copy_in "$TOP/build/compose-1" /opt/compose-1 usr
	put /usr/local/bin/docker-compose <<-'END'
		#!/bin/sh
		PYTHONPATH=/opt/compose-1/usr/lib/python3/dist-packages exec /opt/compose-1/usr/bin/docker-compose "$@"
	END
	box chmod 755 /usr/local/bin/docker-compose
	box rm -rf /usr/{,local/}{lib,libexec}/docker/cli-plugins
	configure <<<'{sources: [{compose: /srv/compose}], budget: {helpers: 0}}'
	finds 0 warning 'docker-compose is version 1' 'install Compose 2' -- box fuzzctl doctor docker
	run -1 box fuzzctl update roundtrip
	contains "$output" 'version 1, which refuses build.tags; install Compose 2'

	box sed -i '/tags:/,+1d' /srv/compose/docker-compose.yml
	never_prints 'version 1' box fuzzctl doctor docker
	box fuzzctl start roundtrip --build
	eventually has_spoken roundtrip
	same "$(field 1 '.builds[0].digest')" "$(box docker image inspect -f '{{.Id}}' compose_roundtrip)"
}

# bats test_tags=slow
@test "the Compose example follows upstream on a schedule" {
	compose_is_built_from_nothing
	start_exporter
	# The example compiles outside its image.
	follow 'compose: /srv/project, build: [sh, -c, "make && docker-compose build $TARGET"]' \
		"$calm" 'schedules: [{update: true, target: roundtrip, when: "*:*:0/10"}]'
	life roundtrip src/driver.c 's/hash == 0xf53fea5b167219b1/size == 2 \&\& data[0] == 66 \&\& data[1] == 85/'
}

@test "a build takes its cores from the budget, and gives them back" {
	box_up
	copy_in "$DATA/update" /srv/upstream parser.c build
	publish
	box mkfifo -m 666 /srv/out/gate
	configure <<-END
		sources:
		- {directory: /srv/toys, include: steady}
		- {directory: /srv/project/out, checkout: /srv/project, build: [sh, -c, "touch /srv/out/began; cat /srv/out/gate; ./build"]}
		budget: {cpus: 1}
	END
	box fuzzctl start steady
	eventually holds steady '.state == "running"'
	box systemd-run -q -u update fuzzctl update parser
	eventually box test -e /srv/out/began
	holds steady '.state == "queued"'
	eventually holds steady '.waiting == "waits for CPU: a build has 1 of the budget'\''s 1"'
	box sh -c ': >/srv/out/gate'
	eventually holds steady '.state == "running" and .attempt_count == 2 and .retry_count == 0'
}

@test "on a terminal, start offers to build" {
	needs script
	box_up
	copy_in "$DATA/update" /srv/upstream parser.c build
	publish
	follow 'directory: /srv/project/out, checkout: /srv/project, build: ./build'
	run -78 box script -qec 'fuzzctl start parser' /dev/null <<<n
	contains "$output" 'Not built: /srv/project/out. Build now? [Y/n]'
	box test ! -e /srv/project/out
	run -0 box script -qec 'fuzzctl start parser' /dev/null <<<y
	eventually runs parser "$revision"
}

@test "services that share an image move together, and an image that is bad never stays" {
	box_up --docker
	box cp -r /srv/compose /srv/upstream
	box sh -c 'rm /srv/upstream/*compose*.y*ml'
	printf '%s\n' services: '  a: {image: shared}' '  b: {image: shared, build: .}' | put /srv/upstream/compose.yml
	printf '%s\n' '[ $1 = a ] || docker build -q -t shared --build-arg FUZZ=roundtrip .' | put /srv/upstream/build
	publish
	box usermod -aG docker dev
	follow 'compose: /srv/project, build: "sh build $TARGET"'
	box fuzzctl update a
	commit '$a ENV ROUND=2' Dockerfile
	box fuzzctl update a
	good=$(box docker inspect -f '{{.Id}}' shared)
	same "$(box fuzz-update --list --json | jq -r 'select(.build == 2) | .digest' | xargs)" "$good $good"

	commit '$a ENTRYPOINT ["/absent", "-artifact_prefix=/app/data/"]' Dockerfile
	run -1 box fuzzctl update --all
	contains "$output" 'the new build of a does not start'
	same "$(box docker inspect -f '{{.Id}}' shared)" "$good"
	commit '$a [ $1 = a ]' build
	run -1 box fuzzctl update --all
	contains "$output" "'sh build b' has failed"
	same "$(box docker inspect -f '{{.Id}}' shared)" "$good"

	as dev git -C /srv/upstream checkout -q HEAD~2 -- .
	commit '/^  a:/d' compose.yml
	box fuzzctl update --all
	same "$(box docker images --format '{{.Tag}}' 'fuzzpipe-*' | sort | xargs)" 'b.2 b.3'
}

@test "an operator who owns the checkout takes turns with root, and is told of a build that does not start" {
	box_up
	copy_in "$DATA/update" /srv/upstream parser.c build
	publish
	box usermod -aG fuzzpipe dev
	follow 'directory: /srv/project/out, checkout: /srv/project, build: ./build'
	box fuzzctl update --all
	as dev fuzzctl update --all --force
	as dev fuzzctl update --all --force
	commit '$a echo "int x;" | clang -xc -shared -o libgone.so - && clang -fsanitize=fuzzer -o out/parser parser.c -L. -lgone' build
	run -1 as dev fuzzctl update --all
	contains "$output" 'the new build of parser does not start'
	same "$(box ls "$STATE/builds/parser" | xargs)" '2 3 failure update.log'
	as dev fuzzctl start parser
	eventually holds parser '.executions > 0'
}

@test "a user's own schedule follows upstream" {
	box_up
	copy_in "$DATA/update" /srv/upstream parser.c build
	publish
	box loginctl enable-linger dev
	eventually as dev systemctl --user -q is-active fuzzpipe-schedules.path
	as dev mkdir -p .config/fuzzpipe
	as dev tee .config/fuzzpipe/fuzzpipe.yaml <<-END
		sources: [{directory: /srv/project/out, checkout: /srv/project, update: git pull --ff-only, build: ./build}]
		schedules: [{update: true, when: "*:*:0/3"}]
	END
	as dev fuzzctl start --all --build
	commit '$a /* more */' parser.c
	eventually as dev sh -c "campaign-db show --json parser | jq -e '.attempts[-1].revision == \"$revision\"'"
}

@test "an image is rebuilt by age without Docker's cache, and campaigns and rechecks get the new module" {
	PATH=$PATH:$TOP/build/tools/bin needs docker-compose socat
	box_up --docker
	box install /dev/stdin /usr/local/bin/docker-compose <"$(PATH=$TOP/build/tools/bin:$PATH command -v docker-compose)"
	copy_in "$DATA/update/tracking" /srv/upstream .
	box env -C /srv/upstream ./pack
	publish
	box usermod -aG docker dev
	echo sound | put /srv/module
	box systemd-run -q -u branch socat -U TCP-LISTEN:8099,bind=127.0.0.1,fork,reuseaddr OPEN:/srv/module
	eventually box socat -u TCP:127.0.0.1:8099 -
	module() { box docker run --rm --network none --entrypoint /bin/bash tracking -c 'echo "$(</module)"'; }
	age() { box sh -c "sed -i 's/\"time\":\"[0-9]*/\"time\":\"2000/' $STATE/builds/tracker/rebuilt.json"; }

	follow 'compose: /srv/project, rebuild-after: 1d'
	box fuzzctl update --all
	box fuzzctl start --all
	eventually holds tracker '.executions > 0'

	echo faulty | put /srv/module
	commit '$a LABEL round=2' Dockerfile
	box fuzzctl update --all
	same "$(module)" sound
	age
	run -0 box fuzzctl update --all
	contains "$output" 'build --no-cache tracker' "tracker is built at ${revision:0:12}"
	PATIENCE=300 eventually bug_holds tracker '.status == "new"'
	box fuzzctl stop --all

	# The cache now holds both modules, and must not bring the older back.
	commit '$a LABEL round=3' Dockerfile
	box fuzzctl update --all
	same "$(module)" faulty

	echo sound | put /srv/module
	follow 'compose: /srv/project, rebuild-after: 1d, build: [sh, -c, "docker-compose build ${FUZZPIPE_NO_CACHE:+--no-cache}"]'
	run -0 box fuzzctl update --all
	contains "$output" 'tracker is current'
	age
	box fuzzctl update --all
	same "$(module)" sound
	box fuzzctl start tracker
	PATIENCE=300 eventually bug_holds tracker '.status == "fixed"'
}
