#!/usr/bin/env bats
# What status, show, the metrics and the API say of shares, yields, variants and levers.
# shellcheck disable=SC2016,SC2034 # jq's variables; api.bash reads URL

load ../lib/campaign
load ../lib/variants
load ../lib/api

setup_file() {
	needs clang
	export OUT=$BATS_FILE_TMPDIR/out
	build_variants "$OUT" "$TOP/examples/toys/steady.c" none undefined
	cat >"$BATS_FILE_TMPDIR/frail.c" <<-'END'
		#include <stdlib.h>
		int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
			if (size > 1 && data[0] > 200)
				abort();
			return 0;
		}
	END
	build_variant none "$BATS_FILE_TMPDIR/frail.c" "$BATS_FILE_TMPDIR/frail"
}

setup() {
	needs curl jq promtool
	campaign_setup
}

teardown() {
	end_background
}

http() {
	curl "$@"
}

serve() {
	background fuzz-api --listen 127.0.0.1:0 2>said
	eventually grep -qs 'listening on' said
	URL=$(sed -n 's|.*listening on \(.*\)/|\1|p' said)
}

# line_of TARGET: its line of status, with single spaces.
line_of() {
	fuzzctl status | grep "^$1 " | tr -s ' '
}

@test "every view gives the share, the yield, the reason, and what each variant and lever has found" {
	{
		echo 'budget: {policy: yield, cpus: 1, helpers: 0}'
		variant_sources "$OUT" none undefined
	} | configure
	background fuzzctl run steady --cpus 1 >/dev/null 2>&1
	eventually holds steady '.yield_trend == "plateau" and .coverage_variant == "none" and
		(.variants | length == 2) and (.levers | length > 0)'

	contains "$(fuzzctl status | tr -s ' ')" 'RAN SHARE YIELD SPEED'
	[[ $(line_of steady) =~ \ 100%\ [0-9.]+[kM]?/h\ .*(on\ a\ plateau|still\ growing) ]]
	never_prints NEW-EDGES fuzzctl status
	fuzzctl metrics >live.prom
	promtool check metrics <live.prom
	same "$(metric 'fuzz_cpu_share_ratio{target="steady"' <live.prom)" 1
	same "$(metric 'fuzz_yield_trend{' <live.prom | sort | xargs)" '0 0 0 0 1'
	same "$(metric 'fuzz_variant_problem{' <live.prom)" 0
	grep -q '^fuzz_yield_edges_per_cpu_second{' live.prom
	local name
	while read -r _ _ name _; do
		grep -qw "$name" "$TOP/man/fuzzpipe-metrics.7" || fail "the manual lacks $name"
	done < <(grep '^# TYPE' live.prom)

	# From here on the figures stand still.
	fuzzctl stop steady
	campaign-db show --json steady >shown
	local facts='[.yield, .yield_trend, .yield_reason, .variants, .levers]' lever attempts
	same "$(fuzzctl status --json | jq -c "$facts")" "$(jq -c "$facts" shown)"
	jq -e '([.variants[].attempts] | add) == .attempt_count and .cpu_share == null' shown
	lever=$(jq -r '.levers[0].name' shown)
	attempts=$(jq --arg lever "$lever" '[.attempts[].levers[] | select(. == $lever)] | length' shown)
	contains "$(fuzzctl status steady | tr -s ' ')" 'variant none ' 'variant undefined ' "lever $lever $attempts "
	contains "$(fuzzctl show steady | tr -s ' ')" "/h, $(jq -r .yield_reason shown)" "lever $lever $attempts " \
		'as the variant none counts them' 'ATTEMPT VARIANT LEVERS' switched
	same "$(fuzzctl metrics | metric "fuzz_lever_attempts_total{target=\"steady\",lever=\"$lever\"}")" "$attempts"
	never_prints fuzz_cpu_share_ratio fuzzctl metrics

	serve
	ask 200 GET /campaigns/1
	replied "$facts" "$(jq -c "$facts" shown)"
	ask 200 GET /campaigns/1/attempts
	replied '.[0] | [.variant, .reason]' '["undefined","switched"]'
	ask 200 GET /dashboard/targets
	replied '.targets[0].campaigns[0] | [(.trend | type), .yield_trend]' "$(jq -c '["array", .yield_trend]' shown)"
}

@test "variants that take turns leave no sawtooth, and one that is left out is named" {
	mkdir -p broken
	executable broken/steady <<<'exit 0'
	{
		variant_sources "$OUT" none undefined
		variant_sources . broken | tail -n +2
	} | configure
	background fuzzctl run steady >told 2>&1
	# UBSan's build counts more edges, and is to run after the plain one as well as before it.
	eventually holds steady '.variant_problem and ([.attempts[] | select(.ended_at).variant] | join(" ") |
		test("undefined.*none.*undefined"))'
	fuzzctl stop steady
	eventually grep -q '^It was stopped.*; the variant broken is left out: .*no program of libFuzzer' told
	contains "$(line_of steady)" 'the variant broken is left out: '
	never_prints SHARE fuzzctl status
	holds steady '[.yield, .yield_trend, .yield_reason, .cpu_share, .levers] == [null, null, null, null, []]'

	holds steady '[.series[].coverage_edges | values] | length > 0 and . == sort'
	holds steady '.coverage_variant == "none" and .coverage_edges == ([.series[].coverage_edges] | max)'
}

@test "a campaign that waits for its turn is measured once for what it has done" {
	needs sqlite3
	configure <<-END
		budget: {policy: yield, helpers: 1}
		targets: {steady: {command: [$OUT/none/steady, -runs=2000, -seed=1]}}
	END
	run -0 fuzzctl run steady
	sqlite3 state/fuzzpipe.db "UPDATE campaign SET state = 'queued', ended_at = NULL"
	fuzz-measure
	fuzz-measure
	holds steady '.measured_edges > 0 and (.measurements | length == 1)'
}

@test "status and run name the bug that a target is dying on" {
	configure <<-END
		budget: {policy: yield, helpers: 1}
		targets: {frail: {command: $BATS_FILE_TMPDIR/frail, keep-going: true}}
	END
	background fuzzctl run frail >told 2>&1
	eventually holds frail '.yield_trend == "dying"'
	local reason
	reason="dying on bug 1: $(fuzzctl bugs --json | jq -r .title)"
	contains "$(line_of frail)" "$reason"
	same "$(field frail '"\(.dying_on_bug) \(.yield_reason)"')" "1 $reason"
	same "$(fuzzctl metrics | metric 'fuzz_dying_on_bug{target="frail"')" 1
	fuzzctl stop frail
	eventually grep -qF "It was $reason." told
}
