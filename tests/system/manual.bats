#!/usr/bin/env bats
# The manual's examples, on a host. /srv/bitcoinfuzz is the Compose example, and dev a user who may sudo.
# tests/cli/manual.bats has the other examples, and sees that none is left out.
# shellcheck disable=SC2016 # for the shell in the box

load ../lib/box
load ../lib/manual

setup() {
	needs sudo
}

teardown() {
	box_down
}

add_dev() {
	box useradd -m -s /bin/bash -K HOME_MODE=0700 dev
	echo 'dev ALL=(ALL) NOPASSWD: ALL' | put /etc/sudoers.d/dev
}

# A checkout of dev's, with no image yet.
add_project() {
	PATH=$PATH:$TOP/build/tools/bin needs docker-compose
	box install -D /dev/stdin /usr/local/lib/docker/cli-plugins/docker-compose \
		<"$(PATH=$TOP/build/tools/bin:$PATH command -v docker-compose)"
	box usermod -aG docker dev
	pace_compose
	box mv /srv/compose /srv/bitcoinfuzz
	# So that these two fail at once, at any load.
	printf tally:compute/12- | put /srv/bitcoinfuzz/docker/script/hint
	printf tally:address/01.2 | put /srv/bitcoinfuzz/docker/address_parse/hint
	box chown -R dev: /srv/bitcoinfuzz
}

in_project() {
	box env -C /srv/bitcoinfuzz "$@"
}

# Runs the service as its users did before, until it fails. The host's containers can have no network.
compose_up() {
	echo 'services: {script: {network_mode: none}}' | put /srv/bitcoinfuzz/docker-compose.override.yml
	in_project docker compose up script >"$BATS_TEST_TMPDIR/up.log" 2>&1 || fail "$(tail "$BATS_TEST_TMPDIR/up.log")"
}

has_a_crash() {
	[[ -n $(box campaign-db crashes --json) ]]
}

has_a_bug() {
	[[ -n $(box campaign-db bugs --json) ]]
}

prints() {
	[[ $("${@:2}") == *"$1"* ]]
}

@test "a new user goes by the README from the package to the first bug, and on to the everyday uses" {
	make -s -C "$TOP" -o all deb BUILD="$BUILD" DEBDIR="$BATS_TEST_TMPDIR"
	box_boot --docker
	add_dev
	as dev sh -c 'mkdir build && cat >build/fuzzpipe_1_all.deb' <"$(echo "$BATS_TEST_TMPDIR"/fuzzpipe_*.deb)"
	# The host has no network, and so no use for lists of packages.
	box sh -c 'rm -rf /etc/apt/sources.list.d/* /var/lib/apt/lists/* && : >/etc/apt/sources.list'
	as dev sh -c '! command -v fuzzctl'

	pasted 'README.md: ./build/fuzzpipe_' as dev </dev/null
	pasted 'README.md: five.c' as dev </dev/null
	eventually has_a_bug
	run -0 pasted 'README.md: bug show' as dev
	contains "$output" '    in ' five.c "$STATE/reproducers/"
	holds toy '.exit_reason == "stopped"'

	add_project
	box rm /etc/fuzzpipe/fuzzpipe.yaml
	run -0 pasted 'README.md: fuzz@script.service' as dev
	contains "$output" address_parse roundtrip
	box systemctl start prometheus-node-exporter
	eventually scraped 'fuzz_campaign_state\{.*target="roundtrip"' == 1
	eventually scraped 'fuzz_executions_total\{campaign_id=.*target="script"' '>' 0
	eventually prints fuzzpipe-roundtrip box docker ps --format '{{.Names}}'
	# Or Compose would attach to them, and wait for them.
	prints_nothing box docker ps -aq --filter label=com.docker.compose.project=bitcoinfuzz
	box fuzzctl stop --all

	compose_up
	pasted 'README.md: docker logs' as dev
	run -0 pasted 'README.md: curl' as dev
	contains "$output" 'fuzz_executions_total{target="script"}' 'fuzz_bugs{status="new",target="toy"}'
	scraped node_textfile_scrape_error == 0
}

