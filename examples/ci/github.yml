# Save as .github/workflows/preflight.yml, and make the job a required check.
name: preflight
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
# These are in the file because a pull request from a fork gets no repository variables.
env:
  PREFLIGHT_URL: https://example.com/preflight.git
  PREFLIGHT_COMMIT: COMMIT
jobs:
  preflight:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - name: Install preflight
        run: |
          git clone --quiet "$PREFLIGHT_URL" "$RUNNER_TEMP/preflight"
          git -C "$RUNNER_TEMP/preflight" checkout --quiet --detach "$PREFLIGHT_COMMIT"
          go install -C "$RUNNER_TEMP/preflight" ./cmd/preflight
      - name: Judge the pull request
        if: github.event_name == 'pull_request'
        env:
          TARGET: ${{ github.base_ref }}
        run: |
          base=refs/remotes/origin/$TARGET
          preflight check --rev HEAD --base "$base" --config-from "$base" --format github
      - name: Judge the push
        if: github.event_name == 'push'
        env:
          BEFORE: ${{ github.event.before }}
        run: |
          case ${BEFORE:?} in
          *[!0]*) # not all zeros
            git cat-file -e "$BEFORE" || git fetch --quiet origin "$BEFORE"
            base=$BEFORE config=$BEFORE ;;
          *)
            empty=$(git mktree </dev/null)
            base=$(git -c user.name=ci -c user.email=ci commit-tree -m empty "$empty") config=HEAD ;;
          esac
          preflight check --rev HEAD --base "$base" --config-from "$config" --format github
