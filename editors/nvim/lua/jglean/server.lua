-- Sends commands to the language server.

local M = {}

local COMPLETION_TIMEOUT_MS = 1000

---@param message string
---@param level? integer
function M.notify(message, level)
  vim.notify('jglean: ' .. message, level or vim.log.levels.INFO)
end

--- The client of this buffer, else any, so that commands also work from the quickfix window.
---@return vim.lsp.Client?
function M.client()
  return vim.lsp.get_clients({ name = 'jglean', bufnr = 0 })[1]
    or vim.lsp.get_clients({ name = 'jglean' })[1]
end

---@param name string
---@param argument table
---@return lsp.ExecuteCommandParams
local function params_of(name, argument)
  return {
    command = 'jglean.' .. name,
    arguments = { next(argument) and argument or vim.empty_dict() },
  }
end

--- JSON's null arrives as vim.NIL, which is truthy.
---@param value any
---@return any
function M.without_nulls(value)
  if type(value) == 'table' then
    return vim.tbl_map(M.without_nulls, value)
  end
  if value ~= vim.NIL then
    return value
  end
end

--- Runs a command. A failure is shown, and `on_result` is then not called.
---@param client vim.lsp.Client
---@param name string
---@param argument table
---@param on_result? fun(result: any)
function M.execute(client, name, argument, on_result)
  client:request('workspace/executeCommand', params_of(name, argument), function(failure, result)
    if failure then
      M.notify(failure.message, vim.log.levels.ERROR)
    elseif on_result then
      on_result(M.without_nulls(result))
    end
  end)
end

--- One key of each item that a listing command gives, for completion.
---@param name string
---@param key string
---@return string[]
function M.list_now(name, key)
  local client = M.client()
  local answer = client
    and client:request_sync('workspace/executeCommand', params_of(name, {}), COMPLETION_TIMEOUT_MS)
  return vim.tbl_map(function(item)
    return tostring(item[key])
  end, answer and answer.result or {})
end

---@param client vim.lsp.Client
function M.cancel(client)
  for id, request in pairs(client.requests) do
    if request.type == 'pending' and request.method == 'workspace/executeCommand' then
      client:cancel_request(id)
      M.notify('cancelled')
    end
  end
end

return M
