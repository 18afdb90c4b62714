name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y musl-tools
      - name: Build
        run: |
          rustup update stable
          rustup target add "$TARGET"
          cargo install --locked --path . --target "$TARGET" --root stage
      - name: Check a known answer
        run: stage/bin/lacuna estimate sample-data/airquality.csv sample-data/airquality.dag | grep 'dr  *41.88'
      - name: Pack
        run: |
          name="lacuna-$GITHUB_REF_NAME-$TARGET"
          mkdir -p "$name/completions" dist
          cp -r stage/bin/* README.md CHANGELOG.md LICENSE-* docs sample-data "$name"
          stage/bin/lacuna man --output "$name/man"
          for shell in bash zsh fish powershell; do
            stage/bin/lacuna completions "$shell" > "$name/completions/lacuna.$shell"
          done
          tar -czf "dist/$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/*

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum ./*.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./*.tar.gz SHA256SUMS
