# shellcheck shell=bash
# For system tests: a throwaway host with real systemd, on which fuzzpipe is installed.
# A file installs once, and each of its tests boots a copy of that disk, so none sees what another has left.

load ../lib/common

export BOX_TOOL=$TOP/tests/lib/systemd-box
# shellcheck disable=SC2034 # for the test files
STATE=/var/lib/fuzzpipe TEXTFILE=/var/lib/prometheus/node-exporter

# For clang: these make a fuzzer mostly sleep, for tests that only need it to keep running.
PACED=('-Wl,--wrap=LLVMFuzzerTestOneInput' "$DATA/box/pace.c")

# Under tests/coverage, each host counts for itself, and hands that in as it goes down.
BOX_COUNTS=(GCOV_PREFIX=/var/lib/counts GCOV_ERROR_FILE=/dev/null)

# In place of common.bash's. A look into the host costs some 50 ms of CPU, so the looks of a long wait get rare.
# shellcheck disable=SC2034 # for eventually
PAUSES=(0.2 0.2 0.2 0.2 0.5 0.5 0.5 0.5 1 1 1 1 1 1 1 1 1 1 2)

# Runs a command in the host, as root, on the installed programs.
box() {
	"$BOX_TOOL" run "$BOX" env -i -C / PATH=/usr/local/bin:/usr/sbin:/usr/bin HOME=/root ${GCOV_PREFIX:+"${BOX_COUNTS[@]}"} "$@" 3>&-
}

# box_not COMMAND...: in the host, it ends with status 1, which is how pgrep, test and their like say no.
# "not box" would also pass for a host that is gone.
box_not() {
	# On standard input, where "pgrep -f" does not find its own pattern.
	box bash <<<"${*@Q}; test \$? = 1"
}

# as USER COMMAND...: the same for another user, with their own systemd in reach.
as() {
	box runuser -l "$1" -c "XDG_RUNTIME_DIR=/run/user/\$(id -u) $(printf '%q ' "${@:2}")"
}

# put FILE: writes standard input there, in one step.
put() {
	# shellcheck disable=SC2016 # for the shell in the box
	box sh -c 'install -m 644 /dev/stdin /var/tmp/put && mkdir -p "${1%/*}" && mv /var/tmp/put "$1"' - "$1"
}

configure() {
	put /etc/fuzzpipe/fuzzpipe.yaml
}

# Copies a folder of this machine into the host, which sees only the root file system.
copy_in() {
	box mkdir -p "$2" && tar -C "$1" -c "${@:3}" | box tar -C "$2" -x --no-same-owner
}

# box_boot [--docker]: boots the host, and puts the examples in /srv.
box_boot() {
	needs root unshare nsenter setfacl bwrap /lib/systemd/systemd /usr/lib/polkit-1/polkitd
	[[ ${1-} != --docker ]] || needs dockerd
	BOX=$BATS_TEST_TMPDIR/box
	"$BOX_TOOL" up "$BOX" "$@" || return
	copy_in "$EXAMPLES" /srv toys compose
	box chmod -R a+rX /srv
	# Each of these costs CPU, and a stock host need not have it: the symboliser would unpack the C library's
	# debugging information for every report, and dpkg would have the manual indexed.
	box rm -rf /usr/lib/debug /var/lib/man-db/auto-update
	# The host starts as a copy of this machine, on which fuzzpipe may have run.
	box sh -c "rm -rf /etc/fuzzpipe $STATE $TEXTFILE/*"
}

# Replaces the toy steady with a paced build.
pace_steady() {
	local built=$BATS_FILE_TMPDIR/steady
	[[ -e $built ]] || clang -g -O0 -fno-pie -no-pie -fsanitize=fuzzer,address -o "$built" \
		"$TOP/examples/toys/steady.c" "${PACED[@]}" || return
	box install /dev/stdin /srv/toys/steady <"$built"
}

