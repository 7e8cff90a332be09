name: Tests on PocketIC

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      RUSTUP_TOOLCHAIN: "1.95.0"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      # scripts/build installs the canister's own pinned Rust beside this one.
      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update

      - uses: actions/setup-node@v5
        with:
          node-version: 22

      # The bell's layout tests were written with these fonts. The runner has Chrome and Firefox.
      - name: Install fonts and faketime
        run: sudo apt-get update && sudo apt-get install -y fonts-noto-core faketime

      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            target
          key: cargo-${{ runner.os }}-${{ env.RUSTUP_TOOLCHAIN }}-${{ hashFiles('Cargo.lock', 'scripts/wasm-cargo') }}

      # With no POCKET_IC_BIN, the pocket-ic crate downloads the server of its own version.
      - name: Run the suite on PocketIC
        run: scripts/test --pocket-ic
