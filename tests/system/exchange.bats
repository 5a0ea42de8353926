#!/usr/bin/env bats
# Corpora that move between two hosts, and a container's that is minimised in place.

load ../lib/box
load ../lib/corpus

CORPUS=/srv/locks/docker/locks/corpus

# A project like the Compose example, around a target whose coverage only its keys can give.
setup_file() {
	mkdir "$BATS_FILE_TMPDIR/locks" && cd "$BATS_FILE_TMPDIR/locks" || return
	clang -O0 -fsanitize=fuzzer -o fuzzer "$DATA/corpus/locks.c" "${PACED[@]}"
	"$TOP/examples/compose/pack-rootfs" fuzzer rootfs.tar
	cp "$TOP/examples/compose/Dockerfile" "$DATA/corpus/kill-minimise" .
	echo 'services: {locks: {image: locks, build: {context: ., args: {FUZZ: locks}}, volumes: ["./docker:/app/data"]}}' >compose.yml
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	box_up_after build_project --docker
	configure <<<'sources: [{compose: /srv/locks/compose.yml}]'
}

teardown() {
	local status=0
	[[ -z ${FIRST-} ]] || BOX=$FIRST box_down || status=$?
	box_down && return $status
}

add_project() {
	copy_in "$BATS_FILE_TMPDIR/locks" /srv/locks .
	box chmod -R a+rX /srv/locks
}

build_project() {
	add_project
	box docker build -q -t locks --build-arg FUZZ=locks /srv/locks >/dev/null 2>&1
}

first() {
	BOX=$FIRST "$@"
}

# count DIRECTORY: its files. If it cannot be read, nothing is printed, which fails a comparison.
count() {
	local names
	names=$(box ls "$1") && wc -l <<<"$names"
}

# edges DIRECTORY: that its inputs reach, at a time when none comes or goes. A container that prunes it
# outlasts a fuzzctl that is killed.
edges() {
	# shellcheck disable=SC2016 # for the shell in the box
	eventually box sh -c 'names=$(ls "$1") && said=$(/srv/locks/fuzzer -runs=0 "$1" 2>&1) &&
		[ "$(ls "$1")" = "$names" ] && echo "$said"' - "$1" | sed -n 's/.*INITED cov: \([0-9]*\) .*/\1/p'
}

@test "a corpus exported from one running host gives another at least its coverage" {
	FIRST=$BATS_TEST_TMPDIR/first
	"$BOX_TOOL" copy "$BATS_FILE_TMPDIR/disk-build_project" "$FIRST"
	"$BOX_TOOL" up "$FIRST"
	# With one that is too short for a key, they leave the fuzzer nothing to find.
	keys seeds '' {1..20} && keys seeds -longer {1..20} && inputs seeds x
	first copy_in seeds /srv/seeds .
	first box chmod -R a+rX /srv/seeds
	first configure <<<'targets: {locks: {command: [/srv/locks/fuzzer], seeds: /srv/seeds}}'
	first box useradd -m alice
	first box fuzzctl start locks
	box fuzzctl start locks
	first eventually holds 1 '.coverage_edges > 20'
	eventually holds 1 '.coverage_edges > 0'

	# As sudo would run it.
	first box env "SUDO_UID=$(first box id -u alice)" "SUDO_GID=$(first box id -g alice)" \
		fuzzctl corpus export locks /home/alice/out/locks
	prints_nothing first box find /home/alice/out ! -user alice -o ! -group alice
	(($(first count /home/alice/out/locks) < 30))
	wanted=$(first edges "$STATE/corpus/locks/live")
	(($(edges $CORPUS) <= wanted - 20))
	# The container runs in fork mode, which gives no true count of edges once it has a corpus.
	before=$(field 1 .features)

	# One more input crashes. An operator imports them, who may not write in the container's folder.
	key 33 | first put /home/alice/out/locks/fatal
	first box tar -C /home/alice/out -cz locks | put /srv/locks.tar.gz
	box useradd -m -G fuzzpipe,docker bob
	as bob test ! -w $CORPUS
	as bob fuzzctl corpus import locks /srv/locks.tar.gz
	(($(edges $CORPUS) >= wanted))
	eventually holds 1 ".features >= $before + 20 and .state == \"running\" and .retry_count == 0"
	first holds 1 '.state == "running" and (.attempts | length) == 1'
	eventually box sh -c 'campaign-db crashes --json | jq -es "map(.verdict) == [\"reproducible\"]"'

	# And back, as root, to a folder that is the user fuzzpipe's.
	keys more '' 21 && copy_in more $CORPUS .
	as bob fuzzctl corpus export locks out
	box tar -C /home/bob -c out | first put /srv/back.tar
	first box sh -c 'umask 077; fuzzctl corpus import locks /srv/back.tar'
	same "$(first box stat -c '%U %a' "$STATE/corpus/locks/live/$(sha1 "$(key 21)")")" 'fuzzpipe 644'
	first eventually holds 1 ".coverage_edges > $wanted"
}

