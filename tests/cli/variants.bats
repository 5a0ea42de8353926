#!/usr/bin/env bats
# How variants are configured, recognised and listed.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common
load ../lib/targets
load ../lib/doctor
load ../lib/variants

setup_file() {
	needs clang afl-clang-fast
	cd "$BATS_FILE_TMPDIR" || return
	cat >toy.c <<-'EOF'
		#include <stddef.h>
		#include <stdint.h>
		int sum;
		int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
		    if (size == 9 && data[0] == 'S')
		        sum = 1 << data[1];
		    return 0;
		}
	EOF
	build_variants out toy.c address undefined none afl-none
}

teardown() {
	end_background
}

# lay BUILD[:FOLDER]...: copies those builds of the toy into out/.
lay() {
	local build
	for build in "$@"; do
		install -D "$BATS_FILE_TMPDIR/out/${build%:*}/toy" "out/${build#*:}/toy"
	done
}

# sources FOLDER...: configures each as the variant of its name. More of the file may follow.
sources() {
	{ printf '%s\n' 'state: state' 'textfile: metrics' 'disk: {reserve: 0}' && variant_sources out "$@"; } >fuzzpipe.yaml
}

# Each variant of toy as NAME=ENGINE+SANITIZER..., or NAME=broken.
variants() {
	field toy '[.variants[] | .name + "=" + if .problem then "broken" else [.engine] + .sanitizers | join("+") end] | join(" ")' 2>/dev/null
}

# of VARIANT FILTER
of() {
	field toy ".variants[] | select(.name == \"$1\") | $2"
}