# recompile_compose FLAG...: replaces the Compose example's fuzzer, and so that of the images built later.
recompile_compose() {
	local built=$BATS_TEST_TMPDIR/compose
	cp -rT "$TOP/examples/compose" "$built"
	make -sB -C "$built" CPPFLAGS="$*" rootfs.tar
	copy_in "$built" /srv/compose fuzzer rootfs.tar
	box chmod -R a+rX /srv/compose
}

pace_compose() {
	recompile_compose "${PACED[@]}"
}

# box_up [--docker]: boots a host that has the examples, with steady paced, and fuzzpipe installed.
box_up() {
	box_up_after true "$@"
}

# box_up_after FUNCTION [--docker]: the same, with what the function has left on the disk. It runs once for a file.
box_up_after() {
	local disk=$BATS_FILE_TMPDIR/disk-$1
	[[ ${2-} != --docker ]] || needs dockerd
	if [[ ! -e $disk ]]; then
		needs clang
		if [[ $1 == true ]]; then box_boot; else box_boot "${@:2}"; fi
		pace_steady
		box_install
		"$1"
		[[ ${2-} != --docker ]] || box systemctl stop docker.socket docker.service containerd.service
		"$BOX_TOOL" cut "$BOX"
		rm -rf "$BOX/upper/var/log/journal"/*
		mv "$BOX" "$disk"
	fi
	BOX=$BATS_TEST_TMPDIR/box
	"$BOX_TOOL" copy "$disk" "$BOX"
	"$BOX_TOOL" up "$BOX" "${@:2}"
}

box_install() {
	local program
	if [[ -n ${GCOV_PREFIX-} ]]; then
		box sh -c "mkdir -pm 777 /var/lib/counts && setfacl -dm u::rwx,g::rwx,o::rwx /var/lib/counts &&
			echo 'DefaultEnvironment=${BOX_COUNTS[*]}' | tee -a /etc/systemd/system.conf >>/etc/systemd/user.conf"
		box systemctl daemon-reload
	fi
	copy_in "$TOP" /usr/src/fuzzpipe Makefile README.md man units bin examples lib/fuzzwatch
	copy_in "$BUILD" /usr/src/fuzzpipe/build bin libfuzzwatch.a
	box make -s -C /usr/src/fuzzpipe -o all install >/dev/null 2>&1
	# systemd follows each SIGTERM with SIGCONT, which can hang LeakSanitizer: see thaw. So leaks are left to
	# the command-line tests. Targets inherit the variable, and %b keeps it to our own programs.
	if grep -q __asan_init "$BUILD/bin/fuzzctl"; then
		for program in "$BUILD"/bin/*; do put "/etc/lsan/${program##*/}" <<<detect_leaks=0; done
		printf '[Service]\nEnvironment=LSAN_OPTIONS=include_if_exists=/etc/lsan/%%%%b\n' |
			put /etc/systemd/system/service.d/lsan.conf
		box systemctl daemon-reload
	fi
}

# Shows the journal and what runs, but only if the test has failed.
explain_failure() {
	[[ -z ${BATS_TEST_COMPLETED-} ]] || return 0
	box journalctl -o short-precise --no-hostname | grep -iE 'fuzz|budgetd|campaign' | tail -n 60
	box fuzzctl status || true
	leftovers || true
}

# For teardown().
box_down() {
	[[ -e ${BOX-}/log ]] || return 0
	explain_failure
	local status=0
	prints_nothing sanitizer_reports || status=$?
	if [[ -n ${GCOV_PREFIX-} ]]; then
		box systemctl stop 'fuzz*' || true
		cp -r "$BOX/upper/var/lib/counts" "$(mktemp -du "$GCOV_PREFIX.XXXXXX")" || true
	fi
	"$BOX_TOOL" down "$BOX"
	return $status
}

# Those about our own programs.
sanitizer_reports() {
	box journalctl -q -o cat -t fuzz-launch -t fuzz-record -t fuzz-limit -t budgetd -t campaign-db -t triaged -t notifyd \
		-t fuzz-api | awk '/^SUMMARY: .*Sanitizer|^(bin|lib)\/.*: runtime error: /'
}

power_off() {
	box systemctl poweroff || true
	eventually not box true 2>/dev/null
	# It can no longer be entered a little before it is gone.
	"$BOX_TOOL" cut "$BOX"
}

