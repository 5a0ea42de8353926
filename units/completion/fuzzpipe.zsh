#compdef @PROGRAMS@
# zsh's completion for fuzzpipe's programs.

local -a candidates
local failed=1

candidates=(${(f)"$("@LIBEXECDIR@/complete" "${(@Q)words[1,CURRENT-1]}" "$PREFIX")"})
compset -P '--[a-z-]##='
if (( ${candidates[(Ie):files]} )); then
	_files && failed=0
fi
candidates=(${${${candidates:#:files}%$'\t'}/$'\t'/:})
_describe fuzzpipe candidates && failed=0
return failed
