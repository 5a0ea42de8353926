#!/usr/bin/env bats
# How far the system's units are confined.

load ../lib/box

setup() {
	box_up
}

teardown() {
	box_down
}

@test "systemd-analyze security gives no service more than 3.0, but those that run or build targets and say so" {
	local excepted=' fuzz@ fuzzpipe-bisect fuzzpipe-coverage fuzzpipe-minimise fuzzpipe-triage fuzzpipe-update@ ' files file name score
	mapfile -t files < <(box find /usr/local/lib/systemd/system -maxdepth 1 -name '*.service')
	same "${#files[@]}" "$(find "$TOP/units/systemd" -name '*.service.in' | wc -l)"

	for file in "${files[@]}"; do
		name=$(basename "$file" .service)
		score=$(box systemd-analyze security "${name/%@/@any}.service" | sed -n 's/.*Overall exposure level.*: \([0-9]*\.[0-9]\) .*/\1/p')
		echo "$name: $score"
		[[ -n $score ]]
		if [[ $excepted == *" $name "* ]]; then
			box grep -qE '^# .*(runs|builds) targets' "$file"
		else
			((10#${score/./} <= 30))
		fi
	done
}
