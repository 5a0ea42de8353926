#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
# fuzzpipe.yaml, as fuzz-targets shows it.

load ../lib/common
load ../lib/targets

@test "a target's settings lie over defaults:, and those over the built-in ones" {
	write fuzzpipe.yaml \
		'defaults: {cpus: 2, memory: 512M, env: {A: default, B: default}}' \
		'targets:' \
		'  t: {command: [/bin/sh], cpus: 0.5, duration: 1h30m, keep-going: yes, stall: 0, env: [B=own]}'
	same "$(field t '[.cpus, .memory_bytes, .duration_seconds, .keep_going, .stall_seconds]')" \
		'[0.5,536870912,5400,true,0]'
	same "$(field t '[.priority, .retries, .network, .sandbox, .tasks, .report_every_seconds, .slice_seconds]')" \
		'[5,3,false,true,1024,600,null]'
	same "$(field t .environment)" '{"A":"default","B":"own"}'
}

@test "relative paths start at the file, and ~ at home" {
	write etc/f.yaml 'targets: {t: {command: ./run -x "a b", seeds: [../etc, "~"], corpus: c}}'
	cp /bin/sh etc/run
	export FUZZPIPE_CONFIG=etc/f.yaml
	same "$(field t '.command, .seeds, .corpus, .directory')" \
		"$(printf '%s\n' "[\"$PWD/etc/run\",\"-x\",\"a b\"]" "[\"$PWD/etc\",\"$HOME\"]" "$PWD/etc/c" "$PWD/etc")"
}

@test "--config comes before FUZZPIPE_CONFIG, and that before the user's file" {
	write flag.yaml 'targets: {flag: {command: sh}}'
	write fuzzpipe.yaml 'targets: {variable: {command: sh}}'
	write home/.config/fuzzpipe/fuzzpipe.yaml 'targets: {home: {command: sh}}'
	write xdg/fuzzpipe/fuzzpipe.yaml 'targets: {xdg: {command: sh}}'
	same "$(names --user --config flag.yaml)" flag
	same "$(names --user)" variable
	unset FUZZPIPE_CONFIG
	same "$(names --user)" home
	same "$(XDG_CONFIG_HOME=$PWD/xdg names --user)" xdg
}

@test "a file that was named must exist, and the usual one need not" {
	refused "$PWD/fuzzpipe.yaml does not exist"
	refused "is a directory" -- --config .
	mkfifo pipe
	refused "a pipe" -- --config pipe
	unset FUZZPIPE_CONFIG
	run -0 --separate-stderr fuzz-targets --user
	same "$output" ""
	contains "$stderr" "there are no targets" "$HOME/.config/fuzzpipe/fuzzpipe.yaml"
}

@test "an unknown key is refused with its line and the nearest key" {
	write fuzzpipe.yaml '# comment' 'defaults:' '  cpus: 1' '  memroy: 2G'
	refused "$PWD/fuzzpipe.yaml:4: unknown key 'memroy' in defaults; the nearest is 'memory'"
}

@test "each mistake gets one message, with its place and cure" {
	local text expected
	while IFS='|' read -r text expected; do
		write fuzzpipe.yaml '' "$text"
		refused "fuzzpipe.yaml:2: " "$expected"
	done <<-'END'
		source: []|the nearest is 'sources'
		sources: {directory: out}|sources must be a list
		sources: [{include: a}]|add 'compose: FILE' or 'directory: DIR'
		sources: [{compose: a, directory: b}]|has both compose and directory
		sources: [{directory: a, profiles: b}]|only a compose source takes profiles
		sources: [{compose: a, host-path: b}]|write an absolute path
		sources: [{directory: a, include: *_parse}]|put a value that starts with '*' in quotes
		targets: {"12": {command: sh}}|a target cannot be called '12'
		targets: {t: {command: a > b}}|no shell reads command
		targets: {t: {command: []}}|names no program
		defaults: {seeds: in}|unknown key 'seeds' in defaults; it belongs under a target
		targets: {t: {engine: afl}}|there is no engine 'afl'; write one of libfuzzer, aflpp, command
		defaults: {priority: 11}|write a whole number from 1 to 10
		defaults: {memory: 2048}|like 512M or 2G
		defaults: {duration: 0}|a time above zero
		defaults: {tasks: 0}|tasks cannot be '0'
		defaults: {cpus: 1, CPUS: 2}|given twice
		budget: {memory: 101%}|percentage from 1% to 100%
		budget: {helpers: -1}|helpers cannot be '-1'
		disk: {keep: 0}|like 30d
		schedules: [{when: daily}]|has no target
		schedules: [{target: t}]|has no time
		schedules: [{target: t, when: daily, duraton: 1h}]|the nearest is 'duration'
		notify: [{}]|a receiver has either
		notify: [{webhook: 'file:///secret'}]|must start with https://
		targets: {t: {pattern: '('}}|no extended regular expression
		disk: {duplicates: many}|duplicates cannot be 'many'
		sources: [{compose: a, update: git pull && make}]|no shell reads update
		sources: [{compose: a, build: []}]|build names no program
		sources: [{compose: a, build-cpus: 0}]|a number of cores, like 2 or 0.5
		sources: [{compose: a, build-timeout: soon}]|a time from one second
		schedules: [{update: true, when: daily, cpus: 2}]|an update starts no campaign
		state: a: b|broken YAML
		just words|must be a map
	END
}

