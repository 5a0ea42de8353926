#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # jq expands its own variables; bats sets stderr
# bats file_tags=quick

load ../lib/common

setup() {
	enter_scratch
}

# rounds FILTER [JQ-OPTION]...: prints a file of rounds, made with data/rounds.jq.
rounds() {
	jq -n -L "$DATA" "${@:2}" "include \"rounds\"; $1"
}

report() {
	rounds "$@" | fuzz-report -o site -
}

# The HTML on stdin as the text that it shows.
text() {
	sed -e 's/<[^>]*>//g' -e "s/&#39;/'/g" -e 's/&nbsp;/ /g; s/&#34;/"/g; s/&#60;/</g; s/&#62;/>/g; s/&#38;/\&/g'
}

# The lines of the list of changes, joined by bars.
changes() {
	sed -n "/<div class='changes'>/,/class='part'/p" site/index.html | sed '$d; /^<p class=.quiet/d' | text | grep . | paste -sd '|'
}

# cells TARGET: its row in the newest round, without the trends.
cells() {
	grep "^<tr id='parser/$1'" site/index.html | sed 's/<title>[^<]*//g; s/ *<\/t[dh]>/|/g' | text
}

# trend TARGET COLUMN
trend() {
	grep "^<tr id='parser/$1'" site/index.html | sed 's/<td/\n/g' | grep "data-label='$2'" | grep -o '<svg.*</svg>'
}

# The first command on the page.
reproducer() {
	awk "/<pre class='command'/ { on = 1 } on { print } on && /<\/pre>/ { exit }" site/index.html | text
}

# A replay command that keeps its arguments and its input.
make_replayer() {
	printf '%s\n' '#!/bin/sh' 'for last; do printf "%s\0" "$last"; done >arguments' 'cp "$last" replayed' >"$1"
	chmod +x "$1"
}

report_sample() {
	base64 -w0 "$1" >encoded
	report '[[result("a") | crashing(null) | .crash_sample.input_base64 = $encoded | .replay_command = ["./replay"]]] | rounds' \
		--rawfile encoded encoded
}

@test "a round shows each target's figures, and map edges under that name" {
	rounds '[[result("b10"), (result("b9") | crashing("overflow in parse") | hanging)]] | rounds' >rounds.json
	run -0 fuzz-report -o deep/site rounds.json
	same "$output" ''
	mv deep/site site
	same "$(cells b10)" 'b10 aflpp|none|18|200|400 of 1,000|10,000 72.0M in all|2h|'
	contains "$(cells b9)" '|2 crashes 1 timeout|'
	page=$(text <site/index.html)
	contains "$page" 'Fuzzing parser' '1 of 2 targets failed.' 'overflow in parse' 'Executions144,000,000' 'Time fuzzed4h' \
		'Map edges' 'not source coverage' 'Sample of 3 bytes, minimised' 'Sample of 4 bytes, not minimised'
	same "$(grep -ci coverage <<<"$page")" 1
	lacks "$page" 'Changes'
	same "$(grep -o "^<tr id='[^']*" site/index.html | cut -d/ -f2 | xargs)" 'b9 b10'
}

@test "a corpus that was not published says so" {
	report '[[(result("kept") | .corpus_published = true), (result("lost") | .corpus_published = false), result("old")]] | rounds'
	contains "$(cells lost)" '|200 not published|'
	contains "$(cells kept)" '|200|'
	contains "$(cells old)" '|200|'
}

@test "what is unknown is not zero, not a pass and not a change" {
	report '(result("a") | (.run_seconds, .executions, .coverage_edges, .total_edges, .corpus_inputs, .new_inputs, .crashes, .timeouts) = null) as $mute |
		[[$mute, (result("b") | .run_seconds = 0)], [(result("a") | hanging), (result("b") | .run_seconds = 0)]] | rounds'
	same "$(cells a)" 'a aflpp|crashes unknown timeouts unknown|unknown|unknown|unknown|unknown|unknown|'
	contains "$(cells b)" '|unknown 72.0M in all|0s|'
	contains "$(text <site/index.html)" 'No failure is known in 2 targets. 1 target did not say.' 'New inputsat least 18'
	same "$(changes)" 'Nothing of note changed.'
}

@test "changes name new and gone failures, and targets that came and went" {
	report '[[(result("broke") | crashing("x")), result("mended"), (result("same") | crashing("x") | hanging),
			(result("other") | crashing("y")), (result("young") | .timeouts = 3)],
		[result("broke"), (result("mended") | hanging), (result("same") | crashing("x") | hanging),
			(result("other") | crashing("x")), (result("old") | crashing("x"))]] | rounds'
	same "$(changes)" "$(
		paste -sd '|' <<-EOF
			New failures (2)|broke: 2 crashes|young: 3 timeouts
			Failures with another title (1)|other: 2 crashes
			Still failing (2)|same: 2 crashes|same: 1 timeout
			Failures not found again (1)|mended: had 1 timeout
			Targets added (1)|young
			Targets removed (1)|old, which was failing
		EOF
	)"
	contains "$(text <site/index.html)" '4 of 5 targets failed. 2 new failures.' 'The round kept no sample.'
	same "$(grep -o "<article[^>]* id='[^']*" site/index.html | cut -d/ -f2- | xargs)" \
		'broke/crash young/timeout other/crash same/crash same/timeout'
	# Each link within the page has one place to go to.
	grep -o "href='#[^']*" site/index.html | cut -d'#' -f2 | while read -r id; do
		same "$id $(grep -c " id='$id'" site/index.html)" "$id 1"
	done
}