@test "bitcoinfuzz's recipe finds a bug, and a colleague starts a campaign" {
	box_up --docker
	add_dev
	add_project
	box sh -c 'echo LIBFUZZ_RUNS=1000 >>/srv/bitcoinfuzz/.env.example'
	pasted 'fuzzpipe-recipes.7: .env.example' as dev
	eventually has_a_crash
	box fuzzctl stop --all
	same "$(box campaign-db list --json | jq -r .exit_reason | xargs)" 'stopped stopped stopped'
	# A mismatch takes a dozen containers. The rest of the test needs no more of them.
	PATIENCE=600 eventually has_a_bug
	box systemctl -q mask --now fuzzpipe-triage.service
	box rm /srv/bitcoinfuzz/docker/{script,address_parse}/hint
	pasted 'fuzzpipe-recipes.7: bug export' as dev
	contains "$(as dev cat bug-1/README.md)" 'disagrees with' 'Each module, asked alone'
	run -77 pasted 'fuzzctl.1: repro' box
	contains "$output" "Assertion \`false' failed"

	box rm /etc/fuzzpipe/fuzzpipe.yaml
	run -0 pasted 'fuzz-init.1: --build' as dev
	contains "$output" 'Wrote ' 'of roundtrip'
	box fuzzctl stop --all

	example 'fuzzpipe-recipes.7: slice: 30m' | grep -v -e ^notify: -e ^disk: | configure
	box useradd -m -s /bin/bash alice
	pasted 'fuzzpipe-recipes.7: usermod' as dev
	run -0 pasted 'fuzzpipe-recipes.7: fuzzctl events' as alice
	contains "$output" alice
	holds script '.priority == 8 and .slice_seconds == 1800'
}

@test "what a Compose project found without fuzzpipe is read, replayed and imported" {
	box_up --docker
	add_dev
	add_project
	compose_up
	run -0 pasted 'fuzzlog2prom.1: docker compose logs' in_project
	contains "$output" 'script: '
	pasted 'fuzzlog2prom.1: docker logs -ft' box
	box grep -q '^fuzz_executions_total{target="script"}' "$TEXTFILE/script.prom"
	box systemd-run -q -u watch --working-directory /srv/bitcoinfuzz -p StandardOutput=file:/srv/seen \
		bash -c "$(example 'crashwatch.1: docker/script')"
	eventually box grep -qs '^crash /srv/bitcoinfuzz/docker/script/crash/crash-' /srv/seen

	run -0 pasted 'fuzz-targets.1: --compose' in_project
	contains "$output" address_parse roundtrip script
	example 'fuzzpipe-recipes.7: priority: 1' | configure
	run -0 pasted 'fuzz-targets.1: .image' box
	contains "$output" fuzzpipe-example:script
	run -77 pasted 'fuzz-exec.1: crash-' in_project
	contains "$output" 'Script evaluation failed'

	pasted 'fuzzpipe-recipes.7: */crash' as dev
	has_a_bug
	run -0 pasted 'campaign-db.1: crashwatch' in_project
	contains "$output" /docker/script/crash/crash-
	run -0 pasted 'triaged.8: crashwatch' in_project
	contains "$output" 'Script evaluation failed'
	lacks "$output" flaky
	same "$(box campaign-db crashes --json | wc -l)" 1
}

