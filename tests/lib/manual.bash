# shellcheck shell=bash
# For the tests of the manual. They name an example as 'PAGE: WORDS', in single quotes, with words that no
# other example on that page has. What runs is the text that the page holds now.

UNRUN=$DATA/manual/unrun.tsv

# Each example of a page, ended by a NUL: Markdown's indented and fenced blocks, and mdoc's displays.
examples_of() {
	local file=$TOP/man/$1
	[[ $1 != *.md ]] || file=$TOP/$1
	awk -v markdown="$([[ $1 != *.md ]] || echo 1)" '
		function end() { if (text != "") printf "%s%c", text, 0; text = ""; inside = 0 }
		function plain(line) { gsub(/\\\(dq/, "\"", line); gsub(/\\&/, "", line); gsub(/\\e/, "\\", line); return line }
		markdown && /^```/ { if (inside) end(); else inside = 1; next }
		markdown { if (inside) text = text $0 "\n"; else if (/^    /) text = text substr($0, 5) "\n"; else end(); next }
		/^\.Bd / { inside = 1; next }
		/^\.Ed/ { end() }
		/^\.Dl / { text = plain(substr($0, 5)) "\n"; end() }
		inside { text = text plain($0) "\n" }
		END { end() }' "$file"
}

# printed 'PAGE: WORDS': the example as it stands.
printed() {
	local text found=()
	while IFS= read -rd '' text; do
		[[ $text != *"${1#*: }"* ]] || found+=("$text")
	done < <(examples_of "${1%%: *}")
	((${#found[@]} == 1)) || fail "${#found[@]} examples answer to '$1', and not one" || return
	printf %s "${found[0]}"
}

# listed example|line: the names of those that are not run.
listed() {
	awk -F '\t' -v scope="$1" '$1 == scope && $3 != "" { print $2 }' "$UNRUN"
}

# example 'PAGE: WORDS': the same without the lines that are listed as not run.
example() {
	local text name
	text=$(printed "$1") || return
	while read -r name; do
		[[ ${name%%: *} != "${1%%: *}" ]] || text=$(grep -vF -- "${name#*: }" <<<"$text")
	done < <(listed line)
	printf '%s\n' "$text"
}

# pasted 'PAGE: WORDS' [COMMAND]...: runs it in a shell, which COMMAND starts, up to the first failure.
pasted() {
	local script
	script=$(example "$1") || return 99
	"${@:2}" bash -e -o pipefail -c "$script"
}
