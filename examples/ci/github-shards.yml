# Judges a pull request in three shards. Make "verdict" the required check.
name: preflight
on: pull_request
permissions:
  contents: read
env:
  PREFLIGHT_URL: https://example.com/preflight.git
  PREFLIGHT_COMMIT: COMMIT
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - &go
        uses: actions/setup-go@v6
        with:
          go-version: stable
      - &install
        name: Install preflight
        run: |
          git clone --quiet "$PREFLIGHT_URL" "$RUNNER_TEMP/preflight"
          git -C "$RUNNER_TEMP/preflight" checkout --quiet --detach "$PREFLIGHT_COMMIT"
          go install -C "$RUNNER_TEMP/preflight" ./cmd/preflight
      - name: Judge a shard
        env:
          TARGET: ${{ github.base_ref }}
          SHARD: ${{ matrix.shard }}
        run: |
          base=refs/remotes/origin/$TARGET
          if [ $(($(od -An -N2 -tu2 /dev/urandom) % 10)) = 0 ]; then set -- --no-cache; fi
          preflight check --rev HEAD --base "$base" --config-from "$base" --attested origin "$@" \
            --shard "$SHARD/3" --json >"$RUNNER_TEMP/shard-$SHARD.json"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard-*.json
          overwrite: true
  verdict:
    needs: shard
    if: always() # GitHub counts a skipped job as passed
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - *go
      - *install
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
          path: ${{ runner.temp }}
      - name: Join the shards
        run: preflight join "$RUNNER_TEMP"/shard-*.json --format github