@test "targets of one name are one target, and the programs say what each variant is" {
	lay none:address afl-none:b undefined:c address:none
	sources address b c none
	run -0 --separate-stderr fuzz-targets
	same "$stderr" ''
	same "$(tr -s ' ' <<<"$output")" "TARGET SOURCE RUNNER CPUS MEMORY RUNS
toy directory native 1 2.0G $PWD/out/none/toy

TARGET VARIANT ENGINE SANITIZERS RUNS
toy none libfuzzer address $PWD/out/none/toy
toy c libfuzzer undefined $PWD/out/c/toy
toy address libfuzzer none $PWD/out/address/toy
toy b aflpp none $PWD/out/b/toy"

	strip out/*/toy
	same "$(variants)" 'none=libfuzzer+address c=libfuzzer+undefined address=libfuzzer b=aflpp'
}

@test "the sanitizers of gcc, AFL++ and Rust are known too, also when stripped, and a script's are unknown" {
	needs gcc /usr/bin/rustc
	local toy=$BATS_FILE_TMPDIR/toy.c row kinds=()
	echo 'int main(int argc, char **argv) { return argv[0][0] << argc; }' >main.c
	echo 'fn main() {}' >main.rs
	clang -fsanitize=fuzzer,address,undefined -o both "$toy"
	clang -fsanitize=fuzzer,memory -o memory "$toy"
	AFL_QUIET=1 AFL_USE_UBSAN=1 afl-clang-fast -o trap main.c
	gcc -fsanitize=undefined -o shared main.c
	gcc -fsanitize=thread -o thread main.c
	gcc -fsanitize=address -static-libasan -o static main.c
	/usr/bin/rustc -o rust main.rs
	kinds=(both=libfuzzer+address+undefined memory=libfuzzer+memory trap=aflpp+undefined shared=libfuzzer+undefined
		thread=libfuzzer+thread static=libfuzzer+address rust=libfuzzer)
	for row in "${kinds[@]}"; do
		strip -o stripped "${row%=*}"
		write fuzzpipe.yaml "targets: {toy: {variants: {a: ./${row%=*}, b: ./stripped}}}"
		same "$(variants)" "a=${row#*=} b=${row#*=}" || fail "for $row"
	done

	write script '#!/bin/sh' 'touch ran'
	chmod +x script
	write fuzzpipe.yaml 'targets: {toy: {variants: {a: ./rust, b: ./script}}}'
	same "$(variants)" 'b=libfuzzer+unknown a=libfuzzer'
	[[ ! -e ran ]]
}

@test "fuzz-exec runs the variant that is asked for" {
	lay address undefined
	sources address undefined gone
	printf 'Sz1234567' >input
	run -0 fuzz-exec toy input
	run ! fuzz-exec --variant undefined toy input
	contains "$output" 'shift exponent 122'
	run -78 fuzz-exec --variant gone toy input
	contains "$output" 'out/gone does not exist'
	run -78 fuzz-exec --variant nome toy input
	contains "$output" "toy has no variant 'nome'; it has address, undefined, gone"
}

@test "a bad variant is named, and the others go on" {
	lay address none none:cut
	chmod -x out/address/toy
	truncate -s 1000 out/cut/toy
	mkdir out/empty
	sources gone address cut empty none
	local reasons=("variant gone of toy cannot run" 'out/gone does not exist' 'out/address/toy is not executable'
		'out/cut/toy is no program of' "out/empty has no 'toy'")

	run -0 --separate-stderr fuzz-targets
	contains "$stderr" "${reasons[@]}"
	same "$(variants)" 'none=libfuzzer address=broken gone=broken cut=broken empty=broken'
	finds 0 warning "${reasons[@]}" -- fuzz-doctor targets

	# A missing folder is told once, and not for a target that its source leaves out.
	cp out/none/toy out/none/two
	cp out/none/toy out/none/three
	sources none
	echo '  - {directory: out/gone, variant: gone, exclude: three}' >>fuzzpipe.yaml
	run -0 --separate-stderr fuzz-targets
	contains "$stderr" 'the variant gone of 2 targets cannot run'
	same "${#stderr_lines[@]}" 1

	sources gone
	run -0 fuzz-targets
	contains "$output" 'out/gone does not exist'
	refused "cannot look for the target 'toy'" 'out/gone does not exist' -- toy
}

@test "a repeated variant, and a source without one, are hidden with a warning" {
	lay address none undefined
	sources address
	printf '  - %s\n' '{directory: out/none, variant: address}' '{directory: out/undefined}' >>fuzzpipe.yaml
	run -0 --separate-stderr fuzz-targets
	contains "$stderr" "out/none/toy: 'toy' already has a variant 'address'" "out/undefined/toy: 'toy' is hidden" 'give both sources a variant:'
	same "$(variants)" 'address=libfuzzer+address'

	write fuzzpipe.yaml 'sources: [{directory: out/none}, {directory: out/address, variant: address}]'
	run -0 --separate-stderr fuzz-targets
	contains "$stderr" "out/address/toy: 'toy' is hidden"
	same "$(field toy '[.command[0], .variants]')" "[\"$PWD/out/none/toy\",null]"
}

@test "mistakes in the keys of variants and levers are refused with their cause" {
	local nine many
	nine=$(printf 'v%s: x, ' {1..9})
	many=$(printf '{directory: x, variant: v%s}, ' {1..9})
	while IFS='|' read -r text reason; do
		write fuzzpipe.yaml "$text"
		refused 'fuzzpipe.yaml:1' "$reason" </dev/null
	done <<-EOF
		sources: [{directory: x, variant: ../a}]|a variant cannot be called '../a'
		sources: [{compose: x, variant: a}]|each service keeps a corpus of its own
		sources: [{go: x, variant: a}]|a go source takes no variant
		sources: [$many]|name 9 variants; keep at most 8
		targets: {t: {variants: {$nine}}}|has 9 variants; keep at most 8
		targets: {t: {variants: {a b: x}}}|a variant cannot be called 'a b'
		targets: {t: {variants: {a: x, A: y}}}|'A' is given twice
		targets: {t: {variants: [x, y]}}|must map names to commands
		targets: {t: {variants: {}}}|must map names to commands
		targets: {t: {variants: {a: {engine: aflpp}}}}|'a' has no command
		targets: {t: {variants: {a: {command: x, cpus: 2}}}}|unknown key 'cpus' in a variant
		targets: {t: {command: x, variants: {a: y}}}|has both command and variants
		defaults: {variant: a}|it belongs under a target
		budget: {policy: fair}|write yield or equal
		budget: {levers: [dictionary, luck]}|there is no lever 'luck'
	EOF
}

@test "a target's keys hold for its variants, as far as their engines take them" {
	lay address afl-none
	cat >fuzzpipe.yaml <<-'EOF'
		targets:
		  toy:
		    max-len: 99
		    engine-args: [-t, 100]
		    replayer: /bin/true
		    env: {A: target, B: target}
		    variants:
		      afl: out/afl-none/toy
		      slow: {command: out/afl-none/toy, engine-args: [-t, 900], replayer: /bin/false}
		      address: {command: [out/address/toy, -runs=1], env: {B: own}}
		      wrong: {command: out/address/toy, engine-args: [-t, 1]}
	EOF
	same "$(variants)" 'address=libfuzzer+address afl=aflpp slow=aflpp wrong=broken'
	same "$(of address '[.command[1:], .engine_args, .replayer, .environment]')" '[["-max_len=99","-runs=1"],null,null,{"A":"target","B":"own"}]'
	same "$(of afl '[.max_len, .engine_args, .replayer, .environment.B]')" '[99,["-t","100"],["/bin/true"],"target"]'
	same "$(of slow '[.engine_args, .replayer]')" '[["-t","900"],["/bin/false"]]'
	contains "$(of wrong .problem)" 'fuzzpipe.yaml:11' 'takes no engine-args:'

	sources address afl-none
	echo 'targets: {toy: {engine-args: [-t, 100]}}' >>fuzzpipe.yaml
	same "$(variants)" 'address=libfuzzer+address afl-none=aflpp'
	sed -i /afl-none/d fuzzpipe.yaml
	run -78 fuzz-targets toy
	contains "$output" "no variant of 'toy' runs on an engine that takes engine-args:"
}

@test "the variants of a crate and of a folder have one corpus" {
	lay address
	write crate/fuzz/Cargo.toml '[package.metadata]' 'cargo-fuzz = true' '[[bin]]' 'name = "toy"'
	install -D "$BATS_FILE_TMPDIR/out/none/toy" crate/fuzz/target/x86_64-unknown-linux-gnu/release/toy
	sources address
	echo '  - {cargo-fuzz: crate, variant: none}' >>fuzzpipe.yaml
	same "$(variants)" 'address=libfuzzer+address none=libfuzzer'
	same "$(field toy '[.variants[].corpus] | unique')" "[\"$PWD/crate/fuzz/corpus/toy\"]"
}

@test "a campaign is pinned to one variant, which gets the files that lie beside another" {
	needs zip
	lay address none undefined afl-none
	write out/address/toy.options '[libfuzzer]' 'max_len = 5' '[env]' 'LIBRARIES = of-address'
	write out/address/toy.dict '"one"' '"two"' '"three"'
	write out/undefined/toy.dict '"own"'
	write seed seed
	zip -q out/undefined/toy_seed_corpus.zip seed
	sources none undefined address afl-none gone
	same "$(of none '[.command[1:], .seeds, .environment.LIBRARIES]')" "[[\"-max_len=5\",\"-dict=$PWD/out/address/toy.dict\"],[\"$PWD/out/undefined/toy_seed_corpus.zip\"],null]"
	same "$(of undefined '.command[1:]')" "[\"-max_len=5\",\"-dict=$PWD/out/undefined/toy.dict\"]"
	same "$(of afl-none .engine_args)" "[\"-x\",\"$PWD/out/address/toy.dict\"]"

	run -78 fuzzctl run toy --variant gone
	contains "$output" 'the variant gone of toy cannot run'
	run -78 fuzzctl run toy --variant nome
	contains "$output" "toy has no variant 'nome'"
	run -2 fuzzctl run toy --variant a/b

	echo 'targets: {toy: {variant: nome}}' >>fuzzpipe.yaml
	finds 1 failed "toy has no variant 'nome'" -- fuzz-doctor targets
	run -0 fuzzctl run toy --variant none --for 1s
	same "$(campaign-db show --json 1 | jq -c '[.attempts[].variant] | unique')" '["none"]'
	run -0 fuzzctl logs 1
	contains "$output" 'Dictionary: 3 entries'
}

@test "a confined variant can read the dictionary in the kept build of another" {
	needs bwrap
	lay address none
	write out/address/toy.dict '"one"' '"two"'
	sources address none
	sed -i 's/variant: [a-z]*/&, build: "true"/' fuzzpipe.yaml
	run -0 fuzzctl update toy
	contains "$(of none '.command[1]')" "-dict=$PWD/state/builds/toy/"
	run -0 fuzzctl run toy --variant none --for 1s
	lacks "$output" unconfined
	run -0 fuzzctl logs 1
	contains "$output" 'Dictionary: 2 entries'
}

