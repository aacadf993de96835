name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  binary:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y valgrind
      - run: cargo xtask dist --binary-only
      - name: Try the tarball outside the checkout
        run: |
          tar -xzf target/dist/*.tar.gz -C "$RUNNER_TEMP"
          .github/try-binary "$RUNNER_TEMP"/shepherd-*/shepherd
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: target/dist/*.tar.gz
          if-no-files-found: error

  npm:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
      - run: cargo xtask dist --npm-only
      - uses: actions/upload-artifact@v7
        with:
          name: npm
          path: target/dist/*.tgz
          if-no-files-found: error

  source:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "v$(cargo pkgid shepherd-guard | sed 's/.*@//')" = "$GITHUB_REF_NAME"
      - name: Build each crate from its package
        run: cargo package --locked --workspace --exclude shepherd-component --exclude shepherd-testkit --exclude xtask
      - name: Install as the README says
        run: |
          cargo install --locked --path crates/cli --config .cargo/fast.toml --debug
          .github/try-binary "$HOME/.cargo/bin/shepherd"
      - name: Install from a git URL
        working-directory: ${{ runner.temp }}
        run: |
          cargo install --debug --locked --root installed --git "file://$GITHUB_WORKSPACE" --rev "$GITHUB_SHA" shepherd-guard
          "$GITHUB_WORKSPACE/.github/try-binary" "$PWD/installed/bin/shepherd"

  draft:
    if: github.ref_type == 'tag'
    needs: [binary, npm, source]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.tar.gz *.tgz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes -- *.tar.gz *.tgz SHA256SUMS
