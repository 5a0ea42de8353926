#!/usr/bin/env bats
# What every program, and the project as a whole, has promised.
# shellcheck disable=SC2154 # bats sets stderr

# bats file_tags=quick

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
	for program in "${programs[@]}"; do cmp "root/opt/fp/libexec/fuzzpipe/$program" "$BUILD/bin/$program"; done
	# The released names stay on PATH, and no other is there.
	same "$(ls root/opt/fp/bin)" "$(sed -n 's/^program //p' "$DATA/releases/0.1.0/interface" | sort)"
	for link in root/opt/fp/bin/*; do same "$(readlink "$link")" "../libexec/fuzzpipe/${link##*/}"; done
	# fuzzctl hands this verb to a program that it must find through its link.
	contains "$(PATH=/usr/bin root/opt/fp/bin/fuzzctl targets --help)" 'Usage: fuzz-targets'
	grep -q '^ExecStart=/opt/fp/bin/fuzz-launch --system ' root/opt/fp/lib/systemd/system/fuzz@.service
	grep -q '^ExecStart=/opt/fp/bin/fuzz-launch --user ' root/opt/fp/lib/systemd/user/fuzz@.service
	grep -qx User=fuzzpipe root/opt/fp/lib/systemd/system/fuzz@.service
	not grep -rE "^User=|@[A-Za-z_]+@|$PWD" root/opt/fp/lib/systemd/user
	prints_nothing ls -A root/etc/fuzzpipe

	make -s -C "$TOP" uninstall BUILD="$BUILD" DESTDIR="$PWD/root" PREFIX=/opt/fp
	prints_nothing find root ! -type d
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
}
