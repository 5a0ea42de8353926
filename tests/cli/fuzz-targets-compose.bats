#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The source "compose".

load ../lib/common
load ../lib/targets

# services LINE...: a project whose services start on line 2, and a source for it.
services() {
	write compose.yaml services: "${@/#/  }"
	write fuzzpipe.yaml 'sources: [{compose: compose.yaml}]'
}

# Reads a copy of Every.Feature as tests/data/compose/record had Compose read it.
agrees_with_compose() {
	env -i ASAN_OPTIONS="$ASAN_OPTIONS" HOME=/home/someone FROM_CALLER=caller IN_BOTH=caller EMPTY= \
		"$BUILD/bin/fuzz-targets" --json --compose Every.Feature/compose.yaml >targets
	jq -S --arg dir "$PWD/Every.Feature" '
		{name, image, build_args, command, entrypoint, environment, user, working_dir, mounts, options}
		| .options |= sort | walk(if type == "string" then split($dir) | join("/PROJECT") else . end)' targets >ours
	jq -S -f "$DATA/compose/from-compose.jq" "$DATA/compose/config.json" >theirs
	same "$(jq -s 'map(select(.problem | not)) | length' targets)" 16
	diff -u theirs ours
}

@test "a project with every feature reads as docker compose config has it" {
	cp -r "$DATA/compose/Every.Feature" .
	agrees_with_compose
}

@test "it reads the same with CRLF and byte-order marks" {
	cp -r "$DATA/compose/Every.Feature" .
	find Every.Feature -type f -exec sed -i 's/$/\r/; 1s/^/\xef\xbb\xbf/' {} +
	agrees_with_compose
}

@test "no-break spaces around a variable's name are spaces" {
	services 'a: {image: a, env_file: e}'
	write e $'\xc2\xa0A\xc2\xa0=\xc2\xa01'
	same "$(field a .environment)" '{"A":"1"}'
}

@test "a folder is searched as by Compose, and a file of another name is read alone" {
	write p/docker-compose.yml 'services: {a: {image: a}}'
	write p/docker-compose.override.yml 'services: {b: {image: b}}'
	write p/extra.yml 'services: {c: {image: c}}'
	same "$(names --compose p)" "a b"
	same "$(names --compose p/extra.yml)" c
	write p/.env COMPOSE_FILE=docker-compose.yml:extra.yml
	same "$(names --compose p)" "a c"
	refused "has no compose.yaml" -- --compose home
}

@test "the project's name comes from COMPOSE_PROJECT_NAME, name: or the folder" {
	write _My.Fuzz/compose.yaml 'services: {a: {build: .}}'
	write fuzzpipe.yaml 'sources: [{compose: _My.Fuzz}]'
	same "$(field a .image)" myfuzz-a
	echo 'name: given' >>_My.Fuzz/compose.yaml
	same "$(field a .image)" given-a
	write _My.Fuzz/.env COMPOSE_PROJECT_NAME=variable
	same "$(field a .image)" variable-a
}

@test "infrastructure is never a target, even if it is included or broken" {
	services 'metrics: {image: "registry.example:5000/prom/prometheus:v2@sha256:00"}' \
		'grafana: {build: ., environment: ["P=${PASSWORD:?}"]}' \
		'alerts: {image: prom/alertmanager}' 'db: {image: "postgres:16"}' 'node: {image: prom/node-exporter}' \
		'redis: {build: .}' 'nginx: {image: oss-fuzz/nginx}' 'prometheus-fuzzer: {build: .}'
	write fuzzpipe.yaml 'sources: [{compose: ., include: ["*", metrics]}]'
	same "$(names)" "nginx prometheus-fuzzer redis"
	refused "compose.yaml:2: the service is infrastructure" -- metrics
}

@test "a server is a target only if the configuration names it" {
	services 'api: {build: ., ports: ["8000:8000"]}' 'debugged: {build: {args: {FUZZ: a}}, ports: ["1234"]}'
	same "$(names)" debugged
	refused "publishes ports" -- api
	echo 'targets: {api: }' >>fuzzpipe.yaml
	same "$(names)" "api debugged"
}

@test "a service with profiles is listed if one is active, and found by name in any case" {
	services 'always: {image: a}' 'nightly: {image: a, profiles: [night]}' 'weekly: {image: a, profiles: [week]}'
	same "$(names)" always
	same "$(field weekly .image)" a
	same "$(COMPOSE_PROFILES='*' names)" "always nightly weekly"
	write fuzzpipe.yaml 'sources: [{compose: ., profiles: night}]'
	same "$(COMPOSE_PROFILES=week names)" "always nightly"
}

