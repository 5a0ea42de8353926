#!/usr/bin/env bats
# shellcheck disable=SC2154
# bats file_tags=quick

load ../lib/common

setup() {
	enter_scratch
	mkdir -p seeds/deep/er
	printf one >seeds/a
	printf two >seeds/deep/er/b
}

sha1() {
	printf %s "$1" | sha1sum | cut -c-40
}

# holds CONTENT...: the corpus has these inputs, under the right names, and nothing else.
holds() {
	local content
	same "$(ls -A corpus)" "$(for content; do sha1 "$content"; done | sort)"
	for content; do same "$(<"corpus/$(sha1 "$content")")" "$content"; done
}

@test "seed copies files and trees into a new, flat corpus, in silence" {
	printf three >file
	printf one >seeds/twin
	: >seeds/empty
	run -0 fuzz-corpus seed corpus seeds file
	same "$output" ""
	holds one two three ""
}

@test "seed makes missing parents, and honours the umask" {
	umask 027
	fuzz-corpus seed x/corpus seeds/a
	same "$(stat -c %a x/corpus x/corpus/*)" $'750\n640'
}

@test "seed leaves known inputs alone, and repairs one that was cut short" {
	fuzz-corpus seed corpus seeds
	touch -d @1000 corpus/*
	: >"corpus/$(sha1 two)"
	fuzz-corpus seed corpus seeds
	holds one two
	same "$(stat -c %Y "corpus/$(sha1 one)")" 1000
}

@test "seed replaces a link in the corpus, and does not write through it" {
	mkdir corpus
	printf precious >outside
	ln -s ../outside "corpus/$(sha1 one)"
	fuzz-corpus seed corpus seeds
	holds one two
	same "$(<outside)" precious
}

@test "seed --except keeps inputs out, and its directory need not exist" {
	mkdir aside
	touch "aside/$(sha1 one)"
	fuzz-corpus seed --except aside corpus seeds
	holds two
	fuzz-corpus seed --except missing corpus seeds
	holds one two
	run -1 fuzz-corpus seed --except seeds/a corpus seeds
	same "$output" "fuzz-corpus: cannot open the directory seeds/a: Not a directory"
}

@test "seed follows a link that it is given, but no link, FIFO or hidden directory in a tree" {
	printf secret >outside
	ln -s ../outside seeds/link
	ln -s . seeds/loop
	mkfifo seeds/fifo
	mkdir seeds/.git
	printf history >seeds/.git/HEAD
	ln -s seeds .given
	fuzz-corpus seed corpus .given
	holds one two
}

@test "seed copes with a corpus that lies among the seeds" {
	fuzz-corpus seed corpus . corpus
	holds one two
}

@test "seed unpacks the regular members of zip and tar archives" {
	needs zip
	ln -s /etc/passwd seeds/link
	ln seeds/a seeds/hard
	mv seeds/deep seeds/$'d\xc3\xa9\xff'
	zip -qry seeds.ZIP seeds
	tar -cf seeds.tar seeds
	tar -czf seeds.tar.gz seeds
	for archive in seeds.{ZIP,tar,tar.gz}; do
		fuzz-corpus seed corpus "$archive"
		holds one two
		rm -r corpus
	done
}

@test "seed fills the holes of a sparse member" {
	truncate -s 100K sparse
	printf middle >>sparse
	truncate -s 300K sparse
	tar -cSf sparse.tar sparse
	fuzz-corpus seed corpus sparse.tar
	cmp sparse corpus/*
}

@test "seed takes an archive inside a tree for an input" {
	mkdir tree
	tar -cf tree/input.tar seeds
	fuzz-corpus seed corpus tree
	cmp tree/input.tar corpus/*
}

@test "seed never uses a member's name as a path" {
	tar -cPf odd.tar --transform "s,seeds/a,../escaped,;s,seeds/deep/er/b,$PWD/absolute," seeds/a seeds/deep/er/b
	contains "$(tar -tPf odd.tar)" ../escaped "$PWD/absolute"
	fuzz-corpus seed corpus odd.tar
	holds one two
	[[ ! -e escaped && ! -e ../escaped && ! -e absolute ]]
}

@test "seed refuses a damaged or encrypted archive, and keeps no damaged input" {
	needs zip
	echo 'not an archive' >text.zip
	run -1 fuzz-corpus seed corpus text.zip
	contains "$output" "cannot unpack text.zip: "

	zip -qj0 good.zip seeds/a
	LC_ALL=C sed s/one/eno/ good.zip >flipped.zip
	run -1 fuzz-corpus seed corpus flipped.zip
	contains "$output" "cannot unpack 'a' in flipped.zip: " CRC

	seq 10000 >long
	tar -c long | head -c 5000 >short.tar
	run -1 fuzz-corpus seed corpus short.tar
	contains "$output" "cannot unpack 'long' in short.tar: "

	zip -qj -P secret locked.zip seeds/a
	run -1 fuzz-corpus seed corpus locked.zip
	contains "$output" "cannot unpack 'a' in locked.zip: "
	holds
}

@test "seed refuses an input over 64M, loose or packed" {
	truncate -s $((64 * 1024 * 1024 + 1)) $'big\e'
	tar -cSf bomb.tar $'big\e'
	run -1 fuzz-corpus seed corpus $'big\e'
	same "$output" 'fuzz-corpus: big\x1b is larger than 64.0M, the limit for one input; leave it out'
	run -1 fuzz-corpus seed corpus bomb.tar
	contains "$output" "'big\\x1b' in bomb.tar is larger than 64.0M"
	holds
}

@test "seed names a seed or a corpus that it cannot use" {
	run -1 fuzz-corpus seed corpus missing
	same "$output" "fuzz-corpus: cannot read missing: No such file or directory"
	mkfifo fifo
	run -1 fuzz-corpus seed corpus fifo
	same "$output" "fuzz-corpus: fifo is neither a regular file nor a directory"
	run -1 fuzz-corpus seed seeds/a seeds
	same "$output" "fuzz-corpus: cannot use seeds/a as the corpus: Not a directory"
}

@test "seed leaves nothing behind when a write fails" {
	seq 10000 >long
	run -1 bash -c 'trap "" XFSZ; ulimit -f 1; fuzz-corpus seed corpus long'
	contains "$output" "cannot write corpus/" "File too large"
	holds
}

@test "bad usage exits 2" {
	run -2 fuzz-corpus
	contains "$output" "name a verb"
	run -2 fuzz-corpus sow corpus seeds
	contains "$output" "unknown verb 'sow'"
	run -2 fuzz-corpus seed corpus
	contains "$output" "needs a corpus, and then the seeds"
	run -2 fuzz-corpus seed --except a --except b corpus seeds
	contains "$output" "only once"
	[[ ! -e corpus ]]
}

@test "--help lists the verbs, and each verb has its own" {
	run -0 fuzz-corpus --help
	contains "$output" "seed [--except DIR] CORPUS SEEDS..."
	run -0 fuzz-corpus seed --help
	contains "$output" "Usage: fuzz-corpus seed"
}
