#!/usr/bin/env bats
# fuzzctl init. What needs the user fuzzpipe or systemd is in tests/system/onboarding.bats.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; names that only look like expansions

load ../lib/common
load ../lib/targets

@test "a folder of fuzzers gets a short configuration that keeps going" {
	run -0 fuzzctl init "$EXAMPLES/toys"
	contains "$output" 'is a folder of fuzzers, with 6 targets: asserts, five' "Wrote $FUZZPIPE_CONFIG" 'fuzzctl doctor' 'fuzzctl run asserts'
	same "$(names)" 'asserts five hang leak overflow steady'
	same "$(field steady .keep_going)" true
	grep -q '^  policy: yield' fuzzpipe.yaml
	(($(wc -l <fuzzpipe.yaml) < 25))

	# What is offered in comments is right too.
	sed -i -E 's/# ([a-z-]+: )/\1/' fuzzpipe.yaml
	grep -q '^  memory: 50%' fuzzpipe.yaml
	same "$(field steady .name)" steady
}

@test "one program is fuzzed to its first crash by the command that is printed" {
	mkdir -p mine/fuzzpipe
	cp "$EXAMPLES"/toys/overflow* .
	run -0 fuzzctl --user --config mine/it.yaml init ./overflow
	contains "$output" 'is a libFuzzer program'
	same "${lines[-1]}" '  fuzzctl --config mine/it.yaml --user run overflow'
	echo 'disk: {reserve: 0}' >>mine/it.yaml
	read -ra next <<<"${lines[-1]}"
	background "${next[@]}" >log 2>&1
	has_crash() { [[ -n $(campaign-db --user --config mine/it.yaml crashes --json 2>/dev/null) ]]; }
	eventually has_crash
}

teardown() {
	end_background
}

@test "an AFL++ program gets its engine" {
	needs afl-clang-fast
	AFL_QUIET=1 afl-clang-fast -O0 -o planted "$DATA/engines/planted.c"
	run -0 fuzzctl init planted
	same "$(field planted .engine)" aflpp
}

@test "a Compose project is known by its folder or its file, even with a fuzzer beside it" {
	mkdir project
	cp "$EXAMPLES"/compose/{docker-compose.yml,.env} "$EXAMPLES/toys/steady" project
	for path in project project/ project/docker-compose.yml; do
		run -0 fuzzctl init "$path"
		contains "$output" 'is a Compose project, with 3 targets' 'fuzzctl update --missing address_parse'
		same "$(names)" 'address_parse roundtrip script'
		rm fuzzpipe.yaml
	done

	rm project/.env
	run -0 fuzzctl init project
	contains "$output" '3 targets cannot run yet' project/.env
}

@test "a Compose file of servers gives way to the fuzzers, and a broken one is an error" {
	write out/compose.yaml 'services: {db: {image: postgres, ports: ["5432:5432"]}}'
	cp "$EXAMPLES/toys/steady" out
	run -0 fuzzctl init out
	same "$(names)" steady

	rm fuzzpipe.yaml
	write out/compose.yaml 'services: ['
	run -78 fuzzctl init out
	contains "$output" out/compose.yaml:
	[[ ! -e fuzzpipe.yaml ]]
}

@test "a crate and a Lodestar checkout are known before their first build" {
	cp -r "$DATA/update/crate" .
	for path in crate crate/fuzz crate/Cargo.toml; do
		run -0 --separate-stderr fuzzctl init "$path"
		contains "$output" 'is a cargo-fuzz crate, with 1 target: value' 'fuzzctl update --missing value'
		same "$stderr$(names 2>/dev/null)" value
		rm fuzzpipe.yaml
	done

	write z/test/fuzz/build.zig 'const step = b.step("fuzz-metadata", "List the targets");'
	run -0 fuzzctl init z
	contains "$output" 'is a Lodestar checkout, whose first build' 'fuzzctl update --missing --all'
	write z/test/fuzz/zig-out/share/lodestar-z-fuzz/targets.json '{"include": [{"target": "ssz", "max_input_len": 64}]}'
	same "$(names 2>/dev/null)" ssz
	rm fuzzpipe.yaml
	run -0 fuzzctl init z/test/fuzz
	contains "$output" 'is a Lodestar checkout, with 1 target: ssz'
}

