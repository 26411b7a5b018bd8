name: rollcheck
description: Check whether a release of a Kubernetes operator would restart pods that it should leave alone.
branding: {icon: refresh-cw, color: blue}

inputs:
  args:
    description: The command and its flags. Quotes group words as in a shell, and nothing is expanded.
    default: upgrade
  working-directory:
    description: The folder to run in, which has your go.mod or rollcheck.yaml.
    default: .
  go-version:
    description: The Go that builds rollcheck and your releases. Leave it empty to use the one on PATH.
    default: stable
  cache:
    description: Whether to keep modules, builds and images from one run to the next.
    default: "true"
  artifact:
    description: The name under which the reports are uploaded if the check does not pass. Leave it empty to upload nothing.
    default: rollcheck

outputs:
  verdict:
    description: passed, findings or inconclusive.
    value: ${{ steps.check.outputs.verdict }}
  reports:
    description: The folder that has report.md, report.html and report.xml.
    value: ${{ steps.check.outputs.reports }}

runs:
  using: composite
  steps:
  - if: inputs.go-version != ''
    uses: actions/setup-go@v6
    with:
      go-version: ${{ inputs.go-version }}
      cache: false

  # A cache is never overwritten, so its key has all that calls for a long build: Go, rollcheck's
  # libraries, the operator's, and the newest tag, which is the release to upgrade from.
  - id: caches
    name: Find the caches
    shell: bash
    working-directory: ${{ inputs.working-directory }}
    env:
      ARGS: ${{ inputs.args }}
    run: |
      digest=$({
        go env GOVERSION
        echo "$ARGS"
        cat "$GITHUB_ACTION_PATH/go.sum"
        cat go.sum rollcheck.yaml || true
        git describe --tags --abbrev=0 || true
      } 2>/dev/null | git hash-object --stdin)
      {
        echo "prefix=rollcheck-$RUNNER_OS-$RUNNER_ARCH-"
        echo "digest=$digest"
        echo "modules=$(go env GOMODCACHE)"
        echo "packages=$(go env GOCACHE)"
        echo "releases=${ROLLCHECK_CACHE:-$RUNNER_TEMP/rollcheck-cache}"
      } >> "$GITHUB_OUTPUT"

  - id: restore
    if: inputs.cache == 'true'
    uses: actions/cache/restore@v4
    with:
      key: ${{ steps.caches.outputs.prefix }}${{ steps.caches.outputs.digest }}
      restore-keys: ${{ steps.caches.outputs.prefix }}
      path: |
        ${{ steps.caches.outputs.modules }}
        ${{ steps.caches.outputs.packages }}
        ${{ steps.caches.outputs.releases }}

  # The job's own settings for Go, such as -mod=vendor, are for the operator.
  - id: build
    name: Build rollcheck
    shell: bash
    env:
      GOFLAGS: -buildvcs=false
      GOWORK: "off"
      GOTOOLCHAIN: auto
    run: go -C "$GITHUB_ACTION_PATH" build -o "$RUNNER_TEMP/rollcheck-bin/rollcheck" ./cmd/rollcheck

  # Ubuntu restricts the user namespaces that the private sandbox is made of. A hosted runner
  # is thrown away after the job. Any other machine is left as its owner set it.
  - name: Allow user namespaces
    if: runner.os == 'Linux' && runner.environment == 'github-hosted'
    shell: bash
    run: sudo -n sysctl -qw kernel.apparmor_restrict_unprivileged_userns=0 || true

  - id: check
    name: Run rollcheck
    shell: bash
    working-directory: ${{ inputs.working-directory }}
    env:
      ARGS: ${{ inputs.args }}
      ROLLCHECK_CACHE: ${{ steps.caches.outputs.releases }}
    run: |
      reports=$(mktemp -d "$RUNNER_TEMP/rollcheck-XXXXXX")
      # xargs takes the quotes off, and runs nothing that is in them.
      printf '%s' "$ARGS" | xargs printf '%s\0' > "$reports.args"
      words=()
      while IFS= read -r -d '' word; do
        words+=("$word")
      done < "$reports.args"

      status=0
      "$RUNNER_TEMP/rollcheck-bin/rollcheck" "${words[@]}" \
        --report "$reports/report.md" --report "$reports/report.html" --report "$reports/report.xml" || status=$?

      case $status in
        0) verdict=passed ;;
        1) verdict=findings ;;
        *) verdict=inconclusive ;;
      esac
      if [ -f "$reports/report.md" ]; then
        cat "$reports/report.md" >> "$GITHUB_STEP_SUMMARY"
      elif [ "$status" = 0 ]; then
        echo "rollcheck checked nothing; args must start with upgrade, forecast, run, fuzz or merge" >&2
        verdict=inconclusive
        status=2
      fi
      {
        echo "verdict=$verdict"
        echo "reports=$reports"
      } >> "$GITHUB_OUTPUT"
      exit "$status"

  # The builds are as good after a finding as after a pass.
  - if: ${{ !cancelled() && inputs.cache == 'true' && steps.build.outcome == 'success' && steps.restore.outputs.cache-hit != 'true' }}
    uses: actions/cache/save@v4
    with:
      key: ${{ steps.caches.outputs.prefix }}${{ steps.caches.outputs.digest }}
      path: |
        ${{ steps.caches.outputs.modules }}
        ${{ steps.caches.outputs.packages }}
        ${{ steps.caches.outputs.releases }}

  - if: ${{ failure() && inputs.artifact != '' && steps.check.outputs.reports != '' }}
    uses: actions/upload-artifact@v4
    with:
      name: ${{ inputs.artifact }}
      path: ${{ steps.check.outputs.reports }}
      if-no-files-found: ignore
      overwrite: true
