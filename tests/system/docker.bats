#!/usr/bin/env bats
# A Compose service as a unit, on a real Docker Engine.

load ../lib/box

DATA_DIR=/srv/compose/docker

setup() {
	box_up_after build_roundtrip --docker
	use_source 'compose: /srv/compose/docker-compose.yml'
}

build_roundtrip() {
	pace_compose
	build_image roundtrip
}

# use_source SOURCE [HELPERS]: by default without triage, whose replays and surveys each cost a container.
use_source() {
	configure <<<"{sources: [{$1}], budget: {cpus: 4, helpers: ${2:-0}}}"
}

teardown() {
	box_down
}

container() {
	box docker ps -q --filter label=fuzzpipe.campaign=1
}

status_says() {
	[[ $(unit_property fuzz@roundtrip StatusText) == *"$1"* ]]
}

# The service roundtrip fails once its hint file says this.
plant_crash() {
	echo -n 'open sesame' | put $DATA_DIR/roundtrip/hint
}

@test "a scrape shows a container's executions, and then its crash, which also reaches the project" {
	start_exporter
	echo old | put $DATA_DIR/roundtrip/crash/crash-from-before
	box systemctl start fuzz@roundtrip.service

	series='fuzz_executions_total\{campaign_id="1",target="roundtrip"\}'
	eventually scraped "$series" '>' 0
	eventually scraped "$series" '>' "$(scrape | metric "$series")"
	eventually scraped 'fuzz_cpu_seconds_total\{campaign_id="1"' '>' 0
	eventually scraped 'fuzz_memory_bytes\{campaign_id="1"' '>' 1000000
	scraped 'fuzz_crash_total\{kind="crash"' == 0

	plant_crash
	eventually scraped 'fuzz_crash_total\{kind="crash",target="roundtrip"\}' == 1
	scraped node_textfile_scrape_error == 0
	run -0 box campaign-db crashes --json
	same "$(jq -r '"\(.target) \(.campaign_id)"' <<<"$output")" 'roundtrip 1'
	path=$(jq -r .path <<<"$output")
	contains "$path" "$STATE/campaigns/1/artifacts/"
	eventually box cmp -s "$path" "$DATA_DIR/roundtrip/crash/${path##*/}"
	same "$(box cat $DATA_DIR/roundtrip/crash/crash-from-before)" old
	eventually holds 1 '.attempts[0] | .reason == "finding" and .exit_status == 77'
	eventually holds 1 '.failures[0].report'
	contains "$(field 1 '.failures[0].report')" 'Address roundtrip failed' 'Module: Alpha' 'Module: Beta'
}

@test "by yield, a container takes turns, is measured, and gets no flag of ours" {
	configure <<<'{sources: [{compose: /srv/compose/docker-compose.yml}], budget: {policy: yield, helpers: 0}}'
	box systemctl start fuzz@roundtrip.service
	eventually holds 1 '.attempts[0].reason == "switched" and .yield != null and .attempt_count > 1'
	holds 1 '.retry_count == 0 and all(.attempts[]; .levers == [])'
	box fuzzctl stop --all
	prints_nothing box docker ps -aq
}

@test "the container gets the service's environment and mounts, our limits, and no network" {
	echo 'LIBFUZZ_MAX_LEN=77' | box tee -a /srv/compose/.env
	box fuzzctl start roundtrip --cpus 2 --memory 1G --tasks 99 --modules ALPHA,BETA --env "ODD=a \"b\"
c"
	eventually has_spoken 1
	run -0 box docker inspect "$(container)"
	same "$(jq -c '.[0].HostConfig | [.NetworkMode, .CpuQuota, .Memory, .MemorySwap, .PidsLimit]' <<<"$output")" \
		'["none",200000,1073741824,1073741824,99]'
	jq -e '.[0].Config.Env | index("MODULES=ALPHA,BETA") and index("ODD=a \"b\"\nc")' <<<"$output"
	jq -e '.[0].Mounts | any(.Source == "/srv/compose/docker" and .Destination == "/app/data")' <<<"$output"

	# Two workers of 409 MiB stay under the limit.
	contains "$(box docker top "$(container)")" -fork=2 -rss_limit_mb=409 -max_len=77
	same "$(field 1 '[.limits_enforced, .builds[0].modules, .builds[0].build_args.FUZZ, .builds[0].digest] | join(" ")')" \
		"true ALPHA,BETA roundtrip $(box docker image inspect -f '{{.Id}}' fuzzpipe-example:roundtrip)"
}

