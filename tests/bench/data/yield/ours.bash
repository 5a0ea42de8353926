# shellcheck shell=bash disable=SC2154 # watch.bash sets $cpu
# Our side: fuzzpipe as it is installed, on a throwaway host that is held to one core.
# A result has the lines of watch_end, and either "edges CPU-SECONDS TARGET COUNT CHECKPOINT", or
# "bug BUDGET NAME" and "listed COUNT".

# shellcheck source=watch.bash
source "$BENCH_DATA/yield/watch.bash"

# Installs once, before any run, on a disk that each run copies. A build in the meantime then changes nothing.
ours_prepare() {
	local kind seed wanted=
	while read -r kind seed; do
		[[ -e $(ours_folder "$kind" "$seed")/result ]] || wanted=yes
	done < <(runs_of ours)
	[[ $wanted ]] || return 0

	needs root unshare nsenter setfacl bwrap sqlite3 /lib/systemd/systemd
	local BOX=$SCRATCH/installed/box
	taskset -c "${CORES[0]}" "$BOX_TOOL" up "$BOX"
	box rm -rf /usr/lib/debug # as box_boot does
	box_install
	# The peer has no dictionaries, options or seeds either.
	copy_in "$YIELD_FUZZERS" /srv/fuzzers -h --exclude={'*.dict','*.options','*_seed_corpus*'} .
	box chmod -R a+rX /srv
	"$BOX_TOOL" cut "$BOX"
}

