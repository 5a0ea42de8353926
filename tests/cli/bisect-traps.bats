#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Histories and builds that invite a wrong answer from bisection. Each test writes its own few commits.

load ../lib/bisect

setup() {
	bisect_setup
	follow
	git init -q -b main project
	echo /out >project/.gitignore
	executable project/build <<<'mkdir -p out && exec clang -gdwarf-4 -no-pie -fsanitize=fuzzer,address -o out/parser *.c'
}

# parser LINE...: what it does with the input "B".
parser() {
	printf '%s\n' '#include <assert.h>' '#include <stdlib.h>' '#include <unistd.h>' 'int sink;' \
		'static void parse(const char *block, int one) {' "$@" '}' '' \
		'int LLVMFuzzerTestOneInput(const char *data, long size) {' 'char *block = calloc(4, 1);' \
		'if (size > 0 && *data == 66) parse(block, 1);' 'free(block);' 'return 0;' '}' >project/parser.c
}

good() { parser 'sink = block[3];'; }
bad() { parser 'sink = block[4];'; }

commit() {
	git -C project add -A && git -C project commit -q --allow-empty -m "$1"
}

in_project() {
	git -C project "$@" >/dev/null 2>&1
}

@test "a fix is found on a branch that forked before the bug, and has caught up since" {
	good && commit Start
	in_project checkout -b side && commit 'Begin the work'
	in_project checkout main && bad && commit 'Bring the bug'
	found
	in_project checkout side && in_project merge main -m 'Catch up'
	good && commit 'Fix the bug' && commit Polish

	in_project checkout main
	run -78 fuzzctl bug bisect 1 --fix --from side
	contains "$output" 'side is not in the history of' 'merge it first'
	in_project merge --no-ff side -m Merge
	fuzzctl bug bisect 1 --fix
	blames fixed 'Fix the bug'
}

@test "the fix of a short-lived bug is found, although the build that showed it had no revision" {
	good && commit Start
	for n in {1..30}; do commit "Earlier $n"; done
	bad && commit 'Bring the bug'
	(cd project && ./build)
	triage_inputs B
	same "$(bug .revision)" null
	fuzzctl bug bisect 1

	good && commit 'Fix the bug'
	for n in {1..9}; do commit "Note $n"; done
	fuzzctl bug bisect 1 --fix
	blames fixed 'Fix the bug'
}

@test "a branch that forks from a broken commit is searched all the same, and its merge is not blamed" {
	good && commit Start
	echo nonsense >project/broken.c && commit Break
	in_project checkout -b side && rm project/broken.c && bad && commit 'Bring the bug' && commit Polish
	in_project checkout main && rm project/broken.c && commit Mend
	in_project merge --no-ff side -m Merge
	found
	fuzzctl bug bisect 1
	same "$(bug '"\(.last_good_revision) \(.first_bad_subject) \(.first_bad_exact)"')" "$(commit_named Start) Bring the bug false"
}

@test "an older fault with the same signature is not taken for this one" {
	good && commit Start
	parser 'while (block[one] == 0)' 'one++;' && commit 'Bring another bug'
	bad && commit 'Bring the bug'
	found
	run -0 fuzzctl bug bisect 1
	contains "$output" 'the commit before it fails in another way'
	same "$(bug '"\(.first_bad_subject) \(.first_bad_exact)"')" 'Bring the bug false'
}

@test "a commit that only switches the sanitizer back on is not blamed" {
	good && commit Start
	bad && commit 'Bring the bug' && commit One
	sed -i 's/fuzzer,address/fuzzer/' project/build && commit 'Lose ASan'
	sed -i 's/=fuzzer/&,address/' project/build && commit 'Have ASan again'
	found
	run -0 fuzzctl bug bisect 1
	contains "$output" 'is built without the sanitizer that sees the bug'
	blames first_bad 'Bring the bug'
}

@test "an assertion stays the same bug when its words change" {
	good && commit Start
	parser 'assert(one > 1);' && commit 'Bring the bug'
	parser 'assert(one > 1 + sink);' && commit Reword
	found
	fuzzctl bug bisect 1
	blames first_bad 'Bring the bug'
}

