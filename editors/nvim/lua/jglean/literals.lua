-- :Jglean export, literals and generate.

local quickfix = require('jglean.quickfix')
local server = require('jglean.server')

local M = {}

--- No words mean the workspace, `%` the current file, and anything else a class or a glob.
---@param words string[]
---@return table
local function selection_of(words)
  if words[1] == '%' then
    return { uri = vim.uri_from_bufnr(0) }
  end
  return { classes = #words > 0 and words or nil }
end

---@param client vim.lsp.Client
---@param words string[]
---@param force boolean
function M.export(client, words, force)
  local argument = selection_of(words)
  argument.force = force
  -- The server says where the file went. A window that shows it needs to reload.
  server.execute(client, 'exportLiterals', argument, function()
    vim.cmd.checktime()
  end)
end

---@param client vim.lsp.Client
---@param words string[]
function M.list(client, words)
  server.execute(client, 'listLiterals', selection_of(words), function(listing)
    local entries = {}
    for _, class in ipairs(listing.classes) do
      for _, literal in ipairs(class.literals) do
        local text = ('%s:%s  (%s, %s)'):format(
          literal.type,
          literal.value,
          class.name,
          literal.origin
        )
        table.insert(entries, quickfix.entry(literal, text))
      end
    end
    quickfix.show('literals', entries)
  end)
end

--- The server reports the coverage, and opens the file.
---@param client vim.lsp.Client
---@param words string[] none mean the current file
---@param force boolean
function M.generate(client, words, force)
  local argument = selection_of(#words > 0 and words or { '%' })
  argument.force = force
  server.notify('generating tests (:Jglean cancel stops it)')
  server.execute(client, 'generateTests', argument, function()
    vim.cmd.checktime()
  end)
end

return M
