local M = {}

---@class jglean.Place
---@field path? string
---@field line? integer
---@field column? integer counts characters, from 1

---@param place jglean.Place
---@param text string
---@param severity? 'E'|'W'|'I'
---@return vim.quickfix.entry
function M.entry(place, text, severity)
  return {
    filename = place.path,
    lnum = place.line,
    col = place.column,
    text = text,
    type = severity,
  }
end

--- Quickfix columns count bytes.
---@param entries vim.quickfix.entry[]
local function convert_columns(entries)
  local lines_of = vim.defaulttable(function(path)
    local buffer = vim.fn.bufadd(path)
    if vim.api.nvim_buf_is_loaded(buffer) then
      return vim.api.nvim_buf_get_lines(buffer, 0, -1, false)
    end
    return vim.fn.filereadable(path) == 1 and vim.fn.readfile(path) or {}
  end)
  for _, entry in ipairs(entries) do
    local line = entry.filename and entry.col and lines_of[entry.filename][entry.lnum]
    if line then
      entry.col = vim.str_byteindex(line, 'utf-32', entry.col - 1, false) + 1
    end
  end
end

--- Fills the quickfix list and opens it, leaving the cursor where it is.
---@param title string
---@param entries vim.quickfix.entry[]
function M.show(title, entries)
  convert_columns(entries)
  vim.fn.setqflist({}, ' ', { title = 'jglean: ' .. title, items = entries })
  local window = vim.api.nvim_get_current_win()
  vim.cmd('botright copen ' .. math.max(3, math.min(#entries, 10)))
  vim.api.nvim_set_current_win(window)
end

return M