@test "a fix that was reverted is noticed, although it lay in another file" {
	limit() { echo "int limit = $1;" >project/limit.c; }
	parser 'extern int limit;' 'sink = block[3];' && limit 4 && commit Start
	parser 'extern int limit;' 'sink = block[limit];' && commit 'Bring the bug'
	commit One && limit 3 && commit 'Lower the limit'
	limit 4 && commit 'Revert "Lower the limit"'
	commit Two
	found
	fuzzctl bug bisect 1
	blames first_bad 'Revert "Lower the limit"'
}

@test "a program that remembers the user's folder loads the libraries of its own commit" {
	good && commit Start && commit One && bad && commit 'Bring the bug' && commit Two
	echo 'int parse(void *, long); int LLVMFuzzerTestOneInput(void *d, long n) { return parse(d, n); }' >harness.c
	executable build <<-END
		cd $PWD/project && mkdir -p out/libs
		clang -g -fPIC -shared -fsanitize=address -DLLVMFuzzerTestOneInput=entry -Dparse=inner -o out/libs/libparse.so parser.c
		clang -no-pie -Dparse=entry -fsanitize=fuzzer,address -o out/parser $PWD/harness.c -Lout/libs -lparse -Wl,-rpath,$PWD/project/out/libs "\$@"
	END
	follow "directory: project/out, checkout: project, build: $PWD/build"
	found
	fuzzctl bug bisect 1
	blames first_bad 'Bring the bug'

	follow "directory: project/out, checkout: project, build: '$PWD/build -Wl,--disable-new-dtags'"
	run -78 fuzzctl bug bisect 1
	contains "$output" 'would load your own libraries' '--enable-new-dtags'
}

@test "a kept copy that passes for lack of its checkout does not make the answer" {
	# Another bug is in all commits, so its bisection leaves a copy of each. A copy has no hidden files.
	both() { parser "$@" && sed -i 's/^free/if (size > 0 \&\& *data == 67) abort();\n&/' project/parser.c; }
	executable project/build <<<'mkdir -p out && touch out/.marker && exec clang -g -no-pie -fsanitize=fuzzer,address -o out/parser *.c'
	both 'sink = block[3];' && commit Start
	both 'if (access(".marker", F_OK) == 0)' 'sink = block[4] + one;' && commit 'Bring the bug'
	both 'if (one)' 'sink = block[4] + one;' && commit 'Need no marker'
	found C
	fuzzctl bug bisect 1
	found
	fuzzctl bug bisect 2
	blames first_bad 'Bring the bug' 2
}

@test "a file that git lacks goes into a build only if the project does not build without it" {
	executable project/build <<<'[ -e last.h ] || cp last.in last.h; mkdir -p out && exec clang -g -no-pie -fsanitize=fuzzer,address -include last.h -o out/parser *.c'
	parser 'sink = block[LAST];' && echo '#define LAST 3' >project/last.in && commit Start
	echo '#define LAST 4' >project/last.in && commit 'Bring the bug' && commit One
	found
	echo nonsense >project/broken.c && in_project add broken.c && in_project commit -m Break
	fuzzctl bug bisect 1
	blames first_bad 'Bring the bug'

	rm project/last.h
	echo '#define MORE' >project/more.h
	executable build <<<'test -e more.h && ./build'
	follow "directory: project/out, checkout: project, build: $PWD/build"
	run -0 fuzzctl bug bisect 1
	contains "$output" "each build also gets $PWD/project/more.h"
	blames first_bad 'Bring the bug'
}

@test "a folder of objects outside the project is not written, and a link to the checkout does no harm" {
	good && commit Start && bad && commit 'Bring the bug'
	mkdir objects && ln -s project link
	follow "directory: link/out, checkout: link, build: [sh, -c, 'cd $PWD/objects && touch made; cd - && ./build']"
	found
	rm objects/made
	fuzzctl bug bisect 1
	blames first_bad 'Bring the bug'
	prints_nothing ls objects
}

@test "asked again, it builds again what did not build" {
	good && echo "#include \"$PWD/missing.h\"" >project/old.c && commit Start
	rm project/old.c && bad && commit 'Bring the bug'
	found
	fuzzctl bug bisect 1
	contains "$(bug .first_bad_note)" 'does not build' missing.h
	touch missing.h
	fuzzctl bug bisect 1
	blames first_bad 'Bring the bug'
}