@test "the kernel's kill of a container for its memory is told apart, as far as Docker notices it" {
	put /srv/plain/glutton <<-'END'
		echo 'INFO: Seed: 1'
		/bin/dd if=/dev/zero of=/dev/null bs=500M
	END
	put /srv/plain/compose.yaml <<-'END'
		services:
		  glutton:
		    image: fuzzpipe-example:roundtrip
		    entrypoint: [/bin/sh, /glutton, -artifact_prefix=/crash/]
		    volumes: [./glutton:/glutton:ro, /usr/bin/dd:/bin/dd:ro]
	END
	use_source 'compose: /srv/plain/compose.yaml'
	box fuzzctl start glutton --memory 100M --retries 0
	eventually holds 1 '.state == "failed"'
	holds 1 '.attempts[0].exit_status == 137 and .crash_count == 0'

	# Docker may also notice it only after the exit, and so too late for the launcher.
	events=$(box docker events --since 1h --until 0s --filter event=oom --filter event=die --format '{{.Action}}')
	if holds 1 '.attempts[0].reason == "oom_killed"'; then
		contains "$events" oom
	else
		lacks "$events" $'oom\ndie'
		same "$(field 1 '.attempts[0].reason')" error
		contains "$(field 1 .detail)" 'perhaps at its memory limit of 100.0M'
	fi
}

@test "after a stop nothing is left, and the project's own way of running goes on with the corpus" {
	use_source 'compose: /srv/compose/docker-compose.yml' 1
	box fuzzctl start roundtrip --cpus 2
	eventually holds 1 '.corpus_inputs > 3'
	box systemctl stop fuzz@roundtrip
	prints_nothing containers
	eventually nothing_is_left
	prints_nothing box docker volume ls -q
	box_not pgrep -f /app/fuzzer

	# A stop can leave an empty file, which libFuzzer does not count.
	inputs=$(box find $DATA_DIR/roundtrip/corpus -type f ! -empty | wc -l)
	((inputs > 3))
	run -0 box docker run --rm --network none -v $DATA_DIR:/app/data -e LIBFUZZ_FORKS=0 -e LIBFUZZ_RUNS=10 fuzzpipe-example:roundtrip
	contains "$output" " $inputs files found in /app/data/roundtrip/corpus"
}

@test "a missing image fails the start, with the command that builds it" {
	refused fuzz@script 'docker-compose.yml:' 'fuzzpipe-example:script does not exist' \
		'docker compose -f /srv/compose/docker-compose.yml build script'
	same "$(field script '"\(.state) \(.exit_reason)"')" 'failed start_failed'
}

@test "no access to the socket, or no daemon, fails the start with the cure" {
	box gpasswd -d fuzzpipe docker
	refused fuzz@roundtrip 'no access to the Docker socket' 'usermod -aG docker fuzzpipe'

	box systemctl stop docker.socket docker.service
	box rm -f /run/docker.sock
	run -78 box fuzzctl start script
	contains "$output" 'the Docker daemon does not answer; start it'
}

@test "a path that means something else to the daemon is caught, and host-path maps it" {
	# Our programs see the project at a path that the daemon does not have, as in a container.
	printf '[Service]\nBindPaths=/srv/compose:/mnt/project\n' | put /etc/systemd/system/fuzz@.service.d/view.conf
	box mkdir /mnt/project
	box systemctl daemon-reload
	use_source 'compose: /mnt/project/docker-compose.yml'
	refused fuzz@roundtrip 'does not find our /mnt/project' 'host-path: {/mnt/project: '

	# Nor will another file of the same name do.
	echo 'services: {}' | put /mnt/project/docker-compose.yml
	run -1 box systemctl start fuzz@roundtrip
	contains "$(field 2 .detail)" 'does not find our /mnt/project'
	same "$(box ls /mnt/project)" docker-compose.yml
	prints_nothing box docker ps -aq

	use_source 'compose: /mnt/project/docker-compose.yml, host-path: /srv/compose'
	box systemctl start fuzz@roundtrip
	eventually holds 3 '.corpus_inputs > 1'
	[[ -n $(box ls $DATA_DIR/roundtrip/corpus) ]]
}

