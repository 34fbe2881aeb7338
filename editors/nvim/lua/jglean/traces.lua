-- :Jglean load, explain, record, bisect, repeat, failures, why, diff, report and unload.

local quickfix = require('jglean.quickfix')
local server = require('jglean.server')

local M = {}

---@class jglean.Trace
---@field id integer
---@field steps integer
---@field root string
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
---@return vim.quickfix.entry[]
local function entries_of(explanation)
  local entries = {}
  ---@type fun(place: jglean.Place, text: string, severity?: 'E'|'W'|'I')
  local function add(place, text, severity)
    table.insert(entries, quickfix.entry(place, text, severity))
  end
  local output, cause = explanation.output, explanation.cause
  if output then
    add(output, 'output: ' .. output.message, output.failed and 'E' or 'I')
  end
  if cause then
    local role = cause.confirmed and 'confirmed cause' or 'candidate cause'
    local commit = cause.commit and ', from ' .. cause.commit:sub(1, 7) or ''
    add(cause, ('%s%s: %s'):format(role, commit, cause.message), 'W')
    for _, change in ipairs(vim.list_slice(cause.changes or {}, 2)) do
      add(change, 'undone with it: ' .. change.message, 'W')
    end
    for _, change in ipairs(cause.alternatives or {}) do
      add(change, 'alternative: ' .. change.message)
    end
  end
  for _, input in ipairs(explanation.inputs) do
    local role = input.flowsIn == 'fixed' and 'input of the good run only' or 'input'
    add(input, ('%s: %s%s'):format(role, input.name and input.name .. ' = ' or '', input.value))
  end
  for _, line in ipairs(explanation.story) do
    add(line, 'story: ' .. line.message)
  end
  for _, suspect in ipairs(explanation.suspects or {}) do
    add(suspect, 'suspect: ' .. suspect.reason)
  end
  return entries
end

---@param explanation table
local function show(explanation)
  quickfix.show(explanation.test or 'explanation', entries_of(explanation))
end

---@param client vim.lsp.Client
---@param id integer
---@param on_trace fun(trace: jglean.Trace)
local function with_trace(client, id, on_trace)
  server.execute(client, 'listTraces', {}, function(traces)
    local found = vim.iter(traces):find(function(trace)
      return trace.id == id
    end)
    if found then
      on_trace(found)
    else
      server.notify(('no trace %d is loaded'):format(id), vim.log.levels.ERROR)
    end
  end)
end

--- Finds the trace that a word means: an id, a file to load, or without a word a loaded one.
---@param client vim.lsp.Client
---@param word? string
---@param root? string where the sources are, if a file must be loaded
---@param on_id fun(id: integer)
---@param wants_explained? boolean choose among the explained traces, if there are any
local function resolve(client, word, root, on_id, wants_explained)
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
  server.execute(client, 'listTraces', {}, function(loaded)
    local explained = vim.tbl_filter(function(trace)
      return wants_explained and trace.explanation ~= nil
    end, loaded)
    local traces = #explained > 0 and explained or loaded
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
    if not words[2] then
      return analyze()
    end
    resolve(client, words[2], words[3], function(fixed_id)
      with_trace(client, fixed_id, function(fixed)
        with_trace(client, id, function(buggy)
          if fixed.root ~= buggy.root or not fixed.path then
            return analyze(fixed_id)
          end
          -- Read against the buggy sources, it would give a wrong cause.
          local question = { prompt = 'The sources of the good version: ', completion = 'dir' }
          ---@param root? string
          local function reload(root)
            if root then
              resolve(client, fixed.path, root, analyze)
            end
          end
          if words[3] then
            reload(words[3])
          else
            vim.ui.input(question, reload)
          end
        end)
      end)
    end)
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

--- The server knows which test the cursor is in: it offers an action there.
---@param client vim.lsp.Client
---@param on_test fun(argument: table)
function M.with_test_at_cursor(client, on_test)
  local params = vim.lsp.util.make_range_params(0, client.offset_encoding) --[[@as table]]
  params.context = { diagnostics = {} }
  client:request('textDocument/codeAction', params, function(_, actions)
    for _, action in ipairs(actions or {}) do
      if action.command and action.command.command == 'jglean.recordTest' then
        return on_test(action.command.arguments[1])
      end
    end
    server.notify('put the cursor in a test method first', vim.log.levels.ERROR)
  end, 0)
end

---@param client vim.lsp.Client
---@param words string[] a git revision to compare with
function M.record(client, words)
  M.with_test_at_cursor(client, function(argument)
    M.record_test(client, vim.tbl_extend('force', argument, { against = words[1] }))
  end)
end

---@param client vim.lsp.Client
function M.bisect(client)
  M.with_test_at_cursor(client, function(argument)
    M.record_test(client, vim.tbl_extend('force', argument, { bisect = true }))
  end)
end

---@param client vim.lsp.Client
---@param words string[] how often to run it at most
function M.repeat_test(client, words)
  local most = tonumber(words[1]) or words[1] or 200
  M.with_test_at_cursor(client, function(argument)
    M.record_test(client, vim.tbl_extend('force', argument, { ['repeat'] = most }))
  end)
end

---@param client vim.lsp.Client
---@param words string[] a git revision to compare with
function M.failures(client, words)
  server.notify("running the last build's failures (:Jglean cancel stops it)")
  server.execute(client, 'explainFailures', { against = words[1] }, function(result)
    local entries = {}
    for _, trace in ipairs(result.tests) do
      table.insert(entries, { text = describe(trace) })
      vim.list_extend(entries, entries_of(trace.explanation))
    end
    if #entries > 0 then
      quickfix.show('failures', entries)
    end
  end)
end

---@param client vim.lsp.Client
---@param words string[] a variable; without one, the word under the cursor
function M.why(client, words)
  local question = {
    uri = vim.uri_from_bufnr(0),
    line = vim.fn.line('.'),
    current = true,
    name = words[1] or vim.fn.expand('<cword>'),
  }
  resolve(client, nil, nil, function(id)
    server.execute(client, 'why', vim.tbl_extend('force', question, { id = id }), function(answer)
      server.notify(answer.message)
      quickfix.show(answer.name, entries_of(answer))
    end)
  end, true)
end

---@param client vim.lsp.Client
---@param words string[] the trace
function M.diff(client, words)
  resolve(client, words[1], nil, function(id)
    with_trace(client, id, function(trace)
      local output = trace.explanation and trace.explanation.output
      if not (output and output.expected and output.value) then
        return server.notify('no expected and actual value are known', vim.log.levels.ERROR)
      end
      for _, side in ipairs({
        { 'tabnew', 'expected', output.expected },
        { 'rightbelow vnew', 'actual', output.value },
      }) do
        vim.cmd(side[1])
        vim.api.nvim_buf_set_lines(0, 0, -1, false, vim.split(side[3], '\n'))
        vim.cmd('setlocal buftype=nofile bufhidden=wipe nomodifiable list winbar=' .. side[2])
        vim.cmd.diffthis()
      end
    end)
  end, true)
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
