#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Finding the commit that brought a bug, and the one that fixed it. tests/bench/bisect has many more histories,
# and tests/system/bisect.bats has other users, units and containers.

load ../lib/bisect

setup() {
	bisect_setup
	follow
}

teardown() {
	end_background
}

snapshot() {
	find project state/builds/parser -printf '%p %s %T@\n' | sort
}

@test "the commit is found with no known good one, and nothing of the user's is touched" {
	history project commits=40 bug=12-99
	# The script names the user's own folders, as many do.
	executable build <<<"cd $PWD/project && ./build"
	follow "directory: project/out, checkout: project, build: $PWD/build"
	found
	before=$(snapshot)
	run -0 --separate-stderr fuzzctl bug bisect 1
	culprit=$(commit_named 'Bring the bug')
	same "$output" "Bug 1 came with ${culprit:0:12} Bring the bug"
	contains "$stderr" "bug 1: ${culprit:0:12} has the bug" ' in question'
	blames first_bad 'Bring the bug'
	same "$(bug .last_good_revision)" "$(git -C project rev-parse "$culprit^")"
	contains "$(fuzzctl bug show 1)" "came with   ${culprit:0:12} Bring the bug"
	same "$(snapshot)" "$before"
	prints_nothing ls -A tmp
}

@test "builds are shared between bugs" {
	history project commits=20 bug=8-99 second=8-99
	found
	(($(fuzzctl bug bisect 1 --json | jq .builds) > 4))
	found C
	(($(fuzzctl bug bisect 2 --json | jq .builds) <= 1))
	blames first_bad 'Bring the bug' 2
}

@test "the export takes a reader from nothing to the failure" {
	history project commits=4 bug=3-99
	found
	fuzzctl bug bisect 1
	fuzzctl bug export 1 bundle
	contains "$(<bundle/README.md)" "Found at: $(git -C project rev-parse HEAD)" '`Bring the bug`' 'in read_header_0  parser_0.c:'
	not grep 'fuzzer::\|^- Build\|^- Program' bundle/README.md
	script=$(block_under '## To build' <bundle/README.md && block_under '## To reproduce' <bundle/README.md)
	lacks "$script" "$PWD/state"
	mkdir elsewhere
	run ! in_clean_shell "cd elsewhere; $script"
	contains "$output" "in read_header_0 $PWD/elsewhere/bug-1/parser_0.c"
}

@test "the export has a build command that is a script, and none of its secrets" {
	history project commits=2 bug=1-99
	follow "directory: project/out, checkout: project, build: [sh, -ec, 'MODE=plain ./build && echo built']"
	# What was built by hand has no revision, and the bug has that of the update.
	(cd project && ./build)
	found
	fuzzctl bug export 1 bundle
	contains "$(<bundle/README.md)" "Found at: $(git -C project rev-parse HEAD)"
	run -0 in_clean_shell "$(block_under '## To build' <bundle/README.md)"
	same "${lines[-1]}" built

	follow "directory: project/out, checkout: project, build: [env, API_TOKEN=hush, sh, -c, 'KEY=hush ./build']"
	fuzzctl bug export 1 second
	not grep -r hush second
	run ! in_clean_shell "rm -rf bug-1; $(block_under '## To build' <second/README.md)"
	contains "$output" 'WORD_5: is left out, since it may hold a secret'

	follow "directory: project/out, checkout: project, build: [./build, -static, OTHER=a-long-value-that-may-be-secret]"
	fuzzctl bug export 1 third
	contains "$(<third/README.md)" './build -static OTHER="$OTHER"'
}

@test "broken commits, another crash, renames and a merge are all passed" {
	history project commits=44 bug=12-99 branch=12 broken='14-17 39' masked=3-7 renamed='20 30'
	found
	run -0 fuzzctl bug bisect 1
	contains "$output" 'does not build'
	blames first_bad 'Bring the bug'
}

