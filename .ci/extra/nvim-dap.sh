#!/usr/bin/env bash
# Runs the Neovim tests with a walk through nvim-dap, which no package registry serves.
: "${NVIM_DAP:?set it to the absolute path of a clone of nvim-dap}"
source "$(dirname "$0")/../tools.sh"

conda_install nvim nvim nvim=0.12.2
"$TOOLS/nvim/bin/nvim" --clean --headless -l editors/nvim/test/run.lua "$NVIM_DAP"
