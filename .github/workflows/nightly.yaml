name: nightly

on:
  schedule:
  - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # Each night has a seed of its own, which the shards share.
  search:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
    - uses: actions/checkout@v4
    - uses: actions/setup-go@v5
      with:
        go-version-file: go.mod
    - run: make fuzz-soundness FUZZ_SEED=${{ github.run_number }} FUZZ_SHARD=${{ matrix.shard }}/${{ strategy.job-total }}
    - uses: actions/upload-artifact@v4
      if: always()
      with:
        name: shard-${{ matrix.shard }}
        path: rollcheck-fuzz/reference
        overwrite: true

  merge:
    needs: search
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
    - uses: actions/checkout@v4
    - uses: actions/setup-go@v5
      with:
        go-version-file: go.mod
    - uses: actions/download-artifact@v4
      with:
        pattern: shard-*
        path: shards
    - run: make build
    - run: bin/rollcheck merge shards --report summary.md
    - run: cat summary.md >> "$GITHUB_STEP_SUMMARY"
      if: ${{ !cancelled() }}

  make:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    strategy:
      fail-fast: false
      matrix:
        target: [seeds, race, browser, examples, dist, installs, fuzz, fuzz-inputs, fuzz-statefulset, fuzz-store, fuzz-power]
    steps:
    - uses: actions/checkout@v4
    - uses: actions/setup-go@v5
      with:
        go-version-file: go.mod
    - run: make ${{ matrix.target }} FUZZ_SEED=${{ github.run_number }}
    - uses: actions/upload-artifact@v4
      if: failure()
      with:
        name: ${{ matrix.target }}
        path: |
          rollcheck-fuzz
          fuzz/testdata/rollcheck
          fuzz/testdata/fuzz
        overwrite: true

  clusters:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    strategy:
      fail-fast: false
      matrix:
        target: [e2e, e2e-local, conformance-all, conformance-mutants]
    steps:
    - uses: actions/checkout@v4
    - uses: actions/setup-go@v5
      with:
        go-version-file: go.mod
    # Kubernetes' programs come from conda-forge.
    - uses: mamba-org/setup-micromamba@v2
    - run: make ${{ matrix.target }}
    - uses: actions/upload-artifact@v4
      if: ${{ always() && matrix.target == 'e2e' }}
      with:
        name: e2e
        path: .tools/e2e/artifacts
        include-hidden-files: true
        overwrite: true
