#!/usr/bin/env bats
# Each rule of tests/layers passes on the source, and fails on a planted breach.
# bats file_tags=quick

load ../lib/common

# A copy of the source, with links to its objects.
setup() {
	enter_scratch
	cp -r "$TOP"/{bin,lib} .
	mkdir build
	cp -rs "$BUILD/obj" build
}

layers() {
	BUILD=build "$TOP/tests/layers"
}

# plant FILE TEXT: adds a source file, and compiles it.
plant() {
	mkdir -p "${1%/*}" "build/obj/${1%/*}"
	echo "$2" >"$1"
	cc -c -o "build/obj/${1%c}o" "$1"
}

@test "the source keeps to its layers" {
	run -0 layers
	same "$output" ''
}

@test "an include may not point up, out of lib, or to a later folder of its layer" {
	echo '#include "db/db.h"' >lib/runner/planted.h
	echo '#include "cli/cli.h"' >lib/base/planted.h
	echo '#include "../../bin/fuzzctl/verbs.h"' >lib/db/planted.h
	mkdir lib/extra && echo '#pragma once' >lib/extra/planted.h
	run -1 layers
	contains "$output" 'lib/runner/planted.h:1: includes db/db.h, but lib/db is above lib/runner' \
		'lib/base/planted.h:1: includes cli/cli.h, but lib/cli is above lib/base' \
		'lib/db/planted.h:1: includes ../../bin/fuzzctl/verbs.h from outside' 'lib/extra is not in lib/LAYERS'
	same "${#lines[@]}" 4
}

@test "a filter may not use the configuration, though another program may" {
	echo '#include "config/config.h"' | tee bin/crashwatch/planted.h >bin/budgetd/planted.h
	run -1 layers
	same "$output" 'bin/crashwatch/planted.h:1: includes config/config.h of layer 2, but a filter uses only layers 0 and 1'
}

@test "a file of lib needs two programs that use it, directly or not, unless it is in lib/db" {
	plant lib/base/planted.c 'int planted(void) { return 1; }'
	plant lib/db/planted.c 'int planted(void); int planted_row(void) { return planted(); }'
	run -1 layers
	same "$output" 'lib/base/planted.c: no program uses it'

	plant bin/budgetd/planted.c 'int planted_row(void); int one(void) { return planted_row(); }'
	run -1 layers
	same "$output" 'lib/base/planted.c: only budgetd uses it; move it to bin/budgetd'

	plant bin/crashwatch/planted.c 'int planted(void); int two(void) { return planted(); }'
	run -0 layers
}

@test "SQL stays in lib/db" {
	echo '#define PLANTED "SELECT 1"' >bin/budgetd/planted.h
	run -1 layers
	same "$output" 'bin/budgetd/planted.h:1: SQL belongs in lib/db'
}

@test "no program but a supervisor has a loop of its own around a child" {
	echo 'static inline int planted(int pid) { return process_poll(pid); }' >bin/fuzz-notify/planted.h
	run -1 layers
	same "$output" 'bin/fuzz-notify/planted.h:1: run a child with process/child.h'
}

@test "the manual's map has each folder of lib" {
	for folder in lib/*/; do grep -qx ".It Pa $(basename "$folder")" "$TOP/man/fuzzpipe.7" || fail "it lacks $folder"; done
}

@test "only lib/runner and lib/engine ask which runner or engine they have" {
	cat >bin/budgetd/planted.h <<-'END'
		if (target->runner == RUNNER_DOCKER)
		if (kind != ENGINE_AFLPP)
		case RUNNER_NATIVE:
		libfuzzer_engine.read_line(signs, line);
		if (streq(campaign->runner, name))
		if (streq(engine_name(kind), "aflpp"))
		if (target->container.image)
		target.engine = ENGINE_GO;
		if (runner_of(target)->provides_corpus)
	END
	cp bin/budgetd/planted.h lib/runner/
	run -1 layers
	same "$(cut -d: -f1,2 <<<"$output")" "$(printf 'bin/budgetd/planted.h:%d\n' {1..7})"
}

@test "a tree that is not built does not pass" {
	rm build/obj/lib/base/text.o
	run ! layers
	contains "$output" lib/base/text.o
}
