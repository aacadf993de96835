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
  packages:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y valgrind
      - run: cargo xtask dist
      - run: .github/try-packages target/dist
      - name: Keep this platform's packages
        uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: |
            target/dist/*.tar.gz
            target/dist/*.whl
            target/dist/shepherd-guard-*64-*.tgz
          if-no-files-found: error
      - name: Keep the files that every platform shares
        if: matrix.runner == 'ubuntu-24.04'
        uses: actions/upload-artifact@v7
        with:
          name: shared
          path: |
            target/dist/install.sh
            target/dist/*.tgz
            !target/dist/shepherd-guard-*64-*.tgz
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
    needs: [packages, source]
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
          files=(*.tar.gz *.tgz *.whl install.sh)
          sha256sum -- "${files[@]}" > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes -- "${files[@]}" SHA256SUMS

  # This needs the repository variable PUBLISH set to true, the secret NPM_TOKEN, and the environment
  # `release` as a trusted publisher on PyPI. After a failure it can be run again.
  publish:
    if: vars.PUBLISH == 'true'
    needs: draft
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - name: Publish to npm, each package after those that it needs
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          version=${GITHUB_REF_NAME#v}
          for name in shepherd-guard{-{linux,darwin}-{x64,arm64},-component-runtime,-pi,}; do
            if [ -z "$(npm view "$name@$version" version 2>/dev/null)" ]; then
              npm publish --access public "./$name-$version.tgz"
            fi
          done
      - run: mkdir dist && mv -- *.whl dist
      - name: Publish to PyPI
        uses: pypa/gh-action-pypi-publish@release/v1
        with:
          skip-existing: true
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release edit "$GITHUB_REF_NAME" --draft=false
