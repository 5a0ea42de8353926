#!/usr/bin/env bats
# Completion as it is installed, with the tab key of real shells.

load ../lib/common

setup_file() {
	export PREFIX=$BATS_FILE_TMPDIR/usr
	make -s -C "$TOP" -o all install BUILD="$BUILD" DESTDIR=/ PREFIX="$PREFIX" SYSCONFDIR="$PREFIX/etc" POLKITDIR="$PREFIX/polkit"
}

setup() {
	enter_scratch
	export FUZZPIPE_CONFIG=$PWD/fuzzpipe.yaml
	echo 'targets: {parser: {command: [/bin/true]}, re-sume.v2: {command: [/bin/true]}}' >fuzzpipe.yaml
	echo 'targets: {other: {command: [/bin/true]}}' | tee 'a b.yaml' >home/mine.yaml
	touch inputs.zip
}

# What is typed, with > for the tab key, and what the line then holds.
CASES='fuzzctl statu>|fuzzctl status
fuzzctl corpus imp>pa>inp>|fuzzctl corpus import parser inputs.zip
fuzzctl start pa>re>--keep>|fuzzctl start parser re-sume.v2 --keep-going
fuzzctl start --cpus pa>|fuzzctl start --cpus pa
fuzzctl start --env A=b:c pa>|fuzzctl start --env A=b:c parser
fuzzctl stop inp>|fuzzctl stop inp
fuzzctl stop --keep>|fuzzctl stop --keep
fuzzctl bug ign>|fuzzctl bug ignore
fuzzctl bugs --sar>--target=pa>|fuzzctl bugs --sarif --target=parser
fuzzctl update --forc>pa>|fuzzctl update --force parser
fuzzctl --config fuzzp>|fuzzctl --config fuzzpipe.yaml
fuzzctl --config "a b.yaml" logs -f ot>|fuzzctl --config a b.yaml logs -f other
fuzzctl --config missing.yaml logs pa>|fuzzctl --config missing.yaml logs pa
campaign-db hist>--config=home/mine.yaml ot>|campaign-db history --config=home/mine.yaml other
fuzz-exec pa>inp>|fuzz-exec parser inputs.zip'

# completes SHELL START-UP: types each case, and turns its line into one that echoes it.
completes() {
	{
		echo "$2"
		cut -d '|' -f 1 <<<"$CASES" | tr '>' '\t' | sed 's/$/ >>lines\x01echo /'
		echo exit
	} | TERM=xterm timeout 5m script -qec "$1" /dev/null >screen
	same "$(<lines)" "$(cut -d '|' -f 2 <<<"$CASES")"
	never_prints 'fuzz-targets:' cat screen
}

offered() {
	"$PREFIX/libexec/fuzzpipe/complete" "$@" | cut -f 1
}

@test "bash completes verbs, flags, targets and files" {
	needs script
	completes 'bash --norc -i' "XDG_DATA_DIRS=$PREFIX/share; . /usr/share/bash-completion/bash_completion"
}

@test "zsh completes verbs, flags, targets and files" {
	needs script zsh
	completes 'zsh -fi' "bindkey -e; fpath=($PREFIX/share/zsh/site-functions \$fpath); autoload compinit; compinit -u -D"
}

@test "every flag in every program's help is offered" {
	for program in "$TOP"/bin/*; do
		program=${program##*/}
		offered "$program" - >flags
		# Some are only for certain verbs.
		for verb in $(offered "$program" '' | grep -vxE ':files|parser|re-sume.v2'); do offered "$program" "$verb" - >>flags; done
		"$program" --help >usage
		sed -nE 's/^ +(-., )?(--[a-z=-]+).*/\2/p' usage >documented
		run -1 grep -vxFf flags documented || fail "in $program"
	done
}

@test "the verbs that are offered are those that fuzzctl has" {
	same "$(offered fuzzctl '' | xargs)" "$(sed -n '/ verbs\[\] = /,/^};/s/^    { "\([a-z-]*\)", .*/\1/p' "$TOP/bin/fuzzctl/main.c" | LC_ALL=C sort | xargs)"
	for program in campaign-db fuzz-corpus fuzz-round fuzz-schedule fuzz-triage; do
		verbs=$(offered "$program" '')
		[[ -n $verbs ]]
		for verb in $verbs; do
			run "$program" "$verb" --help
			same "$program $verb: $status" "$program $verb: 0"
		done
	done
}
