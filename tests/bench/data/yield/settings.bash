# shellcheck shell=bash disable=SC2034 # the other files use these
# Reads the variables, finds the fuzzers, and says where the results of each run are kept.

ALL_SEEDS=(1 2 3 4 5)
LEVERS=(dictionary edges-only newest-first value-profile) # as in lib/policy/lever.c
BUG_BUDGETS=(5 10 20)                           # CPU seconds for each target
SCRATCH=$BATS_TEST_TMPDIR

die() {
	echo "yield: $*" >&2
	exit 2
}

# choose ARRAY VARIABLE WORD...: fills the array from the variable, which may have some of the words, or with all.
choose() {
	local word
	read -ra "${1?}" <<<"${!2:-${*:3}}"
	for word in ${!2-}; do
		[[ " ${*:3} " == *" $word "* ]] || die "$2 has '$word', which is none of: ${*:3}"
	done
}

declare -a PARTS SIDES SEEDS WITHOUT CORES
choose PARTS YIELD_PARTS cold mature bugs without
choose SIDES YIELD_SIDES peer ours
choose SEEDS YIELD_SEEDS "${ALL_SEEDS[@]}"
choose WITHOUT YIELD_WITHOUT "${LEVERS[@]}" plain allocation
mapfile -t allowed < <(awk '$1 == "Cpus_allowed_list:" {
	for (i = split($2, ranges, ","); i; i--)
		for (core = ends[split(ranges[i], ends, "-")]; core >= ends[1]; core--) print core
}' /proc/self/status)
: "${YIELD_CORES:=${allowed[*]:0:2}}" "${YIELD_SECONDS:=30}" "${YIELD_UNTIL:=1}"
choose CORES YIELD_CORES "${allowed[@]}"
[[ $YIELD_SECONDS =~ ^[1-9][0-9]*$ ]] || die "YIELD_SECONDS is '$YIELD_SECONDS'; write a whole number, like 30"

# Where our corpora are measured, as fractions of the peer's CPU.
CHECKPOINTS=(1/10 1/7 1/5 1/4 1/3 1/2 2/3 1)
[[ " ${CHECKPOINTS[*]} " == *" $YIELD_UNTIL "* ]] || die "YIELD_UNTIL is '$YIELD_UNTIL', which is none of: ${CHECKPOINTS[*]}"

YIELD_DIR=$(cd "$CALLED_IN" && realpath -m "${YIELD_DIR:-$TOP/build/yield}")
YIELD_FUZZERS=$(cd "$CALLED_IN" && realpath -m "${YIELD_FUZZERS:-$YIELD_DIR/out}")
[[ -d $YIELD_FUZZERS ]] || die "$YIELD_FUZZERS is no folder; 'make yield-fuzzers' builds the usual one"

# The peer runs the builds in SANITISED, and coverage is measured with those in MEASURING.
VARIANTS=() SANITISED=$YIELD_FUZZERS MEASURING=$YIELD_FUZZERS
if [[ -d $YIELD_FUZZERS/address ]]; then
	mapfile -t VARIANTS < <(find -L "$YIELD_FUZZERS" -mindepth 1 -maxdepth 1 -type d -printf '%f\n' | sort)
	SANITISED+=/address MEASURING+=/address
	[[ ! -d $YIELD_FUZZERS/plain ]] || MEASURING=$YIELD_FUZZERS/plain
fi

mapfile -t TARGETS < <(find -L "$SANITISED" -maxdepth 1 -type f -executable ! -name '*.so*' \
	-exec grep -q LLVMFuzzerTestOneInput {} ';' -printf '%f\n' | sort)
((${#TARGETS[@]})) || die "$SANITISED has no libFuzzer program"

if ! grep -q PLANTED_BUGS "${TARGETS[@]/#/$SANITISED/}"; then
	echo "yield: these fuzzers have no planted bugs, so that part is left out"
	read -ra PARTS <<<"${PARTS[*]/bugs/}"
fi
[[ $MEASURING != "$SANITISED" ]] || read -ra WITHOUT <<<"${WITHOUT[*]/plain/}"

digest() {
	cat "$@" | sha256sum | cut -c -12
}

# Each run has a folder KIND-SEED, and is done once that has the file "result". The peer has them for each target.
declare -A PEER
for target in "${TARGETS[@]}"; do
	[[ -x $MEASURING/$target ]] || die "$MEASURING lacks $target"
	PEER[$target]=$YIELD_DIR/peer/$target-$(digest "$SANITISED/$target" "$MEASURING/$target")-${YIELD_SECONDS}s
done
mapfile -t inputs < <(find -L "$YIELD_FUZZERS" "$TOP/units/systemd" -type f | sort)
[[ ! -d $BUILD/bin ]] || inputs+=("$BUILD"/bin/*)
OURS=$YIELD_DIR/ours/$(digest "${inputs[@]}")-${YIELD_SECONDS}s
PEER_CPU=$((YIELD_SECONDS * ${#TARGETS[@]}))

# last_checkpoint KIND, of a run of ours that measures coverage.
last_checkpoint() {
	local last=1/3
	case $1 in cold) last=1 ;; mature | without-allocation) last=1/2 ;; esac
	awk "BEGIN { print ($last < $YIELD_UNTIL ? \"$last\" : \"$YIELD_UNTIL\") }"
}

# ours_folder KIND SEED
ours_folder() {
	if [[ $1 == bugs ]]; then echo "$OURS/$1-$2"; else echo "$OURS/$1-$2-to-$(last_checkpoint "$1" | tr / :)"; fi
}

# claim FOLDER: waits while another benchmark makes that run, and fails if it is done. Otherwise the folder is
# empty, and the caller's until descriptor 5 is closed or claims another.
claim() {
	mkdir -p "${1%/*}"
	exec 5>"$1.lock"
	flock 5
	[[ -e $1/result ]] && exec 5>&- && return 1
	rm -rf "$1"
	mkdir "$1" || die "cannot make $1"
}

# hand_in FOLDER: marks the claimed run as done.
hand_in() {
	mv "$1/result.new" "$1/result"
	exec 5>&-
}
