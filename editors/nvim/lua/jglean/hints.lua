-- Neovim draws a line's inlay hints once for each version of a buffer, from whatever answers it
-- has by then. These two handlers see to it that it has all of them.

local M = {}

local METHOD = 'textDocument/inlayHint'

---@param context lsp.HandlerContext
---@return boolean
local function awaits_another_server(context)
  for _, client in ipairs(vim.lsp.get_clients({ bufnr = context.bufnr })) do
    for _, request in pairs(client.id ~= context.client_id and client.requests or {}) do
      if
        request.type == 'pending'
        and request.method == METHOD
        and request.bufnr == context.bufnr
      then
        return true
      end
    end
  end
  return false
end

--- Holds our answer until jdtls has given its own, which would otherwise never be drawn.
---@type lsp.Handler
function M.on_hints(failure, hints, context)
  ---@return boolean is_done which also ends the autocommand
  local function deliver()
    if awaits_another_server(context) then
      return false
    end
    vim.lsp.handlers[METHOD](failure, hints, context)
    return true
  end
  if not deliver() then
    vim.api.nvim_create_autocmd('LspRequest', { buffer = context.bufnr, callback = deliver })
  end
end

--- An analysis changes the hints but not the version. Enabling them again starts afresh.
---@type lsp.Handler
function M.on_refresh(_, _, context)
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  for buffer in pairs(client.attached_buffers) do
    if vim.lsp.inlay_hint.is_enabled({ bufnr = buffer }) then
      vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
    end
  end
  return vim.NIL
end

return M
