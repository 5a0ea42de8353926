#!/usr/bin/env bats
# What triaged makes of the bugs that an earlier release has stored. system/releases.bats opens a real state.
# shellcheck disable=SC2016 # for jq

load ../lib/triage

setup() {
	export INPUT_TIMEOUT=60
	triage_setup
}

# Stores all artifacts as hits of example 1 under older rules, with the SQL on standard input done too.
as_if_released() {
	sqlite3 state/fuzzpipe.db "UPDATE crash SET example_id = 1; DELETE FROM hit WHERE example_id > 1;
		UPDATE hit SET count = (SELECT count(*) FROM crash); DELETE FROM example WHERE id > 1;
		UPDATE example SET version = 1, signature = 'old'; $(cat)"
}

summary() {
	bugs 'map("\(.id):\(.status):\(.hits)") | join(" ")'
}

@test "a bug keeps its id and stays quiet, and one that was hidden in it is announced" {
	found crash a1
	fuzzctl triage
	found crash a2 b1 b2
	fuzzctl triage
	titles=$(bugs '.[].title')
	fuzzctl bug report 1 https://example.org/1
	notices
	: >notices
	as_if_released </dev/null
	same "$(bugs '.[0].signature')" old

	found crash a3
	fuzzctl triage
	same "$(summary) $(notices)" '1:reported:3 3:new:2 new:3'
	same "$(bugs '.[].title')" "$titles"
	same "$(bugs '.[1].split_from')" 1
}

@test "hangs that were one bug with no stack get their places from a replay" {
	clang -g -O0 -fsanitize=fuzzer -x c -o letters - <<-'END'
		#include <unistd.h>
		void wait_for_header(void) { for (;;) pause(); }
		void wait_for_body(void) { for (;;) pause(); }
		int LLVMFuzzerTestOneInput(const char *data, size_t size) {
			if (size > 0 && data[0] == 'h') wait_for_header();
			if (size > 0 && data[0] == 'b') wait_for_body();
			return 0;
		}
	END
	INPUT_TIMEOUT=1 triage_configure </dev/null
	found timeout h1
	eventually fuzzctl triage
	found timeout b1
	eventually fuzzctl triage
	notices
	: >notices
	as_if_released <<-'END'
		UPDATE crash SET report = 'fuzz-triage: the run ended: hung' || char(10);
		UPDATE example SET report = 'fuzz-triage: the run ended: hung' || char(10), title = 'timeout (letters)'
	END

	# A hit that comes before the old bug has been replayed is no news either.
	found timeout h2
	eventually sh -c 'fuzzctl triage && fuzzctl bugs | grep -q wait_for_body'
	same "$(summary) $(notices)" '1:new:2 3:new:1 new:3'
	same "$(bugs 'map(.title) | join(", ")')" 'timeout in wait_for_header, timeout in wait_for_body'
}

@test "a bug that the same upgrade has mended is fixed, and lays bare no other" {
	found crash a1
	fuzzctl triage
	as_if_released </dev/null
	build_letters -DFIXED=97
	fuzzctl triage
	same "$(summary) $(notices)" '1:fixed:1 new:1'
	build_letters
	fuzzctl triage
	same "$(summary) $(notices)" '1:new:1 new:1 reopened:1'
}

@test "a state of format 1 is read at once, also by someone who cannot write it" {
	needs root setpriv
	rm -r state
	tar -xzf "$DATA/releases/0.1.0/stored.tar.gz" --no-same-owner --strip-components=2 var/lib/fuzzpipe
	mv fuzzpipe state
	expected=$(jq -c 'select(.question == "campaign-db bug show 1 --json").answer[0] | [.title, .signature, .hits]' \
		"$DATA/releases/0.1.0/answers.jsonl")
	chmod -R a+rX,go-w .
	chmod a+x "$BATS_RUN_TMPDIR"

	setpriv --reuid=nobody --inh-caps=+dac_read_search --ambient-caps=+dac_read_search campaign-db bugs --json >listed
	same "$(head -n 1 listed | jq -c '[.title, .signature, .hits]')" "$expected"
	same "$(sqlite3 -readonly state/fuzzpipe.db 'PRAGMA user_version')" 1

	same "$(campaign-db bugs --json)" "$(<listed)"
	same "$(sqlite3 -readonly state/fuzzpipe.db 'PRAGMA user_version')" 3

	# Its targets are not here, so the stored reports are all that triaged has.
	before=$(summary)
	fuzzctl triage
	same "$(summary)" "$before"
	same "$(fuzzctl bug show 1 --json | jq '.examples[0].signature_version')" 2
}

@test "two targets' examples that shared a signature part, and those that a person merged stay together" {
	cp letters other
	sed -i 's|^targets: {|&other: {command: [./other]}, |' fuzzpipe.yaml
	found crash a1
	fuzzctl triage
	mkdir state/other
	for input in b m; do
		printf %s $input >state/other/crash-$input
		crashwatch --once state/other | campaign-db ingest --target other
		fuzzctl triage
	done
	notices
	: >notices
	fuzzctl bug merge 1 2 3
	sqlite3 state/fuzzpipe.db "UPDATE example SET version = 1, signature = iif(id = 3, 'another', 'old')"

	fuzzctl triage
	same "$(summary) $(notices)" '1:new:2 4:new:1 new:4'
	contains "$(bugs '.[1].title')" "letter != 'b'"
}
