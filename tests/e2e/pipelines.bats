#!/usr/bin/env bats
# The GitHub workflow and the GitLab template: their own command lines are run here, on two cases.
# shellcheck disable=SC2030,SC2031 # each test has its own variables

bats_require_minimum_version 1.5.0

setup() {
    root=$(realpath "$BATS_TEST_DIRNAME/../..")
    github=$root/.github/workflows/stepwind.yml gitlab=$root/ci/templates/gitlab-ci.yml
    narrow=(--case plt --profile O2 --unwinder libdw)
    cd "$BATS_TEST_TMPDIR" || return
    ln -s "$root" stepwind
}

# pipeline JOB_COMMAND MERGE_COMMAND TARGET...
pipeline() {
    local target
    for target in "${@:3}"; do
        TARGET=$target bash -ec "$1 ${narrow[*]}"
    done
    GITHUB_STEP_SUMMARY=summary bash -ec "$2"
}

covers_every_architecture() {
    diff <(stepwind/build/stepwind list | sed -n '/^Architectures/,$s/^  \([^ ]*\).*/\1/p' | sort) \
        <(jq -r '.cells[].arch' stepwind-results/report/results.json | sort)
}

@test "the GitHub workflow's jobs cover every architecture, and their merge is the job's summary" {
    local targets
    mapfile -t targets < <(yq -r '.jobs.run.strategy.matrix.target[]' "$github")
    pipeline "$(yq -r '.jobs.run.steps[].run // empty | select(contains("job"))' "$github")" \
        "$(yq -r '.jobs.merge.steps[].run // empty' "$github")" "${targets[@]}"
    covers_every_architecture
    grep loongarch64 summary
    [[ -s $(yq -r '.jobs.merge.steps[-1].with.path' "$github")/matrix.html ]]
}

@test "so do the GitLab template's, and its JUnit file is where it says" {
    local targets
    mapfile -t targets < <(yq -r '.stepwind.parallel.matrix[0].TARGET[]' "$gitlab")
    pipeline "$(yq -r '.stepwind.script[]' "$gitlab")" \
        "$(yq -r '."stepwind-merge".script[]' "$gitlab")" "${targets[@]}"
    covers_every_architecture
    grep '<testcase' "$(yq -r '."stepwind-merge".artifacts.reports.junit' "$gitlab")"
}

@test "the templates' line for perf runs in a checkout of Linux" {
    local source line
    source=$("$root/ci/setup.sh" linux-source | sed -n 's/^source=//p')
    [[ -n $source ]] || skip "the mirror has no backports"
    ln -s "$source"/* .
    line=$(sed -n 's/^ *# - \(stepwind.*--linux.*\)/\1/p' "$gitlab")
    grep -Fx "      # - run: $line" "$github"
    TARGET=riscv64 bash -ec "$line --case plt --profile O2"
    jq -e '[.cells[] | select(.snapshots > 0 and .settings == "--linux")] | length == 2' \
        stepwind-results/riscv64.json
}

@test "the workflow passes actionlint" {
    command -v micromamba || skip "there is no micromamba"
    "$("$root/ci/setup.sh" conda-forge | sed -n 's/^prefix=//p')/bin/actionlint" "$github"
}

@test "an unexpected result fails its job and the merge, and leaves a reproducer" {
    mkdir no-baselines
    run -1 stepwind/ci/matrix-job.sh 'my results' riscv64 "${narrow[@]}" --baseline no-baselines
    run -1 stepwind/build/stepwind check "$(find 'my results/reproducers' -name '*.swr')" -u libdw
    run -1 stepwind/ci/matrix-merge.sh 'my results' riscv64
    grep '<failure' 'my results/report/junit.xml'
}

@test "a job that leaves no result fails the merge, even if an earlier one left some" {
    stepwind/ci/matrix-job.sh results arm64 "${narrow[@]}"
    stepwind/ci/matrix-job.sh results ppc64 "${narrow[@]}"
    run -2 stepwind/ci/matrix-job.sh results ppc64 --case no-such-case
    run -2 stepwind/ci/matrix-merge.sh results arm64 ppc64
    [[ $output == *'no results from the job for: ppc64' ]]
    grep -F 'href="manual/method.md"' results/report/matrix.html
    [[ -f results/report/manual/method.md ]]
    grep 'No results.*ppc64' results/report/summary.md
    jq -e '[.cells[].arch] == ["arm64"]' results/report/results.json
    run -2 stepwind/ci/matrix-merge.sh absent arm64
}

@test "trimming a cache keeps its tools, and leaves any other directory alone" {
    mkdir -p cache/{apt,work,guests,locks,qemu-arm64-0} other/work
    STEPWIND_CACHE=cache stepwind/ci/trim-cache.sh
    STEPWIND_CACHE=other stepwind/ci/trim-cache.sh
    [[ $(echo cache/* other/*) == 'cache/locks cache/qemu-arm64-0 other/work' ]]
}
