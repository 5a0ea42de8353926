# A differential fuzzer, with a service for each target. Nothing here knows of fuzzpipe:
#
#     make && docker compose up --build script
#
# The corpus and the crashes of a target stay in ./docker/TARGET.
services:
  script:
    build:
      context: .
      tags:
        - fuzzpipe-example:script
      args:
        CXXFLAGS: "-DALPHA -DBETA -DGAMMA -DREFERENCE -DTALLY_LITE"
        FUZZ: script
    env_file: .env
    environment:
      MODULES: ${MODULES:-}
    volumes:
      - ./docker:/app/data

  address_parse:
    build:
      context: .
      tags:
        - fuzzpipe-example:address_parse
      args:
        CXXFLAGS: "-DALPHA -DBETA -DGAMMA -DREFERENCE -DTALLY_LITE"
        FUZZ: address_parse
    env_file: .env
    environment:
      MODULES: ${MODULES:-}
      LIBFUZZ_DETECT_LEAKS: 0
      ASAN_OPTIONS: detect_leaks=0
    volumes:
      - ./docker:/app/data

  # Runs until you make it fail: printf 'open sesame' >docker/roundtrip/hint
  roundtrip:
    build:
      context: .
      tags:
        - fuzzpipe-example:roundtrip
      args:
        CXXFLAGS: "-DALPHA -DBETA -DGAMMA -DREFERENCE -DTALLY_LITE"
        FUZZ: roundtrip
    env_file: .env
    environment:
      MODULES: ${MODULES:-}
    volumes:
      - ./docker:/app/data

  # Infrastructure, and so no target.
  prometheus:
    image: prom/prometheus
    profiles:
      - monitoring
    ports:
      - 127.0.0.1:9090:9090
