#!/usr/bin/env bash
# Drives each tool of `jglean mcp` with the protocol's official Python client.
source "$(dirname "$0")/../tools.sh"

conda_install python-mcp mypy python=3.12 mcp=1.28 psutil=7 types-psutil=7 mypy=1.20 ruff=0.16
bin=$TOOLS/python-mcp/bin
installed

"$bin/ruff" check --no-cache --target-version py312 tests/mcp
"$bin/ruff" format --no-cache --line-length 100 --check tests/mcp
"$bin/mypy" --strict --cache-dir "$TOOLS/mypy-mcp" tests/mcp

"$bin/python" -B -m unittest discover --start-directory tests/mcp -k Causes &
causes=$!
"$bin/python" -B -m unittest discover --start-directory tests/mcp -k OtherTools
wait "$causes"
