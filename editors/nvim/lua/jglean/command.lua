-- The :Jglean command and its completion.

local literals = require('jglean.literals')
local live = require('jglean.live')
local server = require('jglean.server')
local traces = require('jglean.traces')

local M = {}

---@alias jglean.Completer fun(lead: string): string[]

---@param words string[]
---@param lead string
---@return string[]
local function starting_with(words, lead)
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, words)
end

---@type jglean.Completer
local function classes(lead)
  return starting_with(vim.list_extend({ '%' }, server.list_now('listClasses', 'name')), lead)
end

---@type jglean.Completer
local function files(lead)
  return vim.tbl_map(function(path)
    return vim.fn.escape(path, ' ')
  end, vim.fn.getcompletion(lead, 'file'))
end

---@type jglean.Completer
local function trace_ids(lead)
  return starting_with(server.list_now('listTraces', 'id'), lead)
end

---@type jglean.Completer
local function trace_ids_and_files(lead)
  return vim.list_extend(trace_ids(lead), files(lead))
end

---@class jglean.Subcommand
---@field run fun(client: vim.lsp.Client, words: string[], bang: boolean)
---@field complete? jglean.Completer

---@type table<string, jglean.Subcommand>
local subcommands = {
  export = { run = literals.export, complete = classes },
  literals = { run = literals.list, complete = classes },
  generate = { run = literals.generate, complete = classes },
  altered = { run = require('jglean.altered').run },
  load = { run = traces.load, complete = files },
  explain = { run = traces.explain, complete = trace_ids_and_files },
  record = { run = traces.record },
  bisect = { run = traces.bisect },
  ['repeat'] = { run = traces.repeat_test },
  failures = { run = traces.failures },
  why = { run = traces.why },
  diff = { run = traces.diff, complete = trace_ids },
  debug = { run = require('jglean.debug').run, complete = files },
  report = { run = traces.report, complete = trace_ids },
  unload = { run = traces.unload, complete = trace_ids },
  watch = { run = live.watch },
  unwatch = { run = live.unwatch },
  tests = { run = live.tests },
  cancel = { run = server.cancel },
}

local names = vim.tbl_keys(subcommands)
table.sort(names)

---@param command { fargs: string[], bang: boolean }
function M.run(command)
  local subcommand, client = subcommands[command.fargs[1]], server.client()
  if not subcommand then
    server.notify('expected one of ' .. table.concat(names, ', '), vim.log.levels.ERROR)
  elseif not client then
    server.notify(
      'no server runs; open a Java file, or see :checkhealth jglean',
      vim.log.levels.ERROR
    )
  else
    subcommand.run(client, vim.list_slice(command.fargs, 2), command.bang)
  end
end

---@param lead string the word being completed
---@param line string the command line up to the cursor
---@return string[]
function M.complete(lead, line)
  local name = line:match('Jg%a*!?%s+(%S+)%s')
  if not name then
    return starting_with(names, lead)
  end
  local complete = subcommands[name] and subcommands[name].complete
  return complete and complete(lead) or {}
end

return M
