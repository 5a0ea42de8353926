#!/usr/bin/env bats
# Backing up, restoring and repairing the whole state. tests/system/mishaps-state.bats does so under units.
# shellcheck disable=SC2154 # background sets pid

load ../lib/triage

setup() {
	needs sqlite3
	campaign_setup
	run -78 fuzzctl run /bin/false
	mkdir -p state/campaigns/1/artifacts
}

teardown() {
	end_background
}

ask() {
	sqlite3 state/fuzzpipe.db "$@" | xargs
}

# plant FIRST LAST: records so many slow inputs, which need no triage.
plant() {
	local number
	for ((number = $1; number <= $2; number++)); do echo "$number" >"state/campaigns/1/artifacts/slow-unit-$number"; done
	crashwatch --once state/campaigns/1/artifacts | campaign-db ingest
}

# wipe PAGE
wipe() {
	dd if=/dev/zero of=state/fuzzpipe.db bs=4096 seek=$(($1 - 1)) count=1 conv=notrunc status=none
}

# wipe_leaf TABLE-OR-INDEX [NTH]
wipe_leaf() {
	ask 'PRAGMA wal_checkpoint(TRUNCATE)' >/dev/null
	wipe "$(ask "SELECT pageno FROM dbstat WHERE name = '$1' AND pagetype = 'leaf' ORDER BY path LIMIT 1 OFFSET ${2:-0}")"
}

reject_stops() {
	ask '.timeout 30000' "CREATE TRIGGER planted BEFORE UPDATE OF request ON campaign WHEN new.request = 'stop'
		BEGIN SELECT RAISE(ABORT, 'planted'); END"
}

is_sound() {
	same "$(ask 'PRAGMA integrity_check' 'PRAGMA foreign_key_check')" ok
	[[ ! -e state/damaged ]]
}

@test "a repair keeps the rows on both sides of a damaged page, and counts each artifact once" {
	plant 1 120
	wipe_leaf crash 1
	run -1 fuzzctl doctor database
	contains "$output" "run 'fuzzctl state repair'"
	contains "$(fuzzctl status)" 'Trouble: ' 'is damaged'
	same "$(fuzzctl status --json | jq -r '.troubles[].kind')" database
	run -1 fuzzctl state check
	[[ ! -e state/last-good.db ]]

	run -0 fuzzctl state repair
	is_sound
	lost=$(ask 'SELECT count(*) FROM crash WHERE id > 120')
	((lost > 0 && lost < 40))
	contains "$output" "Recorded $lost artifacts"
	same "$(ask 'SELECT count(*), min(id) FROM crash' 'SELECT crash_count FROM campaign' \
		"SELECT count FROM tally WHERE name = 'slow'")" '120|1 120 120'
	[[ -s $(echo state/fuzzpipe.db.replaced-*[0-9]) ]]
}