@test "moves are notable from their thresholds on" {
	report '[[(result("at") | .coverage_edges = 380 | .corpus_inputs = 240 | .executions = 54000000),
			(result("below") | .coverage_edges = 381 | .corpus_inputs = 239 | .executions = 54100000 | .new_inputs = 900),
			(result("tiny") | .corpus_inputs = 5)],
		[result("at"), result("below"), (result("tiny") | .corpus_inputs = 1)]] | rounds'
	same "$(changes)" 'Notable moves (3)|at: Corpus from 200 to 240 (+20%)|at: Map edges from 400 to 380 (−5%)|at: Execs/s from 10,000 to 7,500 (−25%)'
}

@test "runs of another engine, duration or map size are not compared, and the page says so" {
	report '[[(result("e") | .engine = "libfuzzer" | .executions = 1), (result("d") | .run_seconds = 600 | .executions = 6000000),
			(result("m") | .total_edges = 2000), (result("overran") | .run_seconds = 7300) | .coverage_edges = 100],
		[result("e", "d", "m", "overran")]] | rounds'
	same "$(changes)" "$(
		paste -sd '|' <<-EOF
			Notable moves (1)|overran: Map edges from 400 to 100 (−75%)
			Not comparable: another engine (1)|e: from aflpp to libfuzzer
			Not comparable: another duration (1)|d: from 2h to 10m
			Not comparable: another map size (1)|m: from 1,000 to 2,000 slots
		EOF
	)"
	contains "$(trend m 'Map edges')" "<path d='M2 2.0M46 18.0'/>"
	contains "$(trend overran 'Map edges')" "<path d='M2 2.0L46 18.0'/>"
}

@test "a trend runs oldest first, has gaps, and covers twelve rounds" {
	report '[(30, 20, null, 10) as $n | [result("a") | .corpus_inputs = $n]] | rounds'
	contains "$(trend a Corpus)" 'Oldest first: 10; unknown; 20; 30<' "<path d='M2 18.0M31 10.0L46 2.0'/>"
	report '[range(14; 0; -1) as $n | [result("a") | .corpus_inputs = $n]] | rounds'
	contains "$(trend a Corpus)" "Oldest first: $(seq -s '; ' 3 14)<"
	same "$(grep -c "<details class='round'>" site/index.html)" 13
}

@test "a round is compared with the one before it of its own project, in any order of the file" {
	filter='[[result("a")], [result("a") | hanging], [result("a") | crashing("x")]] | rounds | .rounds[1].project = "lexer"'
	report "$filter"
	same "$(changes)" 'Failures not found again (1)|a: had 2 crashes'
	contains "$(text <site/index.html)" 'parser: No failure in 1 target.' 'lexer: 1 of 1 target failed.'
	mv site/index.html first.html
	report "$filter | .rounds |= reverse"
	cmp first.html site/index.html
}

@test "a pasted reproducer gives the replayer its arguments and the sample's bytes" {
	printf '%b' "$(printf '\\%04o' {0..255})" >sample
	words=('a=b' 'two words' '' "it's" '"$(touch oops)" `touch oops` !! * ~ \n' '</pre>&amp;' $'tab\there\r\n\n' $'\e[201~é')
	make_replayer a=b
	report '[[result("a") | crashing(null) | .crash_sample.input_base64 = $input | .replay_command = $words]] | rounds' \
		--arg input "$(base64 -w0 sample)" --argjson words "$(jq -n '$ARGS.positional' --args "${words[@]}")"
	file=$(sha256sum sample | cut -c-32).bin
	for shell in sh bash; do
		rm -f arguments replayed "$file"
		reproducer | PATH=$PWD:$PATH "$shell"
		cmp sample replayed
		cmp arguments <(printf '%s\0' "${words[@]:1}" "./$file")
	done
	[[ ! -e oops ]]
	reproducer >pasted
	run -1 env LC_ALL=C grep '[^ -~]' pasted
	cmp sample "site/samples/$file"
}

@test "a sample up to the limit is in the command, which fits a terminal's line" {
	make_replayer replay
	for size in 0 1 2 3 2048; do
		seq 2000 | head -c "$size" >sample
		report_sample sample
		reproducer | sh
		cmp sample replayed
		(($(reproducer | wc -c) < 4096))
	done
	report '[[result("a") | crashing(null) | .crash_sample.input_base64 = "QR=="]] | rounds'
	same "$(cat site/samples/*)" A
}

