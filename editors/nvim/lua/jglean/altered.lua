-- :Jglean altered. The server marks each cause, and offers its replay as a lens.

local quickfix = require('jglean.quickfix')
local server = require('jglean.server')

local M = {}

---@param client vim.lsp.Client
---@param words string[] a git revision to compare with
function M.run(client, words)
  local is_file = vim.bo.buftype == '' and vim.fn.bufname() ~= ''
  local argument = { against = words[1], uri = is_file and vim.uri_from_bufnr(0) or nil }
  server.notify('comparing the two versions (:Jglean cancel stops it)')
  server.execute(client, 'diff', argument, function(answer)
    local entries = {}
    for _, it in ipairs(answer.differences) do
      local text = ('%s: before %s, now %s'):format(it.call:gsub('\n', ' '), it.before, it.after)
      table.insert(entries, quickfix.entry(it.cause or {}, text, 'W'))
    end
    for _, change in ipairs(answer.unreached) do
      table.insert(entries, quickfix.entry(change, 'no call ran this: ' .. change.message, 'I'))
    end
    if #entries > 0 then
      quickfix.show('differences', entries)
    end
  end)
end

return M