@test "no message quotes a variable's value" {
	local env
	for env in '"TOKEN hunter2"' '[hunter2]' '{TOKEN=hunter2: x}' '{TOKEN: [hunter2]}' '{TOKEN: !hunter2 x}'; do
		write fuzzpipe.yaml "defaults: {env: $env}"
		refused "fuzzpipe.yaml:1: "
		lacks "$stderr" hunter2
	done
}

@test "YAML past its size, depth or alias expansion is refused" {
	head -c 1048577 /dev/zero | tr '\0' '#' >fuzzpipe.yaml
	refused "larger than 1 MiB"
	head -c 100000 /dev/zero | tr '\0' '[' >fuzzpipe.yaml
	refused "nested more than 32 deep"

	echo 'a0: &a0 [x, x, x, x]' >fuzzpipe.yaml
	for i in {1..25}; do
		echo "a$i: &a$i [*a$((i - 1)), *a$((i - 1)), *a$((i - 1)), *a$((i - 1))]"
	done >>fuzzpipe.yaml
	refused "beyond 8 MiB once its aliases are expanded"
	write fuzzpipe.yaml 'a: &a [*a]'
	refused "follows no finished anchor"
}

@test "a file reads the same with CRLF, a byte-order mark, UTF-16 or capitals" {
	write clean 'targets:' '' '  t:' '    command: sh' '    memory: 1g' '    network: on' '    env: {A: é}'
	cp clean fuzzpipe.yaml
	local expected
	expected=$(fuzz-targets --json)
	contains "$expected" '"network":true'

	sed 's/$/\r/; 1s/^/\xef\xbb\xbf/' clean >fuzzpipe.yaml
	same "$(fuzz-targets --json)" "$expected"
	iconv -f UTF-8 -t UTF-16 clean >fuzzpipe.yaml
	same "$(fuzz-targets --json)" "$expected"
	sed 's/targets/Targets/; s/memory: 1g/MEMORY: 1GiB/; s/on$/ON/' clean >fuzzpipe.yaml
	same "$(fuzz-targets --json)" "$expected"
}

@test "what came with text from a web page is named" {
	write fuzzpipe.yaml '```yaml' 'state: a' '```'
	refused "fuzzpipe.yaml:1: " "belong to Markdown"
	write fuzzpipe.yaml 'defaults:' $'\xc2\xa0\xc2\xa0cpus: 1'
	refused "fuzzpipe.yaml:2: " "no-break space"
	write fuzzpipe.yaml $'state:\xc2\xa0a' 'docker: b'
	refused "no-break space"
}

@test "the manual's example is accepted" {
	sed '1,/^\.Bd -literal/d; /^\.Ed/,$d' "$TOP/man/fuzzpipe.yaml.5" >fuzzpipe.yaml
	same "$(field parser '[.command[1], .memory_bytes]')" '["-max_len=512",4294967296]'
}

@test "the manual names every key" {
	local key count=0
	while read -r key; do
		grep -qE -- "Cm (.* )?$key( |$)" "$TOP/man/fuzzpipe.yaml.5" || fail "not in the manual: $key"
		count=$((count + 1))
	done < <(sed -n 's/^ *{ "\([a-z-]*\)", .*/\1/p' "$TOP"/lib/config/{config,entries,settings}.c)
	((count > 30))
}
