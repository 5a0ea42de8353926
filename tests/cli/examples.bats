#!/usr/bin/env bats
# The demo and the other tests rely on how the examples fail.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; programs for awk

load ../lib/common

setup() {
	enter_scratch
	unset ASAN_OPTIONS FUZZ FUZZ_HINT GAMMA_LIBRARY LOG_OUTPUTS MODULES
	FUZZER=$EXAMPLES/compose/fuzzer
	mkdir corpus crash
}

teardown() {
	end_background
}

# fuzz BINARY OPTION...
fuzz() {
	"$EXAMPLES/$1" -seed=1 -max_total_time=60 -max_len=32 -artifact_prefix=crash/ "${@:2}" corpus
}

# finds TOY KIND TEXT OPTION...
finds() {
	fuzz-corpus seed corpus "$EXAMPLES/toys/$1_seed_corpus.zip"
	run ! fuzz "toys/$1" "${@:4}"
	contains "$output" "$3"
	same "$(crashwatch --once crash | jq -r .kind)" "$2"
}

@test "overflow overflows the heap" {
	finds overflow crash heap-buffer-overflow -dict="$EXAMPLES/toys/overflow.dict"
}

@test "leak leaks" {
	finds leak leak "detected memory leaks"
}

@test "hang times out" {
	finds hang timeout "libFuzzer: timeout" -timeout=1
}

@test "asserts fails either of two asserts" {
	finds asserts crash Assertion
	printf T24:00 >hour
	printf T00:60 >minute
	run -77 "$EXAMPLES/toys/asserts" hour
	contains "$output" "hour < 24"
	run -77 "$EXAMPLES/toys/asserts" minute
	contains "$output" "minute < 60"
}

@test "steady fails only on its password" {
	run -0 fuzz toys/steady -runs=100000
	printf 'open sesame' >corpus/password
	run -77 fuzz toys/steady
	cmp corpus/password crash/crash-*
}

# ask TARGET TEXT: gives the Compose example one input, and prints its stdout after the banner.
ask() {
	local header=tally:compute/ status=0
	[[ $1 == script ]] || header=tally:address/
	[[ $1 != roundtrip ]] || header=
	printf %s "$header$2" >input
	FUZZ=$1 ASAN_OPTIONS=symbolize=0 "$FUZZER" -detect_leaks=0 input >stdout 2>stderr || status=$?
	sed '1,/^=*$/d' stdout
	return $status
}

# answered TARGET TEXT: the names of the modules that answer, if they all agree.
answered() {
	LOG_OUTPUTS=1 ask "$@" >answers && sed -n 's/^Module: //p' answers | xargs
}

# answers TARGET KEY FILE...: a line with the file and the result, for each that the module answers.
# To look for a leak, libFuzzer would run an input twice if its own thread had allocated meanwhile.
answers() {
	FUZZ=$1 MODULES=$2 LOG_OUTPUTS=1 "$FUZZER" -detect_leaks=0 "${@:3}" 2>&1 |
		awk '$1 == "Running:" { file = $2 } $1 == "Result:" { print file, $2 }'
}

# faults TARGET FILE...: a line with the file and the key, for each answer that is not Beta's.
faults() {
	local key
	answers "$1" BETA "${@:2}" >right
	for key in ALPHA GAMMA REFERENCE TALLY_LITE; do
		answers "$1" $key "${@:2}" | grep -vxFf right | sed "s/ .*/ $key/"
	done
}

# rebuild SWITCHES: makes $FUZZER a copy that is compiled with them.
rebuild() {
	cp -r "$EXAMPLES"/compose/{Makefile,src} .
	MAKEFLAGS='' make -sB fuzzer CPPFLAGS="$1"
	FUZZER=$PWD/fuzzer
}

# The modules whose planted faults still show, in script and then in address_parse.
faulty() {
	printf tally:compute/12- >script-1
	printf 'tally:compute/24*' >script-2
	printf tally:compute/82/ >script-3
	printf tally:address/01.2 >address-1
	printf tally:address/1.256 >address-2
	printf tally:address/1.3. >address-3
	{ faults script script-? && faults address_parse address-?; } | cut -d ' ' -f 2 | xargs
}

