name: action

on:
  pull_request:
    paths: [action.yml, .github/workflows/action.yaml]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  passes:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
    - uses: actions/checkout@v4
    - uses: ./
      with:
        args: upgrade --reference

  fails:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
    - uses: actions/checkout@v4
    - id: rollcheck
      uses: ./
      continue-on-error: true
      with:
        args: upgrade --flaw hash-sees-default
        artifact: flawed
    - env:
        VERDICT: ${{ steps.rollcheck.outputs.verdict }}
        REPORTS: ${{ steps.rollcheck.outputs.reports }}
      run: |
        test "$VERDICT" = findings
        grep -q spurious-rollout "$REPORTS/report.html"
