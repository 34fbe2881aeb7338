-- :checkhealth jglean

local M = {}

local function check_binary()
  local cmd = vim.lsp.config.jglean.cmd
  if type(cmd) ~= 'table' then
    vim.health.info('The server is started by a function of yours')
  elseif vim.fn.executable(cmd[1]) == 1 then
    local version = vim.system({ cmd[1], '--version' }):wait().stdout or ''
    vim.health.ok(('%s at %s'):format(vim.trim(version), vim.fn.exepath(cmd[1])))
  else
    vim.health.error(('`%s` is not executable'):format(cmd[1]), {
      'Run `cargo install --locked --path .` in the jglean repository,',
      "or name the binary: vim.lsp.config('jglean', { cmd = { '/path/to/jglean', 'serve' } })",
    })
  end
end

local function check_clients()
  local clients = vim.lsp.get_clients({ name = 'jglean' })
  for _, client in ipairs(clients) do
    vim.health.ok('Running in ' .. (client.root_dir or 'single-file mode'))
  end
  -- is_enabled is newer than Neovim 0.11.0.
  if vim.lsp.is_enabled and not vim.lsp.is_enabled('jglean') then
    vim.health.warn('Not enabled', "Add vim.lsp.enable('jglean') to your init.lua")
  elseif #clients == 0 then
    vim.health.info('Not running; it starts with the first Java file')
  end
end

local function check_jdk()
  if vim.env.JAVA_HOME or vim.fn.executable('javac') == 1 then
    vim.health.ok('A JDK is there to record tests')
  else
    vim.health.warn('No JDK, so tests cannot be recorded', 'Set JAVA_HOME, or put javac on PATH')
  end
end

local function check_dap()
  if pcall(require, 'dap') then
    vim.health.ok('nvim-dap is there for :Jglean debug')
  else
    vim.health.warn('No nvim-dap, so :Jglean debug is off', 'Install mfussenegger/nvim-dap')
  end
end

function M.check()
  vim.health.start('jglean')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or later is needed')
  end
  check_binary()
  check_clients()
  check_jdk()
  check_dap()
end

return M
