#!/usr/bin/env bash
# regression.sh SAMPLE: turns the `buggy` folder in a copy of a sample from tests/cases/traces into a
# Maven project whose last build failed, and prints the commit that broke it. From then on, each run
# of Maven adds a line to SAMPLE/builds.
set -euo pipefail
cp "$(dirname "$0")/../example/pom.xml" "$1/buggy"
cd "$1/buggy"

commit() {
  git add --all
  git -c user.name=test -c user.email=test@localhost commit --quiet --allow-empty --message "$1"
}

cat >mvnw <<SCRIPT
#!/bin/sh
echo >>"$PWD/../builds"
exec mvn "\$@"
SCRIPT
chmod +x mvnw
echo target >.gitignore
git init --quiet
mv src/main ../broken
cp -R ../fixed/src/main src
commit Works
cp -R ../broken/. src/main
commit Breaks
git rev-parse --short=7 HEAD
commit Later
if mvn --batch-mode --quiet test >/dev/null 2>&1; then exit 1; fi
test -d target/surefire-reports
