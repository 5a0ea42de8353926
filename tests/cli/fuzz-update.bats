#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Following a git repository, and keeping its builds. tests/system/update.bats has campaigns take them up.

load ../lib/campaign

setup() {
	needs git clang
	campaign_setup
	git config --global user.name Upstream
	git config --global user.email upstream@example.org
	git init -q -b main upstream
	cp "$DATA"/update/{parser.c,build} upstream
	commit
	git clone -q upstream project
	follow
}

teardown() {
	end_background
}

# follow [KEYS]
follow() {
	configure <<-END
		budget: {cpus: 2, helpers: 1}
		notify: [{command: [tee, -a, notices]}]
		sources: [{directory: project/out, checkout: project, update: git pull --ff-only, ${1:-build: ./build}}]
	END
}

# commit [STATEMENT]: upstream, in the parser. Sets $revision.
commit() {
	sed "s|(void) 0;|${1:-(void) 0;}|" "$DATA/update/parser.c" >upstream/parser.c
	git -C upstream add -A
	git -C upstream commit -q --allow-empty -m change
	revision=$(git -C upstream rev-parse HEAD)
}

kept() {
	fuzz-update --list --json | jq -r "$1" | xargs
}

program() {
	fuzz-targets --json | jq -r '.command[0]'
}

failed() {
	metric "fuzz_build_failed.target=\"${1:-parser}\"" <metrics/fuzzpipe-builds.prom
}

bug() {
	campaign-db bug show 1 --json | jq -r "$1"
}

@test "a source is built once for each revision, and its target runs from a copy" {
	same "$(fuzz-update --unbuilt --all)" "$PWD/project/out"
	run -0 --separate-stderr fuzzctl update --all
	same "$output" "parser is built at ${revision:0:12}"
	contains "$stderr" 'running git pull --ff-only' 'running ./build'
	contains "$(<state/builds/parser/update.log)" '$ ./build'
	same "$(program)" "$PWD/state/builds/parser/1/files/parser"
	prints_nothing fuzz-update --unbuilt --all
	same "$(failed)" 0
	promtool check metrics <metrics/fuzzpipe-builds.prom

	run -0 --separate-stderr fuzzctl update parser --json
	same "$(jq -r '"\(.event) \(.outcome) \(.revision)"' <<<"$output")" "build current $revision"
	lacks "$stderr" ./build
	run -0 fuzzctl update parser --force
	same "$(kept .build)" '2 1'
}

@test "a build that fails or does not start leaves the last good one, and is told once" {
	fuzzctl update --all
	good=$(program)
	commit 'this is no C'
	run -1 fuzzctl update --all
	contains "$output" "'./build' has failed with status 1" "the log is $PWD/state/builds/parser/update.log"
	contains "$(<state/builds/parser/update.log)" 'parser.c:9:9: error'
	[[ ! -e project/out/parser ]]
	same "$(program) $(failed)" "$good 1"
	fuzz-exec parser /dev/null
	run -1 fuzzctl update --all
	notifyd --once
	contains "$(jq -r .text notices)" "The update of parser has failed: './build' has failed"
	same "$(jq -r .revision notices)" "$revision"

	echo 'echo "int x;" | clang -xc -shared -o libgone.so - && clang -fsanitize=fuzzer -o out/parser parser.c -L. -lgone' >>upstream/build
	commit
	run -1 fuzzctl update --all
	contains "$output" 'the new build of parser does not start'
	contains "$(<state/builds/parser/update.log)" libgone.so
	same "$(program)" "$good"

	cp "$DATA/update/build" upstream
	commit
	fuzzctl update --all
	same "$(kept .build) $(failed)" '2 1 0'
}

