#!/usr/bin/env bats
# What every program, and the project as a whole, has promised.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common

setup() {
	enter_scratch
	programs=("$TOP"/bin/*)
	programs=("${programs[@]##*/}")
}

@test "every program answers --help and --version, and refuses an unknown option" {
	for program in "${programs[@]}"; do
		run -0 --separate-stderr "$program" --help
		contains "${lines[0]}" 'Usage: ' "$program"
		run -0 "$program" --version
		[[ $output =~ ^$program\ \(fuzzpipe\)\ [0-9.]+$ ]]
		run -2 --separate-stderr "$program" --no-such-option
		same "$output" ''
		contains "$stderr" "$program: unknown option '--no-such-option'"
	done
}

@test "every flag in --help is on the program's page, and every page is in the README" {
	for program in "${programs[@]}"; do
		for flag in $("$program" --help | grep -oE -- ' --[a-z][a-z-]+' | sort -u); do
			grep -qE -- "Fl ([a-z] , )?${flag#-}\\b|, ${flag#-}\\b" "$TOP/man/$program".[18] || fail "$program's page lacks $flag"
		done
	done
	for page in "$TOP"/man/*; do
		grep -qF "man/${page##*/}" "$TOP/README.md" || fail "the README lacks ${page##*/}"
	done
}

@test "make install honours PREFIX and DESTDIR, and uninstall takes every file back" {
	make -s -C "$TOP" -o all install BUILD="$BUILD" DESTDIR="$PWD/root" PREFIX=/opt/fp
	for program in "${programs[@]}"; do [[ -x root/opt/fp/bin/$program ]]; done
	grep -q '^ExecStart=/opt/fp/bin/fuzz-launch --system ' root/opt/fp/lib/systemd/system/fuzz@.service
	grep -q '^ExecStart=/opt/fp/bin/fuzz-launch --user ' root/opt/fp/lib/systemd/user/fuzz@.service
	grep -qx User=fuzzpipe root/opt/fp/lib/systemd/system/fuzz@.service
	not grep -rE "^User=|@[A-Za-z_]+@|$PWD" root/opt/fp/lib/systemd/user
	same "$(ls -A root/etc/fuzzpipe)" ''

	make -s -C "$TOP" uninstall BUILD="$BUILD" DESTDIR="$PWD/root" PREFIX=/opt/fp
	same "$(find root ! -type d)" ''
}

@test "fuzz-limit takes nothing but three numbers, and only for a campaign's unit" {
	run -2 fuzz-limit ssh.service echo 1 2 3
	for printed in '1 2' '1 2 3 4' '0 2 3' '1 -2 3' 'User=root 1 1' '1 2 99999999999999999999'; do
		run -1 fuzz-limit fuzz@a.service echo "$printed"
		contains "$output" 'other than three numbers'
	done
}

@test "the top level is the design's" {
	same "$(cd "$TOP" && printf '%s\n' * | grep -vx build | LC_ALL=C sort | xargs)" 'Makefile README.md bin examples lib man tests units'
	not grep -rE '#include "(\.\./|bin/)' "$TOP/lib"
	same "$(grep -rlE '"(SELECT|INSERT|UPDATE|DELETE|PRAGMA) ' "$TOP/bin" "$TOP/lib" | grep -v /lib/db/)" ''
}
