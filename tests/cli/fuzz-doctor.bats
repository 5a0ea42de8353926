#!/usr/bin/env bats
# fuzzctl doctor. Each test names its checks, so that none asks this machine's systemd, Docker or node_exporter;
# those are in tests/system/onboarding.bats. The kernel's faults are mounts in a private namespace.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; scripts for other shells

load ../lib/common
load ../lib/doctor

setup() {
	enter_scratch
	cd -P . || return
	export FUZZPIPE_CONFIG=$PWD/fuzzpipe.yaml
	configure "targets: {t: {command: [$EXAMPLES/toys/steady]}}"
}

configure() {
	printf '%s\n' 'state: state' 'docker: ./no-docker' "$@" >"$FUZZPIPE_CONFIG"
}

# given FILE=TEXT... COMMAND...: each of those files reads so, in a directory that holds nothing else.
given() {
	unshare -m bash -ec 'while [[ $1 == /*=* ]]; do
		file=${1%%=*}
		for top in /proc/sys/kernel /proc/sys/user /proc/sys/fs /sys/fs/cgroup /run /var/lib/systemd; do
			[[ $file != $top/* || -e $top/.ours ]] || { mount -t tmpfs none $top && touch $top/.ours; }
		done
		mkdir -p "${file%/*}" && echo "${1#*=}" >"$file" && shift
	done; exec "$@"' - "$@"
}

# Makes the configuration the one that the user's units read.
as_user_units() {
	mkdir -p "$HOME/.config/fuzzpipe"
	mv fuzzpipe.yaml "$HOME/.config/fuzzpipe"
	unset FUZZPIPE_CONFIG
	booted=/run/systemd/system/mark=
}

@test "the report has a line for each finding and each cure, and nothing is made" {
	configure 'textfile: deep/metrics' 'disk: {reserve: 1000T}' "sources: [{directory: $EXAMPLES/toys}]"
	before=$(find . | sort)
	run -1 fuzzctl doctor configuration access targets state textfile disk sandbox systemd host-paths
	[[ $output =~ failed\ +disk\ +[^$'\n']*$'\n'\ +cure:\ +free\ some ]]
	[[ ${lines[-1]} == '1 failure, '* ]]
	same "$(find . | sort)" "$before"
	run -2 fuzzctl doctor dokcer
	contains "$output" "the nearest is 'docker'"
}

@test "configuration and targets" {
	finds 0 ok 'is valid' '1 found' -- fuzzctl doctor configuration targets
	configure 'sorces: []'
	finds 1 failed fuzzpipe.yaml:3 sources -- fuzzctl doctor disk
	configure 'targets: {t: {command: [./gone]}}'
	finds 1 failed 'gone does not exist' 'build it' -- fuzzctl doctor targets
	configure "targets: {t: {command: [$EXAMPLES/toys/steady], cpus: 3}}" 'budget: {cpus: 2}'
	finds 1 failed budget -- fuzzctl doctor targets
	configure "targets: {t: {command: [$EXAMPLES/toys/steady], corpus: fuzzpipe.yaml/c}}"
	finds 1 failed 'cannot write in' corpus: -- fuzzctl doctor targets

	configure "sources: [{directory: gone}, {directory: $EXAMPLES/toys}]"
	finds 1 failed 'gone does not exist' -- fuzzctl doctor targets
	finds 0 ok llvm-symbolizer -- fuzzctl doctor symboliser

	unset FUZZPIPE_CONFIG
	finds 0 warning 'does not exist' 'no targets' 'fuzzctl init' -- fuzzctl doctor --user configuration targets
}

@test "LIBFUZZ_RUNS, and a missing docker command" {
	mkdir project
	cp "$EXAMPLES"/compose/{docker-compose.yml,.env} project
	finds 0 skipped -- fuzzctl doctor docker
	configure 'sources: [{compose: project}]'
	finds 1 failed 'install Docker' -- fuzzctl doctor docker
	finds 0 ok -- fuzzctl doctor run-limit
	echo LIBFUZZ_RUNS=1000 >>project/.env
	finds 1 failed LIBFUZZ_RUNS=1000 "$PWD/project/.env" -- fuzzctl doctor run-limit
	same "${#lines[@]}" 1
	echo LIBFUZZ_RUNS=900000000 >>project/.env
	finds 0 warning -- fuzzctl doctor run-limit
	echo LIBFUZZ_RUNS=-1 >>project/.env
	finds 0 ok -- fuzzctl doctor run-limit
}

@test "state, textfile and disk" {
	needs root unshare
	configure 'textfile: metrics' 'disk: {reserve: 8M, log: 1M}'
	mkdir state metrics
	on() { unshare -m sh -c 'mount -t tmpfs -o "$0" none state && mount --bind state metrics && exec "$@"' "$@"; }
	finds 0 ok -- on size=64M fuzzctl doctor state textfile disk
	finds 0 warning '9.0M is free' -- on size=9M fuzzctl doctor disk
	finds 1 failed '4.0M is free' disk.reserve -- on size=4M fuzzctl doctor disk
	finds 1 failed 'Read-only' 'set state:' -- on ro fuzzctl doctor state
	finds 0 warning 'cannot write metrics' -- on ro fuzzctl doctor textfile
}

@test "core_pattern matters only to AFL++" {
	needs root unshare afl-fuzz
	piped='/proc/sys/kernel/core_pattern=|/usr/share/apport/apport'
	unset AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES
	finds 0 skipped -- given "$piped" fuzzctl doctor aflpp
	configure 'targets: {t: {command: [/bin/true], engine: aflpp}}'
	finds 1 failed kernel.core_pattern=core -- given "$piped" fuzzctl doctor aflpp
	finds 0 ok -- given /proc/sys/kernel/core_pattern=core fuzzctl doctor aflpp
	configure 'targets: {t: {command: [/bin/true], engine: aflpp, engine-path: nowhere}}'
	finds 1 failed 'install afl++' -- fuzzctl doctor aflpp
}

@test "the symboliser is looked for as a sanitizer does, and the sandbox is tried" {
	finds 0 ok 'llvm-symbolizer runs' 'bwrap can' -- fuzzctl doctor symboliser sandbox
	bare=(env PATH=/nowhere "$BUILD/bin/fuzzctl" doctor)
	finds 0 warning 'install llvm' -- "${bare[@]}" symboliser
	finds 0 warning 'install bubblewrap' -- "${bare[@]}" sandbox

	ln -s "$EXAMPLES/toys/steady" "$(command -v llvm-symbolizer)" .
	configure 'targets: {t: {command: [./steady], sandbox: false}}'
	finds 0 ok "$PWD/llvm-symbolizer" -- "${bare[@]}" symboliser sandbox
	configure 'targets: {t: {command: [./steady], env: {ASAN_SYMBOLIZER_PATH: /gone}}}'
	finds 0 warning '/gone does not run' -- fuzzctl doctor symboliser
}

@test "apport is put out of the way for good" {
	needs root unshare afl-fuzz
	unset AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES
	configure 'targets: {t: {command: [/bin/true], engine: aflpp}}'
	pattern=/proc/sys/kernel/core_pattern
	finds 1 failed 'run: systemctl mask --now apport.service && echo kernel.core_pattern=core' -- \
		given "$pattern=|/usr/share/apport/apport -p%p -- %E" fuzzctl doctor aflpp
	finds 1 failed 'run: echo kernel.core_pattern=core' -- given "$pattern=|/lib/systemd/systemd-coredump %P" fuzzctl doctor aflpp
}

# fake_bwrap: the script on standard input stands in for bwrap, which it may call as $bwrap.
fake_bwrap() {
	mkdir -p path
	{ printf '#!/bin/bash\nbwrap=%s\n' "$(PATH=${PATH#"$PWD/path:"} command -v bwrap)" && cat; } >path/bwrap
	chmod +x path/bwrap
	PATH=$PWD/path:${PATH#"$PWD/path:"}
}

@test "each setting that forbids the sandbox has its own cure, and none is to do without" {
	needs root unshare bwrap
	fake_bwrap <<<'echo "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted" >&2; exit 1'
	restricted=/proc/sys/kernel/apparmor_restrict_unprivileged_userns
	finds 0 warning RTM_NEWADDR 'apt-get install apparmor-profiles' 'extra-profiles/bwrap-userns-restrict' \
		'apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict' -- given $restricted=1 fuzzctl doctor sandbox
	lacks "$output" 'sandbox: false'
	finds 0 warning kernel.unprivileged_userns_clone=1 -- given /proc/sys/kernel/unprivileged_userns_clone=0 fuzzctl doctor sandbox
	finds 0 warning user.max_user_namespaces=10000 -- given /proc/sys/user/max_user_namespaces=0 fuzzctl doctor sandbox
	finds 0 warning 'allow user namespaces' -- given $restricted=0 fuzzctl doctor sandbox
	lacks "$output" 'sandbox: false'

	configure 'targets: {t: {command: [./not/built/yet]}}'
	finds 0 warning apparmor_parser -- given $restricted=1 fuzzctl doctor sandbox
	rm path/bwrap
	finds 0 ok -- fuzzctl doctor sandbox
}

@test "a sandbox that starts is not enough: a write must work in it, and arrive" {
	needs bwrap
	fake_bwrap <<<'exec $bwrap "${@/#--bind/--ro-bind}"'
	finds 0 warning 'the sandbox of t does not work' 'Read-only file system' -- fuzzctl doctor sandbox
	fake_bwrap <<-'END'
		words=()
		for word; do
			[[ $word != */artifacts ]] || artifacts=$word
			[[ $word != -- ]] || words+=(--tmpfs "$artifacts")
			words+=("$word")
		done
		exec $bwrap "${words[@]}"
	END
	finds 0 warning 'does not reach' -- fuzzctl doctor sandbox
}

