#!/usr/bin/env bats
# The Debian package, and make install from a clone, on a host that has never had fuzzpipe.

load ../lib/box

OLD=1.0 NEW=1.1-1

setup_file() {
	local version
	for version in $OLD $NEW; do
		make -s -C "$TOP" -o all deb BUILD="$BUILD" DEBDIR="$BATS_FILE_TMPDIR" VERSION="$version"
	done
}

teardown() {
	box_down
}

# host_up [--docker]: with the packages in /srv/debs.
host_up() {
	box_boot "$@"
	pace_steady
	copy_in "$BATS_FILE_TMPDIR" /srv/debs .
}

# apt refuses a package whose dependencies are not met, and the box can fetch none.
install_package() {
	box sh -c "DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends -o Dir::State::Lists=/var/empty \
		-o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts=/var/empty install /srv/debs/fuzzpipe_$1_*.deb" </dev/null
}

listening() {
	box ss -Hlntu
}

listens_as_before() {
	local now
	now=$(listening) && same "$now" "$before"
}

# Without the child that an engine forks to start its symboliser.
engines() {
	box ps -ww -eo pid=,ppid=,args= | awk '$3 == "/srv/toys/steady" && /-artifact_prefix/ { parent[$1] = $2 }
		END { for (pid in parent) if (!(parent[pid] in parent)) print pid }' | grep .
}

# Not by executions, of which libFuzzer tells ever more rarely.
goes_on() {
	eventually holds "$1" ".state == \"running\" and .attempt_count == 1 and .cpu_seconds > $(field "$1" '.cpu_seconds // 0')"
}

units() {
	box systemctl list-units --all --plain --no-legend --state=active,activating,deactivating,failed 'fuzz*'
}

has_timer() {
	[[ $(units) == *fuzzpipe-schedules@*.timer* ]]
}

@test "lintian has no error and no warning, and the package holds all that it should" {
	needs lintian
	package=$(echo "$BATS_FILE_TMPDIR"/fuzzpipe_"$OLD"_*.deb)
	lintian --allow-root --fail-on error,warning "$package"

	files=$(dpkg-deb --fsys-tarfile "$package" | tar -t)
	contains "$files" ./usr/lib/systemd/{system,user}/fuzz@.service ./usr/share/polkit-1/rules.d/50-fuzzpipe.rules \
		./usr/share/fuzzpipe/{prometheus/alerts.yml,grafana/fuzzpipe.json} ./usr/share/doc/fuzzpipe/examples/compose/.env.example \
		./usr/share/bash-completion/completions/fuzzctl ./usr/share/zsh/vendor-completions/_fuzzpipe
	for page in "$TOP"/man/*.[1-8]; do contains "$files" "/man${page##*.}/${page##*/}.gz"; done
	for program in "$TOP"/bin/*; do contains "$files" "./usr/libexec/fuzzpipe/${program##*/}"; done
	contains "$files" ./usr/bin/{fuzzctl,campaign-db,fuzzlog2prom}
	same "$(grep -c '^./usr/bin/.' <<<"$files")" 25
	contains "$(dpkg-deb -f "$package" Depends)" libsqlite3-0 libsystemd0 libyaml 'systemd (>= 252)' polkitd bubblewrap
	# apt would install these, and Debian would start them.
	for name in docker prometheus; do never_prints $name dpkg-deb -f "$package" Depends Recommends; done
}

