#!/usr/bin/env bats
# The manual's examples that need neither systemd nor Docker. The others are in tests/system/manual.bats.
# shellcheck disable=SC2154,SC2016 # bats sets stderr, and $TARGET is not the shell's

load ../lib/campaign
load ../lib/manual
load ../lib/round
load ../lib/variants

setup() {
	campaign_setup
	mkdir build
	ln -s "$EXAMPLES" build/examples
	ln -s "$TOP/examples" examples
}

teardown() {
	end_background
}

# parser TOY: ./parser is that toy, with the files that lie beside it.
parser() {
	local file
	for file in "$TOYS/$1"*; do cp "$file" "parser${file#"$TOYS/$1"}"; done
}

# following 'PAGE: WORDS': starts one that does not end. timeout(1) passes the signal to all of it.
following() {
	background timeout 10m bash -c "$(example "$1")"
}

names() {
	grep -ohE "'(README\.md|[a-z0-9.-]+\.[1-8]): [^']+'" "$TOP"/tests/{cli,system}/manual.bats | tr -d "'"
	listed example
}

unknown_examples() (
	trap - DEBUG # bats makes each command slow with it
	declare -A known
	while read -r name; do
		text=$(printed "$name")
		known[${name%%: *} $text]=1
	done < <(names | sort -u)
	while read -r name; do printed "$name" >/dev/null; done < <(listed line)

	for page in README.md "$TOP"/man/*.[1-8]; do
		while IFS= read -rd '' text; do
			[[ ${known[${page##*/} ${text%$'\n'}]-} ]] || echo "In ${page##*/}: $text"
		done < <(examples_of "${page##*/}")
	done
)

@test "each example is run by a test, or is listed with a reason" {
	unknown_examples >unknown
	[[ ! -s unknown ]] || fail "Run these in a manual.bats, or list them in $UNRUN:" "$(<unknown)"
}

