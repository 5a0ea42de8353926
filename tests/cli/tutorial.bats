#!/usr/bin/env bats
# The output that the tutorial and the README show is what the programs print.
# shellcheck disable=SC2016 # the prompt, and what is typed at it, are not for this shell

load ../lib/campaign
load ../lib/manual

PAGE=fuzzpipe-tutorial.7
PROMPT='demo$ '

# Masks what differs from run to run, and the padding of columns, which follows from that.
masked() {
	sed -E -e 's/[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9:]{8}/TIME/g' \
		-e 's/\b([0-9]+[ms])+\b/DURATION/g' \
		-e 's/[0-9.]+[kM]?(\/s| executions| edges| CPUs)/N\1/g' \
		-e 's/( mean +)[0-9]+/\1N/' \
		-e 's/[0-9.]+[MGT] of memory/SIZE of memory/' \
		-e 's/\b0x[0-9a-f]+/ADDRESS/g' \
		-e 's/([^ ])  +/\1  /g'
}

# shows SHOWN PRINTED: they agree line by line. In SHOWN, three dots stand for any part of a line, or alone
# on their line for any number of lines.
shows() {
	local line pattern='' newline=$'\n'
	while IFS= read -r line; do
		if [[ $line == '[^NEWLINE]*' ]]; then pattern+="(.*$newline)?"; else pattern+=${line//NEWLINE/$newline}$newline; fi
	done < <(masked <<<"$1" | sed -E -e 's/[][\\.*+?^$(){}|]/\\&/g' -e 's/(\\\.){3}/[^NEWLINE]*/g')
	[[ $(masked <<<"$2")$newline =~ ^$pattern$ ]] || fail 'The manual shows:' "$1" 'But this was printed:' "$2"
}

# The tutorial's reader is not root, whose configuration and state would be the system's.
as_reader() {
	if ((EUID == 0)); then unshare --map-user=1000 --map-group=1000 "$@"; else "$@"; fi
}

# typed COMMAND SHOWN: runs it, and compares. Only a command whose status the page goes on to show may fail.
typed() {
	local printed status=0
	[[ $1 == 'echo $?' ]] || ((last_status == 0)) || fail "the command before '$1' exited $last_status" || return
	printed=$(as_reader bash -c "(exit $last_status); $1" 2>&1 </dev/null) || status=$?
	last_status=$status
	# On a busy host, a run lasts long enough to report its progress.
	shows "$2" "$(sed '/^fuzzctl: parser [0-9]/d' <<<"${printed//"$HOME"//home/ada}")" || fail "That was for: $1"
}

# follow SESSION: types each command of it.
follow() {
	local rest=$'\n'$1 step
	while [[ $rest == $'\n'"$PROMPT"* ]]; do
		rest=${rest#$'\n'"$PROMPT"}
		step=${rest%%$'\n'"$PROMPT"*}
		rest=${rest#"$step"}
		typed "$(head -n 1 <<<"$step")" "$(tail -n +2 <<<"$step")" || return
	done
	[[ -z $rest ]] || fail 'This starts with no prompt:' "$1"
}

@test "the tutorial leads from a harness to a fixed bug, with the output that it shows" {
	needs clang
	enter_scratch
	# The page shows the sanitizer's own exit status.
	unset ASAN_OPTIONS UBSAN_OPTIONS
	mkdir "$HOME/demo"
	cd "$HOME/demo"
	mapfile -td '' displays < <(examples_of "$PAGE")

	last_status=0
	printf %s "${displays[0]}" >parser.c
	for session in "${displays[@]:1}"; do follow "$session"; done
	same "$last_status" 0
	same "$(as_reader fuzzctl bugs --json | jq -r .status)" fixed
}

@test "the README's status table and bug have the shape of real ones" {
	campaign_setup
	configure <<-END
		budget: {helpers: 1}
		targets: {toy: {command: [$TOYS/five]}}
	END
	mkdir -p state/found
	printf 'peek\377' >state/found/crash-1
	crashwatch --once state/found | campaign-db ingest --target toy
	fuzzctl triage

	run -0 fuzzctl bug show 1
	shows "$(printed 'README.md: severity')" "${output//"$PWD/state"//var/lib/fuzzpipe}"

	# Its rows are of campaigns that run, so only the heading and the last line are compared.
	frame() { sed -n -e 1p -e '$s/[0-9][0-9.]*[BMGT]\?/N/gp'; }
	run -0 fuzzctl status
	shows "$(printed 'README.md: LAST-FIND' | frame)" "$(frame <<<"$output")"
}

@test "output that differs from the manual's is noticed" {
	local real=$'Bug 1: leak\n  status  new\n  cost    12s'
	shows $'Bug 1: ...\n...\n  cost  3s' "$real"
	for wrong in $'Bug 2: leak\n...' $'...\n  status  fixed\n...' $'Bug 1: leak\n  cost  3s' $'Bug 1: ...\n  cost  3s' \
		$'Bug 1: leak\n  status  new' $'Bug 1: l.ak\n...' $'...\n  cost  3s\nmore' ''; do
		not shows "$wrong" "$real"
	done
}