# build_image SERVICE...: of the Compose example.
build_image() {
	local service
	for service in "$@"; do
		box docker build -q -t "fuzzpipe-example:$service" --build-arg "FUZZ=$service" /srv/compose >/dev/null 2>&1 || return
	done
}

# bugs JQ-FILTER: over the list of all.
bugs() {
	box campaign-db bugs --json | jq -rs "$1"
}

bugs_hold() {
	[[ $(bugs "$1") == true ]]
}

start_exporter() {
	needs prometheus-node-exporter curl
	box systemd-run -q -u exporter -p User=prometheus prometheus-node-exporter --web.listen-address=127.0.0.1:9100 \
		--collector.disable-defaults --collector.textfile --collector.textfile.directory="${1:-$TEXTFILE}"
	eventually scrape >/dev/null
}

scrape() {
	box curl -sf http://127.0.0.1:9100/metrics
}

# scraped SERIES-PATTERN OPERATOR NUMBER: whether a sample is there, and compares so.
scraped() {
	scrape | metric "$1" | awk -v number="$3" "\$1 + 0 $2 number + 0 { found = 1 } END { exit !found }"
}

# field ID|TARGET JQ-FILTER
field() {
	box campaign-db show --json "$1" | jq -r "$2"
}

# holds ID|TARGET JQ-CONDITION
holds() {
	box campaign-db show --json "$1" 2>/dev/null | jq -en "input | $2" >/dev/null 2>&1
}

unit_property() {
	box systemctl show -P "$2" "$1"
}

# is_down UNIT: it has finished stopping, which "not is-active" does not wait for.
is_down() {
	[[ $(unit_property "$1" ActiveState) == inactive ]]
}

# has_spoken ID|TARGET: its libFuzzer is up. A start waits only 5 s for the budget and 10 s for the engine.
has_spoken() {
	[[ $(box fuzzctl logs "$1" 2>/dev/null) == *'INFO: Seed'* ]]
}

# refused UNIT PART...: the start fails once, and its one message has each part.
refused() {
	local said
	box_not systemctl start "$1" 2>/dev/null || return
	same "$(unit_property "$1" ExecMainStatus) $(unit_property "$1" NRestarts)" '78 0' || return
	box journalctl --sync
	said=$(box journalctl -q -o cat -u "$1" -t fuzz-launch)
	same "$(wc -l <<<"$said")" 1 && contains "$said" "${@:2}"
}

# containers [FLAG OF DOCKER PS]...: all, running or not, but those of replays, which triage starts at any time.
containers() {
	local all
	all=$(box docker ps -a "$@" --format '{{.ID}} {{.Label "fuzzpipe.campaign"}}') || return
	awk 'NF && $2 !~ /^replay-/ { print $1 }' <<<"$all"
}

# Prints the processes of fuzzpipe's user, its containers, its active units and its temporary files.
# Fails if it cannot look for one of those.
leftovers() {
	box env STATE="$STATE" TEXTFILE="$TEXTFILE" bash -e <<-'END'
		pgrep -a -u fuzzpipe || test $? = 1
		docker=$(systemctl show -P ActiveState docker.service)
		[[ $docker != active ]] || docker ps -aq
		systemctl list-units --plain --no-legend --state=active,activating,deactivating 'fuzz@*' 'fuzzlog@*' \
			fuzzpipe-{budget,metrics,triage,notify}.service
		for folder in "$STATE/campaigns" /run/fuzzpipe "$TEXTFILE"; do
			[[ ! -e $folder ]] ||
				find "$folder" -ignore_readdir_race \( -name tmp -o -name '*.fifo' -o -name 'fuzz@*' \) -prune
		done
		[[ ! -e $STATE/staging ]] || ls -A "$STATE/staging"
	END
}

nothing_is_left() {
	local left
	left=$(leftovers) && [[ -z $left ]]
}

# Under "make guest", the host is an emulated machine instead.
[[ -z ${GUEST-} ]] || load ../lib/guest
