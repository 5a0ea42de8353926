# `make examples` copies this file to build/examples/, beside what it names. Try it with
#
#     fuzz-targets --config build/examples/fuzzpipe.yaml
#
# Every key is optional, and relative paths start at this file.

sources:
  # Fuzzer binaries as OSS-Fuzz lays them out, each with its dictionary, options and seeds.
  - directory: toys
  # Each service that fuzzes is a target. Its image comes from `docker compose build`.
  - compose: compose/docker-compose.yml

# For every target that does not say otherwise.
defaults:
  cpus: 1
  memory: 2G
  retries: 3
