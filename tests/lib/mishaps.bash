# shellcheck shell=bash
# What befalls a host over a weekend, and its cure: for the tests of each mishap, and for the chaos test.

load ../lib/box

sql() {
	box sqlite3 -readonly -cmd '.timeout 30000' "$STATE/fuzzpipe.db" "$1"
}

# true_in_db SQL-EXPRESSION
true_in_db() {
	[[ $(sql "SELECT $1") == 1 ]]
}

journal_says() {
	box journalctl -q -b -g "$1" >/dev/null
}

# unit_says UNIT PART
unit_says() {
	[[ $(unit_property "$1" StatusText) == *"$2"* ]]
}

close_state() {
	box chmod 0 "$STATE"
}

open_state() {
	box chmod 2770 "$STATE"
}

make_typo() {
	box sed -i 's/^budget/budgte/' /etc/fuzzpipe/fuzzpipe.yaml
}

mend_typo() {
	box sed -i 's/^budgte/budget/' /etc/fuzzpipe/fuzzpipe.yaml
}

# The filler also takes what ending engines give back.
fill_disk() {
	box sh -c "cat /dev/zero >>$STATE/filler 2>/dev/null || true"
	box systemd-run -q -u filler sh -c "while :; do cat /dev/zero >>$STATE/filler 2>/dev/null; sleep 0.05; done"
}

# The same, and the database cannot be written either: its log is emptied, which gives up the room that it had.
fill_disk_and_log() {
	box sqlite3 -cmd '.timeout 30000' "$STATE/fuzzpipe.db" 'PRAGMA wal_checkpoint(TRUNCATE)' 'BEGIN IMMEDIATE' \
		".shell truncate -s 0 $STATE/fuzzpipe.db-wal; cat /dev/zero >>$STATE/filler 2>/dev/null || true" ROLLBACK >/dev/null
	fill_disk
	eventually journal_says 'fuzzpipe.db: the disk is full|the disk of .* is full'
}

free_disk() {
	box systemctl stop filler
	box rm "$STATE/filler"
}

# damage_table TABLE: wipes the last page of its rows. The lock keeps a newer copy of the page out of the log.
damage_table() {
	eventually damage_table_once "$1"
}

damage_table_once() {
	box env DB="$STATE/fuzzpipe.db" TABLE="$1" bash -e <<-'END'
		cat >/run/wipe <<-'WIPE'
			test ! -s $DB-wal || exit 0
			page=$(sqlite3 $DB "SELECT max(pageno) FROM dbstat WHERE name = '$TABLE' AND pagetype = 'leaf'")
			dd if=/dev/zero of=$DB bs=4096 seek=$((page - 1)) count=1 conv=notrunc status=none && touch /run/wiped
		WIPE
		rm -f /run/wiped
		sqlite3 -cmd '.timeout 30000' "$DB" 'PRAGMA wal_checkpoint(TRUNCATE)' 'BEGIN IMMEDIATE' '.shell sh /run/wipe' ROLLBACK >/dev/null
		test -e /run/wiped
	END
}

# Stands in for a host that is too slow for the sandbox's probe: the next bwrap waits until it is killed.
stall_probe() {
	box install -m 666 /dev/null /srv/stall
	box install /dev/stdin /usr/local/bin/bwrap <<-'END'
		#!/bin/sh
		if [ ! -s /srv/stall ] && [ "$(cat /proc/$PPID/comm)" = fuzz-launch ] && [ "$1" != --args ]; then
			echo stalled >/srv/stall
			exec sleep 1000
		fi
		exec /usr/bin/bwrap "$@"
	END
}

# For the tests of each mishap: a host with the targets a and b, whose notices go to /srv/told/notices.
mishap_setup() {
	box_up
	box install -d -o fuzzpipe /srv/told
	configure <<-END
		targets:
		  a: {command: [/srv/toys/steady]}
		  b: {command: [/srv/toys/steady]}
		defaults: {cpus: 0.25, memory: 1G}
		budget: {cpus: 0.5, memory: 4G}
		disk: {reserve: 4M}
		notify: [{command: [sh, -c, "cat >>/srv/told/notices"]}]
		$*
	END
}

# was_told EVENT KIND
was_told() {
	box cat /srv/told/notices 2>/dev/null |
		jq -es --arg event "$1" --arg kind "$2" 'any(.event == $event and .kind == $kind)' >/dev/null
}

# metric_counts KIND NUMBER-PATTERN
metric_counts() {
	box grep -qsx "fuzz_troubles{kind=\"$1\"} $2" "$TEXTFILE/fuzzpipe-health.prom"
}

status_says() {
	[[ $(box fuzzctl status 2>&1) == *"$1"* ]]
}

# all_tell_of KIND PART: status, doctor, the metric and a notice.
all_tell_of() {
	local said
	eventually was_told trouble "$1"
	contains "$(box cat /srv/told/notices)" "$2"
	eventually metric_counts "$1" '[1-9]'
	contains "$(box fuzzctl status 2>&1)" "$2"
	said=$(box_not fuzzctl doctor --json configuration state disk database troubles)
	contains "$(jq -r 'select(.status == "failed") | .detail + "; " + .cure' <<<"$said")" "${3:-$2}"
}

# all_tell_it_is_over KIND
all_tell_it_is_over() {
	eventually was_told trouble_over "$1"
	metric_counts "$1" 0
	eventually not status_says Trouble
	eventually box fuzzctl doctor configuration state disk database troubles
}

# fuzzes TARGET...: each has an engine whose time is being counted.
fuzzes() {
	local target
	for target; do
		eventually holds "$target" '.state == "running"'
		eventually holds "$target" ".state == \"running\" and .run_seconds > $(field "$target" .run_seconds)"
	done
}

has_no_engine() {
	box_not pgrep -x steady >/dev/null
}
