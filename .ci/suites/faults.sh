#!/usr/bin/env bash
# Checks that no command loses data, leaks a secret or shows a wrong value.
source "$(dirname "$0")/../tools.sh"
installed

python3 tests/faults/check_faults.py "$JGLEAN"
