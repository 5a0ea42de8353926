#!/usr/bin/env bats
# fuzz-triage signature, on recorded reports. Each is named BUG--VARIANT.txt.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; programs for awk
# bats file_tags=quick

load ../lib/common

setup() {
	enter_scratch
	reports=$DATA/reports
}

# Prints "BUG SIGNATURE" once for each such pair among the reports.
buckets() {
	local signed
	signed=$(fuzz-triage signature "$@") || return
	sed -E 's|^([0-9a-f]{16})\t[^\t]*/([^/\t]*)--[^\t]*\t.*|\2 \1|' <<<"$signed" | sort -u
}

# field NAME ARGUMENT...
field() {
	fuzz-triage signature --json "${@:2}" | jq -r ".$1"
}

@test "no two bugs merge" {
	buckets "$reports"/*.txt >pairs
	(($(wc -l <pairs) > 50))
	prints_nothing awk 'seen[$2]++' pairs
}

@test "no bug splits, unless its report lacks symbols or a stack" {
	mapfile -t whole < <(printf '%s\n' "$reports"/*.txt | grep -vE -- '--.*(unsymbolized|nostack)')
	buckets "${whole[@]}" >pairs
	prints_nothing awk 'seen[$1]++' pairs
	same "$(field weak "${whole[@]}" | sort -u)" false
}

@test "without symbols a bug is weak, but the same while fuzzing and in a replay" {
	for bug in abort leak memcpy-from-header stack-exhaustion uncaught-exception; do
		same "$(buckets "$reports/$bug"--*unsymbolized*.txt | wc -l)" 1
		same "$(field weak "$reports/$bug"--*unsymbolized.txt)" true
	done
}

@test "titles, kinds and places say what happened" {
	while IFS='|' read -r report expected; do
		same "$(field 'kind + " " + .title' "$reports/$report.txt")" "$expected"
	done <<-EOF
		free-list-pop--gcc12|crash heap-buffer-overflow READ in free_list_pop
		assert-amount-mismatch--clang19-O2|crash assertion: amount_a == amount_b in compare_modules
		stack-exhaustion--clang19-O1|crash stack-overflow in parse_expr, parse_term
		race--clang14-tsan|crash data race in bump and in peek
		leak--clang14-O0|leak leak in cache_key
		huge-malloc--clang14-O0|oom out-of-memory in grab
		spin--clang14-O0|timeout timeout in spin
		python-recursion--plain|crash RecursionError: maximum recursion depth exceeded in even, odd
	EOF
	same "$(field 'file + ":\(.line)"' "$reports/memcpy-from-header--clang19-O1.txt")" /srv/fuzz/src/bugs.cc:37
}

@test "a whole log has the signature of its failure, or says that it has none" {
	same "$(field signature "$DATA"/logs/libfuzzer{14-crash,14-fork-crash,19-reproduce-crash}.log | uniq | wc -l)" 1
	same "$(field title "$DATA/logs/atheris211-crash.log")" 'ValueError: bad header in one'
	same "$(field kind "$DATA/logs/libfuzzer19-oom-rss.log")" oom
	same "$(field found "$DATA"/logs/{libfuzzer14-plain-done,libfuzzer19-sigterm,go119-pass}.log | uniq)" false
}

@test "a report cut off at any byte has its own signature or a weak one" {
	report=$reports/memcpy-from-header--clang19-O2.txt
	text=$(<"$report")
	for ((size = 0; size < 1200; size++)); do printf %s "${text:0:size}" >"cut$size"; done
	same "$(fuzz-triage signature --json cut* | jq -r 'select(.weak | not).signature' | sort -u)" \
		"$(field signature "$report")"
}

@test "a huge or binary report gets a stable bucket" {
	report=$reports/use-after-free--clang19-O1.txt
	same "$({ head -c 30M /dev/zero && echo && cat "$report" && seq 500000; } | field signature -)" \
		"$(field signature "$report")"
	gzip -n <"$report" >binary
	same "$(field 'signature + " \(.weak)"' binary)" "$(field signature - <binary) true"
}

@test "a pattern's group is an extra key" {
	for opcode in 'ADD at 1' 'ADD at 22' 'MUL at 1'; do
		{ echo "opcode $opcode" && cat "$reports/abort--clang19-O2.txt"; } >"$opcode"
	done
	same "$(field signature ./*at* | uniq | wc -l)" 1
	same "$(field signature --pattern 'opcode ([A-Z]+) at [0-9]+' ./*at* | uniq | wc -l)" 2
	same "$(field shape --pattern 'opcode ([A-Z]+) at [0-9]+' 'ADD at 22')" 'opcode ADD at N'
}

@test "a report's text and name stay text" {
	printf "t: a.c:1: f: Assertion \`a\a\tb\xc2\x9b \xff' failed.\n" >$'odd\tname\n'
	fuzz-triage signature odd* >line
	same "$(awk -F'\t' '{ print NF }' line)" 3
	sed -i $'s/\xef\xbf\xbd//' line
	run -1 env LC_ALL=C grep $'[^\t -~]' line
}

@test "an unreadable report fails the command but not the others, and misuse is status 2" {
	run -1 --separate-stderr fuzz-triage signature missing "$reports/leak--clang14-O0.txt"
	contains "$output" 'leak in cache_key'
	contains "$stderr" 'cannot read missing'
	for misuse in '' sign signature 'signature --pattern ( x' 'replay x' 'replay x --' 'replay --runs 0 x -- true' \
		'replay --budget 1ms x -- true' 'minimise x -- true' 'minimise --signature z -o y x -- true'; do
		read -ra words <<<"$misuse"
		run -2 fuzz-triage "${words[@]}"
	done
}

@test "a traceback without its exception, and a cycle that has barely begun, are weak" {
	same "$(head -n 4 "$DATA/reports/python-port--plain.txt" | field weak -)" true
	same "$(sed '/ #2 /q' "$DATA/reports/stack-exhaustion--clang19-O1.txt" | field weak -)" true
}

@test "a title names the target's function, past loggers, static runtimes and mangling" {
	while IFS='|' read -r report expected; do
		same "$(field title --target toy "$reports/$report.txt")" "$expected"
	done <<-EOF
		load-rows--abseil|assertion: n > N in load_rows
		load-schema--abseil|assertion: n > N in load_schema
		read-body--glog|assertion: n>N in read_body
		read-header--glog|assertion: n>N in read_header
		build-path--clang19-printf|heap-buffer-overflow READ in build_path
		log-name--clang19-printf|heap-buffer-overflow READ in log_name
		open-index--static-libcxxabi|CodecError: short read in open_index
		open-table--static-libcxxabi|CodecError: short read in open_table
		heap-overflow-write--prefixed|heap-buffer-overflow WRITE in wr
		js-read-name--jazzer4|TypeError: Cannot read properties of undefined in readName
		js-read-size--jazzer4|RangeError: Invalid array length in readSize
		rust-reader-body--legacy|heap-buffer-overflow READ in generic::Reader::body
		rust-reader-name--v0|heap-buffer-overflow READ in generic::Reader::name
		rust-index--backtrace|panic: index out of bounds: the len is N but the index is N at bugs.rs:8 in bugs::field
		zig-overflow--after-edit|panic: integer overflow in sizeOf
		zig-deref--zig015|SEGV in deref
		zig-store--zig015|SEGV in store
	EOF
}

@test "a Rust method of a standard type, an array or a tuple has one name of its own" {
	while IFS='|' read -r expected legacy v0; do
		for name in "$legacy::h0123456789abcdef" "$v0"; do
			printf '%s\n' '==1==ERROR: AddressSanitizer: SEGV on unknown address 0x0' \
				"    #0 0x55 in $name /src/lib.rs:3:4" '    #1 0x56 in p::caller /src/lib.rs:9:4' '' | fuzz-triage signature -
		done >both
		same "$(uniq both | cut -f3)" "SEGV in $expected"
	done <<-'END'
		std::io::Cursor::peek|_$LT$std..io..Cursor$LT$T$GT$$u20$as$u20$p..Ext$GT$::peek|<std::io::Cursor<&[u8]> as p::Ext>::peek
		array::decode|_$LT$$u5b$T$u3b$$u20$N$u5d$$u20$as$u20$p..Decode$GT$::decode|<[u8; 4] as p::Decode>::decode
		tuple::decode|_$LT$$LP$A$C$B$RP$$u20$as$u20$p..Decode$GT$::decode|<(u8, u16) as p::Decode>::decode
		p::Buf::take|p::Buf$LT$T$GT$::take|<p[1a2b3c]::Buf<u8>>::take
	END
}

@test "no prefix on each line changes a signature, nor do carriage returns or another service's lines" {
	mkdir plain marked
	cp "$reports"/*.txt "$DATA/logs/atheris211-crash.log" plain
	rm plain/*--prefixed.txt
	printf '%s\n' 'Parse failed' 'Module: A' 'Result: 1' 'Module: B' 'Result: 2' >plain/listed
	printf '%s\n' 'MISMATCH DETECTED between A and B!' '  A: invalid' '  B: 17' >plain/announced
	expected=$(cd plain && fuzz-triage signature --json -- *)
	# Each is a format of printf, for a number that grows and the line.
	for form in '[09:41:07.%03d] %s' '2026-01-31T08:15:00.%07dZ %s' '[2026-01-31T08:15:00.%03dZ] %s' '08:15:%02d  %s' \
		'2026-01-31T08:15:00.%06dZ 01E %s' 'fuzz\tRun it\t2026-01-31T08:15:00.%07dZ %s' '#12 %d.25 %s' '[%5d.5] %s' \
		'Jan 31 08:15:00.%06d host toy[412]: %s' 'toy-1  | 2026-01-31T08:15:00.%09dZ %s' \
		'db-1   | checkpoint %d\ntoy-1  | %s' '%.0s%s\r' 'toy-1  | %.0s%s\r'; do
		awk -v form="$form" 'FNR == 1 { close(file); file = FILENAME; sub(/^plain/, "marked", file) }
			{ printf form "\n", FNR, $0 >file }' plain/*
		diff <(echo "$expected") <(cd marked && fuzz-triage signature --json -- *) || fail "with $form"
	done
}
