vim.filetype.add({ pattern = { ['.*literals.*%.txt'] = 'randoop' } })
