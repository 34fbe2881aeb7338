#!/usr/bin/env bash
# Tries exports on real Randoop, which no package registry serves.
: "${RANDOOP_CLASSPATH:?set it to the absolute path of randoop-all-4.3.4.jar}"
source "$(dirname "$0")/../tools.sh"

cargo test --locked --test literals -- --ignored
