#!/usr/bin/env bash
# Lints both editor clients, and drives each in its real editor.
source "$(dirname "$0")/../tools.sh"

conda_install nvim nvim nvim=0.12.2
conda_install stylua stylua stylua=2.5.2
conda_install code-server code-server 'code-server=4.114'
apt_install luacheck lua-check
apt_install chromium chromium
installed

# Packing the extension needs one processor, and the tests before its own mostly wait.
(
  cd editors/vscode
  npm ci --no-audit --no-fund
  npm run lint
  npm run package -- --binary "$JGLEAN"
) &
packing=$!

(
  cd editors/nvim
  luacheck --quiet .
  "$TOOLS/stylua/bin/stylua" --check .
  "$TOOLS/nvim/bin/nvim" --clean --headless -l test/run.lua
)
wait "$packing"
cargo test --test server -- --ignored

cd editors/vscode
CODE_SERVER="$TOOLS/code-server/bin/code-server" npm test
