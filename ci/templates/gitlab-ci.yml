# One job for each architecture, and one that merges their results. Copy it into your project,
# include it from .gitlab-ci.yml, and set the CI/CD variable STEPWIND_REPOSITORY to stepwind's git
# URL. STEPWIND_REF pins a commit. docs/ci.md shows how to put your own build under test.

.stepwind:
  stage: test
  image: buildpack-deps:trixie-scm
  variables:
    STEPWIND_CACHE: $CI_PROJECT_DIR/.stepwind-cache
  before_script:
    - git clone -q "$STEPWIND_REPOSITORY" stepwind
    - git -C stepwind checkout -q "${STEPWIND_REF:-HEAD}"

stepwind:
  extends: .stepwind
  timeout: 90 minutes
  parallel:
    matrix:
      - TARGET: [riscv64, arm64, ppc64, ppc64le, loongarch64, csky]
  cache:
    key: stepwind-$TARGET
    paths: [.stepwind-cache]
    when: always
  script:
    # Build your library or compiler here, and add --libdw, --libunwind or --cc below.
    # For perf, in a checkout of Linux, the line is:
    # - stepwind/ci/matrix-job.sh stepwind-results "$TARGET" --linux . --unwinder perf-libdw,perf-libunwind
    - stepwind/ci/matrix-job.sh stepwind-results "$TARGET"
  after_script:
    - stepwind/ci/trim-cache.sh
  artifacts:
    when: always
    paths: [stepwind-results]

stepwind-merge:
  extends: .stepwind
  needs: [stepwind]
  when: always
  cache:
    key: stepwind-riscv64
    paths: [.stepwind-cache]
    policy: pull
  script:
    - stepwind/ci/matrix-merge.sh stepwind-results riscv64 arm64 ppc64 ppc64le loongarch64 csky
  artifacts:
    when: always
    paths: [stepwind-results/report]
    reports:
      junit: stepwind-results/report/junit.xml
