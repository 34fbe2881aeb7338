#!/usr/bin/env bash
# Tries the search on three JDKs and through both builds, and scores it on real classes.
source "$(dirname "$0")/../tools.sh"

jars junit5 org.junit.platform:junit-platform-console-standalone:1.10.2
jars testng org.testng:testng:7.5.1 com.beust:jcommander:1.82 org.slf4j:slf4j-api:1.7.36
jars logback ch.qos.logback:logback-{classic,core}:1.3.14 org.slf4j:slf4j-api:2.0.7 \
    junit:junit:4.13.2 org.hamcrest:hamcrest-core:1.3
jars services org.junit.platform:junit-platform-console-standalone:1.10.2 org.assertj:assertj-core:3.25.3 \
    org.mockito:mockito-{core,junit-jupiter}:5.11.0 net.bytebuddy:byte-buddy{,-agent}:1.14.12 \
    org.objenesis:objenesis:3.3 org.projectlombok:lombok:1.18.36
conda_install gradle gradle gradle=9.3.1
installed

classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT
javac -Xlint:all,-options -Werror --release 8 -d "$classes" tests/cases/generate/src/main/java/*/*.java
javac -Xlint:all -Werror -d "$classes" tests/cases/worldly/src/main/java/*/*.java

PATH=$PATH:$TOOLS/gradle/bin cargo test --test generate --no-fail-fast -- --ignored
python3 -B tests/bench/check_generated.py "$JGLEAN" tests/cases/{stable,applications} --jobs 2
python3 tests/bench/score_generated.py "$JGLEAN" tests/cases/real/classes.json --mutants \
    --only Fraction YearWeek TreeList --at-least valid=100 branches=91 mutants=78
