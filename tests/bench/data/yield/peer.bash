# shellcheck shell=bash
# The peer: bare libFuzzer under ASan, with one equal turn for each target.
# A result has the lines "edges CPU-SECONDS TARGET COUNT", "crashes TARGET COUNT" and "bug CPU-SECONDS NAME".

# peer_fuzz TARGET FOLDER SEED SECONDS: fuzzes FOLDER/corpus, again after each crash, until that CPU is used.
# Sets $used to the seconds that it took, and lists each crash in FOLDER/crashes as "CPU-SECONDS INPUT".
peer_fuzz() {
	local TIMEFORMAT='%3U %3S' milliseconds=0 start left user system input status
	mkdir -p "$2"/{corpus,artifacts}
	: >"$2/crashes"
	# The kernel's limit is coarse, so a turn may be a little longer or shorter. What it really took is what counts.
	for ((start = 0; (left = ($4 * 1000 - milliseconds + 500) / 1000) > 0; start++)); do
		status=0
		{ time prlimit --cpu="$left" "$SANITISED/$1" -seed=$(($3 + 10 * start)) -artifact_prefix="$2/artifacts/" \
			"$2/corpus" >"$2/log" 2>&1 5>&- || status=$?; } 2>took
		read -r user system < <(tail -n 1 took)
		milliseconds=$((milliseconds + 10#${user/./} + 10#${system/./}))
		printf -v used '%d.%03d' $((milliseconds / 1000)) $((milliseconds % 1000))
		grep -aq '^INFO: Seed' "$2/log" || die "$SANITISED/$1 does not start: $(tail -n 5 "$2/log")"
		input=$(sed -n 's/.*Test unit written to //p' "$2/log" | tail -n 1)
		[[ -z $input ]] || echo "$used $input" >>"$2/crashes"
		((status != 128 + 9)) || break # the limit's SIGKILL
	done
}

# peer_turn TARGET KIND SEED
peer_turn() {
	local folder=${PEER[$1]}/$2-$3 used edges
	[[ $2 != mature ]] || mature_corpus "$1"
	claim "$folder" || return 0
	[[ $2 != mature ]] || cp -r "${PEER[$1]}/merged/corpus" "$folder"
	if [[ $2 == bugs ]]; then
		PLANTED_BUGS=1 peer_fuzz "$1" "$folder" "$3" "${BUG_BUDGETS[-1]}"
		first_finds "$1" <"$folder/crashes" >"$folder/result.new"
	else
		peer_fuzz "$1" "$folder" "$3" "$YIELD_SECONDS"
		edges=$(edges_of "$1" "$folder/corpus")
		echo "edges $used $1 $edges" >"$folder/result.new"
	fi
	echo "crashes $1 $(wc -l <"$folder/crashes")" >>"$folder/result.new"
	hand_in "$folder"
}

# mature_corpus TARGET: makes merged/corpus from all the peer's cold runs.
mature_corpus() {
	local folder=${PEER[$1]}/merged seed edges
	for seed in "${ALL_SEEDS[@]}"; do peer_turn "$1" cold "$seed"; done
	claim "$folder" || return 0
	mkdir "$folder/corpus"
	"$SANITISED/$1" -merge=1 -timeout=10 "$folder/corpus" "${PEER[$1]}"/cold-?/corpus >"$folder/log" 2>&1
	edges=$(edges_of "$1" "$folder/corpus")
	echo "edges 0 $1 $edges" >"$folder/result.new"
	hand_in "$folder"
}

# peer_run KIND SEED
peer_run() {
	local target began=$SECONDS
	for target in "${TARGETS[@]}"; do peer_turn "$target" "$1" "$2"; done
	((SECONDS - began < 2)) || echo "  the peer, $1, seed $2: took $((SECONDS - began)) s"
}
