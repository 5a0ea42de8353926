# shellcheck shell=bash
# shellcheck disable=SC2016 # jq's variables
# Drives headless Chromium through WebDriver. The test file defines near(), which runs a command where the
# browser is to be.

# The keys that WebDriver has no character for.
# shellcheck disable=SC2034 # for the test files
TAB=$'\xee\x80\x84' ENTER=$'\xee\x80\x87' ESCAPE=$'\xee\x80\x8c'

# webdriver METHOD PATH [JQ-ARGUMENT...]: the body is what jq makes of those. Prints the answer's value.
webdriver() {
	local answer body=()
	(($# < 3)) || body=(-d "$(jq -cn "${@:3}")")
	answer=$(near curl -sS --noproxy '*' --fail-with-body -X "$1" "${body[@]}" "$DRIVER$2") ||
		fail "$2: $(jq -r .value.message <<<"$answer" | head -n 1)" || return
	jq -cr .value <<<"$answer"
}

# browser_up DRIVER-PORT DIRECTORY: opens a window. Downloads go to DIRECTORY/downloads.
browser_up() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --no-proxy-server
		--disable-component-update --disable-sync --disable-dev-shm-usage '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'
		"--user-data-dir=$2/profile")
	((EUID != 0)) || flags+=(--no-sandbox)
	local session
	DRIVER=http://127.0.0.1:$1
	eventually webdriver GET /status >/dev/null 2>&1
	session=$(webdriver POST /session --arg downloads "$2/downloads" '{capabilities: {alwaysMatch: {
		unhandledPromptBehavior: "dismiss and notify", "goog:loggingPrefs": {browser: "WARNING"},
		"goog:chromeOptions": {args: $ARGS.positional, prefs: {"download.default_directory": $downloads,
			"profile.default_content_setting_values.automatic_downloads": 1}}}}}' --args -- "${flags[@]}") || return
	DRIVER+=/session/$(jq -r .sessionId <<<"$session")
	screen 1280 900
}

# For teardown(). What the page said is shown only if the test has failed.
browser_down() {
	[[ ${DRIVER-} == */session/* ]] || return 0
	[[ -n ${BATS_TEST_COMPLETED-} ]] || { text body | head -n 80 && complaints; } || true
	webdriver DELETE '' >/dev/null
}

# devtools COMMAND JSON
devtools() {
	webdriver POST /goog/cdp/execute --arg cmd "$1" --argjson params "$2" '$ARGS.named' >/dev/null
}

# screen WIDTH HEIGHT
screen() {
	devtools Emulation.setDeviceMetricsOverride "{\"width\": $1, \"height\": $2, \"deviceScaleFactor\": 1, \"mobile\": false}"
}

# scheme light|dark
scheme() {
	devtools Emulation.setEmulatedMedia "{\"features\": [{\"name\": \"prefers-color-scheme\", \"value\": \"$1\"}]}"
}

visit() {
	webdriver POST /url --arg url "$1" '$ARGS.named' >/dev/null
}

# evaluate EXPRESSION [ARGUMENT...]
evaluate() {
	webdriver POST /execute/sync --arg script "return $1" '{$script, args: $ARGS.positional}' --args -- "${@:2}"
}

# is EXPRESSION VALUE
is() {
	local value
	value=$(evaluate "$1") && [[ $value == "$2" ]]
}

# text CSS-SELECTOR: of all that match, as it is shown.
text() {
	evaluate '[...document.querySelectorAll(arguments[0])].map((element) => element.innerText).join("\n")' "$1"
}

# shows CSS-SELECTOR PART...
shows() {
	contains "$(text "$1")" "${@:2}" 2>/dev/null
}

# on XPATH ACTION JQ-ARGUMENT...: in the dialog, if one is open.
on() {
	local element
	element=$(webdriver POST /element --arg value "(//dialog | //body[not(dialog)])$1" '{using: "xpath", $value}') &&
		webdriver POST "/element/$(jq -r '.[]' <<<"$element")/$2" "${@:3}" >/dev/null
}

# click NAME: the link, button or box with that label or text, once there is one.
click() {
	eventually on "//*[self::a or self::button or self::input or self::summary][@aria-label='$1' or normalize-space()='$1']" click '{}' 2>/dev/null ||
		fail "cannot click $1"
}

# fill LABEL TEXT
fill() {
	local input="//input[@aria-label='$1' or ../span='$1']"
	eventually on "$input" clear '{}' 2>/dev/null || fail "cannot fill $1" || return
	on "$input" value --arg text "$2" '{$text}'
}

# press KEYS: wherever the focus is.
press() {
	webdriver POST /actions --arg keys "$1" '{actions: [{type: "key", id: "keys", actions:
		[$keys | split("")[] | {type: ("keyDown", "keyUp"), value: .}]}]}' >/dev/null
}

focused() {
	evaluate 'document.activeElement.ariaLabel ?? document.activeElement.innerText'
}

# Exceptions, and whatever the content security policy has had to refuse, since the last call.
complaints() {
	local log
	log=$(webdriver POST /se/log '{type: "browser"}') && jq -r '.[] | select(.source != "network").message' <<<"$log"
}

# screenshot FILE: of the whole page. It undoes screen.
screenshot() {
	webdriver GET /screenshot/full | base64 -d >"$1"
}

# pointer mouse|touch JQ-ARRAY: the actions of that pointer.
pointer() {
	webdriver POST /actions --arg kind "$1" "{actions: [{type: \"pointer\", id: \$kind, parameters: {pointerType: \$kind}, actions: $2}]}" >/dev/null
}

# middle_of CSS-SELECTOR: scrolls to it, and prints its place in the window as "X, Y".
middle_of() {
	evaluate '(element => {
		element.scrollIntoView({block: "nearest"});
		const {x, y, width, height} = element.getBoundingClientRect();
		return `${Math.round(x + width / 2)}, ${Math.round(y + height / 2)}`;
	})(document.querySelector(arguments[0]))' "$1"
}

# point_at "X, Y"
point_at() {
	pointer mouse "[[$1] | {type: \"pointerMove\", x: .[0], y: .[1]}]"
}

# tap "X, Y"
tap() {
	pointer touch "[([$1] | {type: \"pointerMove\", x: .[0], y: .[1]}), {type: (\"pointerDown\", \"pointerUp\"), button: 0}]"
}

# double_click CSS-SELECTOR
double_click() {
	point_at "$(middle_of "$1")" && pointer mouse '[range(2) | {type: ("pointerDown", "pointerUp"), button: 0}]'
}

# text_size PIXELS: the browser's setting, which is 16 by default.
text_size() {
	devtools Page.setFontSizes "{\"fontSizes\": {\"standard\": $1, \"fixed\": $1}}"
}

back() {
	webdriver POST /back '{}' >/dev/null
}
