#!/usr/bin/env bats
# The library as a stranger finds it installed.
# shellcheck disable=SC2154 # background sets pid

load ../lib/common

setup_file() {
	export ROOT=$BATS_FILE_TMPDIR/root
	export PKG_CONFIG_SYSROOT_DIR=$ROOT PKG_CONFIG_LIBDIR=$ROOT/opt/fp/lib/pkgconfig
	make -s -C "$TOP" -o all install BUILD="$BUILD" DESTDIR="$ROOT" PREFIX=/opt/fp
}

setup() {
	needs pkg-config
	enter_scratch
	read -ra flags < <(pkg-config --cflags --libs fuzzwatch)
	flags+=(-Wall -Wextra -pedantic -Werror)
}

teardown() {
	end_background
}

says_hung() {
	[[ $("$@") == 'hung: wall='* ]]
}

@test "a program in C or in C++ builds with pkg-config, and watches itself" {
	needs clang++
	cc -std=c99 -o in-c "$DATA/fuzzwatch/client.c" "${flags[@]}"
	clang++ -std=c++11 -o in-c++ -x c++ "$DATA/fuzzwatch/client.c" "${flags[@]}"
	for program in in-c in-c++; do
		run -0 "./$program"
		[[ $output =~ ^(hung|inconclusive):\ wall= ]]
	done
}

@test "it watches another user's process, which is not its child" {
	needs root setpriv
	cc -o client "$DATA/fuzzwatch/client.c" "${flags[@]}"
	as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups ./client)
	chmod a+rx . client
	background sleep infinity
	eventually says_hung "${as_nobody[@]}" "$pid"
	kill -STOP "$pid"
	run -0 "${as_nobody[@]}" "$pid"
	contains "$output" 'inconclusive: '
}

@test "it defines only its own names, needs only libc, and fits in a shared object" {
	archive=$ROOT/opt/fp/lib/libfuzzwatch.a
	nm -gj --defined-only "$archive" >defined
	run -1 grep -vE '^(fuzzwatch_.*|.*\.o:|)$' defined
	cc -shared -o whole.so -Wl,--no-undefined,--whole-archive "$archive" -Wl,--no-whole-archive
	same "$(pkg-config --modversion fuzzwatch)" "$(fuzzwatch --version | sed 's/.* //')"
}
