#!/usr/bin/env bats
# fuzz-dictionary(1)
# bats file_tags=quick
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common

setup() {
	enter_scratch
}

@test "the target's words are printed, from its code and its tables, and the engine's are not" {
	needs clang strip
	cat >parser.c <<-'END'
		#include <stdio.h>
		#include <string.h>
		static const char *const keywords[] = { "while", "until", "say \"it\"\n" };
		int LLVMFuzzerTestOneInput(const char *data, size_t size) {
		    if (size > 9 && strncmp(data, "begin", 5) == 0)
		        printf("this is a message, with %zu\n", size);
		    return size > 9 && strncmp(data, keywords[size % 3], 5) == 0 ? 0 : -1;
		}
	END
	clang -O1 -fsanitize=fuzzer -o parser parser.c
	strip parser
	fuzz-dictionary parser >words
	contains "$(<words)" '"begin"' '"while"' '"until"' '"say \x22it\x22\x0a"'
	never_prints message cat words
	[[ $(uname -m) != x86_64 ]] || (($(wc -l <words) < 20))
	run -0 ./parser -dict=words -runs=1
	contains "$output" "Dictionary: $(wc -l <words) entries"
}

@test "what is no whole program is refused" {
	echo '#!/bin/sh' >script
	head -c 3000 /bin/sh >cut-off
	run -1 --separate-stderr fuzz-dictionary script
	contains "$stderr" 'script is not an ELF file'
	run -1 --separate-stderr fuzz-dictionary cut-off
	contains "$stderr" 'cut off'
	run -1 --separate-stderr fuzz-dictionary missing
	contains "$stderr" 'cannot read missing'
	run -2 fuzz-dictionary
}