@test "whichever page is damaged, a repair with a copy gives back every row" {
	plant 1 40
	fuzzctl state check
	ask 'PRAGMA wal_checkpoint(TRUNCATE)'
	cp -a state sound
	before=$(sqlite3 state/fuzzpipe.db .dump | sort)
	# The header, the schema, and every page that holds something.
	for page in $(ask "SELECT pageno FROM dbstat WHERE ncell > 0 AND name IN
		(SELECT name FROM sqlite_schema WHERE type = 'table' UNION VALUES ('sqlite_schema'), ('crash_path'))"); do
		rm -r state && cp -a sound state
		wipe "$page"
		run -0 fuzzctl state repair
		contains "$output" Rebuilt
		is_sound
		same "page $page: $(sqlite3 state/fuzzpipe.db .dump | sort | diff - <(echo "$before") | grep -vE 'tally|sqlite_sequence.*,0' | grep '^[<>]')" "page $page: "
	done
}

@test "a database that is cut short gives what is left, and one that is gone comes back from its copy" {
	plant 1 40
	fuzzctl state check
	plant 41 120
	ask 'PRAGMA wal_checkpoint(TRUNCATE)'
	truncate -s -8192 state/fuzzpipe.db
	fuzzctl state repair
	is_sound
	same "$(field 1 .crash_count)" 120

	rm state/fuzzpipe.db*
	fuzzctl state repair
	same "$(field 1 .crash_count)" 120
}

@test "the artifacts of a lost campaign go to its target, and its id is not used again" {
	plant 1 3
	rm state/fuzzpipe.db*
	run -78 fuzzctl run /bin/true
	same "$(campaign-db list --json | jq -c '[.id, .crash_count]')" '[2,0]'
	run -0 fuzzctl state repair
	contains "$output" 'The database is sound' 'Recorded 3 artifacts'
	same "$(campaign-db crashes --json | jq -r .target | xargs)" 'false false false'
	contains "$(fuzzctl state repair)" 'Recorded 0 artifacts'
}

@test "whichever table is lost for good, a bug is listed and counted once, and triage goes on" {
	build_letters
	triage_configure </dev/null
	mkdir -p state/findings/letters
	ln -s findings/letters state/found
	found crash a1 a2
	fuzzctl triage
	cp -a state sound
	for table in sample build bug example hit lane crash; do
		rm -r state && cp -a sound state
		wipe_leaf $table
		fuzzctl state repair
		is_sound
		found crash a3
		fuzzctl triage
		same "$table $(bugs 'map(.hits) | @csv') $(fuzzctl metrics | metric 'fuzz_bugs.*letters.*new')" "$table 3 1"
		[[ $table == example ]] || bugs_hold '.[0].id == 1'
	done
}

@test "a campaign that has ended since the copy was made stays ended" {
	build_steady
	background fuzzctl run ./steady
	eventually holds 2 '.state == "running"'
	fuzzctl state check
	fuzzctl stop 2 --by ada
	wait "$pid"
	cp -a state sound
	wipe_leaf campaign
	fuzzctl state repair
	holds 2 '.exit_reason == "stopped" and .stopped_by == "ada"'

	rm -r state && cp -a sound state && rm state/fuzzpipe.db*
	fuzzctl state repair
	holds 2 '.state == "completed" and .detail == "how it ended is lost"'
}

@test "a restore that cannot move a part leaves all as it was" {
	needs root unshare
	fuzzctl state backup saved.tar
	mkdir state/{a,b,mounted,y,z}
	before=$(ls state)
	run -1 unshare -m sh -c 'mount -t tmpfs none state/mounted && fuzzctl state restore saved.tar'
	contains "$output" 'state/mounted: Device or resource busy; unmount it first'
	same "$(ls state)" "$before"
}

@test "another program's database is not repaired away" {
	rm state/fuzzpipe.db*
	ask 'CREATE TABLE theirs (x)'
	run -1 fuzzctl state repair
	contains "$output" "another program's database"
	same "$(ask .tables)" theirs
}

@test "a campaign in the foreground outlasts a repair, and ends when its state is emptied" {
	build_steady
	plant 1 3
	background fuzzctl run ./steady 2>said
	eventually holds 2 '.state == "running"'
	wipe_leaf crash
	fuzzctl state repair
	eventually holds 2 '.state == "running" and .attempt_count == 2 and .retry_count == 0'

	mv state away
	status=0
	wait "$pid" || status=$?
	((status != 0))
	contains "$(<said)" 'has been emptied'
}

@test "a campaign in the foreground is stopped although the database rejects that" {
	build_steady
	background fuzzctl run ./steady
	eventually holds 2 '.state == "running"'
	reject_stops
	same "$(fuzzctl stop steady --by ada --json | jq -c '[.id, .recorded]')" '[2,false]'
	wait "$pid" || true
	holds 2 '.exit_reason == "stopped" and .stopped_by == "ada"'
}

@test "the API stops such a campaign too, and says that it is not recorded" {
	needs curl
	build_steady
	background fuzz-api --listen 127.0.0.1:0 2>said
	background fuzzctl run ./steady
	eventually holds 2 '.state == "running"'
	eventually grep -q 'listening on' said
	reject_stops
	reply=$(curl -sS --noproxy '*' -X DELETE -H "Authorization: Bearer $(<state/api-token)" -w ' %{http_code}' \
		"$(sed -n 's|.*listening on \(.*\)/|\1|p' said)/campaigns/2")
	contains "$reply" 'campaign 2 is stopped, but the database cannot record that yet' ' 503'
	wait "$pid" || true
	holds 2 '.exit_reason == "stopped"'
}

@test "a restore gives back files of any name, links and times, and keeps what it replaces" {
	plant 1 3
	mkdir -p state/corpus/t/{live,versions/1} state/reproducers state/campaigns/1/tmp
	echo odd >state/corpus/t/live/$'\xff\n'"$(printf 'long%.0s' {1..50})"
	echo shared >state/corpus/t/live/a
	ln state/corpus/t/{live,versions/1}/a
	ln -s versions/1 state/corpus/t/current
	ln -s /etc/passwd state/campaigns/1/artifacts/link
	echo small >state/reproducers/r
	touch -d 2020-01-01 state/reproducers/r state/campaigns/1/tmp/scratch
	for archive in saved.tar saved.tar.gz saved.tar.zst; do
		fuzzctl state backup $archive
		same "$(stat -c %a $archive)" 600
		rm -rf before state/replaced-* && cp -a state before
		echo later >state/reproducers/later
		fuzzctl state restore $archive
		diff -r --no-dereference -x 'fuzzpipe.db*' -x 'replaced-*' -x '*bell' -x tmp before state
		same "$(cat state/replaced-*/reproducers/later)" later
	done
	same "$(stat -c %h state/corpus/t/live/a) $(date -r state/reproducers/r +%F) $(field 1 .crash_count)" '2 2020-01-01 3'
	[[ ! -e state/campaigns/1/tmp ]]
	gzip -t saved.tar.gz
}

@test "an archive that is cut short, damaged or no backup is refused, and changes nothing" {
	plant 1 3
	fuzzctl state backup saved.tar
	head -c 30000 saved.tar >short.tar
	cp saved.tar no-database.tar && tar --delete -f no-database.tar fuzzpipe.db
	cp saved.tar damaged.tar && head -c 16384 /dev/zero | dd of=damaged.tar bs=4096 seek=8 conv=notrunc status=none
	mkdir in && touch outside && tar -C in -Pcf escapes.tar ../outside && rm outside
	campaign-db backup database-only
	before=$(find state -type f ! -name '*-shm' -exec cksum {} + | sort)

	while IFS='|' read -r file message; do
		run -1 fuzzctl state restore "$file"
		contains "$output" "$file" "$message"
		lacks "$output" staging
	done <<-END
		short.tar|runcated
		no-database.tar|holds no database
		damaged.tar|cannot be used
		escapes.tar|..
		database-only|format
		missing|No such file
	END
	same "$(find state -type f ! -name '*-shm' -exec cksum {} + | sort)" "$before"
}

@test "a backup that fails leaves the earlier one, and none goes into the state or over a directory" {
	echo earlier >saved
	head -c 2M /dev/zero >state/campaigns/1/engine.log
	run -1 bash -c 'trap "" XFSZ; ulimit -f 1024; exec fuzzctl state backup saved'
	contains "$output" 'cannot write saved: File too large'
	same "$(cat saved*)" earlier

	run -1 fuzzctl state backup state/saved
	contains "$output" 'lies in the state directory'
	run -1 fuzzctl state backup home
	contains "$output" 'a backup cannot replace home'
	run -2 fuzzctl state backup
}
