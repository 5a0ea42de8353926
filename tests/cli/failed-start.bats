#!/usr/bin/env bats
# What a failed start says, and dictionaries as people save them.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; scripts for other shells

load ../lib/campaign

setup() {
	campaign_setup
	mkdir out
	cp "$TOYS/steady" out/toy
	configure <<<'sources: [{directory: out}]'
}

# refused 'ARGUMENT...' PART...: fuzzctl run does not start, and its last line has each part.
refused() {
	# shellcheck disable=SC2086 # several words
	run -78 fuzzctl run --for 30s $1
	contains "${lines[-1]}" "${@:2}"
}

aflpp_toy() {
	needs afl-clang-fast afl-fuzz
	export AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1
	AFL_QUIET=1 afl-clang-fast -O0 -fsanitize=fuzzer -o out/afl "$TOP/examples/toys/steady.c"
}

@test "a dictionary that libFuzzer refuses is named, with the line at fault" {
	printf '"SELECT"\nFROM\n"WHERE"\n' >out/toy.dict
	refused toy "dictionary $PWD/out/toy.dict" 'error in line 2: FROM'
	printf '"SELECT"\r\rFROM\r' >out/toy.dict
	refused toy "dictionary $PWD/out/toy.dict" 'error in line 3: FROM'
	: >out/toy.dict
	refused toy "dictionary $PWD/out/toy.dict" 'is empty'
	refused 'out/toy -- -dict=nowhere.txt' 'dictionary nowhere.txt' 'does not exist'
}

@test "a dictionary is read whatever ends its lines, and however it is named" {
	for form in 'tr \\n \\r' 'sed s/$/\\r/' 'sed 1s/^/\\xef\\xbb\\xbf/' 'iconv -t UTF-16' 'sed G'; do
		printf '# SQL\n"SELECT"\nfrom="FROM"\n' | eval "$form" >out/toy.dict
		fuzzctl run out/toy -- -runs=1
		contains "$(fuzzctl logs toy)" 'Dictionary: 2 entries'
	done
	rm out/toy.dict
	printf '# SQL\r"SELECT"\r"FROM"\r"WHERE"\r' >out/words
	run -0 --separate-stderr fuzzctl run out/toy -- -runs=1 -dict=out/words
	contains "$(fuzzctl logs toy)" 'Dictionary: 3 entries'
	lacks "$stderr" dictionary
	printf '# Ours\r[libfuzzer]\rdict = words\rruns = 1\r' >out/toy.options
	fuzzctl run toy
	contains "$(fuzzctl logs toy)" 'Dictionary: 3 entries' 'Done '
}

@test "a dictionary without an entry is not passed over in silence" {
	echo '# to do' >out/toy.dict
	run -0 fuzzctl run out/toy -- -runs=10
	contains "$output" "no entry in its dictionary $PWD/out/toy.dict"
}

@test "AFL++ reads such a dictionary too, and what it has against one is passed on" {
	aflpp_toy
	printf '# SQL\r"SELECT"\r"FROM"\r' >out/afl.dict
	printf '"WHERE"\rLIMIT\r' >extra
	configure <<<$'sources: [{directory: out}]\ntargets: {afl: {engine-args: [-E, 50, -x, ../extra@1]}}'
	run -0 fuzzctl run afl --for 60s
	same "$(reasons 1)" completed
	contains "$output" 'does not use all of its dictionary' ../extra 'pair in line 2'
	contains "$(fuzzctl logs afl)" 'Loaded a total of 3 extras'
	rm extra
	refused afl 'because of its dictionary' "Unable to open '../extra': No such file"
}

@test "libFuzzer's and the sanitizers' refusals are quoted" {
	refused 'out/toy -- nowhere' '"nowhere" does not exist'
	refused 'out/toy -- -features_dir=nowhere' '"nowhere" does not exist'
	refused 'toy --env ASAN_OPTIONS=detect_leaks=maybe' "Invalid value for bool option: 'maybe'"
	refused 'toy --env ASAN_OPTIONS=verbose' "expected '=' in ASAN_OPTIONS"
	refused 'toy --env ASAN_OPTIONS=suppressions=/nowhere' "failed to read suppressions file '/nowhere'"
	echo nonsense >out/rules
	refused "toy --env ASAN_OPTIONS=suppressions=$PWD/out/rules" 'failed to parse suppressions'
}

@test "the loader's reason is quoted, and not its warning" {
	needs clang
	clang -shared -x c -o libgone.so - <<<'int gone;'
	clang -x c -o out/linked - -L. -lgone <<<'extern int gone; int main(void) { return gone; }'
	rm libgone.so
	refused 'out/linked --env LD_PRELOAD=/nowhere.so' 'error while loading shared libraries: libgone.so'
}

@test "of a traceback, the exception is quoted" {
	needs python3
	cat >out/fuzz.py <<-'END'
		#!/usr/bin/env python3
		import logging
		logging.error("the optional cache is off")
		try:
		    import no_such_module  # ERROR
		finally:
		    import atexit, sys
		    atexit.register(lambda: print("cleaning up", file=sys.stderr))
	END
	chmod +x out/fuzz.py
	refused out/fuzz.py "ModuleNotFoundError: No module named 'no_such_module'"
}

@test "a reason in words that we do not know is quoted, whatever follows it" {
	executable odd <<<'echo "starting"; echo "cannot open grammar.txt"; printf "usage: odd FILE\n  -v  say more\n"; exit 2'
	refused ./odd 'cannot open grammar.txt ... usage: odd FILE'
	executable odd <<<'echo "starting"; echo "GRAMMAR must be set"; exit 2'
	refused ./odd 'to fuzz: GRAMMAR must be set'
}
