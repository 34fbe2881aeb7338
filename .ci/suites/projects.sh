#!/usr/bin/env bash
# Explains the small projects of tests/cases/projects, each through its own build.
source "$(dirname "$0")/../tools.sh"

conda_install gradle gradle gradle=9.3.1
installed
PATH=$PATH:$TOOLS/gradle/bin python3 tests/cases/projects/check_cases.py "$JGLEAN" tests/cases/projects --jobs 2