# crowd ROUND SPARES: for the first ten locks, inputs that are shorter than those of earlier rounds.
crowd() {
	local tail
	printf -v tail "%0$((30 - $1))d" 0
	rm -rf crowd
	keys crowd "$tail" {1..10}
	seq -f "$(key 1)$tail%g" "$2" | split -l 1 -a 3 - "crowd/spare-$1-"
	copy_in crowd $CORPUS .
}

# survives_kills COUNT: minimising is killed so often, at moments spread over its run and twice as it prunes.
survives_kills() {
	local users=(fuzzpipe root fuzzpipe) whom=(main all) wanted=$1 kills=0 tries=0
	box fuzzctl start locks
	eventually holds 1 '.coverage_edges > 0'
	crowd 0 20
	began=${EPOCHREALTIME/./}
	box runuser -u fuzzpipe -- fuzzctl --system corpus minimise locks
	span=$((${EPOCHREALTIME/./} - began))
	(($(count $CORPUS) < 20))
	eventually holds 1 '.attempts[0].reason == "reloaded"'
	covered=$(edges $CORPUS)

	# Each try also opens one more lock, if one is left, while it minimises.
	while ((kills < wanted)); do
		((++tries < 60))
		rm -rf late && keys late '' $((10 + (tries < 22 ? tries : 22))) && copy_in late "/srv/late/$tries" .
		user=${users[kills % 3]}
		moment=$(printf '%07d' $((span * (kills + 1) / (wanted + 1))) | sed 's/......$/.&/')
		# Pruning is too short a part to be hit by the clock.
		if ((kills == wanted * 4 / 10 || kills == wanted * 17 / 20)); then
			crowd $((kills + 1)) 500
			moment=$CORPUS/spare-$((kills + 1))-aaa
		else
			crowd $((kills + 1)) 20
		fi
		if [[ $(box /srv/locks/kill-minimise "$user" "${whom[kills % 2]}" "$moment" "/srv/late/$tries") == killed ]]; then
			((++kills))
		else
			span=$((span * 3 / 4))
		fi
		covered=$((covered + (tries <= 22)))
		(($(edges $CORPUS) >= covered)) || fail "try $tries, at $moment: $(edges $CORPUS) edges of $covered"
	done

	key 33 | put $CORPUS/fatal
	box fuzzctl corpus minimise locks
	(($(edges $CORPUS) >= covered && $(count $CORPUS) < 42))
	box cmp "$STATE/aside/locks/$(sha1 "$(key 33)")" "$STATE/findings/locks/crash-$(sha1 "$(key 33)")"

	# A target can make its folder a link, which root must not follow.
	box fuzzctl stop locks
	box sh -c "mv $CORPUS /srv/elsewhere && ln -s /srv/elsewhere $CORPUS"
	said=$(box_not fuzzctl corpus minimise locks 2>&1)
	contains "$said" 'leads through a symbolic link'
}

@test "minimising a running container's corpus, killed at 5 moments, never lowers its coverage" {
	survives_kills 5
}

# bats test_tags=slow
@test "minimising a running container's corpus, killed at 20 moments, never lowers its coverage" {
	survives_kills 20
}