@test "NAME.cmplog is AFL++'s companion, and no target" {
	needs afl-fuzz
	export AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1
	lay afl-none
	AFL_LLVM_CMPLOG=1 build_variant afl-none "$BATS_FILE_TMPDIR/toy.c" out/afl-none/toy.cmplog
	run -0 fuzzctl init out/afl-none
	contains "$output" 'with 1 target: toy'
	refused 'is the CmpLog build' -- toy.cmplog

	printf '%s\n' 'state: state' 'disk: {reserve: 0}' >>fuzzpipe.yaml
	background fuzzctl run toy
	has_companion() { fuzzctl logs 1 2>/dev/null | grep -q 'Cmplog forkserver successfully started'; }
	eventually has_companion

	echo 'targets: {toy: {engine-args: [-c, other]}}' >>fuzzpipe.yaml
	same "$(field toy .engine_args)" '["-c","other"]'
}

@test "init takes folders for variants by their names and by their programs, but no build for coverage" {
	lay address none undefined:b7 address:old none:coverage
	build_variant none "$BATS_FILE_TMPDIR/toy.c" out/plain/toy -fprofile-instr-generate -fcoverage-mapping
	run -0 fuzzctl init .
	contains "$output" 'with 1 target: toy' 'Their variants: address, b7, none.' 'out/old is left out: it is no further kind' \
		'out/'{coverage,plain}' is left out: it is built for measuring'
	same "$(variants)" 'address=libfuzzer+address b7=libfuzzer+undefined none=libfuzzer'
	grep -q '^  policy: yield' fuzzpipe.yaml
	run -0 fuzzctl init out
	contains "$output" 'has it already'

	write fuzzpipe.yaml 'sources: [{directory: out/address}]'
	run -1 fuzzctl init out
	contains "$output" 'variant: "none"' 'Remove its sources without variant:'
	run -1 fuzzctl init out/none
	contains "$output" 'which would hide this one' 'give each source a variant:'

	# Two projects that are built alike are not each other's variants.
	rm -r out fuzzpipe.yaml
	lay address:zlib address:libpng
	run -78 fuzzctl init out
}

@test "the doctor checks each variant's engine, and warns of checkouts at different commits" {
	needs git afl-fuzz
	lay address afl-none
	sources address afl-none
	commit() { git -C "$1" -c user.name=a -c user.email=a@example.org commit -q --allow-empty -m "$1"; }
	git init -q out/address
	commit out/address
	cp -r out/address/.git out/afl-none
	finds 0 ok '1 found' -- fuzz-doctor targets
	commit out/afl-none
	finds 0 warning 'the checkout of the variant afl-none is at' "$(git -C out/afl-none rev-parse --short=7 HEAD)" -- fuzz-doctor targets

	echo 'defaults: {engine-path: nowhere}' >>fuzzpipe.yaml
	finds 1 failed nowhere -- fuzz-doctor aflpp
}
