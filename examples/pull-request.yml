# A gate for pull requests on GitHub Actions. Put this in .github/workflows/. It builds the fuzzers of the
# change and of its base, fuzzes the change, and fails only for a bug that the base does not have. Put your
# own command in the place of "make fuzzers", which is taken to leave them in out/.
#
# The runner needs fuzzpipe, jq and the project's compilers. It builds and runs the pull request's code, so
# use one that is thrown away after the job.
#
# actionlint passes this file and a test runs its commands, but it has not run on GitHub.
name: Fuzz the change

on: pull_request

permissions:
  contents: read
  security-events: write

jobs:
  fuzz:
    runs-on: [self-hosted, linux]
    timeout-minutes: 60
    env:
      FUZZ_FOR: 10m
    steps:
      - uses: actions/checkout@v5
        with: {path: change, persist-credentials: false}
      - uses: actions/checkout@v5
        with: {path: base, persist-credentials: false, ref: "${{ github.event.pull_request.base.sha }}"}
      - name: Build
        run: |
          make -C base fuzzers
          make -C change fuzzers
      - name: Fuzz
        run: |
          export XDG_STATE_HOME=$RUNNER_TEMP/state
          cd change
          fuzzctl --user run out --baseline ../base/out --for "$FUZZ_FOR"
      - name: Report
        if: ${{ !cancelled() }}
        run: |
          export XDG_STATE_HOME=$RUNNER_TEMP/state
          cd change
          fuzzctl --user bugs --sarif >bugs.sarif
          mkdir -p bugs
          fuzzctl --user bugs --json | jq .id | xargs -I{} fuzzctl --user bug export {} bugs/{}
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        with: {sarif_file: change/bugs.sarif, checkout_path: "${{ github.workspace }}/change"}
      # On a public repository, anyone can download this, with the inputs of the old bugs too.
      - uses: actions/upload-artifact@v7
        if: ${{ failure() }}
        with: {name: bugs, path: change/bugs}
