-- :Jglean load, explain, record, report and unload.

local quickfix = require('jglean.quickfix')
local server = require('jglean.server')

local M = {}

---@class jglean.Trace
---@field id integer
---@field steps integer
---@field path? string
---@field test? string
---@field explanation? table

---@param trace jglean.Trace
---@return string
local function describe(trace)
  local source = trace.path and vim.fs.basename(trace.path) or 'recorded'
  return ('trace %d, %s (%s, %d steps)'):format(
    trace.id,
    trace.test or 'no test',
    source,
    trace.steps
  )
end

---@param path? string
---@return string?
local function absolute(path)
  return path and vim.fs.abspath(vim.fs.normalize(path))
end

---@param explanation table
local function show(explanation)
  local entries = {}
  local output, cause = explanation.output, explanation.cause
  if output then
    local text = 'output: ' .. output.message
    table.insert(entries, quickfix.entry(output, text, output.failed and 'E' or 'I'))
  end
  if cause then
    table.insert(entries, quickfix.entry(cause, 'cause: ' .. cause.message, 'W'))
  end
  for _, input in ipairs(explanation.inputs) do
    local role = input.flowsIn == 'fixed' and 'input of the fixed run only' or 'input'
    local text = ('%s: %s%s'):format(role, input.name and input.name .. ' = ' or '', input.value)
    table.insert(entries, quickfix.entry(input, text))
  end
  quickfix.show(explanation.test or 'explanation', entries)
end

--- Finds the trace that a word means: an id, a file to load, or without a word a loaded one.
---@param client vim.lsp.Client
---@param word? string
---@param root? string where the sources are, if a file must be loaded
---@param on_id fun(id: integer)
local function resolve(client, word, root, on_id)
  if word and word:match('^%d+$') then
    return on_id(tonumber(word) --[[@as integer]])
  end
  ---@param trace? jglean.Trace
  local function on_trace(trace)
    if trace then
      on_id(trace.id)
    end
  end
  if word then
    return server.execute(
      client,
      'loadTrace',
      { path = absolute(word), root = absolute(root) },
      on_trace
    )
  end
  server.execute(client, 'listTraces', {}, function(traces)
    if #traces == 0 then
      server.notify('no trace is loaded; use :Jglean load or :Jglean record', vim.log.levels.ERROR)
    elseif #traces == 1 then
      on_trace(traces[1])
    else
      vim.ui.select(traces, { prompt = 'Trace', format_item = describe }, on_trace)
    end
  end)
end

---@param client vim.lsp.Client
---@param words string[] the file, and the root of its sources
function M.load(client, words)
  local argument = { path = absolute(words[1]), root = absolute(words[2]) }
  server.execute(client, 'loadTrace', argument, function(trace)
    server.notify('loaded ' .. describe(trace))
  end)
end

---@param client vim.lsp.Client
---@param words string[] the trace, the fixed trace, and the root of the fixed sources
function M.explain(client, words)
  resolve(client, words[1], nil, function(id)
    ---@param fixed_id? integer
    local function analyze(fixed_id)
      server.execute(client, 'analyzeTrace', { id = id, fixedId = fixed_id }, show)
    end
    if words[2] then
      resolve(client, words[2], words[3], analyze)
    else
      analyze()
    end
  end)
end

---@param client vim.lsp.Client
---@param argument table as the server put it in a lens or a code action
function M.record_test(client, argument)
  server.notify(('running %s (:Jglean cancel stops it)'):format(argument.test))
  server.execute(client, 'recordTest', argument, function(trace)
    show(trace.explanation)
  end)
end

--- Records the test under the cursor. The server knows which that is: it offers an action there.
---@param client vim.lsp.Client
---@param words string[] a git revision to compare with
function M.record(client, words)
  local params = vim.lsp.util.make_range_params(0, client.offset_encoding) --[[@as table]]
  params.context = { diagnostics = {} }
  client:request('textDocument/codeAction', params, function(_, actions)
    for _, action in ipairs(actions or {}) do
      if action.command and action.command.command == 'jglean.recordTest' then
        local argument =
          vim.tbl_extend('force', action.command.arguments[1], { against = words[1] })
        return M.record_test(client, argument)
      end
    end
    server.notify('put the cursor in a test method first', vim.log.levels.ERROR)
  end, 0)
end

---@param client vim.lsp.Client
---@param words string[] the trace
function M.report(client, words)
  resolve(client, words[1], nil, function(id)
    server.execute(client, 'renderReport', { id = id }, function(html)
      local path = vim.fn.tempname() .. '.html'
      vim.fn.writefile(vim.split(html, '\n'), path)
      local _, failure = vim.ui.open(path)
      server.notify(
        failure and ('%s; the report is in %s'):format(failure, path) or 'opened ' .. path
      )
    end)
  end)
end

---@param client vim.lsp.Client
---@param words string[] the trace
function M.unload(client, words)
  resolve(client, words[1], nil, function(id)
    server.execute(client, 'unloadTrace', { id = id }, function()
      server.notify('unloaded trace ' .. id)
    end)
  end)
end

return M
