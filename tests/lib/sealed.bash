# shellcheck shell=bash
# A real fuzzer with a planted obstacle, and its coverage report. It needs campaign.bash.

# An input that gets past the obstacle.
# shellcheck disable=SC2034 # for the test files
UNSEALED=$'M\x0d\xd3\x43\x6a\xfe\x34\xc3\x17abz'

# build_sealed [CLANG-ARGUMENT]...: ./sealed, from ./sealed.c, which is the usual one unless the test has made it.
build_sealed() {
	needs clang
	[[ -e sealed.c ]] || cp "$DATA/dashboard/sealed.c" .
	clang -g -O1 -fsanitize=fuzzer -o sealed sealed.c "$@"
}

# line_of TEXT: in sealed.c, in which a lone carriage return ends a line too.
line_of() {
	LC_ALL=C sed 's/\r$//' sealed.c | tr '\r' '\n' | grep -anF -m 1 -- "$1" | cut -d : -f 1
}

# Makes the target "sealed", with a corpus of one input that gets to the obstacle.
configure_sealed() {
	mkdir corpus
	printf 'M and no seal' >corpus/input
	configure <<<'targets: {sealed: {command: [./sealed, -runs=0], corpus: corpus}}'
}

# A campaign that only reads its corpus, and a measurement of that.
measure_sealed() {
	fuzzctl run sealed >/dev/null
	fuzz-measure sealed
}

# many_functions COUNT: C for that many, of which a later one has more edges, up to four branches.
many_functions() {
	seq "$1" | awk '{ printf "void extra_%d(volatile int *n) {", $1
		for (i = 0; i < 1 + int(($1 - 1) * 4 / count); i++) printf " if (*n == %d) ++*n;", i
		print " }" }' count="$1"
}