@test "where no commit gives a verdict, the answer is the narrowest range, and says why" {
	history project commits=12 bug=6-99 masked=5 broken=6-7
	found
	run -0 --separate-stderr fuzzctl bug bisect 1
	same "$(bug '"\(.last_good_revision) \(.first_bad_revision) \(.first_bad_exact)"')" \
		"$(commit_named 'Change 4') $(commit_named 'Change 8') false"
	contains "$output" 'That is not exact: 3 commits before it give no verdict; the newest does not build'
	contains "$stderr" 'fails in another way: heap-buffer-overflow READ in count_marks'
}

@test "a bug that came, went and came again is blamed on its last coming" {
	history project commits=40 bug='5-22 27-99'
	found
	fuzzctl bug bisect 1
	blames first_bad 'Bring the bug'
}

@test "a flaky bug is replayed often enough" {
	history project commits=8 bug=4-99 flaky=3
	# Triage may miss it in its five replays.
	for tail in {1..9}; do found "B$tail" && [[ -n $(campaign-db bugs --json) ]] && break; done
	fuzzctl bug bisect 1
	blames first_bad 'Bring the bug'
}

# A project that builds the history in ./library, as its submodule.
wrap_library() {
	git init -q -b main project
	git -C project submodule -q add ../library deps/library
	printf '%s\n' '#!/bin/sh' 'cd deps/library && ./build && mkdir -p ../../out && cp out/parser ../../out' >project/build
	chmod +x project/build
}

# move_library SUBJECT REVISION
move_library() {
	git -C project/deps/library checkout -q "$2"
	git -C project add -A && git -C project commit -q -m "$1"
}

@test "a bug in a submodule is followed into it" {
	history library commits=9 bug=6-99
	wrap_library
	move_library Start main~7
	move_library Pull main~1
	move_library Go main
	culprit=$(commit_named 'Bring the bug' library)
	rm -rf library
	found
	run -0 --separate-stderr fuzzctl bug bisect 1
	blames first_bad Pull
	same "$(bug '.first_bad_submodule | "\(.path) \(.revision) \(.exact)"')" "deps/library $culprit true"
	contains "$output" "within it: deps/library ${culprit:0:12} Bring the bug"
}

@test "a crash in a submodule that only hides the bug is no exact fix, outside it or within" {
	history library commits=4 bug=1-99 masked=3-99
	wrap_library
	move_library Start main~3
	found
	move_library Pull main
	run -0 --separate-stderr fuzzctl bug bisect 1 --fix
	contains "$output" 'which may only hide the bug'
	same "$(bug '"\(.fixed_exact) \(.fixed_submodule | "\(.revision) \(.exact)")"')" "false $(commit_named 'Change 3' library) false"
}

@test "a program that needs its checkout is judged there, with the user's files that git lacks" {
	history project commits=8 bug=5-99
	cat >project/make-fuzzer <<-'END'
		mkdir -p lib && clang -g -fPIC -shared -fsanitize=address -DLLVMFuzzerTestOneInput=parse -o lib/libparse.so parser_*.c
		clang -no-pie -fsanitize=fuzzer,address -o "$1/parser" fuzz/harness.c -Llib -lparse -Wl,-rpath,"$PWD/lib"
	END
	mkdir project/fuzz out
	echo 'int parse(void *, long); int LLVMFuzzerTestOneInput(void *d, long n) { return parse(d, n); }' >project/fuzz/harness.c
	source='directory: out, checkout: project, build: sh -e make-fuzzer ../out'
	MORE='defaults: {sandbox: false}' follow "$source"
	found
	run -78 fuzzctl bug bisect 1
	contains "$output" 'in a fresh checkout' 'does not build' 'list them in bisect-files:'
	contains "$(<state/builds/.bisect/failed-build.log)" fuzz/harness.c

	before=$(sha1sum out/parser)
	MORE='defaults: {sandbox: false}' follow "$source, bisect-files: fuzz"
	fuzzctl bug bisect 1
	blames first_bad 'Bring the bug'
	same "$(sha1sum out/parser)" "$before"
}

