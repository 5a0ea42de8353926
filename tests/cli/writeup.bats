#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What a developer gets of a bug: its severity, its writeup, and the commands that show it again.

load ../lib/harms

setup() {
	campaign_setup
	build_harms
	configure_harms
}

teardown() {
	[[ ! -S socket ]] || tmux -S socket kill-server
	end_background
}

@test "severity follows the failure and the access, and orders the table" {
	harm n r w a u s
	same "$(campaign-db bugs --json | jq -r .severity | xargs)" 'low medium high low high high'
	fuzzctl bug ignore 5
	same "$(fuzzctl bugs | awk 'NR > 1 { print $1, $3 }' | xargs)" '3 high 6 high 2 medium 1 low 4 low 5 high'
	same "$(fuzzctl bugs --json --sort Severity | jq .id | xargs)" '3 6 2 1 4 5'
	same "$(fuzzctl bugs --sort id | awk 'NR > 1 { print $1 }' | xargs)" '1 2 3 4 5 6'
	run -2 fuzzctl bugs --sort harm
	contains "$output" 'write one of id, severity'

	fuzzctl bug merge 1 3
	same "$(bug .severity)" high
}

@test "a receiver hears only of the severities that it asks for, and of fixes if it asks" {
	configure_harms 'notify: [{command: [tee, -a, all]}, {command: [tee, -a, grave], severity: Medium, fixes: true}]'
	harm n r
	notifyd --once
	build_harms -DMENDED
	fuzzctl triage
	same "$(jq -r '"\(.change):\(.id)"' all | xargs)" 'new:1 new:2'
	same "$(jq -r .text grave)" 'New bug 2 in harms: heap-buffer-overflow READ in overread
Bug 2 in harms is fixed: heap-buffer-overflow READ in overread'

	configure_harms 'notify: [{command: [true], severity: dire}]'
	run -78 notifyd --once
	contains "$output" "fuzzpipe.yaml:5: there is no severity 'dire'; write low, medium or high"
}