@test "a host is set up, driven over HTTP, watched, backed up and restored" {
	needs prometheus prometheus-alertmanager
	box_up
	add_dev
	{ echo 'targets: {script: {command: [/srv/toys/steady]}}' && example 'fuzz-schedule.8: mon-fri'; } | configure
	run -0 pasted 'fuzz-schedule.8: journalctl' box
	contains "$output" 'Fri 18:00'
	configure <<<'targets: {script: {command: [/srv/toys/steady]}}'

	run -0 pasted 'fuzz-doctor.1: sudo' as dev
	contains "$output" '0 failures'
	echo 'disk: {reserve: 1000T}' | box tee -a /etc/fuzzpipe/fuzzpipe.yaml
	run -1 pasted 'fuzz-doctor.1: --json' box
	contains "$output" 'free some space'
	box sed -i /^disk:/d /etc/fuzzpipe/fuzzpipe.yaml

	pasted 'fuzz-api.8: enable --now' box
	box curl -sf localhost:8000/health
	run -0 pasted 'fuzzpipe-dashboard.7: api-token' as dev
	contains "$output" "$(box cat "$STATE/api-token")"
	example 'fuzz-api.8: auth=' | put /srv/follow
	box systemd-run -q -u follow -p StandardOutput=file:/srv/followed bash -e /srv/follow
	eventually box grep -qs '^data: #[0-9].* cov: ' /srv/followed
	example 'fuzz-api.8: --allow-host' | put /etc/systemd/system/fuzzpipe-api.service.d/override.conf
	box sh -c 'systemctl daemon-reload && systemctl restart fuzzpipe-api.service'
	box curl -sf -H 'Host: fuzz.example.org' localhost:8000/health

	eventually holds script '.state == "running" and .corpus_inputs > 1'
	run -0 pasted 'budgetd.8: fuzzctl status' box
	contains "$output" script running
	pasted 'fuzz-limit.8: fuzz-limit' box
	same "$(unit_property fuzz@script.service TasksMax)" 1024
	pasted 'fuzz-measure.8: mask' box
	holds script '.measured_edges > 0'
	box fuzzctl stop --all
	pasted 'fuzzctl.1: --until' box
	holds script '.id == 2 and .until != null'

	box systemd-run -q -u monitoring -E HOME=/root --working-directory /usr/src/fuzzpipe \
		bash -ec "$(example 'fuzzpipe-metrics.7: monitoring/run')"
	eventually prints '"target":"script"' box curl -s 'localhost:19090/api/v1/query?query=fuzz_campaign_state'
	box systemctl stop monitoring

	box mkdir /srv/backup
	pasted 'fuzz-state.1: state backup' box
	box fuzzctl stop --all
	box tar -C /srv/toys -czf /srv/from-upstream.tar.gz overflow.dict
	pasted 'fuzzctl.1: corpus export' box env -C /srv
	[[ -n $(box ls /srv/shared/script) ]]
	box systemctl stop 'fuzzpipe-api.*'
	eventually nothing_is_left
	box find "$STATE" -mindepth 1 -delete
	pasted 'fuzz-state.1: state restore' box
	holds 2 '.until != null'
	[[ -n $(box ls "$STATE/corpus/script/live") ]]
}

@test "each configuration is valid, and none of its targets has a problem" {
	box_up
	box mv /srv/compose /srv/bitcoinfuzz
	box mkdir -p /srv/{project,fuzz/seeds,parse/testdata/fuzz/FuzzParse}
	box mv /srv/toys /srv/project/out
	for program in fuzz/parser parse/parse.test png/decode; do box install -D /srv/project/out/steady "/srv/$program"; done
	box cp /usr/src/fuzzpipe/examples/go-replayer /srv/parse

	for name in 'fuzzpipe.yaml.5: sources:' 'fuzzpipe-engines.7: targets:' 'fuzz-update.1: rebuild-after' 'notifyd.8: notify:' \
		'fuzzpipe-recipes.7: slice: 30m' 'fuzzpipe-recipes.7: priority: 1'; do
		# Not the system's, whose schedules and receivers would be in force.
		example "$name" | put /srv/example.yaml
		targets=$(box fuzz-targets --json --config /srv/example.yaml)
		prints_nothing jq -r '.problem // empty' <<<"$targets"
		box fuzzctl schedules --config /srv/example.yaml
	done
}

@test "a user without root installs for herself, and fuzzes in the background" {
	box_up
	box make -s -C /usr/src/fuzzpipe uninstall
	box useradd -m -s /bin/bash una
	box sh -c 'mkdir -p /home/una/project/out && cp /srv/toys/steady /home/una/project/out/parser && chown -R una: /home/una'
	# A login of hers, which runuser alone is not for long enough.
	box systemctl start "user@$(box id -u una).service"
	# With the programs that are built, since a build takes minutes.
	run -0 pasted 'fuzzpipe-recipes.7: enable-linger' as una env -C /usr/src/fuzzpipe 'BASH_FUNC_make%%=() { command make -s -o all "$@"; }'
	contains "$output" 'Wrote /home/una/.config/fuzzpipe/fuzzpipe.yaml'
	eventually prints running as una .local/bin/fuzzctl status
	box test -e /var/lib/systemd/linger/una
}