# flooded TARGET: whether there are 30 artifacts, and each of the three faults is among them.
flooded() {
	local artifacts=(crash/*)
	((${#artifacts[@]} >= 30)) &&
		[[ $(faults "$1" "${artifacts[@]}" | cut -d ' ' -f 2 | sort -u | xargs) == 'ALPHA GAMMA REFERENCE' ]]
}

# flood TARGET: leaves the fuzzer running.
flood() {
	FUZZ=$1 TMPDIR=$PWD ASAN_OPTIONS=symbolize=0 background \
		"$FUZZER" -seed=1 -fork=1 -ignore_crashes=1 -max_len=64 -artifact_prefix=crash/ corpus &>log
	PATIENCE=300 eventually flooded "$1"
}

has_several_lines() {
	(($(cat crash/* | wc -l) > 0))
}

@test "FUZZ picks the Compose example's target, and without it the driver exits 1" {
	printf tally:compute/12- >input
	FUZZ=script run -77 "$FUZZER" input
	FUZZ=address_parse run -0 "$FUZZER" input
	run -1 "$FUZZER" input
	contains "$output" FUZZ
}

@test "the banner names the target and the modules, and outlasts an abort" {
	run -77 ask address_parse 01.2
	same "$(sed '1d;$d' stdout)" "$(printf '%s\n' 'Target: address_parse' 'Loaded Modules (5):' \
		'  [1] Alpha' '  [2] Beta' '  [3] Delta' '  [4] Epsilon' '  [5] Gamma')"
}

@test "MODULES takes keys, the banner gives names, and an unknown key is refused with the known ones" {
	MODULES=TALLY_LITE ask script 12-
	contains "$(<stdout)" $'Loaded Modules (1):\n  [1] Delta\n='
	MODULES=REFERENCE ask script 12-
	contains "$(<stdout)" $'Loaded Modules (1):\n  [1] Epsilon\n='
	MODULES=BETA,Delta run -134 ask script 12-
	same "$(<stderr)" "ERROR: Module 'Delta' was requested but is not compiled.
Compiled modules: ALPHA, BETA, GAMMA, REFERENCE, TALLY_LITE"
}

@test "modules are asked in the order of their names" {
	same "$(MODULES='' answered script 12+)" 'Alpha Beta Delta Epsilon Gamma'
	same "$(MODULES=GAMMA,REFERENCE,TALLY_LITE answered script 12+)" 'Delta Epsilon Gamma'
}

@test "a module that lacks the target, declines the input or has no library is skipped in silence" {
	same "$(answered roundtrip aa)" 'Alpha Beta Delta Gamma'
	same "$(answered script 13+)" 'Alpha Beta Epsilon Gamma'
	same "$(GAMMA_LIBRARY=input answered script 12+)" 'Alpha Beta Delta Epsilon Gamma'
	for target in script address_parse roundtrip; do
		GAMMA_LIBRARY=missing answered $target 82/ >names
		contains "$(<names)" 'Alpha Beta'
		never_prints Gamma cat names stderr
		contains "$(<stdout)" '[5] Gamma'
	done
}

@test "with fewer than two answers, an input passes" {
	MODULES=ALPHA,TALLY_LITE run -77 ask script 12-
	MODULES=ALPHA,TALLY_LITE run -0 ask script 14-
	MODULES=ALPHA,GAMMA GAMMA_LIBRARY=missing run -0 ask script 12-
	MODULES=ALPHA run -0 ask script 12-
	same "$output" ''
}

@test "the printed pair depends on who answered, and may hold an innocent module" {
	for case in '12- Beta Alpha' '14- Beta Alpha' '24* Epsilon Delta' '23* Epsilon Beta' '82/ Gamma Epsilon' '72/ Gamma Epsilon'; do
		run -77 ask script "${case%% *}"
		same "$(sed -n 's/^Module: //p' <<<"$output" | xargs)" "${case#* }"
	done
}

@test "LOG_OUTPUTS prints each answer that is accepted, and none after the first difference" {
	LOG_OUTPUTS=1 run -77 ask script '23*'
	same "$output" "$(printf '%s\n' 'Module: Alpha' 'Result: 6' 'Module: Beta' 'Result: 6' \
		'Script evaluation failed for tally:compute/23*' 'Module: Epsilon' 'Result: 5' 'Module: Beta' 'Result: 6')"
	LOG_OUTPUTS=1 MODULES=ALPHA run -0 ask script 14-
	same "$output" $'Module: Alpha\nResult: 3'
	LOG_OUTPUTS=1 MODULES=TALLY_LITE run -0 ask script 14-
	same "$output" ''
}

@test "script puts the input into its message, with its newlines" {
	run -77 ask script $'12-\nx'
	same "$output" $'Script evaluation failed for tally:compute/12-\nx\nModule: Beta\nResult: 255\nModule: Alpha\nResult: 1'
	contains "$(<stderr)" "Assertion \`false' failed"
}

@test "address_parse's report is lost in a pipe, and whole on a terminal" {
	needs script
	printf tally:address/01.2 >input
	FUZZ=address_parse run -77 "$FUZZER" input
	contains "$output" "Assertion \`false' failed"
	lacks "$output" MISMATCH
	FUZZ=address_parse run -77 script -qec "'$FUZZER' input" /dev/null </dev/null
	contains "${output//$'\r'/}" \
		$'Input address: tally:address/01.2\nMISMATCH DETECTED between Alpha and Beta!\n  Alpha: 258\n  Beta: invalid\n'
}

@test "roundtrip's message is fixed" {
	run -77 ask roundtrip 'open sesame'
	same "$output" $'Address roundtrip failed\nModule: Beta\nResult: invalid\nModule: Alpha\nResult: 28528'
}

@test "no input meets two faults, and Delta agrees with Beta on the two thirds that it answers" {
	mkdir script address_parse
	for text in {0..9}{0..9}{+,-,'*',/,x} {0,1,01,255,256,0256,999,1000,}.{0,1,01,255,256,0256,999,1000,}{,.,.1,x}; do
		count=$((${count:-0} + 1))
		if [[ $text == *.* ]]; then
			printf %s "tally:address/$text" >address_parse/$count
		else
			printf %s "tally:compute/$text" >script/$count
		fi
	done
	for target in script address_parse; do
		faults $target $target/* >wrong
		same "$(cut -d ' ' -f 2 wrong | sort -u | xargs)" 'ALPHA GAMMA REFERENCE'
		prints_nothing awk 'seen[$1]++' wrong
		percent=$(($(answers $target TALLY_LITE $target/* | wc -l) * 100 / $(wc -l <right)))
		((percent > 60 && percent < 73))
	done
}

@test "script floods with all three faults, and some of its artifacts have several lines" {
	flood script
	PATIENCE=300 eventually has_several_lines
}

# bats test_tags=slow
@test "address_parse floods with all three faults" {
	flood address_parse
}

@test "each MEND switch mends its own module" {
	same "$(faulty)" 'ALPHA GAMMA REFERENCE ALPHA GAMMA REFERENCE'
	rebuild -DMEND_ALPHA
	same "$(faulty)" 'GAMMA REFERENCE GAMMA REFERENCE'
	rebuild -DMEND_EPSILON
	same "$(faulty)" 'ALPHA GAMMA ALPHA GAMMA'
	rebuild -DMEND_GAMMA
	same "$(faulty)" 'ALPHA REFERENCE ALPHA REFERENCE'
}

@test "with every fault mended, fuzzing finds no mismatch" {
	rebuild '-DMEND_ALPHA -DMEND_EPSILON -DMEND_GAMMA'
	printf tally:compute/12- >corpus/script
	printf tally:address/1.255 >corpus/address
	for target in script address_parse; do
		FUZZ=$target run -0 "$FUZZER" -seed=1 -runs=50000 -max_len=32 corpus
	done
}

@test "Alpha's second fault outlasts the mending of its first" {
	run -0 ask script 12+
	rebuild '-DSECOND_ALPHA_FAULT -DMEND_ALPHA'
	run -0 ask script 12-
	run -77 ask script 12+
	contains "$output" $'Module: Alpha\nResult: 12'
}

@test "compiled without its library, Gamma is loaded and silent" {
	rebuild -DNO_GAMMA_LIBRARY
	same "$(answered script 82/)" 'Alpha Beta Delta Epsilon'
	contains "$(<stdout)" '[5] Gamma'
}

@test "the Compose file needs a .env, and leaves the containers' names to Compose" {
	PATH=$PATH:$TOP/build/tools/bin
	needs docker-compose
	cp "$EXAMPLES"/compose/{docker-compose.yml,.env.example} .
	run ! docker-compose config
	contains "$output" "$PWD/.env"
	cp .env.example .env
	run -0 docker-compose config
	lacks "$output" container_name
}

@test "roundtrip runs in fork mode until it is given the hint" {
	FUZZ=roundtrip FUZZ_HINT=$PWD/hint TMPDIR=$PWD \
		background "$FUZZER" -seed=1 -fork=1 -artifact_prefix=crash/ corpus 2>log
	eventually grep -q ' job: 1 ' log
	prints_nothing ls crash
	printf 'open sesame' >hint
	eventually grep -q 'INFO: exiting: 77' log
	cmp hint crash/crash-*
}
