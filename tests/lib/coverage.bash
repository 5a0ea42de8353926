# shellcheck shell=bash
# The fuzzer of tests/data/coverage, and inputs for it.

# build_library COMPILER FILE [FLAG]...
build_library() {
	"$1" -g -O0 -fPIC -shared -fsanitize=fuzzer-no-link,address "${@:3}" -o "$2" "$DATA/coverage/library.c"
}

# build_target COMPILER DIR [FLAG]...: DIR/target, which needs DIR/liblinked.so, and DIR/libloaded.so.
build_target() {
	mkdir -p "$2"
	build_library "$1" "$2/liblinked.so"
	build_library "$1" "$2/libloaded.so" -DCLASSIFY=loaded_classify -DSHIFT=5
	# shellcheck disable=SC2016 # for the loader
	"$1" -g -O0 -fsanitize=fuzzer,address "${@:3}" -o "$2/target" "$DATA/coverage/target.c" \
		-L"$2" -llinked -Wl,-rpath,'$ORIGIN'
}

# make_corpus DIR COUNT: distinct inputs that give no order, the same each time.
make_corpus() {
	mkdir -p "$1"
	awk -v dir="$1" -v count="$2" 'BEGIN {
		for (i = 0; i < count; i++) {
			text = ""
			for (n = i; n > 0; n = int(n / 75)) text = text sprintf("%c", 48 + n % 75)
			for (k = 0; k < i % 7; k++) text = text sprintf("%c", 48 + (i * (k + 3) + k) % 75)
			printf "%s", substr("      ", 1, i % 7 > 0) text substr("~~~~~~", 1, i % 7) >(dir "/" i)
			close(dir "/" i)
		}
	}'
}

# ask_gdb BINARY CORPUS OUT
ask_gdb() {
	CORPUS=$2 OUT=$3 ASAN_OPTIONS=detect_leaks=0 gdb -nx -batch -iex 'set debuginfod enabled off' \
		-iex 'set debug-file-directory /nonexistent' -x "$DATA/coverage/oracle.py" "$1" >/dev/null
}
