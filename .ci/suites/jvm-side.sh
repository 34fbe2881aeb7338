#!/usr/bin/env bash
# Compiles all our Java for release 8 with every warning as an error, and runs its unit tests.
source "$(dirname "$0")/../tools.sh"
installed

JAVA_HOME=$JDK17 mvn --quiet --batch-mode --file src/jvm-side/pom.xml test

# The binary embeds the whole folder.
if find src/jvm-side -type f ! -name '*.java' ! -name pom.xml | grep .; then
    echo "src/jvm-side may hold only Java sources and the POM" >&2
    exit 1
fi
