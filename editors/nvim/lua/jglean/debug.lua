-- :Jglean debug, through nvim-dap.

local server = require('jglean.server')
local traces = require('jglean.traces')

local M = {}

local SETTINGS =
  { 'classpath', 'build', 'buildArgs', 'javacArgs', 'encoding', 'timeout', 'maxSteps' }

---@param client vim.lsp.Client
---@param keys table those of the adapter's `launch`
local function launch(client, keys)
  local has_dap, dap = pcall(require, 'dap')
  local settings = client.settings.jglean or {} --[[@as table]]
  if not has_dap then
    return server.notify('this needs the plugin nvim-dap', vim.log.levels.ERROR)
  elseif keys.test and settings.trusted == false then
    return server.notify('this folder is not trusted', vim.log.levels.ERROR)
  end
  local cmd = client.config.cmd
  dap.adapters.jglean = dap.adapters.jglean
    or {
      type = 'executable',
      command = type(cmd) == 'table' and cmd[1] or 'jglean',
      args = { 'debug' },
      -- The answer to `launch` waits for the build.
      options = { initialize_timeout_sec = 600 },
    }
  local configuration =
    { type = 'jglean', request = 'launch', name = 'Replay', root = client.root_dir }
  for _, key in ipairs(SETTINGS) do
    configuration[key] = settings[key]
  end
  dap.run(vim.tbl_extend('force', configuration, keys))
end

---@param client vim.lsp.Client
---@param argument table as the server put it in a lens or a code action
---@param stop_at? { path: string, line: integer }
function M.replay_test(client, argument, stop_at)
  if argument.trace then
    return launch(client, argument)
  end
  launch(client, { test = argument.test, file = vim.uri_to_fname(argument.uri), stopAt = stop_at })
end

---@param client vim.lsp.Client
---@param words string[] a trace file or a test; without one, the test under the cursor
function M.run(client, words)
  if not words[1] then
    traces.with_test_at_cursor(client, function(argument)
      M.replay_test(client, argument)
    end)
  elseif vim.fn.filereadable(vim.fs.normalize(words[1])) == 1 then
    launch(client, { trace = vim.fs.abspath(vim.fs.normalize(words[1])) })
  else
    launch(client, { test = words[1] })
  end
end

return M