@test "a bug names the commits that brought it, keeps its build, and is fixed and reopened by later ones" {
	fuzzctl update --all
	good=$revision first_good=$revision
	commit 'abort();'
	bad=$revision
	fuzzctl update --all
	run -1 fuzzctl run parser --for 5m
	same "$(bug '"\(.revision) \(.last_good_revision)..\(.first_bad_revision)"')" "$bad $good..$bad"
	contains "$(fuzzctl bug show 1)" "came with   ${good:0:12}..${bad:0:12}"
	contains "$(jq -r .text notices)" "(came with ${good:0:12}..${bad:0:12})"
	same "$(field 1 '.attempts[0].revision')" "$bad"
	fuzz-exec --build 1 parser "$(bug .reproducer)"
	run -77 fuzz-exec --build 2 parser "$(bug .reproducer)"
	run -78 fuzz-exec --build 3 parser /dev/null
	contains "$output" 'no build 3 of parser is kept'

	for _ in 3 4 5; do commit 'abort();' && fuzzctl update --all; done
	same "$(kept .build)" '5 4 2'

	commit
	good=$revision
	fuzzctl update --all
	triaged --once
	same "$(bug .status)" fixed
	fuzzctl run parser --for 1s
	contains "$(fuzzctl history parser)" "${bad:0:12}" "${good:0:12}"
	contains "$(fuzzctl compare 1 2 | xargs)" "revision ${bad:0:12} ${good:0:12}"

	commit 'abort();'
	fuzzctl update --all
	same "$(kept .build)" '7 6'
	triaged --once
	same "$(bug '"\(.status) \(.regression_last_good_revision)..\(.regression_first_bad_revision)"')" "new $good..$revision"
	same "$(bug '"\(.revision) \(.last_good_revision)..\(.first_bad_revision)"')" "$bad $first_good..$bad"
	contains "$(fuzzctl bug show 1)" "came with   ${first_good:0:12}..${bad:0:12}" "back with   ${good:0:12}..${revision:0:12}"
	notifyd --once
	contains "$(tail -n 1 notices | jq -r .text)" "Regression of bug 1" "came with ${good:0:12}..${revision:0:12}"
}

@test "a bug that is older than every kept build gives no range" {
	commit 'abort();'
	fuzzctl update --all
	first=$revision
	commit 'abort();'
	fuzzctl update --all
	run -1 fuzzctl run parser --for 5m
	same "$(bug '"\(.revision) \(.last_good_revision) \(.first_bad_revision)"')" "$revision null $first"
	contains "$(fuzzctl bug show 1)" "${first:0:12}, or before"
}

@test "a dirty or diverged checkout is reported, and left as it is" {
	fuzzctl update --all
	commit
	echo '/* mine */' >>project/parser.c
	before=$(git -C project rev-parse HEAD && git -C project diff)
	run -1 fuzzctl update --all
	contains "$output" "$PWD/project has changes that are not committed"
	same "$(git -C project rev-parse HEAD && git -C project diff)" "$before"

	git -C project commit -qam mine
	before=$(git -C project rev-parse HEAD)
	run -1 fuzzctl update --all
	contains "$output" 'Not possible to fast-forward'
	same "$(git -C project rev-parse HEAD) $(kept .build) $(failed)" "$before 1 1"
}

@test "what was built by hand is kept before the first build can spoil it" {
	(cd project && ./build)
	same "$(program)" "$PWD/project/out/parser"
	commit 'this is no C'
	run -1 fuzzctl update --all
	same "$(kept .revision)" null
	fuzz-exec parser /dev/null
}

@test "a build that hangs, or is stopped, is ended with all that it started" {
	executable project/hang <<<'setsid sleep 600 & echo $! >../sleeper; wait'
	# No update:, which would have the same limit.
	configure <<<'sources: [{directory: project/out, checkout: project, build: ./hang, build-timeout: 2s}]'
	run -1 fuzzctl update --all
	contains "$output" "'./hang' was ended after 2s; raise build-timeout:"
	[[ ! -e sleeper ]] || not kill -0 "$(<sleeper)"
	same "$(failed out)" 1

	rm -f sleeper
	follow 'build: ./hang'
	background fuzzctl update --all
	eventually test -s sleeper
	kill "$pid"
	wait "$pid" || same $? 75
	not kill -0 "$(<sleeper)"

	follow
	fuzzctl update --all
	never_prints 'target="out"' cat metrics/fuzzpipe-builds.prom
	same "$(failed)" 0
}

@test "a build runs as the folder's owner, on its share of the cores" {
	needs root setpriv
	chmod a+x "$BATS_RUN_TMPDIR" "$BATS_RUN_TMPDIR/test" .
	chown -R nobody upstream project
	fuzzctl update --all
	same "$(cat project/out/{builder,cores} | xargs) $(kept .revision)" "nobody 1 $revision"
	prints_nothing find project ! -user nobody

	# Root copies only what the owner can read.
	install -m 600 /dev/null secret
	ln -s "$PWD/secret" project/out/secret.dict
	follow "build: 'true'"
	run -1 fuzzctl update --all --force
	contains "$output" 'secret.dict' 'Permission denied'
}

