#!/usr/bin/env bash
# Lints the Rust code, the scripts and the workflow, and checks how the Java is formatted.
source "$(dirname "$0")/../tools.sh"

conda_install python-linters mypy python=3.12 ruff=0.16 mypy=1.20
linters=$TOOLS/python-linters/bin
conda_install shell-linters shellcheck actionlint=1.7 shellcheck
installed

cargo fmt --check
rustfmt --check --edition 2024 tests/fuzz/targets/*.rs
cargo clippy --locked --all-targets --all-features -- -D warnings
"$linters/ruff" check --no-cache --target-version py312 tests/bench tests/cases/projects/check_cases.py
"$linters/mypy" --strict --cache-dir "$TOOLS/mypy" tests/bench tests/cases/projects/check_cases.py
"$linters/mypy" --strict --cache-dir "$TOOLS/mypy" tests/windows
checks=(tests/faults tests/windows tests/bench/check_generated.py)
"$linters/ruff" check --no-cache --target-version py312 "${checks[@]}"
"$linters/ruff" format --no-cache --line-length 100 --check "${checks[@]}"
PATH=$TOOLS/shell-linters/bin:$PATH
actionlint
shellcheck --external-sources .github/pack.sh tests/windows/run.sh

format=$TOOLS/jars/format/google-java-format-1.25.2-all-deps.jar
[[ -f $format ]] || mvn --quiet --batch-mode dependency:copy -DoutputDirectory="${format%/*}" \
    -Dartifact=com.google.googlejavaformat:google-java-format:1.25.2:jar:all-deps
find src tests/windows tests/jvm-side tests/bench tests/cases/{sometimes,worldly,stable,services,applications} \
    tests/cases/projects/frameworks -name '*.java' -print0 |
    xargs -0 java -jar "$format" --aosp --skip-reflowing-long-strings --dry-run --set-exit-if-changed
