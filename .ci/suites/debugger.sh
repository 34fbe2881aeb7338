#!/usr/bin/env bash
# Holds the debug adapter to the protocol's schema, and to the JDK's own debugger interface.
source "$(dirname "$0")/../tools.sh"

conda_install python-dap debugpy python=3.12 debugpy=1.8 jsonschema=4 mypy=1.20 ruff=0.16
bin=$TOOLS/python-dap/bin
cli=$TOOLS/jars/cli/commons-cli-1.5.0
for part in sources test-sources; do
    [[ -f $cli-$part.jar ]] || mvn --quiet --batch-mode dependency:copy -DoutputDirectory="${cli%/*}" \
        -Dartifact=commons-cli:commons-cli:1.5.0:jar:$part
done
installed

classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT
javac -Xlint -Werror -cp "$JUNIT_CLASSPATH" -d "$classes" tests/debugger/JdiStops.java
"$bin/ruff" check --no-cache --target-version py312 tests/debugger
"$bin/mypy" --strict --cache-dir "$TOOLS/mypy" tests/debugger

"$bin/python" -B -m unittest discover --start-directory tests/debugger &
units=$!
"$bin/python" -B tests/debugger/against_jdi.py "$JGLEAN" "$cli"-{sources,test-sources}.jar org.apache.commons.cli
wait "$units"