@test "a large sample is a download, and leaves the page small" {
	make_replayer replay
	for size in 2049 1048576; do
		seq 200000 | head -c "$size" >sample
		report_sample sample
		(($(wc -c <site/index.html) < 16384))
		contains "$(text <site/index.html)" 'too large to paste' 'The first 256 bytes'
		cp "site/$(grep -o "samples/[^']*" site/index.html)" .
		reproducer | sh
		cmp sample replayed
	done
}

@test "only http and https are links" {
	for repository in 'javascript:alert(1)' /srv/git/parser git@git.example.org:parser.git; do
		report '[[result("a")]] | rounds | .rounds[0] += {$repository, url: null}' --arg repository "$repository"
		contains "$(text <site/index.html)" "in $repository"
		run -1 grep "href='[^#]" site/index.html
	done
	report '[[result("a")]] | rounds'
	same "$(grep -o "href='[^#][^']*" site/index.html | cut -c7- | xargs)" 'https://ci.example.org/1 https://git.example.org/parser.git'
}

@test "in Chromium, markup stays text" {
	needs chromium
	markup="</title></pre>'\"><img src=x><script>alert(1)</script>&lt;"
	rounds '[[result("a") | crashing("title" + $markup + "\u001b\u202e") | .replay_command = ["run" + $markup] |
			.crash_sample.input_base64 = ("<img src=sample>" | @base64)] | ., .] | rounds |
		.rounds[] += {ref: ("ref" + $markup), url: ("https://ci.example.org/" + $markup), repository: ("repository" + $markup)}' \
		--arg markup "$markup" | fuzz-report -o site --title "heading$markup" -
	flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update
		--disable-sync --disable-dev-shm-usage --user-data-dir="$PWD/profile")
	((EUID != 0)) || flags+=(--no-sandbox)
	chromium "${flags[@]}" --dump-dom "file://$PWD/site/index.html" >dom 2>log 3>&-

	shown="&lt;/title&gt;&lt;/pre&gt;'\"&gt;&lt;img src=x&gt;&lt;script&gt;alert(1)&lt;/script&gt;&amp;lt;"
	contains "$(<dom)" "<title>heading$shown</title>" "<h1>heading$shown</h1>" "<bdi>ref$shown</bdi>" "repository$shown" \
		">title$shown\\x1b\\xe2\\x80\\xae</p>" '&lt;img src=sample&gt;</pre>' "content=\"default-src 'none';" 'prefers-color-scheme: dark'
	# An attribute's value may be printed with its angle brackets.
	sed 's/="[^"]*"//g' dom >tags
	run -1 grep -E '<(img|script|link|iframe)' tags
}

@test "samples that the page no longer has are removed, and nothing else" {
	report '[[result("a") | crashing(null) | hanging]] | rounds'
	touch site/CNAME site/samples/mine.bin
	report '[[result("a") | hanging]] | rounds'
	same "$(cd site && find . -type f | LC_ALL=C sort | xargs)" \
		"./CNAME ./index.html ./samples/$(printf SPIN | sha256sum | cut -c-32).bin ./samples/mine.bin"
}

@test "bad input, or a failed write, leaves the old site as it was" {
	report '[[result("a") | hanging]] | rounds'
	cp -r site before
	run -1 fuzz-report -o site missing.json
	contains "$output" 'missing.json: No such file'
	run -1 fuzz-report -o site - <<<'{"schema_version": 1, "rounds": ['
	contains "$output" 'standard input: '
	run -1 report '[[result("a") | .crashes = -1]] | rounds'
	contains "$output" "results[0]: 'crashes'"
	run -1 fuzz-report -o site - </dev/zero
	contains "$output" 'at most 32.0M'
	rounds '[[result("a")]] | rounds' >rounds.json
	run -1 bash -c 'trap "" XFSZ; ulimit -f 1; fuzz-report -o site rounds.json'
	contains "$output" 'cannot write site/index.html'
	diff -r before site

	run -1 fuzz-report -o rounds.json rounds.json
	contains "$output" 'cannot make the directory rounds.json'
	run -2 fuzz-report rounds.json
	run -2 fuzz-report -o site
	run -2 fuzz-report -o site rounds.json rounds.json
}

@test "a file with a BOM and CRLF gives the same page, and one with no rounds says so" {
	rounds '[[result("a")]] | rounds' >rounds.json
	fuzz-report -o clean rounds.json
	fuzz-report -o site <(printf '\xef\xbb\xbf' && sed 's/$/\r/' rounds.json)
	diff -r clean site
	report '[] | rounds'
	contains "$(text <site/index.html)" 'No round has finished yet.'
}

@test "1,280 targets are all there, and long lists are folded" {
	report '[(600, 7200, 7200) as $seconds | [range(1280) | result("t\(.)") | .run_seconds = $seconds]] | rounds'
	same "$(grep -c "<th scope='row'>" site/index.html)" 3840
	contains "$(changes)" 'another duration (1,280)' '|1,274 more|' '|t1279: from 2h to 10m'
}