@test "an unknown module is a setup error, and no finding" {
	build_image script
	run -78 box fuzzctl start script --modules NOSUCH
	contains "$output" "script has no module 'NOSUCH'" 'Delta (TALLY_LITE)'
	same "$(field 1 '[.state, .exit_reason, .retry_count, .crash_count, .attempt_count] | join(" ")')" 'failed start_failed 0 0 0'

	# Only the driver judges what the project's own files set.
	box sh -c 'echo MODULES=NOSUCH >>/srv/compose/.env'
	run -78 box fuzzctl start script
	contains "$output" "Module 'NOSUCH'"
	same "$(field 2 '[.state, .exit_reason, .retry_count, .crash_count, .attempt_count] | join(" ")')" 'failed start_failed 0 0 1'
}

@test "a container that ended unobserved is recorded with its real status, and its artifact mirrored" {
	box systemctl start fuzz@roundtrip
	eventually has_spoken 1
	launcher=$(unit_property fuzz@roundtrip MainPID)
	box kill -STOP "$launcher"
	plant_crash
	eventually prints_nothing container
	box rm $DATA_DIR/roundtrip/hint
	box kill -KILL "$launcher"

	eventually holds 1 '.attempt_count == 2 and .state == "running"'
	same "$(field 1 '[.attempts[0].exit_status, .attempts[0].reason, .retry_count, .crash_count] | join(" ")')" '77 finding 1 1'
	same "$(box ls $DATA_DIR/roundtrip/crash)" "$(box ls "$STATE/campaigns/1/artifacts")"
}

@test "a launcher that is killed while the state is closed leaves no container running, and ends no other" {
	box fuzzctl start roundtrip
	box fuzzctl start roundtrip
	eventually has_spoken 1
	eventually has_spoken 2
	other=$(containers --filter label=fuzzpipe.campaign=2)
	# This one would end its own engine.
	launcher=$(unit_property fuzz@roundtrip:2 MainPID)
	box kill -STOP "$launcher"
	box sh -c "chmod 0 $STATE && kill -KILL $(unit_property fuzz@roundtrip MainPID)"
	eventually prints_nothing container
	same "$(containers --filter status=running)" "$other"

	box chmod 2770 "$STATE"
	box kill -CONT "$launcher"
	eventually holds 1 '.state == "running" and .attempt_count == 2 and .retry_count == 0'
	eventually prints_nothing containers --filter status=exited
}

@test "a launcher that is killed while the configuration has a typo leaves no container running" {
	box fuzzctl start roundtrip
	eventually has_spoken 1
	box sed -i s/budget/budgte/ /etc/fuzzpipe/fuzzpipe.yaml
	box kill -KILL "$(unit_property fuzz@roundtrip MainPID)"
	eventually prints_nothing container

	box sed -i s/budgte/budget/ /etc/fuzzpipe/fuzzpipe.yaml
	eventually holds 1 '.state == "running" and .attempt_count == 2 and .retry_count == 0'
}

@test "less memory than Docker allows is refused, or holds a live campaign until it is mended" {
	run ! box fuzzctl start roundtrip --memory 1M
	contains "$output" 'roundtrip cannot start in 1.0M of memory'
	box fuzzctl start roundtrip
	eventually holds roundtrip '.state == "running"'
	box sed -i 's/budget/defaults: {memory: 1M}, &/' /etc/fuzzpipe/fuzzpipe.yaml
	box systemctl restart fuzz@roundtrip
	eventually status_says 'cannot start in 1.0M of memory'
	holds roundtrip '.state == "queued" and .retry_count == 0'

	box sed -i s/1M/1G/ /etc/fuzzpipe/fuzzpipe.yaml
	eventually holds roundtrip '.state == "running" and .retry_count == 0'
}

