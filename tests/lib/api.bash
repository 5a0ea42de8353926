# shellcheck shell=bash
# A client of fuzz-api, which holds each reply against the OpenAPI document. The test sets URL and
# TOKEN, and defines http as the curl that reaches the server.

OPENAPI=$TOP/bin/fuzz-api/openapi.json

# call PATH [CURL-ARGUMENT]...: with the token, unless that is empty.
call() {
	http -sSN --noproxy '*' ${TOKEN:+-H "Authorization: Bearer $TOKEN"} "${@:2}" "$URL$1"
}

status_of() {
	call "$@" -o /dev/null -w '%{http_code}'
}

# ask STATUS METHOD PATH [BODY]: leaves the reply in the file "reply", and notes it in the file "asked".
ask() {
	local status type verdict
	call "$3" -X "$2" ${4+--data-binary "$4"} -w '%{stderr}%{http_code} %{content_type}\n' >reply 2>outcome
	read -r status type <outcome
	[[ $status == "$1" ]] || fail "$2 $3 ${4-}: $(<outcome), not $1" "$(<reply)" || return
	verdict=$(jq -r --arg method "$2" --arg path "$3" --arg status "$1" --arg type "$type" --rawfile body reply \
		-f "$TOP/tests/lib/openapi.jq" "$OPENAPI") || return
	[[ $verdict != *$'\n'* ]] || fail "$verdict" || return
	echo "$verdict" >>asked
}

# replied JQ-FILTER EXPECTED
replied() {
	same "$(jq -rc "$1" reply)" "$2"
}

# denied STATUS METHOD PATH BODY PART...: the error has each part.
denied() {
	ask "$1" "$2" "$3" ${4:+"$4"} && contains "$(jq -r .detail reply)" "${@:5}"
}

# answers PATH JQ-CONDITION
answers() {
	call "$1" 2>/dev/null | jq -en "input | $2" >/dev/null 2>&1
}

# events NAME FILE: the data of each such event of a stream.
events() {
	sed -n "/^event: $1\$/{n;s/^data: //p}" "$2"
}

# Prints "METHOD ROUTE STATUS" for each reply that the document promises.
documented_replies() {
	jq -r '.paths | keys[] as $route | .[$route] | keys[] as $method | .[$method].responses | keys[]
		| select(. != "default") | "\($method | ascii_upcase) \($route) \(.)"' "$OPENAPI" | sort
}
