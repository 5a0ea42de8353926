# shellcheck shell=bash
# What the supervisor's benchmarks share: the helpers of the system tests, a scratch folder, and goals.
set -euo pipefail
export LC_ALL=C

# The little of bats that those helpers use.
bats_require_minimum_version() { :; }
load() { :; }
skip() {
	echo "${0##*/}: skipped, $1"
	exit 0
}

BENCH_DATA=$(realpath "${BASH_SOURCE[0]%/*}")
# shellcheck source=../../lib/common.bash
source "$BENCH_DATA/../../lib/common.bash"
# shellcheck source=../../lib/box.bash
source "$BENCH_DATA/../../lib/box.bash"

BATS_TEST_TMPDIR=$(mktemp -d)
BATS_FILE_TMPDIR=$BATS_TEST_TMPDIR
cd "$BATS_TEST_TMPDIR"
missed=0

clean_up() {
	[[ ! -e ${BOX-}/log ]] || "$BOX_TOOL" down "$BOX"
	rm -rf "$BATS_TEST_TMPDIR"
}
trap clean_up EXIT

# host_up [--docker]: boots a host and installs fuzzpipe. Unlike box_up, it leaves the toys at their full speed.
# shellcheck disable=SC2120 # most need no Docker
host_up() {
	box_boot "$@"
	box_install
}

# calc EXPRESSION, in awk.
calc() {
	awk "BEGIN { printf \"%.${DIGITS:-3}f\", $1 }"
}

# Each of these takes a number a line.
median() {
	sort -g | awk '{ x[NR] = $1 } END { if (!NR) exit 1; printf "%.3f", (x[int((NR + 1) / 2)] + x[int(NR / 2) + 1]) / 2 }'
}

most() {
	sort -g | awk '{ x = $1 } END { if (!NR) exit 1; printf "%.3f", x }'
}

# figure TEXT VALUE
figure() {
	printf '  %-62s %9s\n' "$1" "$2"
}

# goal TEXT VALUE CONDITION, where the condition is awk's, on x. A missing value misses it.
goal() {
	local verdict=met
	[[ $2 =~ ^[0-9.]+$ ]] && awk -v x="$2" "BEGIN { exit !($3) }" || verdict=MISSED missed=1
	printf '  %-62s %9s   %-22s %s\n' "$1" "$2" "$3" "$verdict"
}

finish() {
	echo "Load over the last 1, 5 and 15 minutes, on $(nproc) cores: $(cut -d ' ' -f -3 /proc/loadavg)"
	exit "$missed"
}