@test "the engine outlives its docker client, and a restart of the daemon costs no retry" {
	box systemctl start fuzz@roundtrip
	eventually has_spoken 1
	first=$(container)
	box kill -KILL "$(box pgrep -P "$(unit_property fuzz@roundtrip MainPID)" -f 'start --attach')"
	eventually holds 1 ".executions > $(field 1 '.executions // 0')"
	same "$(container) $(field 1 .attempt_count)" "$first 1"

	box systemctl stop docker.socket docker.service
	eventually status_says 'does not answer'
	box systemctl start docker.service
	eventually holds 1 '.attempt_count > 1 and .state == "running"'
	same "$(field 1 '"\(.retry_count) \(.attempts[0].reason)"')" '0 interrupted'
	same "$(containers | wc -l)" 1
}

@test "a stop while Docker is down says so, and the container goes when Docker is back" {
	box systemctl start fuzz@roundtrip
	eventually has_spoken 1
	box systemctl stop docker.socket docker.service
	eventually status_says 'does not answer'
	contains "$(box fuzzctl stop roundtrip)" 'not all is cleared up yet'
	box systemctl start docker.service
	eventually nothing_is_left
}

@test "a container that belongs to no campaign is removed, and nobody else's" {
	box systemctl start fuzz@roundtrip
	eventually has_spoken 1
	label=$(box docker inspect -f '{{index .Config.Labels "fuzzpipe.state"}}' "$(container)")
	ours=$(container)
	box docker create --network none -l "fuzzpipe.state=$label" -l fuzzpipe.campaign=99 fuzzpipe-example:roundtrip
	other=$(box docker create --network none -l fuzzpipe.state=other -l fuzzpipe.campaign=99 fuzzpipe-example:roundtrip)

	box systemctl start fuzzpipe-recover.service
	same "$(containers | sort)" "$(printf '%s\n' "$ours" "${other:0:12}" | sort)"
}

@test "a service that runs its fuzzer directly is given flags, and a failing input is set aside" {
	put /srv/plain/compose.yaml <<-'END'
		services:
		  direct:
		    image: fuzzpipe-example:roundtrip
		    entrypoint: [/toys/steady, -artifact_prefix=/data/crash/, /data/corpus]
		    volumes: [./data:/data, /srv/toys:/toys:ro, /usr/bin/rm:/bin/rm:ro]
	END
	use_source 'compose: /srv/plain/compose.yaml'
	echo -n 'open sesame' | put /srv/plain/data/corpus/bad
	box mkdir /srv/plain/data/crash

	box fuzzctl start direct --keep-going
	eventually holds 1 '.attempt_count == 2 and .executions > 1000'
	same "$(field 1 '"\(.retry_count) \(.crash_count)"')" '0 1'
	box test ! -e /srv/plain/data/corpus/bad
	same "$(box sh -c "cat $STATE/aside/direct/* /srv/plain/data/crash/*")" 'open sesameopen sesame'
}

@test "a script's two streams keep their order" {
	put /srv/plain/compose.yaml <<-'END'
		services:
		  both:
		    image: fuzzpipe-example:roundtrip
		    entrypoint:
		      - /bin/sh
		      - -c
		      - for i in 1 2 3 4 5 6 7 8; do printf a; printf b >&2; done; exec /app/fuzzer -artifact_prefix=/crash/ /corpus
	END
	use_source 'compose: /srv/plain/compose.yaml'
	run -0 box fuzz-exec both /srv/plain/compose.yaml
	contains "$output" 'abababababababab=== BitcoinFuzz' $'===\nINFO'
}

@test "docker logs, piped into fuzzlog2prom, reach the scrape while the container runs" {
	start_exporter
	box docker run -d --name roundtrip --network none -e LIBFUZZ_FORKS=1 fuzzpipe-example:roundtrip
	box systemd-run -q sh -c "docker logs -f roundtrip 2>&1 | /usr/local/bin/fuzzlog2prom --target roundtrip -o $TEXTFILE/roundtrip.prom"

	series='fuzz_executions_total\{target="roundtrip"\}'
	eventually scraped "$series" '>' 0
	eventually scraped "$series" '>' "$(scrape | metric "$series")"
	scraped node_textfile_scrape_error == 0
	same "$(box docker inspect -f '{{.State.Running}}' roundtrip)" true
}
