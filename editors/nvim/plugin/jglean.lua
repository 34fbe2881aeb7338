vim.api.nvim_create_user_command('Jglean', function(command)
  require('jglean.command').run(command)
end, {
  desc = 'Export literals for Randoop, or explain a test',
  nargs = '+',
  bang = true,
  complete = function(lead, line, cursor)
    return require('jglean.command').complete(lead, line:sub(1, cursor))
  end,
})
