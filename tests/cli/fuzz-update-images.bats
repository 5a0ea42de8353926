#!/usr/bin/env bats
# Docker's containerd store, which the Docker of the system tests is too old to have.

load ../lib/campaign

@test "a build that changes nothing is no new build, where attestations count into an image's id" {
	campaign_setup
	mkdir project
	echo 'services: {s: {build: ., entrypoint: [/fuzzer, -artifact_prefix=/crash/]}}' >project/compose.yaml
	# As buildx does: each build has a new attestation, unless that variable is true.
	executable docker <<-END
		case "\$*" in
		'compose '*' build '*) echo built >>$PWD/builds
			if [[ \${BUILDX_NO_DEFAULT_ATTESTATIONS-} == 1 ]]; then echo 0; else wc -l <$PWD/builds; fi >$PWD/id ;;
		'image inspect '*) [[ -e $PWD/id ]] || { echo 'Error: No such image' >&2 && exit 1; }
			echo "[{\"Id\": \"sha256:\$(<$PWD/id)\", \"Config\": {}}]" ;;
		esac
	END
	configure <<<$'docker: ./docker\nsources: [{compose: project}]'
	fuzz-update s
	fuzz-update s
	same "$(wc -l <builds) $(fuzz-update --list --json | wc -l)" '2 1'
}
