#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Updating a target that has variants. A project's build only copies toys that were compiled once.

load ../lib/campaign
load ../lib/variants

setup_file() {
	needs git clang
	export TOYS_BUILT=$BATS_FILE_TMPDIR
	build_variants "$TOYS_BUILT/good" "$DATA/update/parser.c" address none
	sed 's|(void) 0;|abort();|' "$DATA/update/parser.c" >"$TOYS_BUILT/parser.c"
	build_variants "$TOYS_BUILT/bad" "$TOYS_BUILT/parser.c" address none
}

setup() {
	campaign_setup
	git config --global user.name Upstream
	git config --global user.email upstream@example.org
	git init -q -b main upstream
	# ./build VARIANT [TARGET]... first runs the hook of that variant, if the test has written one.
	cat >upstream/build <<-END
		#!/bin/bash
		set -e
		[ ! -e "$PWD/hook-\$1" ] || . "$PWD/hook-\$1"
		mkdir -p out/\$1
		for name in \${2:-\$(cat names)}; do cp "$TOYS_BUILT/\$(cat kind)/\$1/parser" out/\$1/\$name; done
	END
	chmod +x upstream/build
	echo parser >upstream/names
	commit
	git clone -q upstream project
	follow "$(variant none)" "$(variant address)"
}

teardown() {
	end_background
}

# variant NAME [CHECKOUT [KEYS]]
variant() {
	local checkout=${2:-project}
	echo "{directory: $checkout/out/$1, variant: $1, checkout: $checkout, ${3:-update: git pull -q --ff-only, build: ./build $1}}"
}

# follow SOURCE...
follow() {
	configure <<-END
		budget: {cpus: 2, helpers: 1}
		notify: [{command: [tee, -a, notices]}]
		sources: [$(printf "%s, " "$@")]
	END
}

# commit [good|bad]: upstream, a second later than the last. Sets $revision.
commit() {
	echo "${1:-good}" >upstream/kind
	git -C upstream add -A
	GIT_COMMITTER_DATE="@$((1700000000 + ++commits)) +0000" git -C upstream commit -q --allow-empty -m change
	revision=$(git -C upstream rev-parse HEAD)
}

kept() {
	fuzz-update --list --json | jq -r '"\(.build):\(.variant)"' | xargs
}

# runs_build NUMBER [FLAG]...
runs_build() {
	contains "$(fuzz-exec --print "${@:2}" parser)" "/builds/parser/$1/files/parser"
}

failed() {
	metric "fuzz_build_failed.target=\"parser\",variant=\"$1\"" <metrics/fuzzpipe-builds.prom
}

@test "variants are pulled once, built from one commit, and each keeps its own builds" {
	echo 'git -C ../upstream commit -q --allow-empty -m meanwhile; mkdir -p out/none; echo old >out/none/parser.cmplog' >hook-none
	run -0 --separate-stderr fuzzctl update parser
	same "$output" "parser (none) is built at ${revision:0:12}"$'\n'"parser (address) is built at ${revision:0:12}"
	same "$(grep -c 'running git pull' <<<"$stderr")" 1
	echo new >project/out/none/parser.cmplog
	same "$(<state/builds/parser/1/files/parser.cmplog)" old
	contains "$(<state/builds/parser/variants/none/update.log)" '$ ./build none'
	rm hook-none

	fuzzctl update --all
	commit
	fuzzctl update --all
	same "$(kept)" '6:address 5:none 4:address 3:none'
	contains "$(fuzz-update --list)" VARIANT address
	same "$(fuzzctl update parser --json | jq -r '"\(.variant):\(.outcome)"' | xargs)" 'none:current address:current'
	runs_build 6
	runs_build 5 --variant none
	runs_build 3 --build 3
	runs_build 4 --build 4 --variant address
	run -78 fuzz-exec --build 3 --variant address parser /dev/null
	contains "$output" 'build 3 of parser is of the variant none'
	promtool check metrics <metrics/fuzzpipe-builds.prom
}

@test "a variant whose build fails is named and is out of date, and the others go on" {
	fuzzctl update --all
	old=$revision
	commit
	echo 'echo no compiler; false' >hook-address
	run -1 fuzzctl update parser
	contains "$output" "variant address: './build address' has failed" variants/address/update.log 'parser (none) is built'
	run -1 fuzzctl update parser
	same "$(failed address) $(failed none)" '1 0'
	notifyd --once
	same "$(jq -r .variant notices)" address
	contains "$(jq -r .text notices)" 'The update of parser has failed for the variant address'

	run -78 fuzz-exec --variant address parser /dev/null
	contains "$output" "out of date: it was built from ${old:0:12}, and none from ${revision:0:12}"
	runs_build 3
	runs_build 2 --build 2
	fuzzctl run parser --for 1s
	same "$(field 1 '[.builds[].variant] | unique | join(" ")')" none

	rm hook-address
	fuzzctl update parser
	runs_build 4
	same "$(failed address)" 0
}