@test "each reference to a page of ours finds it" {
	while read -r _ name section; do
		[[ -e $TOP/man/$name.$section ]] || fail "there is no $name($section)"
	done < <(grep -ohE 'Xr (fuzz|budgetd|campaign-db|crashwatch|notifyd|triaged)[a-z0-9.-]* [1-8]' "$TOP"/man/*.[1-8] | sort -u)
}

@test "fuzzlog2prom and crashwatch follow AFL++" {
	run -0 pasted 'fuzzlog2prom.1: pulse cov'
	same "$(metric fuzz_coverage_edges <<<"$output")" 847

	mkdir -p out/default/{crashes,hangs}
	cp "$DATA/logs/afl404-notty.fuzzer_stats" out/default/fuzzer_stats
	following 'fuzzlog2prom.1: fuzzer_stats'
	eventually grep -qs '^fuzz_executions_total{target="parser"} [1-9]' parser.prom

	following 'crashwatch.1: --new-only' >next
	found() { echo "$SRANDOM" >out/default/hangs/id:000000 && grep -q '"kind":"timeout"' next; }
	eventually found
}

@test "a corpus is seeded, fuzzed, minimised and measured" {
	needs genhtml
	run ! pasted 'fuzz-corpus.1: fuzz-corpus seed'
	contains "$output" heap-buffer-overflow
	pasted 'fuzz-corpus.1: --target overflow'
	[[ -n $(ls state/corpus/overflow/current/) ]]

	pasted 'fuzz-cov.1: genhtml'
	grep -rq five.c html
}

@test "a target's blockers are listed, and its source is written as pages" {
	parser steady
	configure <<<'targets: {parser: {command: ./parser}}'
	run -0 pasted 'fuzz-coverage.1: --blockers'
	contains "$output" ' behind '
	grep -q steady.c parser-coverage/index.html
}

@test "a corpus of AFL++ is minimised" {
	needs afl-clang-fast afl-cmin
	AFL_QUIET=1 afl-clang-fast -O0 -o parser "$DATA/engines/planted.c"
	mkdir -p out/default/queue
	echo one >out/default/queue/one
	echo two >out/default/queue/two
	AFL_ALLOW_TMP=1 pasted 'fuzz-corpus.1: afl-cmin'
	same "$(find state/corpus/parser/current/ -type f | wc -l)" 1
}

@test "one binary is fuzzed, and its crash is named and shrunk" {
	parser overflow
	run -1 pasted 'fuzzctl.1: fuzzctl run'
	run -1 pasted 'fuzzpipe-recipes.7: --for 10m # until'
	same "$(campaign-db list --json | jq .crash_count | xargs)" '1 1'

	fuzzctl logs parser >parser.log
	run -0 pasted 'fuzz-triage.1: uniq -c'
	contains "$output" '1 heap-buffer-overflow'
	printf ROW2parun2b >crash-1f3a
	run -0 pasted 'fuzz-triage.1: minimise'
	contains "$output" 'in paint_run'

	parser hang
	cp examples/toys/seeds/hang/padded timeout-3f786850
	run -0 pasted 'fuzzwatch.1: ./parser'
	contains "$output" 'Executed timeout-3f786850'
}

@test "a hang is found, and the reports of fork mode are kept" {
	parser hang
	printf BOXj0 >timeout-3f786850
	run -124 pasted 'fuzz-trace.1: WINCH'
	contains "$output" 'fuzz-trace: hung in:' hang.c

	parser overflow
	following 'fuzz-trace.1: workers' 2>log
	eventually grep -qrs heap-buffer-overflow reports
}

@test "a CI job fails at a bug, and leaves its SARIF and its corpus" {
	parser asserts
	run -1 pasted 'fuzzpipe-recipes.7: --sarif'
	is bugs.sarif '.runs[0].results[0].message.text | test("hour < 24|minute < 60")'
	[[ -n $(ls ci/state/corpus/parser/live) ]]
}

@test "attempts are made and recorded by hand" {
	configure <<<"targets: {script: {command: [$TOYS/five]}}"
	background budgetd
	run -75 pasted 'fuzz-launch.8: --marks'
	same "$(metric 'fuzz_log_events_total.*"crash"' <<<"$output")" 1
	run -75 pasted 'fuzz-record.8: --existing'
	holds script '.crash_count > 0 and .executions > 0'
}

@test "variants come from sources, and from a target's own list" {
	needs clang afl-clang-fast
	cp "$TOP/examples/toys/steady.c" parser.c
	build_variants out parser.c address undefined none
	build_variant afl-none parser.c out/afl/parser
	variants() { fuzz-targets --json parser | jq -r '[.variants[] | .problem // .name] | join(" ")'; }

	example 'fuzzpipe-variants.7: sources:' | configure
	same "$(variants)" 'address undefined none'
	example 'fuzzpipe-variants.7: targets:' | configure
	same "$(variants)" 'address none afl'

	mkdir corpus
	printf one >corpus/one
	run -0 pasted 'fuzz-exec.1: --check'
	same "$output" 'passed corpus/one'
}

@test "the formats' examples are read by the programs" {
	run -0 pasted 'fuzz-notify.1: printenv'
	contains "$output" 'a test'

	example 'fuzzpipe-events.5: "status"' | jq -c . >event
	cp "$TOYS/steady" script
	fuzzctl run ./script -- -runs=1
	jq -c '.campaign_id = 1 | .time = (now + 1 | todate)' event | campaign-db ingest
	holds 1 '.coverage_edges == 847'

	example 'fuzzpipe-rounds.5: schema_version' >rounds.json
	pasted 'fuzz-report.1: fuzz-report'
	contains "$(<www/index.html)" 'Nightly fuzzing' header

	example 'fuzz-api.8: webhook_configs' | sed 's/^/  /' | cat <(printf '%s\n' 'route: {receiver: a}' receivers: '- name: a') - >am.yml
	amtool check-config am.yml
}

@test "a differential fuzzer's bug names its suspect, and another such fuzzer is described" {
	configure <<<"targets: {script: {command: [$EXAMPLES/compose/fuzzer], env: {FUZZ: script}}}"
	run -0 pasted 'fuzzpipe-differential.7: fuzz-triage modules'
	contains "$output" 'Epsilon  REFERENCE'
	mkdir -p state/found
	printf 'tally:compute/23*' >state/found/crash-1
	crashwatch --once state/found | campaign-db ingest --target script
	fuzzctl triage
	mapfile -t shown < <(example 'fuzzpipe-differential.7: Bug 1')
	contains "$(fuzzctl bug show 1)" "${shown[@]}"

	clang -fsanitize=fuzzer -DFOREIGN -o decode "$DATA/triage/voters.c"
	example 'fuzzpipe-differential.7: BACKENDS' | configure
	printf a1 >state/found/crash-1
	crashwatch --once state/found | campaign-db ingest --target decode
	fuzzctl triage
	contains "$(fuzzctl bugs decode)" 'One disagrees with 3 others: decode of N bytes'
}

@test "a round of a branch is planned, run and merged" {
	cp -r examples/round/project .
	mkdir project/fuzz
	mv project/seeds project/fuzz
	echo '{"include": [{"target": "header", "max_input_len": 64}]}' >project/fuzz/targets.json
	git -C project init -q -b faster
	commit Start
	example 'fuzz-round.1: repository:' | sed 's|^repository: .*|repository: project|' >round.yaml
	# It ends at its first crash, and not after ten minutes.
	printf '%s\n' 'keep-going: false' 'retries: 0' 'minimise: 0' >>round.yaml
	pasted 'fuzz-round.1: xargs'
	is rounds.json '.rounds[0] | .ref == "faster" and .results[0].crashes == 1'
}

@test "a project's variants are built by an update, and by a round" {
	git init -q -b main upstream
	printf '%s\n' 'all: out/$(SANITIZER)/small' 'out/%:' "	install -D $TOYS/steady \$@" >upstream/Makefile
	echo '{"include": [{"target": "small", "max_input_len": 8}]}' >upstream/targets.json
	git -C upstream add -A
	git -C upstream commit -q -m Start
	git clone -q upstream project

	example 'fuzz-update.1: SANITIZER' | sed "s|/srv/|$PWD/|" | configure
	fuzzctl update small
	same "$(fuzz-update --list --json | jq -r .variant | xargs)" 'none address'

	configure </dev/null
	{ echo 'repository: project' && example 'fuzz-round.1: SANITIZER'; } >round.yaml
	fuzz-round all --for 1s round rounds.json
	is rounds.json '.rounds[0].results[0].variants == ["address"]'
}

@test "the library's example compiles, and waits for a child" {
	cat >wait.c <<-END
		#include <fuzzwatch.h>
		#include <poll.h>
		#include <signal.h>
		#include <sys/pidfd.h>
		#include <sys/wait.h>
		#include <unistd.h>
		int main(void) {
			int status;
			pid_t pid = fork();
			if (pid == 0) return usleep(300000) + 7;
			int pidfd = pidfd_open(pid, 0);
			$(example 'fuzzwatch.3: fuzzwatch_new')
			return waitpid(pid, &status, WNOHANG) == pid ? WEXITSTATUS(status) : 1;
		}
	END
	cc -Wall -Werror -I "$TOP/lib/fuzzwatch" -o wait wait.c "$BUILD/libfuzzwatch.a"
	run -7 ./wait
}

@test "fuzz-cov(1) measures AFL++ builds that take arguments" {
	needs afl-clang-fast
	AFL_QUIET=1 afl-clang-fast -o parser "$DATA/engines/planted.c"
	cp parser convert
	mkdir corpus
	echo 1 >corpus/input
	pasted 'fuzz-cov.1: --strict'
	[[ -s parsed/total.cov && -s converted/total.cov ]]
}