@test "coverage is tried in the sandbox, as a measurement does it" {
	needs bwrap
	fake_bwrap <<<'[[ $* != *--proc* ]] && exec $bwrap "$@"'
	finds 0 ok -- fuzzctl doctor ptrace
	fake_bwrap <<<'exec $bwrap "${@/#--proc/--tmpfs}"'
	finds 0 warning 'coverage cannot be measured in the sandbox' /mem 'mount /proc' -- fuzzctl doctor ptrace
}

@test "a ban on ptrace fails only a target that looks for leaks" {
	needs root unshare strace
	scope=/proc/sys/kernel/yama/ptrace_scope
	finds 0 ok -- given $scope=1 fuzzctl doctor ptrace
	finds 1 failed LeakSanitizer ptrace_scope=1 'sysctl --system' -- given $scope=2 fuzzctl doctor ptrace
	finds 1 failed reboot -- given $scope=3 fuzzctl doctor ptrace
	finds 1 failed debugger -- env ASAN_OPTIONS=detect_leaks=0 strace -f -o /dev/null fuzzctl doctor ptrace
	configure "targets: {t: {command: [$EXAMPLES/toys/steady], env: {ASAN_OPTIONS: detect_leaks=0}}}"
	finds 0 warning coverage -- given $scope=2 fuzzctl doctor ptrace
}

