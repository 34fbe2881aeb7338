#!/usr/bin/env bash
# Lints the cases, then records tests on three JDKs and through Maven and Gradle.
source "$(dirname "$0")/../tools.sh"

jars junit5 org.junit.platform:junit-platform-console-standalone:1.10.2
jars junit6 org.junit.platform:junit-platform-console-standalone:6.0.0
jars engine org.junit.jupiter:junit-jupiter-{api,engine,params}:5.13.4 org.opentest4j:opentest4j:1.3.0 \
    org.junit.platform:junit-platform-{commons,engine}:1.13.4
jars testng org.testng:testng:7.5.1 com.beust:jcommander:1.82 org.slf4j:slf4j-api:1.7.36
jars assertj org.assertj:assertj-core:3.25.3 net.bytebuddy:byte-buddy:1.14.11
jars large com.google.guava:guava:33.0.0-jre com.google.guava:failureaccess:1.0.2 \
    org.apache.commons:commons-lang3:3.14.0 org.apache.commons:commons-math3:3.6.1 com.h2database:h2:2.2.224
conda_install gradle gradle gradle=9.3.1
installed

classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT
libraries=$(printf '%s:' "$TOOLS"/jars/{junit4,junit5,testng,assertj}/*.jar)
lint() {
    # `try`: a case closes a resource that it never uses, on purpose.
    "$JDK17/bin/javac" -Xlint:all,-path,-classfile,-try -Werror -encoding UTF-8 -cp "$libraries" -d "$classes" "$@"
}
mapfile -t cases < <(find tests/cases/recorded -name '*.java')
lint "${cases[@]}"
for side in buggy fixed; do
    mapfile -t cases < <(find tests/cases/traces/*/"$side" -name '*.java')
    lint "${cases[@]}"
done

PATH=$PATH:$TOOLS/gradle/bin cargo test --lib --test recorder --no-fail-fast -- --ignored
