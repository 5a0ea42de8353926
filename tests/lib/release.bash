# shellcheck shell=bash
# shellcheck disable=SC2016
# What a release has promised, as tests/record-release notes it and tests/system/releases.bats holds it.

# Builds the targets in the host, so that their reports name none of this machine's paths.
release_targets() {
	copy_in "$TOP/examples" /srv/sources toys round
	box sh -ec 'mkdir /srv/fuzzers && cd /srv/sources/toys && for toy in asserts steady; do
		clang -g -O0 -fno-pie -no-pie -fsanitize=fuzzer,address -o /srv/fuzzers/$toy $toy.c
		zip -qj /srv/fuzzers/${toy}_seed_corpus.zip seeds/$toy/*
	done && chmod -R a+rX /srv'
	box sh -ec 'git config --global user.name test && git config --global user.email test@example.org
		for project in /srv/fuzzers /srv/sources/round/project; do
			git -C $project init -q -b main && git -C $project add . && git -C $project commit -qm Start
		done'
}

# Each question about the stored state, with the objects that answer it.
answers() {
	local question
	while read -r question; do
		box sh -c "$question" </dev/null | jq -cs --arg question "$question" '{$question, answer: .}'
	done
}

# The names that programs may rely on, a line each. It wants a running campaign of steady.
interface() {
	local program verb
	{
		for program in $(box find /usr/local/bin -lname '*/libexec/fuzzpipe/*' -printf '%f\n'); do
			echo "program $program"
			box "$program" --help | grep -oE -- '(^| )--?[a-z][a-z-]*' | sed "s/^ */flag $program /"
			box "$program" --help | sed -En 's/^  ([a-z]+(([| ]|, )[a-z]+)*)( [A-Z[ -].*|$)/\1/p' | tr -s '|, ' '\n' |
				sed "s/^/verb $program /"
		done
		for verb in coverage state 'bug bisect' 'bug file'; do
			box sh -c "fuzzctl $verb --help" | grep -oE -- '(^| )--?[a-z][a-z-]*' | sed "s/^ */flag fuzzctl $verb /"
		done
		box sh -c 'cd /usr/local/lib/systemd && ls -d system/fuzz* user/fuzz*' | sed 's/^/unit /'
		box sh -c "cat $TEXTFILE/*.prom" | sed -En 's/="([^"\\]|\\.)*"//g; s/^(fuzz[^ ]*) .*/metric \1/p' |
			grep -v '^metric fuzz_\(last_\|exec_per\)' # These come and go; the log has them for certain.
		# The first log has failures, and ends in fork mode, which gives no edges.
		box sh -c 'for id in 1 2; do fuzzctl logs $id | fuzzlog2prom; done' | sed -En 's/^# TYPE /type /p'
		box sh -c "cat $TEXTFILE/*.prom" | sed -En 's/^# TYPE (fuzz_.*_total .*)/type \1/p'
		sed -En 's/.*- (alert|record): /\1 /p' "$TOP"/units/prometheus/*.yml
		jq -r '.paths | to_entries[] | "route \(.value | keys[] | ascii_upcase) \(.key)"' "$TOP/bin/fuzz-api/openapi.json"
		jq -r '.components.schemas | to_entries[] | "field \(.key) \(.value.properties // {} | keys[])"' "$TOP/bin/fuzz-api/openapi.json"
		sed -En 's/^ *\{ "([a-z-]+)",.*/key \1/p' "$TOP"/lib/config/*.c
		box cpp -P -dD /usr/local/include/fuzzwatch.h | grep -i fuzzwatch | sed 's/^ */header /'
		json_keys targets 'fuzz-targets --json'
		json_keys status 'fuzzctl status --json'
		json_keys schedules 'fuzzctl schedules --json'
		json_keys update 'fuzzctl update --all --json'
		json_keys doctor 'fuzzctl doctor --json'
		json_keys measure 'fuzz-measure --events steady'
		json_keys fuzzlog2prom 'for id in 1 2; do fuzzctl logs $id | fuzzlog2prom --events; done'
		json_keys crashwatch "crashwatch --once $STATE/campaigns/1/artifacts"
	} | LC_ALL=C sort -u
}

# json_keys LABEL COMMAND
json_keys() {
	box sh -c "$2; true" 2>/dev/null | jq -r --arg name "$1" '"json \($name) \(keys[])"'
}

has_every_textfile() {
	box sh -c "cat $TEXTFILE/*.prom" >metrics 2>/dev/null && grep -q '^fuzz_executions_total' metrics &&
		grep -q '^fuzz_memory_bytes' metrics && grep -q '^fuzz_budget_cpus' metrics && grep -q '^fuzz_features' metrics
}
