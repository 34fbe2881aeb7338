#!/usr/bin/env bash
# Lints the example project, and tries exports on real Randoop.
source "$(dirname "$0")/../tools.sh"
installed

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

javac -Xlint -Werror -cp "$JUNIT_CLASSPATH" -d "$scratch" tests/example/src/*/java/demo/*.java
"$JGLEAN" literals tests/example -o "$scratch/literals.txt"
"$JGLEAN" check "$scratch/literals.txt" --classpath "$scratch"

# No package registry serves Randoop.
if [[ -n ${RANDOOP_CLASSPATH:-} ]]; then
  cargo test --test literals -- --ignored
else
  echo "*** NOT RUN: the tests against real Randoop. Set RANDOOP_CLASSPATH to randoop-all-4.3.4.jar. ***" >&2
fi
