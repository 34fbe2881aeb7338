#!/usr/bin/env bash
# Lints the example project, and checks an export of it.
source "$(dirname "$0")/../tools.sh"
installed

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

javac -Xlint -Werror -cp "$JUNIT_CLASSPATH" -d "$scratch" tests/example/src/*/java/demo/*.java
"$JGLEAN" literals tests/example -o "$scratch/literals.txt"
"$JGLEAN" check "$scratch/literals.txt" --classpath "$scratch"
