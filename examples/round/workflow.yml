# Rounds on GitHub Actions. Put this in .github/workflows/ of a repository that has round.yaml at its
# top, and set its Pages to deploy from Actions. The runners need fuzzpipe, git, jq and the project's
# compilers. They keep the corpora in their fuzzpipe state, or under the variable CORPUS_ROOT if
# several share a disk. A round builds its ref on them, so start one only for a ref that you trust.
# Set the variable RUNNERS to their number, if there are several.
#
# actionlint passes this file and a test runs its commands, but it has not run on GitHub.
name: Fuzz

on:
  schedule:
    - cron: "17 */6 * * *"
  workflow_dispatch:
    inputs:
      ref:
        description: Branch, tag or commit; empty for the one in round.yaml
        type: string
      duration:
        description: Time for each target, like 30m; empty for the one in round.yaml, or 2h
        type: string

concurrency:
  group: fuzz-round
  cancel-in-progress: false

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  plan:
    runs-on: [self-hosted, linux]
    outputs:
      targets: ${{ steps.plan.outputs.targets }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Inputs reach the shell only as variables, so that none can become a command.
      - id: plan
        env:
          REF: ${{ inputs.ref }}
          DURATION: ${{ inputs.duration }}
          RUNNERS: ${{ vars.RUNNERS }}
        run: |
          fuzz-round plan ${REF:+"--ref=$REF"} ${DURATION:+"--for=$DURATION"} --id "$GITHUB_RUN_ID" \
            --url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID" round
          # GitHub cancels a job that has waited 24 hours for a runner, and the merge would then never run.
          # The last job waits for all others, shared among the runners. Four hours are left for their builds.
          hours=$(jq --argjson runners "${RUNNERS:-1}" \
            '[.targets[].duration_seconds] | if length > $runners then (add - min) / $runners / 3600 | ceil else 0 end' round/plan.json)
          if ((hours > 20)); then
            echo "::error::The last target would wait about $hours hours for a runner, and GitHub allows 24." \
              "Shorten the duration, or add runners and give their number in the variable RUNNERS."
            exit 1
          fi
          echo "targets=$(jq -c '[.targets[].target]' round/plan.json)" >>"$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v7
        with:
          name: plan
          path: round/plan.json
          overwrite: true

  fuzz:
    needs: plan
    runs-on: [self-hosted, linux]
    timeout-minutes: 1440
    strategy:
      fail-fast: false
      matrix:
        target: ${{ fromJSON(needs.plan.outputs.targets) }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          name: plan
          path: round
      - env:
          FUZZ_TARGET: ${{ matrix.target }}
          CORPUS_ROOT: ${{ vars.CORPUS_ROOT }}
        run: |
          fuzz-round run ${CORPUS_ROOT:+"--corpus-root=$CORPUS_ROOT"} round "$FUZZ_TARGET"
      - uses: actions/upload-artifact@v7
        with:
          name: result-${{ matrix.target }}
          path: round/results/${{ matrix.target }}.json
          overwrite: true

  merge:
    needs: fuzz
    runs-on: [self-hosted, linux]
    permissions:
      contents: write
    steps:
      # The branch as it is now, since an earlier round may have added to it.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.ref }}
      - uses: actions/download-artifact@v7
        with:
          name: plan
          path: round
      - uses: actions/download-artifact@v7
        with:
          pattern: result-*
          path: round/results
          merge-multiple: true
      - run: |
          fuzz-round merge round rounds.json
          fuzz-report -o site rounds.json
          git add rounds.json
          if ! git diff --cached --quiet; then
            git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
              commit -q -m "Add round $GITHUB_RUN_ID"
            git push -q
          fi
      - uses: actions/upload-pages-artifact@v5
        with:
          name: site-${{ github.run_attempt }}
          path: site
    outputs:
      site: site-${{ github.run_attempt }}

  publish:
    needs: merge
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
        with:
          artifact_name: ${{ needs.merge.outputs.site }}
