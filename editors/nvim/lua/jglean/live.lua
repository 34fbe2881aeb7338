-- :Jglean watch, unwatch and tests; the signs of live tests, and their status line.

local server = require('jglean.server')

local M = {}

---@class jglean.LiveTest
---@field test string
---@field uri string
---@field line integer
---@field verdict 'passed'|'failed'|'skipped'|'unfinished'
---@field outOfDate boolean
---@field flaky boolean

---@class jglean.TestNews
---@field watching boolean
---@field stage? string
---@field error? string
---@field tests? jglean.LiveTest[]
---@field tally? { passed: integer, failed: integer, outOfDate: integer }

local namespace = vim.api.nvim_create_namespace('jglean.live')

local SIGNS = {
  passed = { '✓', 'DiagnosticSignOk' },
  failed = { '✗', 'DiagnosticSignError' },
  unfinished = { '✗', 'DiagnosticSignError' },
  skipped = { '-', 'Comment' },
  flaky = { '~', 'DiagnosticSignWarn' },
  outOfDate = { '○', 'Comment' },
}

---@type jglean.TestNews
local state = { watching = false }

---@param test jglean.LiveTest
---@return string[] sign its text and its highlight
local function sign_of(test)
  return SIGNS[test.outOfDate and 'outOfDate' or test.flaky and 'flaky' or test.verdict]
end

---@param buffer integer
local function place_signs(buffer)
  -- The lines are those of the saved file. Until it is saved again, the old signs move along.
  if vim.bo[buffer].modified and state.watching then
    return
  end
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  local name = vim.api.nvim_buf_get_name(buffer)
  for _, test in ipairs(state.tests or {}) do
    if test.line <= vim.api.nvim_buf_line_count(buffer) and vim.uri_to_fname(test.uri) == name then
      local sign = sign_of(test)
      vim.api.nvim_buf_set_extmark(buffer, namespace, test.line - 1, 0, {
        sign_text = sign[1],
        sign_hl_group = sign[2],
        priority = test.verdict == 'passed' and 5 or 6,
      })
    end
  end
end

---@param news jglean.TestNews
function M.on_news(news)
  news = server.without_nulls(news)
  if news.watching and not news.tests then
    state.watching, state.stage = true, news.stage
  else
    state = news
    for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
      if vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].buftype == '' then
        place_signs(buffer)
      end
    end
  end
  vim.api.nvim_exec_autocmds('User', { pattern = 'JgleanTests', modeline = false })
  vim.cmd.redrawstatus({ bang = true })
end

--- Such as `✗ 1 ✓ 40`. It is empty while live tests are off, and holds none of the project's text.
---@return string
function M.status()
  if not state.watching then
    return ''
  end
  local parts = { state.error and 'cannot run' or nil }
  for _, kind in
    ipairs(state.tally and not state.error and { 'failed', 'passed', 'outOfDate' } or {})
  do
    if state.tally[kind] > 0 then
      table.insert(parts, ('%s %d'):format(SIGNS[kind][1], state.tally[kind]))
    end
  end
  table.insert(parts, state.stage and '…' or nil)
  return table.concat(parts, ' ')
end

---@param client vim.lsp.Client
---@param words string[] the tests; without any, all that the build runs
function M.watch(client, words)
  vim.api.nvim_create_autocmd('BufReadPost', {
    group = vim.api.nvim_create_augroup('jglean.live', {}),
    callback = function(event)
      place_signs(event.buf)
    end,
  })
  local is_file = vim.bo.buftype == '' and vim.api.nvim_buf_get_name(0) ~= ''
  server.execute(
    client,
    'startWatching',
    { uri = is_file and vim.uri_from_bufnr(0) or nil, tests = words }
  )
end

---@param client vim.lsp.Client
function M.unwatch(client)
  server.execute(client, 'stopWatching', {})
end

--- Offers the tests that run the cursor's line, and replays the chosen one up to there.
---@param client vim.lsp.Client
function M.tests(client)
  local path = vim.api.nvim_buf_get_name(0)
  local question = { uri = vim.uri_from_fname(path), line = vim.fn.line('.') }
  server.execute(client, 'testsAt', question, function(answer)
    if #answer.tests == 0 then
      return server.notify('no test runs this line')
    end
    local options = {
      prompt = 'Replay a test up to this line',
      ---@param test jglean.LiveTest
      ---@return string
      format_item = function(test)
        return sign_of(test)[1] .. ' ' .. test.test
      end,
    }
    vim.ui.select(answer.tests, options, function(test)
      if test then
        require('jglean.debug').replay_test(client, test, { path = path, line = answer.line })
      end
    end)
  end)
end

return M
