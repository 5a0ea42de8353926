#!/usr/bin/env bats
# The Prometheus rules, against made-up series. tests/system/alerts.bats runs the real ones.

load ../lib/common

setup() {
	needs promtool
	RULES=$TOP/units/prometheus
}

@test "crashes and failures fire, whenever Prometheus first looks" {
	promtool test rules "$DATA/alerts/failures.yml"
}

@test "a low, a collapsed and an unknown rate fire" {
	promtool test rules "$DATA/alerts/rates.yml"
}

@test "memory near its limit, a stalled corpus and a starved campaign fire" {
	promtool test rules "$DATA/alerts/campaigns.yml"
}

@test "stale metrics, a stuck queue and a filling disk fire" {
	promtool test rules "$DATA/alerts/host.yml"
}

@test "the recording rules give bitcoinfuzz-infra's names" {
	promtool test rules "$DATA/alerts/bitcoinfuzz.yml"
}

@test "each alert has a test, and each rule and each metric that one reads is in the manual" {
	local name count=0
	while read -r name; do
		grep -qw "alertname: $name" "$DATA"/alerts/*.yml || fail "no test of $name"
		count=$((count + 1))
	done < <(sed -n 's/.*- alert: //p' "$RULES"/*.yml)
	((count > 0))
	while read -r name; do
		grep -qwF "$name" "$TOP/man/fuzzpipe-metrics.7" || fail "no page has $name"
	done < <(sed -En 's/.*- (alert|record): //p' "$RULES"/*.yml && grep -Eoh ' fuzz_[a-z_]+' "$RULES"/*.yml)
}

@test "the example's configurations are valid, and load every rule file" {
	needs amtool
	run -0 promtool check config "$TOP/examples/monitoring/prometheus.yml"
	contains "$output" alerts.yml bitcoinfuzz.yml
	amtool check-config "$TOP/examples/monitoring/alertmanager.yml"
}

@test "the example refuses what is no webhook before it starts anything" {
	enter_scratch
	run -2 "$TOP/examples/monitoring/run" -w 127.0.0.1/hook
	contains "$output" "'127.0.0.1/hook' is no URL; write it like"
	run -2 "$TOP/examples/monitoring/run" extra
	contains "$output" "unexpected argument 'extra'"
	prints_nothing ls -A "$HOME"
}
