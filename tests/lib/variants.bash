# shellcheck shell=bash
# Builds toys in several variants. A build takes about half a second, so call these from setup_file.

# build_variant VARIANT SOURCE PROGRAM [FLAG...]
# VARIANT is none or a list for -fsanitize=, such as address or undefined. With afl- in front, as in afl-none,
# the program is for AFL++.
build_variant() {
	local sanitizers=${1#afl-} compiler=clang flags=(-g -O0 -fno-pie -no-pie -fsanitize=fuzzer)
	[[ $1 != afl-* ]] || compiler=afl-clang-fast
	[[ $sanitizers == none ]] || flags+=("-fsanitize=$sanitizers" -fno-sanitize-recover=all)
	mkdir -p "$(dirname "$3")"
	AFL_QUIET=1 AFL_DONT_OPTIMIZE=1 "$compiler" "${flags[@]}" "${@:4}" -o "$3" "$2"
}

# build_variants OUT SOURCE VARIANT...: makes OUT/VARIANT/NAME of NAME.c.
build_variants() {
	local variant name=${2##*/}
	for variant in "${@:3}"; do
		build_variant "$variant" "$2" "$1/$variant/${name%.*}" || return
	done
}

# variant_sources OUT VARIANT...: prints the sources: of a configuration for those folders.
variant_sources() {
	local variant
	echo 'sources:'
	for variant in "${@:2}"; do
		echo "  - {directory: '$1/$variant', variant: $variant}"
	done
}
