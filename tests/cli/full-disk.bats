#!/usr/bin/env bats
# How an attempt is known to have been excused for a full disk. lifecycle.bats tests the excuse itself.

load ../lib/campaign

setup() {
	campaign_setup
	needs sqlite3
}

@test "an attempt that release 0.1.0 excused is still known as excused" {
	mkdir state
	tar -xzf "$DATA/releases/0.1.0/stored.tar.gz" -C state --strip-components 3 --wildcards '*/fuzzpipe.db*'
	same "$(sqlite3 state/fuzzpipe.db 'PRAGMA user_version' 'SELECT count(*) > 1 FROM attempt' | xargs)" '1 1'
	sqlite3 state/fuzzpipe.db "UPDATE attempt SET detail = 'exit status 1: the disk was full';
		UPDATE attempt SET detail = 'the disk was full; exit status 1' WHERE campaign_id = 1 AND number = 1"

	same "$(field 1 '.attempts[0].detail')" 'the disk was full; exit status 1'
	same "$(sqlite3 state/fuzzpipe.db 'SELECT campaign_id, number FROM attempt WHERE disk_was_full')" '1|1'
}

@test "the excuses are counted whatever their details say" {
	needs root unshare
	executable glutton <<-'END'
		echo 'INFO: Seed: 1'
		cat /dev/zero >"$TMPDIR/all"
		exit 1
	END
	configure <<<'disk: {reserve: 0}'
	cat >reword.sql <<-'END'
		CREATE TRIGGER reword AFTER UPDATE OF ended_at ON attempt
		BEGIN UPDATE attempt SET detail = 'other words'; END;
	END
	mkdir state
	run -0 unshare -m sh -c 'mount -t tmpfs -o size=16M none state && campaign-db ingest </dev/null &&
		sqlite3 state/fuzzpipe.db <reword.sql && ! timeout 120 fuzzctl run ./glutton --retries 0 &&
		campaign-db show --json 1 >shown'
	same "$(jq -r '.attempts | map(.reason) | join(" ")' shown)" "$(printf 'interrupted %.0s' {1..5})error"
	same "$(jq -r '.attempts[0].detail' shown)" 'other words'
}
