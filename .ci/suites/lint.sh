#!/usr/bin/env bash
# Lints the Rust code and the Python scripts.
source "$(dirname "$0")/../tools.sh"

conda_install python-linters mypy python=3.12 ruff=0.16 mypy=1.20
linters=$TOOLS/python-linters/bin

cargo fmt --check
rustfmt --check --edition 2024 tests/fuzz/targets/*.rs
cargo clippy --locked --all-targets --all-features -- -D warnings
"$linters/ruff" check --no-cache --target-version py312 tests/bench tests/cases/projects/check_cases.py
"$linters/mypy" --strict --cache-dir "$TOOLS/mypy" tests/bench tests/cases/projects/check_cases.py
