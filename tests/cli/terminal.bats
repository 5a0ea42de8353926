#!/usr/bin/env bats
# What fuzzctl shows on a real pseudo-terminal: tables, titles, help and suggestions.

load ../lib/campaign

TITLE='heap-buffer-overflow READ via some::library::decompress_the_next_block in my::project::Reader::read_checksum'
WIDE='assertion: 記録の長さは残りの入力より大きくてはならない 記録の長さは残りの入力より大きくてはならない in café_parser'

setup() {
	needs script sqlite3
	campaign_setup
	tar -xzf "$DATA/releases/0.1.0/stored.tar.gz" --no-same-owner --strip-components=2 --wildcards '*var/lib/fuzzpipe/*'
	mv fuzzpipe state
	sqlite3 state/fuzzpipe.db "UPDATE example SET title = '$TITLE' WHERE bug_id = 1;
		UPDATE example SET title = '$WIDE' WHERE bug_id = 2"
}

# on_terminal COLUMNS COMMAND
on_terminal() {
	script -qec "stty cols $1 rows 24 && $2" /dev/null </dev/null | tr -d '\r'
}

# The columns that the widest line of standard input takes.
widest() {
	LC_ALL=C.UTF-8 wc -L
}

@test "each table fits a terminal of any width, and a title stays whole" {
	configure <<<"targets: {steady: {command: [$TOYS/steady, -a_long_flag_that_takes_room=1]}}"
	for columns in 20 40 80 120; do
		for verb in bugs list crashes 'history asserts' 'events 1' targets; do
			on_terminal "$columns" "fuzzctl $verb" >shown
			(($(widest <shown) <= columns && $(wc -l <shown) > 1)) || fail "$verb at $columns:" "$(<shown)"
		done
		contains "$(on_terminal "$columns" 'fuzzctl bugs' | tr -d ' \n')" "${TITLE// /}" "${WIDE// /}"
		(($(on_terminal "$columns" 'fuzzctl status' | sed '/^$/q' | widest) <= columns))
	done
	contains "$(on_terminal 80 'fuzzctl bugs')" my::project::Reader::read_checksum
	contains "$(on_terminal 60 'fuzzctl list')" 'stopped by root' 'No room for STARTED, EXECUTIONS'
}

@test "a pipe gets whole rows, unless COLUMNS is set" {
	fuzzctl bugs >whole
	same "$(wc -l <whole)" 6
	contains "$(<whole)" "$TITLE" "$WIDE"
	same "$(on_terminal 40 'fuzzctl bugs | cat' | wc -l)" 6
	same "$(on_terminal 300 'fuzzctl bugs' | wc -l)" 6
	(($(COLUMNS=70 fuzzctl bugs | widest) <= 70))
	(($(on_terminal 300 'COLUMNS=70 fuzzctl bugs' | widest) <= 70))
	for nonsense in '' 0 -5 wide 99999999999999999999; do
		same "$(COLUMNS=$nonsense fuzzctl bugs | wc -l)" 6
	done
}

@test "columns line up after wide and combining characters, in any locale" {
	sqlite3 state/fuzzpipe.db "UPDATE campaign SET target = '解析器' WHERE id = 1;
		UPDATE campaign SET target = 'cafe' || char(769) WHERE id = 2"
	LC_ALL=C fuzzctl list | sed -n 's/\(STATE\|completed\|stopped\).*//p' >starts
	same "$(while IFS= read -r line; do widest <<<"$line"; done <starts | uniq -c | xargs)" '5 13'
}

@test "a title keeps the end of its message, and the function" {
	# title_of MESSAGE [FUNCTION]
	title_of() {
		printf '%s\n' "terminate called after throwing an instance of 'std::runtime_error'" "  what():  $1" \
			'==1== ERROR: libFuzzer: deadly signal' "    #0 0x1 in ${2:-read_record} /src/reader.cc:7:3" \
			'    #1 0x2 in LLVMFuzzerTestOneInput /src/fuzz.cc:3:1' >report
		fuzz-triage signature report | cut -f 3
	}
	same "$(title_of 'the record at the end of the file has a wrong checksum')" \
		'std::runtime_error: the record at the end of the file has a wrong checksum in read_record'
	same "$(title_of 'record 17 has a wrong checksum')" 'std::runtime_error: record N has a wrong checksum in read_record'
	# The words that only the title has make no other bug.
	id=$(fuzz-triage signature report | cut -f 1)
	same "$(title_of 'record 18')" 'std::runtime_error: record in read_record'
	same "$(fuzz-triage signature report | cut -f 1)" "$id"
	[[ $(title_of "it $(printf 'really %.0s' {1..30})lacks a checksum") == *'it really '*' ... '*' lacks a checksum in read_record' ]]

	# So does the title of an issue.
	sqlite3 state/fuzzpipe.db "UPDATE example SET title = 'assertion: $(printf 'é%.0s' {1..135}) in read_record' WHERE bug_id = 1"
	title=$(fuzzctl bug file 1 --dry-run --json | jq -r .title)
	[[ $title == 'assertion: é'*'é ... '*'in read_record' ]] || fail "$title"
}

@test "help is a verb" {
	same "$(on_terminal 80 'fuzzctl help')" "$(fuzzctl --help)"
	for verb in help status bugs init 'bug bisect' 'corpus import'; do
		# shellcheck disable=SC2086 # its words
		run -0 fuzzctl help $verb
		contains "$output" Usage:
		# shellcheck disable=SC2086
		same "$output" "$(fuzzctl $verb --help)"
	done
	run -2 fuzzctl help stauts
	contains "$output" "the nearest is 'status'"
}

@test "a suggestion is the word that was meant, or there is none" {
	for case in stauts:status strat:start sotp:stop hlep:help STATUS:status lgos:logs hist:history comapre:compare; do
		contains "$(on_terminal 80 "fuzzctl ${case%:*}; true")" "the nearest is '${case#*:}'"
	done
	configure <<<"targets: {fuzz_json_parser: {command: $TOYS/steady}}"
	run -78 fuzzctl run json
	contains "$output" "the nearest is 'fuzz_json_parser'"

	for words in delete x 'status zebra' 'run zebra' 'history zebra' 'doctor zebra'; do
		# shellcheck disable=SC2086 # its words
		run ! fuzzctl $words
		contains "$output" "'${words#* }'"
		lacks "$output" nearest
	done
	configure <<<'zebra: 1'
	run -78 fuzzctl targets
	[[ $output == *"unknown key 'zebra'"* && $output != *nearest* && $output != *null* ]]
}
