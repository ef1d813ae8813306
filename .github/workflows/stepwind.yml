# One job for each architecture, and one that merges their results. To use it in another project,
# copy it there and set the repository variable STEPWIND_REPOSITORY to OWNER/NAME of stepwind's.
# STEPWIND_REF pins a commit. docs/ci.md shows how to put your own build under test.
name: stepwind

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  STEPWIND_CACHE: /var/cache/stepwind

jobs:
  run:
    runs-on: ubuntu-latest
    container: buildpack-deps:trixie-scm
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        target: [riscv64, arm64, ppc64, ppc64le, loongarch64, csky]
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.STEPWIND_REPOSITORY || github.repository }}
          ref: ${{ vars.STEPWIND_REF }}
          path: stepwind
      - id: tools
        uses: actions/cache/restore@v4
        with:
          path: ${{ env.STEPWIND_CACHE }}
          key: stepwind-${{ matrix.target }}-${{ hashFiles('stepwind/toolchains/**') }}
          restore-keys: stepwind-${{ matrix.target }}-
      # Build your library or compiler here, and add --libdw, --libunwind or --cc below.
      # For perf, in a checkout of Linux, the step is:
      # - run: stepwind/ci/matrix-job.sh stepwind-results "$TARGET" --linux . --unwinder perf-libdw,perf-libunwind
      - run: stepwind/ci/matrix-job.sh stepwind-results "$TARGET"
      - if: ${{ !cancelled() }}
        run: stepwind/ci/trim-cache.sh
      - if: ${{ !cancelled() && steps.tools.outputs.cache-hit != 'true' }}
        uses: actions/cache/save@v4
        with:
          path: ${{ env.STEPWIND_CACHE }}
          key: ${{ steps.tools.outputs.cache-primary-key }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: stepwind-results-${{ matrix.target }}
          path: stepwind-results

  merge:
    needs: run
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: buildpack-deps:trixie-scm
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.STEPWIND_REPOSITORY || github.repository }}
          ref: ${{ vars.STEPWIND_REF }}
          path: stepwind
      - uses: actions/cache/restore@v4
        with:
          path: ${{ env.STEPWIND_CACHE }}
          key: stepwind-riscv64-${{ hashFiles('stepwind/toolchains/**') }}
      - uses: actions/download-artifact@v4
        with:
          pattern: stepwind-results-*
          path: stepwind-results
          merge-multiple: true
      - run: stepwind/ci/matrix-merge.sh stepwind-results riscv64 arm64 ppc64 ppc64le loongarch64 csky
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: stepwind-report
          path: stepwind-results/report
