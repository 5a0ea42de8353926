# The round file of project/, for fuzz-round(1). In a copy of this folder:
#
#     git -C project init -b main && git -C project add . && git -C project commit -m Start
#     fuzz-round all --for 30s round rounds.json
#     fuzz-report -o site rounds.json

project: example
repository: project
ref: main
metadata: make -s out/targets.json
matrix: out/targets.json
build: make -s out/fuzz-$TARGET
fuzzer: out/fuzz-$TARGET
seeds: seeds/$TARGET
minimise: 10s
memory: 512M
targets:
  records:
    engine: aflpp
    engine-args: [-t, 100]
    replayer: out/fuzz-records
