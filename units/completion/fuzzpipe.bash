# shellcheck shell=bash
# bash's completion for fuzzpipe's programs.

_fuzzpipe() {
	local line words=() candidate
	# COMP_WORDS is also split at = and :, so the line is split anew. $2 is what bash will replace.
	line=${COMP_LINE:0:COMP_POINT}
	while [[ $line =~ ^[[:space:]]*(([^[:space:]\\\'\"]|\\.|\'[^\']*\'|\"[^\"]*\")+)[[:space:]](.*) ]]; do
		words+=("${BASH_REMATCH[1]//[\\\'\"]/}")
		line=${BASH_REMATCH[3]}
	done

	COMPREPLY=()
	while IFS=$'\t' read -r candidate _; do
		if [[ $candidate == :files ]]; then
			compopt -o default
		elif [[ $candidate == "$2"* ]]; then
			COMPREPLY+=("$candidate")
		fi
	done < <("@LIBEXECDIR@/complete" "${words[@]}" "${line#"${line%%[![:space:]]*}"}")
}

complete -F _fuzzpipe @PROGRAMS@
