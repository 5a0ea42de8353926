# shellcheck shell=bash
# shellcheck disable=SC2016,SC2034,SC2154 # for jq and for the test files; background sets pid
# Ground truth: planted bugs go through an engine, triage and a notice, and must come out each as one bug.
# The targets are in tests/data/truth. An input names the function in which it fails.

load ../lib/campaign

# The kinds of bug that each sort of build can detect.
ANY_BUILD='null divide claim quit hang recursion'
CXX_ONLY='thrown range'
ASAN_ONLY='heap stack global copy format dangling refree'
UBSAN_ONLY='overflow shift index'

truth_setup() {
	campaign_setup
	export PATIENCE=${FLOOD_PATIENCE:-900} AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 AFL_QUIET=1
	unset ASAN_OPTIONS UBSAN_OPTIONS
	mkdir out
}

# plant KIND...: sets $planted to their functions.
plant() {
	planted=$(for kind in "$@"; do printf '%s\n' "${kind}_first" "${kind}_second"; done | sort)
}

# build NAME COMPILER FLAG...: planted.cc, as the target NAME.
build() {
	"$2" -g -w -fno-pie -no-pie -o "out/$1" "${@:3}" "$DATA/truth/planted.cc"
}

# by_seeds DIRECTORY [FORMAT]: two inputs for each bug, and one that does no harm.
# shellcheck disable=SC2059 # the caller's format
by_seeds() {
	local name
	mkdir -p "$1"
	printf "${2:-%s}" harmless >"$1/harmless"
	for name in $planted; do
		printf "${2:-%s}" "<$name>" >"$1/$name-1"
		printf "${2:-%s}" "<$name>!" >"$1/$name-2"
	done
}

# libFuzzer meets each bug once as a seed, and prints no report of that, and then finds it by a dictionary.
# It does not look for leaks in seeds, and hangs would take most of its time.
by_seeds_and_dictionary() {
	local program
	by_seeds seeds
	find seeds \( -name 'leak*' -o -name '*-2' ! -name 'hang*' \) -delete
	for program in out/*; do
		zip -qj "${program}_seed_corpus.zip" seeds/*
		sed '/^hang/d; s/.*/"<&>!"/' <<<"$planted" >"$program.dict"
		printf '[libfuzzer]\nfork = 1\nignore_crashes = 1\ntimeout = 2\nmalloc_limit_mb = 128\nmax_len = 32\nlen_control = 0\n' >"$program.options"
	done
}

# A line for each artifact: its target, the function that it names, and its bug or else its verdict.
artifacts() {
	campaign-db crashes --json | jq -r '"\(.target) \(.bug_id // .verdict // "waits") \(.path)"' |
		LC_ALL=C awk '{
			input = ""
			while ((getline line <$3) > 0) input = input line "\n"
			close($3)
			if (match(input, /<[^>]*>/)) print $1, substr(input, RSTART + 1, RLENGTH - 2), $2
		}' | LC_ALL=C grep -axE "[^ ]+ (${planted//$'\n'/|}) [^ ]+"
}

each_is_hit_twice() {
	[[ $(artifacts | awk -v target="$1" '$1 == target && ++hits[$2] == 2 { print $2 }' | sort) == "$planted" ]]
}

# fuzz TARGET: until two inputs have reached each bug. Standard input has more of the configuration.
fuzz() {
	configure <<-END
		budget: {helpers: 1}
		disk: {duplicates: 10000}
		notify: [{command: [tee, -a, notices]}]
		$(cat)
	END
	[[ ! -e planted/go.mod ]] || fuzzctl update "$1"
	background fuzzctl run "$1" --keep-going >/dev/null
	eventually each_is_hit_twice "$1" || fail "$(artifacts | sort | uniq -c)" "$(fuzzctl bugs)"
	fuzzctl stop "$1"
	wait "$pid" || true
	holds "$1" '.retry_count == 0'
}

is_triaged() {
	[[ $(sqlite3 -readonly state/fuzzpipe.db 'SELECT count(*) FROM crash WHERE lane_id IS NOT NULL') == 0 ]]
}

# None is lost, merged or split, each title names its function, and each was announced once.
list_is_true() {
	local name id
	# Minimising would take most of the time, and changes no bug.
	background triaged
	eventually is_triaged
	end_background
	notifyd --once >/dev/null
	fuzzctl bugs

	artifacts | cut -d ' ' -f 2- | sort -u >pairs
	same "$(cut -d ' ' -f 1 pairs)" "$planted"
	same "$(cut -d ' ' -f 2 pairs | sort -n | xargs)" "$(campaign-db bugs --json | jq .id | xargs)"
	while read -r name id; do
		campaign-db bug show --json "$id" | jq -r '"\(.weak) \(.title)"' | grep -qE "^false .* in [^ ]*$name( |$)" ||
			fail "bug $id is not named for $name"
	done <pairs
	same "$(jq -rs 'unique_by(.notice_id) | map("\(.change):\(.id)") | join(" ")' notices)" \
		"$(campaign-db bugs --json | jq -r '"new:\(.id)"' | xargs)"
}

# Fuzzes each of the libFuzzer builds, in one state.
libfuzzer_builds_are_true() {
	local programs=(out/*) program
	by_seeds_and_dictionary
	for program in "${programs[@]}"; do fuzz "${program#out/}" <<<'sources: [{directory: out}]'; done
	list_is_true
}

aflpp_build_is_true() {
	by_seeds seeds
	fuzz afl <<<'targets: {afl: {engine: aflpp, command: [out/afl], replayer: [out/afl], seeds: [seeds], engine-args: [-t, 1000+]}}'
	list_is_true
}
