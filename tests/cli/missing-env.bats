#!/usr/bin/env bats
# A Compose project whose services all name a .env that is not there. tests/system/onboarding.bats has start.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; $TARGET is fuzz-update's

load ../lib/campaign

setup() {
	campaign_setup
	mkdir 'my project'
	{
		echo services:
		printf '  s%d:\n    build: .\n    env_file: .env\n' {1..31}
	} >'my project/compose.yaml'
	printf '%s\n' LIBFUZZ_MAX_LEN=64 >'my project/.env.example'
	# It has no image, and notes what it is asked.
	executable docker <<<"echo \"\$*\" >>'$PWD/asked'; echo 'Error: No such image' >&2; exit 1"
	follow
}

# follow [KEYS]
follow() {
	configure <<-END
		docker: $PWD/docker
		notify: [{command: [tee, -a, notices]}]
		sources: [{compose: my project, ${1-}}]
	END
}

# tells_once STATUS COMMAND...
tells_once() {
	run "-$1" "${@:2}"
	same "$(grep -c '\.env does not exist' <<<"$output") $(grep -c 'cp .env.example .env' <<<"$output")" '1 1' ||
		fail "$output"
}

@test "each command tells of a missing .env once, with its cure" {
	tells_once 0 fuzzctl --config new.yaml init 'my project'
	contains "$output" '31 targets cannot run yet'
	tells_once 1 fuzzctl doctor targets
	tells_once 0 fuzzctl targets
	same "$(grep -c 'problem: see above' <<<"$output")" 31
	tells_once 0 fuzzctl status
	tells_once 0 fuzzctl status s7
	tells_once 78 fuzzctl run s7
	tells_once 0 fuzzctl update --missing --all
	tells_once 1 fuzzctl update --all
	run -1 grep -q build asked
	notifyd --once
	same "$(jq '.targets | length' notices)" 31
}

@test "in JSON each target has the problem" {
	for verb in targets status; do
		same "$(fuzzctl $verb --json 2>/dev/null | jq -r .problem | grep -c '\.env does not exist')" 31
	done
}

@test "the cure works when pasted, and leaves out a limit on runs" {
	for more in '' LIBFUZZ_RUNS=1000; do
		echo "$more" >>'my project/.env.example'
		problem=$(fuzz-targets --json 2>/dev/null | jq -rs '.[0].problem')
		bash -c "${problem##*: }"
		same "$(fuzz-targets --json s7 | jq -c .environment)" '{"LIBFUZZ_MAX_LEN":"64"}'
		rm 'my project/.env'
	done
	rm 'my project/.env.example'
	run -0 fuzzctl targets
	same "$(grep -c '\.env does not exist; create it' <<<"$output")" 1
}

@test "a project's own build command still runs, and the lack is told once after it" {
	for command in '[touch, ran]' '[touch, ran, "$TARGET"]' '[sh, -c, "touch ran; ! echo $TARGET"]'; do
		follow "build: $command"
		tells_once 1 fuzzctl update --all
		rm 'my project/ran'
	done
}
