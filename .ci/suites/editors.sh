#!/usr/bin/env bash
# Lints both editor clients, and drives each in its real editor.
set -euo pipefail

conda_install() { # FOLDER PROGRAM PACKAGE
  [ -x "$TOOLS/$1/bin/$2" ] || micromamba create -y -q -p "$TOOLS/$1" -c conda-forge "$3"
}
apt_install() { # PROGRAM PACKAGE
  command -v "$1" >/dev/null && return
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$2" >/dev/null
}
conda_install nvim nvim 'nvim>=0.11'
conda_install stylua stylua stylua
conda_install code-server code-server 'code-server=4.114'
apt_install luacheck lua-check
apt_install chromium chromium

for artifact in junit:junit:4.13.2 org.hamcrest:hamcrest-core:1.3; do
  mvn -q -B dependency:copy -Dartifact="$artifact" -DoutputDirectory="$TOOLS/editor-junit"
done
export JUNIT_CLASSPATH="$TOOLS/editor-junit/junit-4.13.2.jar:$TOOLS/editor-junit/hamcrest-core-1.3.jar"

cargo test --test server -- --ignored

(
  cd editors/nvim
  luacheck --quiet .
  "$TOOLS/stylua/bin/stylua" --check .
  "$TOOLS/nvim/bin/nvim" --clean --headless -l test/run.lua
)

cd editors/vscode
npm ci --no-audit --no-fund
npm run lint
npm run package -- --binary "$JGLEAN"
CODE_SERVER="$TOOLS/code-server/bin/code-server" npm test