@test "bug show fits a screen, with the target's frames and none of the engine's" {
	harm u
	run -0 fuzzctl bug show 1
	((${#lines[@]} <= 22))
	contains "$output" '  severity    high' "  input       printf 'u'" 'heap-use-after-free on address' '    in use_freed  ' harms.c:
	lacks "$output" fuzzer::
	run -0 fuzzctl bug show 1 --full
	contains "$output" 'freed by thread T0 here' fuzzer::
}

@test "each command that is printed shows the failure in a clean shell" {
	ENV='HARM_MODE: "on", API_TOKEN: hush, OTHER: a-long-value-that-may-be-secret,
		FUZZ_SERVER: "https://me:hush@example.org", MORE_FLAGS: "-v --api-key=hush"' configure_harms
	harm "R$(printf %s "'%s\\")"
	fuzzctl bug export 1 bundle
	run -99 fuzzctl repro 1
	commands=("$(sed -n 's/^\$ //p' <<<"$output")" "$(sed -n 's/^  run it  *//p' <<<"$output")"
		"$(block_under '## To reproduce' <bundle/README.md)" "$(fuzzctl bug file 1 --dry-run | block_under '## To reproduce')")
	not grep -r 'hush\|may-be-secret' bundle
	contains "${commands[2]}" 'API_TOKEN="$API_TOKEN"'

	mkdir elsewhere && cd elsewhere
	for command in "${commands[@]}"; do
		run ! in_clean_shell "$command"
		contains "$output" 'ERROR: AddressSanitizer: heap-buffer-overflow' ' in overread '
	done
}

@test "the commands that run prints keep the environment, the flags and the state of the shell that it ran in" {
	unset FUZZPIPE_CONFIG
	mkdir seeds && printf R >seeds/one
	for how in 'env HARM_MODE=on fuzzctl run' 'fuzzctl run --env HARM_MODE=on'; do
		# shellcheck disable=SC2086 # several words
		XDG_STATE_HOME=$PWD/own-state run -1 $how --user ./harms -- seeds
		mapfile -t commands < <(sed -n 's/.*; see: //p; s/^To see the last one again: //p' <<<"$output")
		same "${#commands[@]}" 2
		for command in "${commands[@]}"; do
			run ! in_clean_shell "cd / && $command"
			contains "$output" 'ERROR: AddressSanitizer: heap-buffer-overflow'
		done
		rm -r own-state
	done
}

@test "an input that is long, or is any bytes, stands in the text as it is" {
	mkdir -p state/found
	{ printf L && for byte in {0..255} {0..42}; do printf %b "\\0$(printf %o "$byte")"; done; } >state/found/crash-1
	printf 'w\0\n%%\\\377-' >state/found/crash-2
	crashwatch --once state/found | campaign-db ingest --target harms
	for id in 1 2; do triaged --job "crash:$id"; done
	for id in 1 2; do
		fuzzctl bug export "$id" "bundle-$id"
		run ! in_clean_shell "$(block_under '## To reproduce' <"bundle-$id/README.md")"
		cmp input "bundle-$id/input"
	done
	grep -q 'base64 -d' bundle-*/README.md
	grep -qF "printf 'w\\000\\012\\045\\134\\377-'" bundle-*/README.md
}

@test "repro --gdb stops in the frame that fails, also for an abort, a hang and a leak" {
	needs gdb
	harm r a h l
	run -0 fuzzctl repro 1 --gdb <<<'print index'
	contains "${output#*Program received}" ' in overread (block=' ' in LLVMFuzzerTestOneInput (data=' '$1 = 4'
	run -0 fuzzctl repro 2 --gdb <<<'print letter'
	contains "$output" SIGABRT '$1 = 97'
	run -0 fuzzctl repro 3 --gdb </dev/null
	# gdb would wrap the second of these at 80 columns, and the first if the source's path is long.
	contains "${output#*Breakpoint 1,}" 'spin () at' '"h", size=1) at '
	run -0 fuzzctl repro 4 --gdb </dev/null
	contains "$output" 'Breakpoint 2, forget ()' 'kept = malloc(24);'
	prints_nothing ls -A state/staging

	PATH=$BUILD/bin run -125 fuzzctl repro 1 --gdb
	contains "$output" 'gdb is missing; install it'
}

@test "on a terminal, Ctrl-Z leaves gdb in charge of it, and Ctrl-C interrupts only the target" {
	needs gdb tmux
	harm h
	configure <<<'targets: {harms: {command: [./harms, -timeout=600]}}'
	screen_has() { tmux -S socket capture-pane -p -S - | grep -q "$1"; }
	background tmux -S socket -D
	eventually tmux -N -S socket new-session -d -x 150 'bash --norc'
	tmux -S socket send-keys 'fuzzctl repro 1 --gdb; echo exit $?' Enter
	eventually screen_has '^Running: '
	tmux -S socket send-keys C-z C-c
	eventually screen_has 'received signal SIGINT'
	eventually screen_has '^(gdb)'
	tmux -S socket send-keys kill Enter y Enter quit Enter
	eventually screen_has 'exit 0$'
	not screen_has Stopped
}

@test "repro --with tries the user's own build, with or without libFuzzer" {
	ENV='HARM_MODE: "on"' configure_harms
	harm r R
	cp harms same
	build_harms -DMENDED && mv harms mended
	run -0 fuzzctl repro 1 --with ./mended
	run -99 fuzzctl repro 1 --with same
	contains "$output" "--with $PWD/same " 'SUMMARY: AddressSanitizer: heap-buffer-overflow'

	cat >main.c <<-'END'
		#include <stdio.h>
		int LLVMFuzzerTestOneInput(const char *, size_t);
		int main(int count, char **words) {
			char data[9];
			return count != 2 || LLVMFuzzerTestOneInput(data, fread(data, 1, 9, fopen(words[1], "r")));
		}
	END
	clang -g -no-pie -fsanitize=address -o plain main.c "$DATA/triage/harms.c"
	run ! fuzzctl repro 1 --with ./plain
	contains "$output" 'SUMMARY: AddressSanitizer: heap-buffer-overflow'

	run -78 fuzzctl repro 1 --with ./missing
	contains "$output" "the program $PWD/missing does not exist"
}

@test "SARIF has what GitHub asks for, with paths from the top of the repository" {
	needs git
	git init -q . && mkdir src && cp "$DATA/triage/harms.c" src
	clang -g -no-pie -fsanitize=fuzzer,address "-fdebug-prefix-map=$PWD=/built/elsewhere" -o harms src/harms.c
	harm r w n
	fuzzctl bug ignore 2
	fuzzctl bugs --sarif >bugs.sarif
	jq -e '.["$schema"] | test("sarif-2.1.0")' bugs.sarif
	jq -e '.runs[0].tool.driver.rules | length > 0 and all(.id and .shortDescription.text and .fullDescription.text and .help.text)' bugs.sarif
	same "$(jq -r '.runs[0].results[] | .properties.id, .locations[0].physicalLocation.artifactLocation.uri' bugs.sarif | xargs)" \
		'1 src/harms.c 3 src/harms.c'
	jq -e '.runs[0].results | all(.partialFingerprints.primaryLocationLineHash and
		(.locations[0].physicalLocation.region | .startLine > 1 and .startColumn and .endLine and .endColumn))' bugs.sarif
	same "$(fuzzctl bugs --sarif --status ignored | jq '.runs[0].results[0].suppressions | length')" 1
}
