# shellcheck shell=bash
# For the tests of rounds.

export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.org GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.org

# Copies examples/round/ here, and makes its project a repository.
example_project() {
	cp -r "$TOP"/examples/round/. .
	git -C project init -q -b main
	commit Start
}

commit() {
	git -C project add -A
	git -C project commit -q --allow-empty -m "$1"
}

# host [LINE]...: a configuration with its state here, and without triage unless a line has a budget.
host() {
	export FUZZPIPE_CONFIG=$PWD/fuzzpipe.yaml
	printf '%s\n' 'state: state' 'textfile: textfile' 'disk: {reserve: 0, duplicates: 0}' \
		"${@:-budget: {cpus: 2, helpers: 0\}}" >"$FUZZPIPE_CONFIG"
}

# Has each engine end at its first crash and not by the clock, so that it finds one at any load.
until_first_crash() {
	sed -i -e 's/^minimise:.*/minimise: 0\nduration: 2m/' -e 's/engine-args:.*/engine-args: [-t, 1000]\n    env: {AFL_BENCH_UNTIL_CRASH: 1}/' round.yaml
	echo "  header: {keep-going: false, retries: 0, minimise: 1m}" >>round.yaml
}

# Leaves only libFuzzer's target, and a second of its kind with the name given.
only_libfuzzer() {
	sed -i -e '/^targets:/,$d' -e 's/^minimise:.*/minimise: 0\nduration: 2m\nkeep-going: false\nretries: 0/' round.yaml
	sed -i -e "s/\"records\"/\"$1\"/" -e "s|^out/fuzz-header:|out/fuzz-$1 &|" project/Makefile
	cp -r project/seeds/header "project/seeds/$1"
	commit "Add $1"
}

# is FILE JQ-CONDITION
is() {
	jq -e "$2" "$1" >/dev/null || fail "not so: $2" "$(head -c 4000 "$1")"
}