@test "a kill loses one step, and leaves nothing for long" {
	history project commits=16 bug=7-99
	executable build <<<"git rev-parse HEAD >>$PWD/builds; [[ \$(wc -l <$PWD/builds) != 5 ]] || exec cat $PWD/gate; ./build"
	mkfifo gate
	follow "directory: project/out, checkout: project, build: $PWD/build"
	found
	background fuzzctl bug bisect 1
	has_begun() { (($(wc -l <builds) == 5)); }
	eventually has_begun
	kill -KILL "$pid"
	wait "$pid" || true
	same "$(bug .first_bad_exact)" false

	fuzzctl bug bisect 1
	blames first_bad 'Bring the bug'
	same "$(tail -n +2 builds | sort | uniq -d)" "$(sed -n 5p builds)"
	prints_nothing ls -A tmp
}

@test "with bisect: true, a bug, its fix and its return are each bisected, after their first notice" {
	history project commits=20 bug='3-8 15-99'
	MORE='notify: [{command: [tee, -a, notices], fixes: true}]' follow 'directory: project/out, checkout: project, build: ./build, bisect: true'
	git -C project checkout -q "$(commit_named 'Change 6')"
	found
	same "$(bug .first_bad_subject)" 'Bring the bug'
	arrival=$(bug .first_bad_revision)
	run -78 fuzzctl bug bisect 1 --fix
	contains "$output" 'still has the bug'

	git -C project checkout -q "$(commit_named 'Change 13')"
	fuzzctl update --all && fuzzctl triage
	blames fixed 'Fix the bug'
	contains "$(fuzzctl bug show 1)" 'fixed by    ' 'Fix the bug'

	git -C project checkout -q main
	fuzzctl update --all && fuzzctl triage
	blames regression_first_bad 'Bring the bug'
	same "$(bug '"\(.first_bad_revision) \(.fixed_revision)"')" "$arrival null"
	same "$(jq -r .change notices | xargs)" 'new bisected fixed fix_bisected reopened bisected'
	contains "$(jq -r .text notices)" "Bug 1 in parser came with ${arrival:0:12} Bring the bug" 'was fixed by' 'came back with'
}

@test "a bug is bisected although the ring that announces it is lost" {
	needs root unshare
	history project commits=3 bug=2-99 second=2-99
	found
	follow 'directory: project/out, checkout: project, build: ./build, bisect: true'
	# It stays for as long as anyone listens at triage's bell.
	background fuzz-bisect --follow 8<>state/triaged.bell
	is_bisected() { [[ $(bug .first_bad_exact "$1") == true ]]; }
	eventually is_bisected 1

	printf C >state/found/crash-C
	crashwatch --once state/found | campaign-db ingest --target parser
	unshare -m sh -c 'mount --bind /dev/null state/fuzz-bisect.bell && triaged --once'
	eventually is_bisected 2
}

@test "a source that is not in git, is shallow or has rewritten history gets its cure" {
	history whole commits=6 bug=4-99
	git clone -q --depth 2 "file://$PWD/whole" project
	found
	run -78 fuzzctl bug bisect 1
	contains "$output" "is a shallow clone, with only a part of the history; run: git -C $PWD/project fetch --unshallow"
	follow 'directory: project/out, checkout: project, build: ./build, bisect: true'
	fuzzctl triage
	contains "$(fuzzctl bug show 1)" 'is a shallow clone'
	in_clean_shell "${output##*run: }"

	git -C project commit -q --amend -m Rewritten
	run -0 fuzzctl bug bisect 1
	contains "$output" 'no longer has: it was rewritten' 'name it in --from'
	blames first_bad 'Bring the bug'
	run -78 fuzzctl bug bisect 1 --from "$(commit_named 'Change 2')"
	contains "$output" 'passes, so there is nowhere to start'
	run -78 fuzzctl bug bisect 1 --from=--all
	contains "$output" "has no commit '--all'"

	rm -rf project/.git
	run -78 fuzzctl bug bisect 1
	contains "$output" "$PWD/project is not in git; name a clone of the project in checkout:"
	follow 'directory: project/out'
	run -78 fuzzctl bug bisect 1
	contains "$output" 'add build:'
	follow 'directory: project/out, bisect: true'
	run -78 fuzzctl bug bisect 1
	contains "$output" 'bisect has no command to build with'
}