@test "\$TARGET makes a build for each target, and a target that upstream drops is forgotten" {
	executable upstream/two <<<'./build; [[ -e ../drop ]] || cp out/parser out/second'
	commit
	follow 'build: ./two'
	fuzzctl update --all
	follow "build: [sh, -c, 'echo \$0 >>../built', only-\$TARGET]"
	commit
	fuzzctl update second
	same "$(<built) $(kept '"\(.target):\(.build)"')" 'only-second parser:1 second:2 second:1'

	touch drop
	follow 'build: ./two'
	fuzzctl update --all
	same "$(fuzz-targets --json | jq -r .name)" parser
	never_prints 'target="second"' cat metrics/fuzzpipe-builds.prom
}

@test "a target that a manifest drops stops alerting, and one named like its folder does not" {
	mkdir -p one/fuzz
	printf '%s\n' '# cargo-fuzz' '[[bin]]' 'name = "one"' '[[bin]]' 'name = "two"' >one/fuzz/Cargo.toml
	(cd project && ./build)
	executable one/build <<<'[[ $1 == two ]] && install -D ../project/out/parser fuzz/target/x-linux-gnu/release/two'
	configure <<<'sources: [{cargo-fuzz: one, build: "./build ${TARGET}"}]'
	run -1 fuzzctl update --all
	same "$(failed one) $(failed two) $(kept .target)" '1 0 two'

	sed -i 's/"one"/"three"/; s/"two"/"four"/' one/fuzz/Cargo.toml
	run -1 fuzzctl update --all
	same "$(echo state/builds/*)" 'state/builds/four state/builds/three'
	never_prints 'target="one"' cat metrics/fuzzpipe-builds.prom
}

@test "an update that is killed while it tries a build leaves the last good one" {
	fuzzctl update --all
	good=$(program)
	echo 'echo "int pause(void); int LLVMFuzzerInitialize() { return pause(); }" |
		clang -fsanitize=fuzzer -o out/parser parser.c -xc -' >>upstream/build
	commit
	background fuzz-update --all
	eventually child_of "$pid" fuzz-exec
	kill -KILL "$pid"
	same "$(program) $(kept .build)" "$good 1"

	cp "$DATA/update/build" upstream
	commit
	fuzzctl update --all
	same "$(kept .build)" '2 1'
}

@test "each kept build has its own options, and reaches what lies one folder up" {
	cat >>upstream/build <<-'END'
		mkdir -p lib
		echo 'int x;' | clang -xc -shared -o lib/libup.so -
		clang -fsanitize=fuzzer -o out/parser parser.c -Llib -lup '-Wl,-rpath,$ORIGIN/../lib'
		printf '[libfuzzer]\ndict = ../words\n[env]\nFUZZ_COMMITS = %s\n' "$(git rev-list --count HEAD)" >out/parser.options
	END
	echo '"B"' >upstream/words
	commit && fuzzctl update --all
	commit && fuzzctl update --all
	rm -r project/lib
	fuzz-exec parser /dev/null
	contains "$(fuzz-exec --build 1 --print parser)" /builds/parser/1/files/parser FUZZ_COMMITS=2
}

@test "a first build that cannot run from a copy stays where it is" {
	echo 'mkdir -p ../far && echo "int x;" | clang -xc -shared -o ../far/libfar.so - &&
		clang -fsanitize=fuzzer -o out/parser parser.c -L../far -lfar "-Wl,-rpath,\$ORIGIN/../../far"' >>upstream/build
	commit
	configure <<<'sources: [{directory: project/out, checkout: project, update: git pull --ff-only, build: ./build}]
defaults: {env: {SHOWN: '"$PWD/far"'}}'
	run -1 fuzzctl update --all
	contains "$output" 'the new build of parser does not start from a copy'
	same "$(program)" "$PWD/project/out/parser"
}

@test "untracked files and git's warnings make no checkout dirty" {
	fuzzctl update --all
	git -C project config core.fsyncObjectFiles true
	contains "$(git -C project status 2>&1)" warning: Untracked
	commit
	fuzzctl update --all
	same "$(kept .revision | cut -d' ' -f1)" "$revision"
}

