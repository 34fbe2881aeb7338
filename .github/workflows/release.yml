# Tests and packs jglean on each system. A tag such as v0.2.0 also makes a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  pull_request:
    paths: [".github/**", "Cargo.*", "src/base/**", "src/run/**", "tests/windows/**"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The binary for Linux needs the glibc that it was built with, so that image is an old one.
        os: [ubuntu-22.04, windows-2022, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
      PYTHONUTF8: 1
      # Users of Windows then need no runtime library of Visual C++.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -Ctarget-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo test --locked --no-fail-fast
      - run: cargo build --locked --release
      - name: Use it on Maven and Gradle projects
        run: |
          python -m pip install psutil
          python tests/windows/check.py target/release/jglean
      - name: Pack the archive and the VS Code extension
        run: .github/pack.sh target/release target/dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Check that the tag is the version, and that no file is damaged
        run: |
          ls "jglean-${GITHUB_REF_NAME#v}-linux-x64.tar.gz"
          sha256sum --check ./*.sha256
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "$GITHUB_REF_NAME" ./*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
