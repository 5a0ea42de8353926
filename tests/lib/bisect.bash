# shellcheck shell=bash
# For tests of bisection, and of what follows it. tests/data/bisect/history.awk makes the project.

load ../lib/campaign

bisect_setup() {
	needs git clang
	campaign_setup
	export TMPDIR=$PWD/tmp
	mkdir tmp
	git config --global user.name Upstream
	git config --global user.email upstream@example.org
	git config --global protocol.file.allow always
}

# history FOLDER NAME=VALUE...
history() {
	local assignment options=()
	for assignment in "${@:2}"; do options+=(-v "$assignment"); done
	git init -q -b main "$1"
	awk "${options[@]}" -f "$DATA/bisect/history.awk" | git -C "$1" fast-import --quiet
	git -C "$1" reset -q --hard
}

# follow [KEYS]: more of the configuration comes from $MORE.
follow() {
	configure <<-END
		budget: {cpus: 2, helpers: 1}
		sources: [{${1:-directory: project/out, checkout: project, build: ./build}}]
		${MORE-}
	END
}

# found [INPUT]...: builds the checkout as it is, and triages those inputs.
found() {
	fuzzctl update --all >/dev/null 2>&1 || return
	triage_inputs "$@"
}

# triage_inputs [INPUT]...: on the build that is there.
triage_inputs() {
	local input
	mkdir -p state/found
	for input in "${@:-B}"; do printf %s "$input" >"state/found/crash-$input"; done
	crashwatch --once state/found | campaign-db ingest --target parser
	fuzzctl triage
}

# commit_named SUBJECT [FOLDER]: the newest.
commit_named() {
	git -C "${2:-project}" log -1 --format=%H --grep "^$1\$" main
}

# blames KEY SUBJECT [ID]: exactly that commit.
blames() {
	same "$(bug "\"\(.$1_revision) \(.$1_exact) \(.$1_subject)\"" "${3-}")" "$(commit_named "$2") true $2"
}

# bug JQ-FILTER [ID]
bug() {
	campaign-db bug show "${2:-1}" --json | jq -r "$1"
}