@test "any name stays text, in the file and on the terminal" {
	for name in 'a: b #c' '"q" \n' "it's" '$(id) ${X} *&[{' $'new\nline\t\e[31m' $'\xc2\x85\xe2\x80\xa8\xef\xbb\xbf\xe2\x80\xae' 'été 🐛' 'end ' 123 null; do
		mkdir "$name"
		ln -s "$EXAMPLES/toys/steady" "$name/$name"
		ln -s "$EXAMPLES/toys/steady" "$name/t"
		run -0 fuzzctl init "$name"
		lacks "$output" $'\e'
		never_prints $'\e' cat fuzzpipe.yaml
		same "$(field t '.command[0]' 2>/dev/null)" "$PWD/$name/t"
		rm fuzzpipe.yaml
		run -0 fuzzctl init "$name/$name"
		same "$(fuzz-targets --json | jq -r '.command[0]')" "$PWD/$name/$name"
		rm fuzzpipe.yaml
	done

	mkdir $'\xff'
	run -78 fuzzctl init $'\xff'
	contains "$output" '\xff is not UTF-8'
}

@test "a configuration that exists is left alone, and the printed lines work in it" {
	write fuzzpipe.yaml 'budget: {cpus: 1}'
	mkdir more
	ln -s "$EXAMPLES/toys/steady" more/extra
	for path in "$EXAMPLES/toys" more more/extra; do
		cp fuzzpipe.yaml before
		run -1 fuzzctl init "$path"
		cmp before fuzzpipe.yaml
		contains "$output" 'exists, and is left as it is' 'keep-going: true'
		awk -v RS= 'NR == 2' <<<"$output" >>fuzzpipe.yaml
		run -0 fuzzctl init "$path"
		contains "$output" 'has it already'
	done
	same "$(names 2>/dev/null)" 'asserts extra five hang leak overflow steady'

	write fuzzpipe.yaml 'sorces: ['
	run -1 fuzzctl init more
	same "$(<fuzzpipe.yaml)" 'sorces: ['
	ln -sf nowhere fuzzpipe.yaml
	run -1 fuzzctl init more
	[[ ! -e nowhere ]]
}

@test "what gives no target is refused with the reason, and nothing is written" {
	mkdir empty closed
	install -m 644 "$EXAMPLES/toys/steady" closed
	write plain/Cargo.toml '[package]'
	write other.yaml 'a: b'
	mkfifo pipe
	while IFS='|' read -r path message; do
		run -78 fuzzctl init "$path"
		contains "$output" "$message"
		lacks "$output" fuzzpipe.yaml:
		[[ ! -e fuzzpipe.yaml ]]
	done <<-END
		missing|does not exist
		empty|holds no Compose file, fuzzer
		closed|chmod +x
		closed/steady|chmod +x
		plain|cargo fuzz init
		other.yaml|other.yaml
		pipe|neither a fuzzer
		/bin/true|-fsanitize=fuzzer
	END
	run -2 fuzzctl init
	run -2 fuzzctl init ''
	run -2 fuzzctl init a b
	run -1 fuzzctl init --config other.yaml/x "$EXAMPLES/toys"
	contains "$output" 'cannot write'
}

@test "--user makes the user's own file and its folder" {
	unset FUZZPIPE_CONFIG
	run -0 fuzzctl init --user "$EXAMPLES/toys/steady"
	[[ -f $HOME/.config/fuzzpipe/fuzzpipe.yaml ]]
	same "$(names --user)" steady
}
