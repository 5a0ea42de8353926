# Every way of saying something that fuzz-targets must read as Compose does.
include:
  - lib/compose.yaml
  - path: [other/first.yaml, other/second.yaml]
    project_directory: base
    env_file: env/other.env

x-first: &first
  user: "1000:1000"
  working_dir: /first
  environment: &variables
    FROM_ANCHOR: anchor
    SHADOWED: anchor
x-second: &second
  working_dir: /second
  image: second:latest

services:
  anchors:
    <<: [*first, *second]
    environment:
      SHADOWED: own
      <<: *variables

  interpolation:
    image: ${REGISTRY:-local}/fuzz:${TAG}
    environment:
      BARE: $TAG-$FROM_CALLER
      CALLER_WINS: ${IN_BOTH}
      DEFAULTS: ${EMPTY:-a}|${EMPTY-b}|${UNSET:-c}|${UNSET-d}
      ALTERNATIVES: ${EMPTY:+a}|${EMPTY+b}|${UNSET+c}|${TAG:+d}
      REQUIRED: ${TAG:?no tag}|${EMPTY?not set}
      NESTED: ${UNSET:-${ALSO_UNSET:-${TAG}}}
      LAZY: ${TAG:-${UNSET?never looked at}}
      BRACES: '${UNSET:-{"a":1}} ${TAG}'
      DOLLARS: $$TAG $${TAG} $ $1 5$
      MISSING: "[${UNSET}]"
      DERIVED: $DERIVED
      PROJECT: ${COMPOSE_PROJECT_NAME}
      $KEY: keys are not expanded

  scalars:
    image: scalars
    environment:
      ZERO: 0
      NEGATIVE: -1
      HEX: 0x10
      OCTAL: 010
      BINARY: 0b11
      GROUPED: 1_000
      FRACTION: 1.50
      EXPONENT: 1e3
      LARGE: 2500000.0
      SMALL: 0.00001
      TRUTH: True
      WORD: yes
      VERSION: 1.2.3
      QUOTED: "010"
      BLANK: ""
      FROM_CALLER:
      UNSET: ~
      FOLDED: >
        two
        lines

  env-files:
    image: env-files
    env_file:
      - env/syntax.env
      - path: env/later.env
      - {path: env/missing.env, required: false}
      - {path: env/raw.env, format: raw}
    environment:
      - BEATEN=
      - SERVICE=own=value
      - FROM_CALLER
      - REMOVED

  built:
    build: .
    env_file: env/later.env

  tagged:
    build:
      context: .
      tags: ["fuzz:${TAG}", fuzz:latest]
      args: [FUZZ=tagged, FROM_CALLER, UNSET]
    entrypoint: /bin/sh -c 'exec "$$0" "$$@"'
    command: /app/fuzzer -dict="a b" c\ d

  child:
    extends: {file: base/services.yaml, service: parent}
    build:
      args: {FUZZ: child}
    cap_add: [SYS_PTRACE, SYS_NICE]
    command: [child]
    environment: {LEVEL: child}
    extra_hosts: ["one.invalid=127.0.0.2"]
    volumes: ["./mine:/data"]

  grand.child:
    extends: child
    entrypoint: ""
    environment: [LEVEL=grandchild]
    volumes: !reset []

  volumes:
    image: volumes
    volumes:
      - ./docker:/app/data/
      - ./a/../b:/b:ro,z
      - /srv/seeds:/seeds:rw
      - ~/corpus:/corpus
      - cache:/cache
      - renamed:/renamed:ro
      - outside:/outside
      - /anonymous
      - {type: bind, source: long, target: /long, read_only: true}
      - {type: bind, source: ./there, target: /there, bind: {create_host_path: false}}
      - {type: volume, source: from-lib, target: /lib-data}
      - {type: tmpfs, target: /scratch}

  options:
    image: options
    devices: ["/dev/zero:/dev/a:r", {source: /dev/full, target: /dev/b, permissions: rw}]
    dns: 127.0.0.53
    hostname: box
    init: ${UNSET:-true}
    read_only: true
    security_opt: [seccomp:unconfined]
    shm_size: 1073741824
    sysctls: [kernel.msgmax=8192]
    tmpfs: /run
    ulimits: {core: 512, nofile: {soft: 1024, hard: 4096}}
    restart: always
    x-note: ignored

  overridden:
    image: before
    user: nobody
    working_dir: /kept
    command: [before]
    entrypoint: [before]
    cap_add: [SYS_PTRACE]
    env_file: env/later.env
    environment: {KEPT: "1", CHANGED: before, DROPPED: "1", LATER: own}
    volumes: ["./before:/before"]

  removed:
    image: removed

  amended:
    environment: {AMENDED: here}

  profile-on:
    image: on-demand
    profiles: [weekly, nightly]

  profile-off:
    image: on-demand
    profiles: [debug]

  prometheus:
    image: prom/prometheus:v2.53.0
  grafana:
    build: ./grafana
  db:
    image: postgres:16

volumes:
  cache:
  renamed: {name: "cache-${TAG}"}
  outside: {external: true}
