#!/usr/bin/env bats
# fuzz-trace as it is installed. A sanitized build of it is not static, so this is no test for cli/.

load ../lib/common

setup() {
	enter_scratch
}

@test "it needs no file of the host's but /proc and /dev" {
	needs bwrap
	gcc -g -static -o crashes "$DATA/trace/crashes.c"
	printf store >input
	run -139 bwrap --unshare-all --cap-drop ALL --proc /proc --dev /dev --ro-bind crashes /crashes \
		--ro-bind "$BUILD/bin/fuzz-trace" /fuzz-trace /fuzz-trace replay -- /crashes <input
	contains "$output" 'signal SEGV in:' ' in store ' ' in main '
}