@test "root follows no link of the project's owner, or of the state's" {
	needs root setpriv
	chmod a+x "$BATS_RUN_TMPDIR" "$BATS_RUN_TMPDIR/test" .
	mkdir roots
	ln -s ../roots project/link
	chown -hR nobody upstream project
	configure <<<'sources: [{directory: project/link, build: touch ran}]'
	run -1 fuzzctl update --all
	contains "$output" "$PWD/project/link leads through a link that its owner did not make"

	follow
	ln -s ../../roots state/builds/parser
	chown -hR daemon state
	run -1 fuzzctl update --all
	contains "$output" 'state/builds/parser/1: Permission denied'
	prints_nothing ls -A roots
}

@test "a Lodestar project's programs for AFL++ are fuzzed and replayed from their copies" {
	needs afl-clang-fast afl-fuzz
	mkdir -p zig/test/fuzz
	executable zig/test/fuzz/build <<-END
		mkdir -p zig-out/{bin,share/lodestar-z-fuzz}
		echo '{"include":[{"target":"bits","max_input_len":8}]}' >zig-out/share/lodestar-z-fuzz/targets.json
		AFL_QUIET=1 afl-clang-fast -O0 -o zig-out/bin/fuzz-bits "$DATA/engines/planted.c"
		printf '#!/bin/sh\necho replayer %s\n' "\$(cat word)" | install /dev/stdin zig-out/bin/repro-bits
	END
	configure <<<'sources: [{lodestar: zig, build: ./build}]'
	for word in old new; do
		echo $word >zig/test/fuzz/word
		fuzzctl update --all --force
	done
	rm -r zig/test/fuzz/zig-out/bin
	contains "$(fuzz-exec bits /dev/null)" 'replayer new'
	contains "$(fuzz-exec --build 1 bits /dev/null)" 'replayer old'
	background fuzzctl run bits --keep-going
	eventually holds 1 '.executions > 0'
}

@test "what cannot be updated is refused by name" {
	run -2 fuzzctl update
	run -2 fuzzctl update parser --all
	fuzzctl update --all
	run -78 fuzzctl update parsre
	contains "$output" "the nearest is 'parser'"
	configure <<<"sources: [{directory: $TOYS}]"
	run -78 fuzzctl update steady
	contains "$output" 'steady has no source with update: or build:'
	run -78 fuzzctl update --all
	configure <<<'sources: [{directory: nowhere, build: make}]'
	run -1 fuzzctl update --all
	contains "$output" "cannot run commands in $PWD/nowhere" 'checkout:'
}

@test "a crate of cargo-fuzz is built, and fuzzed on its own corpus and artifacts" {
	needs /usr/bin/cargo /usr/bin/rustc
	cp -r "$DATA/update/crate" .
	configure <<<'sources: [{cargo-fuzz: crate, build: "./build $TARGET"}]
budget: {helpers: 1}'
	contains "$(fuzzctl status)" "'value' is not built; run: fuzzctl update value"
	same "$(fuzzctl status --json | jq .unbuilt)" true
	PATH=$BUILD/bin:/usr/bin run -0 fuzzctl update value
	contains "$output" 'value is built'

	install -D /dev/stdin crate/fuzz/corpus/value/pair <<<'=a'
	run -1 fuzzctl run value --for 5m
	contains "$(bug .title)" 'index out of bounds'
	same "$(cat crate/fuzz/artifacts/value/crash-*)" '='
	contains "$(fuzzctl logs value)" "1 files found in $PWD/crate/fuzz/corpus/value"
}

@test "a crate's build is cargo fuzz build, and a folder that is no such crate is refused" {
	cp -r "$DATA/update/crate" .
	mkdir bin
	executable bin/cargo <<<'echo "in $PWD: $*"; exit 101'
	printf '\xef\xbb\xbf' | cat - "$DATA/update/crate/fuzz/Cargo.toml" | sed 's/$/\r/' >crate/fuzz/Cargo.toml
	configure <<<'sources: [{cargo-fuzz: crate/fuzz}]'
	PATH=$PWD/bin:$PATH run -1 fuzzctl update --all
	contains "$output" "in $PWD/crate: fuzz build value"

	rm -r crate/fuzz
	configure <<<'sources: [{cargo-fuzz: crate}]'
	run -78 fuzz-targets
	contains "$output" "has no fuzz targets; run 'cargo fuzz init' there"
}