# configuration KIND
configuration() {
	local variant lever allowed=() budget='cpus: 1, policy: yield'
	echo sources:
	((${#VARIANTS[@]})) || echo '  - {directory: /srv/fuzzers}'
	for variant in "${VARIANTS[@]}"; do
		[[ $1-$variant == without-plain-plain ]] || echo "  - {directory: /srv/fuzzers/$variant, variant: $variant}"
	done
	for lever in "${LEVERS[@]}"; do [[ $1 == "without-$lever" ]] || allowed+=("$lever"); done
	((${#allowed[@]} == ${#LEVERS[@]})) || budget+=", levers: [$(IFS=, && echo "${allowed[*]}")]"
	echo "budget: {$budget}"
	[[ $1 != bugs ]] || echo 'defaults: {env: {PLANTED_BUGS: "1"}}'
}

give_mature_corpora() {
	local target
	for target in "${TARGETS[@]}"; do copy_in "${PEER[$target]}/merged/corpus" "$STATE/corpus/$target/live" .; done
	box chown -R --reference="$STATE" "$STATE/corpus"
}

# snapshot NAME PATTERN...: saves those folders of the state as NAME.tar, while engines add and delete files.
# Hard links would change the files' times, which fuzzpipe reads.
snapshot() {
	# shellcheck disable=SC2048,SC2086 # patterns
	(cd "$BOX/upper$STATE" && tar -c --ignore-failed-read ${*:2}) >"$1.tar" 2>/dev/null || (($? == 1))
}

# unpack NAME: into the folder "snapshot".
unpack() {
	rm -rf snapshot && mkdir snapshot
	tar -xf "$1.tar" -C snapshot
}

# follow_coverage KIND: lists "CHECKPOINT CPU-SECONDS" in the file "checkpoints", with a snapshot for each line.
follow_coverage() {
	local checkpoint number=0 last patience=60 ended=
	last=$(last_checkpoint "$1")
	# There the campaigns end by themselves.
	[[ $1 != without-allocation ]] || patience=10
	for checkpoint in "${CHECKPOINTS[@]}"; do
		watch_until "$(DIGITS=0 calc "$PEER_CPU * 1e6 * $checkpoint")" $patience || ended=yes
		[[ ! $ended || $1 == without-allocation ]] || return 1
		[[ $1 != without-* || $ended || $checkpoint == "$last" ]] || continue
		snapshot $((++number)) 'corpus/*/live'
		read_cpu
		echo "$checkpoint $(calc "$cpu / 1e6")" >>checkpoints
		[[ ! $ended && $checkpoint != "$last" ]] || return 0
	done
}

judge_coverage() {
	local checkpoint seconds number=0 target edges
	while read -ru 6 checkpoint seconds; do
		unpack $((++number))
		for target in "${TARGETS[@]}"; do
			mkdir -p "snapshot/corpus/$target/live"
			edges=$(edges_of "$target" "snapshot/corpus/$target/live")
			echo "edges $seconds $target $edges $checkpoint"
		done
	done 6<checkpoints
}

follow_bugs() {
	local budget
	for budget in "${BUG_BUDGETS[@]}"; do
		watch_until $((budget * ${#TARGETS[@]} * 1000000)) 60 || return
		snapshot "$budget" 'campaigns/*/artifacts' findings
	done
}

# judge_bugs DATABASE
judge_bugs() {
	local budget target place
	for budget in "${BUG_BUDGETS[@]}"; do unpack "$budget" && mv snapshot "at-$budget"; done
	for target in "${TARGETS[@]}"; do
		for budget in "${BUG_BUDGETS[@]}"; do
			for place in "findings/$target" $(sqlite3 "$1" "SELECT 'campaigns/' || id FROM campaign WHERE target = '$target'"); do
				[[ ! -d at-$budget/$place ]] || find "at-$budget/$place" -type f -printf "$budget %p\n"
			done
		done | first_finds "$target"
	done
}

# keep_records FOLDER: what tells why a run went as it did.
keep_records() {
	box fuzzctl status >"$1/status" 2>&1 || true
	box campaign-db bugs --json >"$1/bugs.json" || true
	box journalctl -o short-precise --no-hostname >"$1/journal"
	"$BOX_TOOL" cut "$BOX"
	cp "$BOX/upper$STATE"/fuzzpipe.db* "$1"
	(cd "$BOX/upper$STATE" && find campaigns -name 'engine.log*' -exec cp --parents -t "$1" {} +)
}

# ours_run KIND SEED. The seed only numbers the run, since the engines that fuzzpipe starts draw their own.
ours_run() {
	local BOX=$PWD/box folder target began=$SECONDS flags=() measure=coverage stalled=
	folder=$(ours_folder "$1" "$2")
	[[ $1 == cold || $1 == bugs ]] || for target in "${TARGETS[@]}"; do mature_corpus "$target"; done
	claim "$folder" || return 0
	[[ $1 != bugs ]] || measure=bugs
	[[ $1 != without-allocation ]] || flags=(--for "$(((YIELD_SECONDS + 2) / 3))s")

	"$BOX_TOOL" copy "$SCRATCH/installed/box" "$BOX"
	"$BOX_TOOL" up "$BOX" 5>&-
	configuration "$1" | tee "$folder/fuzzpipe.yaml" | configure
	[[ $1 == cold || $1 == bugs ]] || give_mature_corpora
	box fuzzctl targets >"$folder/targets" 2>&1 || die "fuzzpipe refuses the targets: $(<"$folder/targets")"

	watch_begin
	# As a unit, since a command that only enters the box is outside its cgroup.
	box systemd-run -q --remain-after-exit -u start-all fuzzctl start --all "${flags[@]}"
	"follow_$measure" "$1" || stalled=yes
	watch_end >"$folder/result.new"
	keep_records "$folder"
	"$BOX_TOOL" down "$BOX"
	[[ ! $stalled ]] || die "no engine has run for a minute; see $folder"

	"judge_$measure" "$folder/fuzzpipe.db" >>"$folder/result.new"
	[[ $1 != bugs ]] || echo "listed $(wc -l <"$folder/bugs.json")" >>"$folder/result.new"
	hand_in "$folder"
	report_run "$1" "$2" >"$folder/table"
	rm -rf ./*
	echo "  fuzzpipe, $1, run $2: took $((SECONDS - began)) s; see $folder"
}
