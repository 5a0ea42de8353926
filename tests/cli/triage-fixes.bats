#!/usr/bin/env bats
# When a bug counts as fixed. In letters.c, b and p fail one assertion, and each can be mended alone.
# shellcheck disable=SC2016 # for jq

load ../lib/triage

setup() {
	export INPUT_TIMEOUT=60
	triage_setup
}

statuses() {
	bugs 'map("\(.id):\(.status)") | join(" ")'
}

two_targets() {
	cp letters other
	sed -i 's|^targets: {|&other: {command: [./other]}, |' fuzzpipe.yaml
}

@test "kept inputs that still fail when the reproducer is mended become a new bug" {
	found crash b1
	fuzzctl triage
	found crash p-one p-two b-again
	fuzzctl triage
	same "$(statuses) $(cat "$(bugs '.[0].reproducer')")" '1:new b'

	build_letters -DFIXED=98
	fuzzctl triage
	same "$(statuses) $(notices)" '1:fixed 2:new new:1 new:2'
	same "$(bugs '.[].reproducer' | xargs cat)" bp
	same "$(bugs 'map("\(.hits) \(.split_from) \(.reproduced)/\(.runs)") | join(", ")')" '2 null 5/5, 2 1 5/5'
	contains "$(fuzzctl bug show 2)" 'split from  bug 1'

	found crash p-three
	fuzzctl triage
	same "$(statuses) $(bugs '.[1].hits') $(notices)" '1:fixed 2:new 3 new:1 new:2'
}

@test "a bug keeps the inputs that differ, however late they come" {
	triage_configure <<<'disk: {duplicates: 3}'
	found crash b-{1..4}
	fuzzctl triage
	found crash p-late
	fuzzctl triage
	found crash b-{5..7}
	fuzzctl triage
	same "$(awk 1 state/found/* | cut -c1 | sort | xargs)" 'b b p'

	build_letters -DFIXED=98
	fuzzctl triage
	same "$(statuses)" '1:fixed 2:new'
}

@test "an input that fails on the build that mends its bug's reproducer is a new bug, also before the recheck" {
	found crash b1
	fuzzctl triage
	build_letters -DFIXED=98
	found crash p
	fuzzctl triage
	same "$(statuses) $(notices) $(bugs '.[].reproducer' | xargs cat)" '1:fixed 2:new new:1 new:2 bp'
}

@test "a regression is shown as one until it is fixed again" {
	found crash a1
	fuzzctl triage
	never_prints regression fuzzctl bugs
	build_letters -DFIXED=97
	fuzzctl triage
	build_letters
	found crash a2
	fuzzctl triage
	same "$(bugs 'map("\(.status) \(.regression) \(.hits)") | join(",")') $(notices)" 'new true 2 new:1 reopened:1'
	contains "$(fuzzctl bugs)" '(regression)'
	contains "$(fuzzctl bug show 1)" 'after a fix'

	build_letters -DFIXED=97
	fuzzctl triage
	same "$(bugs '.[0] | "\(.status) \(.regression) \(.regressed_at != null)"')" 'fixed false true'
}

@test "a target that was removed holds no bug open, and repro runs one that exists" {
	two_targets
	printf a-long >state/found/crash-1
	crashwatch --once state/found | campaign-db ingest --target other
	fuzzctl triage
	found crash a-more
	fuzzctl triage
	same "$(bugs '.[0].target')" other

	triage_configure </dev/null
	run -77 fuzzctl repro 1
	contains "$output" '/fuzz-exec letters '
	fuzzctl triage
	same "$(statuses)" 1:new

	build_letters -DFIXED=97
	fuzzctl triage
	same "$(statuses) $(bugs '.[0].target')" '1:fixed letters'

	# It comes back, unmended.
	sed -i 's|^targets: {|&other: {command: [./other]}, |' fuzzpipe.yaml
	fuzzctl triage
	same "$(statuses) $(notices)" '1:new new:1 reopened:1'
}

@test "a bug whose only target was removed is not called fixed without evidence" {
	found crash a1
	fuzzctl triage
	configure <<<'budget: {helpers: 1}'
	fuzzctl triage
	same "$(statuses)" 1:new
	fuzzctl bug fix 1
	fuzzctl triage
	same "$(statuses)" 1:fixed
}

@test "bug fix holds until the bug is seen again, by a hit or on a new build" {
	found crash a1
	fuzzctl triage
	fuzzctl bug fix 1
	fuzzctl triage
	same "$(statuses) $(notices)" '1:fixed new:1'
	found crash a2
	fuzzctl triage
	same "$(statuses) $(notices)" '1:new new:1 reopened:1'

	fuzzctl bug fix 1
	build_letters -DFIXED=98
	fuzzctl triage
	same "$(statuses) $(notices)" '1:new new:1 reopened:1 reopened:1'

	fuzzctl bug fix 1
	fuzzctl bug reopen 1
	found crash a3
	fuzzctl triage
	same "$(statuses) $(notices)" '1:new new:1 reopened:1 reopened:1'
	run -1 fuzzctl bug fix 9
	contains "$output" 'there is no bug 9'
}

# build_panics BLANK-LINES [FIRST-INDEX]: a Rust target with two panics in one function, so many lines down.
build_panics() {
	{
		head -c "$1" /dev/zero | tr '\0' '\n'
		cat <<-END
			#[no_mangle] pub extern "C" fn LLVMFuzzerTestOneInput(_: *const u8, size: usize) -> i32 { pick(size) }
			fn pick(at: usize) -> i32 {
			[0, 0, 0][${2:-at}];


			[0][at]
			}
		END
	} >pick.rs
	/usr/bin/rustc -A warnings -g -C panic=abort -C force-unwind-tables=yes --crate-type staticlib pick.rs
	clang -no-pie -fsanitize=fuzzer -o letters libpick.a
}

lines() {
	bugs 'map("\(.status):\(.title | scan("pick.rs:([0-9]+) in pick::pick")[0]):\(.hits)") | join(" ")'
}

@test "an edit that only moves a panic fixes nothing, and one that mends it is not taken for a move" {
	needs /usr/bin/rustc
	build_panics 0
	found crash long
	fuzzctl triage
	found crash s
	fuzzctl triage
	same "$(lines)" 'new:3:1 new:6:1'

	build_panics 3
	found crash t
	fuzzctl triage
	same "$(lines)" 'new:6:1 new:9:2'

	build_panics 4 'at % 3'
	fuzzctl triage
	same "$(lines) $(notices)" 'fixed:6:0 new:10:3 new:1 new:2'
}

@test "a replay during which the program is replaced does not count" {
	executable letters <<-'END'
		echo 'INFO: Seed: 1'
		[[ $* == *input* ]] || exit 0
		touch -c "$0" 2>/dev/null
		echo '==1==ERROR: AddressSanitizer: SEGV on unknown address 0x0'
		exit 1
	END
	sed -i 's/letters: {command: /letters: {engine: libfuzzer, sandbox: false, command: /' fuzzpipe.yaml
	found crash a1
	run -1 fuzzctl triage
	contains "$output" 'letters has changed during the replay'
	prints_nothing campaign-db bugs --json
}
