# shellcheck shell=bash
# The chaos run: its host, its campaigns and its blows. chaos-checks.bash judges what it leaves.

load ../lib/mishaps
load ../lib/chaos-mishaps

: "${CHAOS_SEED:=1}" "${CHAOS_KILLS:=40}" "${CHAOS_RESETS:=2}" "${CHAOS_MISHAPS:=3}"

ROTATING=(overflow asserts leak script forked)

chaos_prepare() {
	local unit
	needs faketime sqlite3
	box_up --docker
	copy_in "$DATA/chaos" /srv/chaos .
	copy_in "$TOP/tests/lib" /srv/chaos engine-cgroups
	box chmod -R a+rX /srv/chaos
	box install -d -o fuzzpipe /srv/told
	put /srv/told/unwelcome </dev/null
	set_clock +0
	configure <"$DATA/chaos/fuzzpipe.yaml"
	for unit in fuzz@ fuzzlog@ fuzzpipe-budget fuzzpipe-metrics fuzzpipe-recover fuzzpipe-health; do
		put "/etc/systemd/system/$unit.service.d/faketime.conf" <"$DATA/chaos/faketime.conf"
	done
	box cp /srv/chaos/chaos-{sample,disk}.service /etc/systemd/system
	box mkdir -p /var/log/journal
	box journalctl --flush
	box systemctl -q enable docker chaos-sample
	box systemctl start chaos-sample
	build_image script
	pace_compose
	build_image roundtrip
}

chaos_start_campaigns() {
	box fuzzctl start steady roundtrip parked
	box fuzzctl pause parked
	box fuzzctl start --slice 4s "${ROTATING[@]}"
	box fuzzctl start --priority 1 large
}

# set_clock OFFSET, as libfaketime writes it. The machine's own clock is never touched.
set_clock() {
	box sh -c "umask 022 && echo '$1' >/srv/chaos/clock.new && mv /srv/chaos/clock.new /srv/chaos/clock"
}

kill_some() {
	box /srv/chaos/kill $((CHAOS_SEED * 1000 + ++volleys)) "$1" >>"$BATS_TEST_TMPDIR/victims"
}

# The blows go on while the campaigns are still coming back, for which "up" would wait.
hard_reset() {
	"$BOX_TOOL" cut "$BOX"
	background "$BOX_TOOL" up "$BOX"
	eventually box systemctl -q is-active multi-user.target 2>/dev/null
	end_background
}

restart_docker() {
	eventually holds roundtrip '.state == "running"'
	box systemctl restart docker
}

# jump_clock DAYS: returns once a change of state bears the false date.
jump_clock() {
	set_clock "$1d"
	eventually true_in_db "abs(time / 1e6 - unixepoch() - $1 * 86400) < 3600 FROM change ORDER BY id DESC LIMIT 1"
}

# The kills are spread evenly between the other blows, whose order the seed decides.
chaos_run() {
	local blows=(restart_docker 'jump_clock +2' 'jump_clock -2') left=$CHAOS_KILLS volleys=0 count pick
	for ((count = 1; count < CHAOS_RESETS; count++)); do blows+=(hard_reset); done
	RANDOM=$CHAOS_SEED
	echo "seed $CHAOS_SEED"
	# Each seed starts further on in the list, so that a few seeds in a row meet them all.
	for ((count = 0; count < CHAOS_MISHAPS; count++)); do
		blows+=("${MISHAPS[((CHAOS_SEED - 1) * CHAOS_MISHAPS + count) % ${#MISHAPS[@]}]}")
	done

	while ((${#blows[@]})); do
		count=$((left / (${#blows[@]} + 3)))
		kill_some $count
		left=$((left - count))
		pick=$((RANDOM % ${#blows[@]}))
		echo "after $((CHAOS_KILLS - left)) kills, at $SECONDS s: ${blows[pick]}"
		${blows[pick]}
		blows=("${blows[@]:0:pick}" "${blows[@]:pick+1}")
	done

	box systemctl -q enable chaos-disk
	hard_reset
	kill_some $((left / 3))
	echo "at $SECONDS s: fill_disk"
	fill_disk_and_log
	kill_some $((left / 3))
	free_disk
	kill_some $((left - 2 * (left / 3)))
}