@test "a bug that only a variant which is out of date shows is reproduced with its last build" {
	commit bad
	fuzzctl update --all
	mkdir -p state/found
	printf BB >"state/found/crash-$(printf BB | sha1sum | cut -c1-40)"
	crashwatch --once state/found | campaign-db ingest --target parser
	fuzzctl triage
	commit good
	echo false >hook-address
	run -1 fuzzctl update parser
	fuzzctl triage
	run ! fuzzctl repro 1
	contains "$output" 'fuzz-exec --build=2 --variant address ' 'deadly signal'
}

@test "no variant moves to a new commit before the last is built, nor after a stop" {
	fuzzctl update --all
	commit
	echo 'touch ../building; sleep 60' >hook-address
	background fuzz-update --all
	eventually test -e building
	same "$(kept)" '2:address 1:none'
	runs_build 2
	kill "$pid"
	wait "$pid" || ended=$?
	same "${ended:-0}" 75
	same "$(kept)" '2:address 1:none'
	[[ ! -e state/builds/parser/3 ]]
	runs_build 1 --variant none
}

@test "a failed pull leaves every variant of the checkout as it was" {
	follow "$(variant none project 'build: ./build none')" "$(variant address project 'update: "false", build: ./build address')"
	run -1 fuzzctl update --all
	contains "$output" "variant none: 'false' has failed" "variant address: 'false' has failed"
	prints_nothing fuzz-update --list --json

	follow "$(variant none)" "$(variant address)"
	fuzzctl update --all
	same "$(ls state/builds)" parser
}

@test "a target that one variant builds along the way is built by the others too" {
	echo other >>upstream/names
	commit
	fuzzctl update --all
	follow "$(variant none project 'update: git pull -q --ff-only, build: ./build none $TARGET')" "$(variant address)"
	commit
	run -0 fuzzctl update parser
	contains "$output" "other (address) is built at ${revision:0:12}" "other (none) is built at ${revision:0:12}"
	fuzz-exec --variant none other /dev/null
}

@test "a clone that lags is out of date though it was built last, and an unrelated repository never is" {
	git clone -q upstream lagging
	old=$revision
	commit
	follow "$(variant none)" "$(variant address lagging 'build: ./build address')"
	fuzzctl update --all
	run -78 fuzz-exec --variant address parser /dev/null
	contains "$output" "built from ${old:0:12}, and none from ${revision:0:12}"

	git -C lagging commit -q --amend -m 'Another beginning'
	fuzzctl update --all
	runs_build 3 --variant address
	runs_build 1 --variant none
}

@test "after a checkout is taken back, the variant that stayed at the later commit is out of date" {
	old=$revision
	commit
	fuzzctl update --all
	git -C project reset -q --hard "$old"
	follow "$(variant none project 'build: ./build none')" "$(variant address project 'build: "false"')"
	run -1 fuzzctl update --all
	run -78 fuzz-exec --variant address parser /dev/null
	contains "$output" "built from ${revision:0:12}, and none from ${old:0:12}"
}

@test "a source that gains a variant keeps its builds, and those of a variant that is gone are removed" {
	follow '{directory: project/out/address, checkout: project, build: ./build address}'
	fuzzctl update --all
	same "$(jq -c keys state/builds/parser/1/build.json)" '["digest","program","revision","source"]'
	follow "$(variant none)" "$(variant address)"
	runs_build 1 --variant address
	fuzzctl update parser
	same "$(kept)" '3:address 2:none 1:address'

	follow "$(variant address)"
	commit
	fuzzctl update parser
	same "$(kept)" '4:address 3:address'
}

@test "each variant has an age of its own" {
	follow "$(variant none project 'build: ./build none, rebuild-after: 1d')" \
		"$(variant address project 'build: ./build address, rebuild-after: 1d')"
	fuzzctl update --all
	rm state/builds/parser/variants/address/rebuilt.json
	same "$(fuzzctl update --all --json | jq -r '"\(.variant):\(.outcome)"' | xargs)" 'none:current address:built'
}

@test "each variant keeps the build at which an open bug was found" {
	commit bad
	fuzzctl update --all
	run -1 fuzzctl run parser --for 5m
	for _ in 1 2 3; do commit bad && fuzzctl update --all; done
	same "$(kept)" '8:address 7:none 6:address 5:none 2:address 1:none'
}

@test "a bug is traced through the builds of the variant that names it" {
	fuzzctl update --all
	good=$revision
	commit bad
	fuzzctl update --all
	mkdir found
	printf BB >found/crash-1
	crashwatch --once found | campaign-db ingest --target parser
	fuzzctl triage
	same "$(campaign-db bugs --json | jq -r '"\(.variant) \(.last_good_revision)..\(.first_bad_revision)"')" "address $good..$revision"
}
