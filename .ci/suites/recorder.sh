#!/usr/bin/env bash
# Lints the agent, then records tests on three JDKs and through Maven and Gradle.
set -euo pipefail

# jars FOLDER COORDINATES...
jars() {
    local folder=$TOOLS/jars/$1
    shift
    for artifact in "$@"; do
        IFS=: read -r _ name version <<<"$artifact"
        [ -f "$folder/$name-$version.jar" ] ||
            mvn --quiet --batch-mode dependency:copy -Dartifact="$artifact" -DoutputDirectory="$folder"
    done
}

jars junit4 junit:junit:4.13.2 org.hamcrest:hamcrest-core:1.3
jars junit5 org.junit.platform:junit-platform-console-standalone:1.10.2
jars junit6 org.junit.platform:junit-platform-console-standalone:6.0.0
jars engine org.junit.jupiter:junit-jupiter-{api,engine,params}:5.13.4 org.opentest4j:opentest4j:1.3.0 \
    org.junit.platform:junit-platform-{commons,engine}:1.13.4
jars testng org.testng:testng:7.5.1 com.beust:jcommander:1.82 org.slf4j:slf4j-api:1.7.36
jars assertj org.assertj:assertj-core:3.25.3 net.bytebuddy:byte-buddy:1.14.11
[ -x "$TOOLS/gradle/bin/gradle" ] || micromamba create --quiet --yes --prefix "$TOOLS/gradle" -c conda-forge gradle

classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT
libraries=$(printf '%s:' "$TOOLS"/jars/{junit4,junit5,testng,assertj}/*.jar)
lint() {
    # `try`: a case closes a resource that it never uses, on purpose.
    "$JDK17/bin/javac" -Xlint:all,-path,-classfile,-try -Werror -encoding UTF-8 -cp "$libraries" -d "$classes" "$@"
}
lint --release 8 src/recorder/java/*.java
mapfile -t cases < <(find tests/cases/recorded -name '*.java')
lint "${cases[@]}"
for side in buggy fixed; do
    mapfile -t cases < <(find tests/cases/traces/*/"$side" -name '*.java')
    lint "${cases[@]}"
done

PATH=$PATH:$TOOLS/gradle/bin cargo test --test recorder -- --ignored