@test "inotify's limits" {
	needs root unshare
	limit=/proc/sys/fs/inotify/max_user
	finds 0 ok -- given ${limit}_instances=128 ${limit}_watches=8192 fuzzctl doctor inotify
	finds 0 warning 'max_user_instances is 4' instances=1024 -- given ${limit}_instances=4 fuzzctl doctor inotify
	finds 0 warning 'max_user_watches is 2' -- given ${limit}_watches=2 fuzzctl doctor inotify
}

@test "controllers, their delegation, and lingering" {
	needs root unshare
	finds 0 skipped -- fuzzctl doctor cgroups lingering
	as_user_units
	all='/sys/fs/cgroup/cgroup.controllers=cpuset cpu io memory pids'
	mine=/sys/fs/cgroup/user.slice/user-0.slice/user@0.service/cgroup.controllers
	cgroups=(fuzzctl doctor --user cgroups)
	finds 0 ok unified -- given "$booted" "$all" "$mine=cpu memory pids" "${cgroups[@]}"
	finds 0 warning 'to you: cpu' Delegate= -- given "$booted" "$all" "$mine=cpuset memory pids" "${cgroups[@]}"
	finds 0 warning 'controllers: memory' cgroup_enable -- given "$booted" "${all/ memory/}" "${cgroups[@]}"
	finds 0 warning hybrid unified_cgroup_hierarchy=1 -- given "$booted" \
		/sys/fs/cgroup/{cpu/cpu.cfs_quota_us,memory/memory.limit_in_bytes,pids/cgroup.procs}= "${cgroups[@]}"

	finds 0 warning 'loginctl enable-linger root' -- given "$booted" /var/lib/systemd/linger/other= fuzzctl doctor --user lingering
	finds 0 ok -- given "$booted" /var/lib/systemd/linger/root= fuzzctl doctor --user lingering
	finds 0 warning 'systemd does not run' 'fuzzctl run' -- given /run/nothing= fuzzctl doctor --user systemd
}
