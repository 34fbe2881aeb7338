local hints = require('jglean.hints')

-- Each group is searched upwards before the next, so that a module joins its parent project.
local root_markers = {
  { 'jglean.toml' },
  { 'mvnw', 'gradlew', 'settings.gradle', 'settings.gradle.kts', '.git' },
  { 'pom.xml', 'build.gradle', 'build.gradle.kts' },
}

---@param buffer integer
---@return string?
local function find_root(buffer)
  for _, markers in ipairs(root_markers) do
    local root = vim.fs.root(buffer, function(name)
      return vim.list_contains(markers, name)
    end)
    if root then
      return root
    end
  end
  local cwd = vim.fn.getcwd()
  local holds_buffer = vim.fs.relpath(cwd, vim.api.nvim_buf_get_name(buffer)) ~= nil
  -- A project without a build file. The home folder is too large to be taken for one.
  return holds_buffer and not vim.fs.relpath(cwd, vim.fs.normalize('~')) and cwd or nil
end

---@type vim.lsp.Config
return {
  cmd = { 'jglean', 'serve' },
  filetypes = { 'java', 'randoop', 'toml' },
  root_dir = function(buffer, attach)
    local name = vim.fs.basename(vim.api.nvim_buf_get_name(buffer))
    if vim.bo[buffer].filetype ~= 'toml' or name == 'jglean.toml' then
      attach(find_root(buffer))
    end
  end,
  capabilities = { experimental = { jgleanLenses = { generate = true, replay = true } } },
  handlers = {
    ['textDocument/inlayHint'] = hints.on_hints,
    ['workspace/inlayHint/refresh'] = hints.on_refresh,
    ['jglean/tests'] = function(_, news)
      require('jglean.live').on_news(news)
    end,
  },
  on_exit = vim.schedule_wrap(function()
    require('jglean.live').on_news({ watching = false })
  end),
  commands = {
    -- The lens and the code action fill the quickfix list, as :Jglean record does.
    ['jglean.recordTest'] = function(command, context)
      local client = assert(vim.lsp.get_client_by_id(context.client_id))
      require('jglean.traces').record_test(client, command.arguments[1])
    end,
    ['jglean.replayTest'] = function(command, context)
      local client = assert(vim.lsp.get_client_by_id(context.client_id))
      require('jglean.debug').replay_test(client, command.arguments[1])
    end,
  },
}