@test "a service's variables lie over defaults: and under the target's" {
	services 'a: {image: a, environment: [B=service, C=service]}'
	printf '%s\n' 'defaults: {env: {A: default, B: default}}' 'targets: {a: {env: {C: own}, artifacts: /out/}}' >>fuzzpipe.yaml
	same "$(field a '.environment | [.A, .B, .C]')" '["default","service","own"]'
	same "$(field a .artifacts)" /out
}

@test "host-path is the project's folder for the daemon, or a map" {
	services 'a: {image: a}'
	write fuzzpipe.yaml 'sources: [{compose: ., host-path: /host/project}]'
	same "$(field a .host_paths)" "[{\"path\":\"$PWD\",\"host_path\":\"/host/project\"}]"
	write fuzzpipe.yaml 'sources: [{compose: ., host-path: {/data: /host/data}}]'
	same "$(field a .host_paths)" '[{"path":"/data","host_path":"/host/data"}]'
}

@test "a broken service says where and why, and hides no other" {
	local service expected
	while IFS='|' read -r service expected; do
		services 'good: {image: a}' "bad: $service"
		refused "compose.yaml:3: " "$expected" -- bad
		same "$(fuzz-targets --json | jq -cs 'map([.name, has("problem")])')" '[["bad",true],["good",false]]'
	done <<-'END'
		|neither image: nor build:
		words|a service must be a map
		{image: --privileged}|is no image's name
		{image: a, enviroment: []}|the nearest is 'environment'
		{image: "${UNSET_TAG:?pick a tag}"}|UNSET_TAG is required: pick a tag
		{image: "${TAG"}|never closed
		{image: "${TAG/a/b}"}|write it like ${NAME}
		{image: a, env_file: .env}|.env does not exist; create it
		{image: a, env_file: [{path: a, format: json}]}|no format 'json'
		{image: a, command: "a 'b"}|open quote
		{image: a, volumes: ["data:/data"]}|the volume 'data' is not defined
		{image: a, volumes: ["./data:data"]}|no absolute path
		{image: a, volumes: [{type: image, source: a, target: /a}]}|not supported
		{image: a, init: maybe}|neither true nor false
		{image: a, profiles: night}|profiles must be a list
		{extends: bad}|goes in a circle
		{extends: nobody}|has no service 'nobody'
		{extends: {file: gone.yaml, service: a}}|gone.yaml does not exist
	END
}

@test "a broken project says where and why" {
	local text expected
	services 'a: {image: a}'
	while IFS='|' read -r text expected; do
		write compose.yaml "$text"
		refused "$PWD/compose.yaml" "$expected"
	done <<-'END'
		# nothing|is empty
		service: {}|the nearest is 'services'
		services: [a]|services must be a map
		services: {a: {image: a}, a: {image: b}}|given twice
		services: {a: {image: a}|broken YAML
		include: [gone.yaml]|gone.yaml does not exist
		include: [compose.yaml]|include itself
		include: ["oci://registry.example/project"]|only local files
	END
	rm compose.yaml
	refused "fuzzpipe.yaml:1: $PWD/compose.yaml does not exist"
}

@test "what a campaign will lack is a warning" {
	services 'a: {image: a, secrets: [s], command: a && b, environment: ["A=${UNSET_ONE}"]}'
	run -0 --separate-stderr fuzz-targets
	contains "$stderr" "compose.yaml:2: a campaign runs without secrets:" "command ends at '&'" "UNSET_ONE is not set"
}

@test "no message quotes a variable's value" {
	local text
	services 'a: {image: a, env_file: secrets}'
	for text in 'TOKEN="hunter2' 'TOKEN hunter2' 'TOKEN=${hunter2' 'hunter2!'; do
		write secrets A=1 "$text"
		refused "$PWD/secrets:2: " -- a
		lacks "$stderr" hunter2
	done
	write secrets 'TOKEN=pa$hunter2'
	run -0 fuzz-targets
	contains "$output" "secrets:1: a variable is not set"
	lacks "$output" hunter2
	for text in 'TOKEN=hunter2' '[{TOKEN: hunter2}]' '{TOKEN=hunter2}' '["=hunter2"]'; do
		services "a: {image: a, environment: $text}"
		refused "compose.yaml:2: " -- a
		lacks "$stderr" hunter2
	done
}

@test "variables, includes and extends cannot multiply without bound" {
	services 'a: {image: a}'
	echo V0=xxxxxxxx >.env
	for i in {1..40}; do echo "V$i=\$V$((i - 1))\$V$((i - 1))"; done >>.env
	refused ".env:16: a value grows beyond 128 KiB"
	rm .env

	for i in {0..29}; do write "$i.yaml" "include: [$((i + 1)).yaml, $((i + 1)).yaml]"; done
	write 30.yaml 'services: {a: {image: a}}'
	refused "more than 256 files" -- --compose 0.yaml

	local loop='services: {a: {image: a, extends: {file: compose.yaml, service: a}}}'
	write compose.yaml "$loop" --- "$loop"
	refused "goes in a circle" -- a
}