@test "installing opens no port, upgrading leaves campaigns running, and removing stops all and keeps the data" {
	host_up --docker
	before=$(listening)
	install_package $OLD
	listens_as_before
	box_not systemctl -q is-enabled fuzzpipe-api.socket
	prints_nothing box ls -A /etc/fuzzpipe
	prints_nothing box systemctl list-units --plain --no-legend --failed 'fuzz*'

	pace_compose
	build_image roundtrip
	configure <<-END
		sources: [{directory: /srv/toys}, {compose: /srv/compose/docker-compose.yml}]
		defaults: {cpus: 0.5}
		budget: {cpus: 1, helpers: 0}
		schedules: [{target: leak, when: "0 2 29 2 *"}]
	END
	box systemctl start fuzz@steady
	box systemctl start fuzz@roundtrip
	eventually holds steady '.executions > 0'
	eventually holds roundtrip '.executions > 0'
	box systemctl start fuzz@hang
	box systemctl -q enable --now fuzzpipe-api.socket
	eventually has_timer
	running="$(engines) $(containers --filter status=running)"
	budgetd=$(unit_property fuzzpipe-budget.service MainPID)

	install_package $NEW
	same "$(box dpkg-query -W fuzzpipe)" "fuzzpipe	$NEW"
	goes_on steady
	goes_on roundtrip
	same "$(engines) $(containers --filter status=running)" "$running"
	holds hang '.state == "queued"'
	[[ $(unit_property fuzzpipe-budget.service MainPID) != "$budgetd" ]]
	has_timer

	box dpkg --remove fuzzpipe
	eventually prints_nothing units
	prints_nothing leftovers
	listens_as_before
	prints_nothing box find /etc/systemd /run/systemd/generator /usr/bin /usr/libexec /usr/lib/systemd -name 'fuzz*'
	box dpkg --purge fuzzpipe
	box test -s /etc/fuzzpipe/fuzzpipe.yaml
	[[ -n $(box ls "$STATE/corpus/steady/live") ]]

	install_package $NEW
	same "$(box campaign-db list --json | jq -r .exit_reason | xargs)" 'stopped stopped stopped'
}

@test "an upgrade keeps the administrator's choices, and it and a removal reach a user's units too" {
	host_up
	install_package $OLD
	box useradd -m una
	as una mkdir -p .config/fuzzpipe
	as una tee .config/fuzzpipe/fuzzpipe.yaml <<<'sources: [{directory: /srv/toys}]'
	box loginctl enable-linger una
	eventually as una systemctl --user is-active -q default.target
	as una systemctl --user start fuzz@steady
	eventually engines
	running=$(engines)
	budgetd=$(box pgrep -u una -x budgetd)

	box gpasswd -d fuzzpipe docker
	box systemctl mask fuzzpipe-api.service fuzzpipe-coverage.timer
	configure <<<'sources: ['
	install_package $NEW
	same "$(box id -nG fuzzpipe)" fuzzpipe
	same "$(engines)" "$running"
	[[ $(box pgrep -u una -x budgetd) -gt $budgetd ]]

	box dpkg --remove fuzzpipe
	box_not pgrep -f '^/srv/toys/steady.*-artifact_prefix'
	prints_nothing as una systemctl --user list-units --plain --no-legend --state=active 'fuzz@*' 'fuzzlog@*' 'fuzzpipe-*'
	same "$(as una sqlite3 .local/state/fuzzpipe/fuzzpipe.db 'SELECT exit_reason FROM campaign')" stopped
}

@test "make install from a clone of a git URL gives the same files, and a host that is ready" {
	host_up
	# What git would carry of this tree. The programs are those already built, since a build takes minutes.
	copy_in "$TOP" /srv/origin --exclude=./.git --exclude=./build .
	box sh -ec 'cd /srv/origin; git init -q; git add -A; git -c user.name=t -c user.email=t@example.org commit -qm all'
	box git clone -q file:///srv/origin /root/fuzzpipe
	copy_in "$BUILD" /root/fuzzpipe/build bin libfuzzwatch.a
	before=$(listening)
	box make -s -C /root/fuzzpipe -o all install PREFIX=/opt/fuzzpipe DESTDIR=/var/tmp/staged
	same "$(box find /var/tmp/staged ! -type d -printf '%f\n' | sort)" \
		"$(dpkg-deb --fsys-tarfile "$BATS_FILE_TMPDIR"/fuzzpipe_"$OLD"_*.deb | tar -t |
			grep -vE '/$|/(changelog.gz|copyright|prepare-host|overrides/fuzzpipe)$' | sed 's|.*/||; s/\.gz$//' | sort)"

	box make -s -C /root/fuzzpipe -o all install
	box rm -r /root/fuzzpipe /srv/origin
	listens_as_before
	configure <<<'sources: [{directory: /srv/toys}]'
	box systemctl start fuzz@steady
	goes_on steady
}
