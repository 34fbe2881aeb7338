-- nvim --clean --headless -l editors/nvim/test/run.lua [NVIM_DAP]
-- JGLEAN names the binary. JUNIT_CLASSPATH holds JUnit 4 and Hamcrest, for the test that records.
-- Maven and Git must be on the PATH.
-- Given a clone of nvim-dap, as by .ci/extra/nvim-dap.sh, it also walks the debugger.

local plugin = vim.fs.dirname(vim.fs.dirname(vim.fs.abspath(arg[0])))
local sample = vim.fn.tempname() .. ' a+b'
local project = sample .. '/buggy'
local exported = project .. '/randoop-literals.txt'

local original = plugin .. '/../../tests/cases/traces/arithmetic-locals'
for name, kind in vim.fs.dir(original, { depth = math.huge }) do
  if kind == 'file' then
    vim.fn.mkdir(vim.fs.dirname(sample .. '/' .. name), 'p')
    assert(vim.uv.fs_copyfile(original .. '/' .. name, sample .. '/' .. name))
  end
end

vim.opt.runtimepath:append(plugin)
vim.cmd('runtime! plugin/jglean.lua ftdetect/randoop.lua')
vim.lsp.config('jglean', {
  cmd = { vim.fs.abspath(assert(vim.env.JGLEAN, 'set JGLEAN')), 'serve' },
  settings = { jglean = { classpath = assert(vim.env.JUNIT_CLASSPATH, 'set JUNIT_CLASSPATH') } },
})
vim.lsp.enable('jglean')
vim.fn.chdir(project)

local messages = {}
vim.notify = function(message)
  table.insert(messages, message)
end

local function wait_for(words, read)
  local function found()
    return read():find(words, 1, true) ~= nil
  end
  assert(vim.wait(120000, found, 20), ('no `%s` in:\n%s'):format(words, read()))
end

local function said()
  return table.concat(messages, '\n')
end

local function contents_of(path)
  return function()
    return vim.uv.fs_stat(path) and table.concat(vim.fn.readfile(path), '\n') or ''
  end
end

local function quickfix()
  return vim
    .iter(vim.fn.getqflist())
    :map(function(entry)
      return ('%s:%d:%d %s'):format(
        vim.fs.basename(vim.fn.bufname(entry.bufnr)),
        entry.lnum,
        entry.col,
        entry.text
      )
    end)
    :join('\n')
end

local function diagnostics()
  return '['
    .. vim
      .iter(vim.diagnostic.get(0))
      :map(function(diagnostic)
        return diagnostic.lnum + 1
      end)
      :join(',')
    .. ']'
end

local function drawn_hints()
  vim.cmd('redraw')
  return vim.inspect(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true }))
end

local function open(path)
  vim.cmd('hide edit ' .. path)
  wait_for('1', function()
    return tostring(#vim.lsp.get_clients({ name = 'jglean', bufnr = 0 }))
  end)
end

local function choose_action(title)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return vim.startswith(action.title, title)
    end,
  })
end

local function test(name, body)
  local ok, failure = pcall(body)
  io.stdout:write(('%s %s\n'):format(ok and 'ok    ' or 'FAILED', name))
  if not ok then
    io.stdout:write(failure, '\n', said(), '\n')
    vim.cmd('cquit')
  end
end

test('says so when no server runs', function()
  vim.cmd('Jglean export')
  wait_for('checkhealth', said)
end)

test('exports unsaved edits by command', function()
  open('src/main/java/demo/Fence.java')
  vim.fn.setline(6, '/* é😀 */ return half * 2345;')
  vim.cmd('Jglean export')
  wait_for('\nint:2345\n', contents_of(exported))
  assert(vim.bo.modified)
end)

test('exports by code action', function()
  vim.cmd('6s/2345/23456/')
  choose_action('Export literals of demo.Fence')
  wait_for('\nint:23456\n', contents_of(exported))
end)

test('lists literals in the quickfix list', function()
  vim.cmd('Jglean literals %')
  wait_for('Fence.java:6:0 int:23456', quickfix)
end)

test('completes subcommands, classes and files', function()
  local function complete(line)
    return table.concat(vim.fn.getcompletion(line, 'cmdline'), ' ')
  end
  assert(complete('Jglean ex') == 'explain export')
  assert(complete('Jglean load ../traces/fixed.e') == '../traces/fixed.exec')
  wait_for('demo.Fence', function()
    return complete('Jglean export demo')
  end)
end)

test('drops a literal by code action', function()
  vim.fn.search('23456')
  choose_action('Drop')
  wait_for('23456', contents_of(project .. '/jglean.toml'))
  vim.cmd('edit!')
end)

test('checks jglean.toml and the literals file, but no other TOML', function()
  open('jglean.toml')
  vim.fn.append(0, 'policy = "lavish"')
  wait_for('[1]', diagnostics)
  vim.cmd('bwipeout!')
  open('randoop-literals.txt')
  vim.fn.append(0, 'nonsense')
  wait_for('[1', diagnostics)
  vim.cmd('bwipeout! | edit other.toml')
  vim.wait(200)
  assert(#vim.lsp.get_clients({ bufnr = 0 }) == 0)
end)

test('explains a test from two traces', function()
  open('src/test/java/demo/FenceTest.java')
  vim.lsp.inlay_hint.enable()
  vim.cmd('Jglean load ../traces/buggy.exec')
  wait_for('loaded trace 1, demo.FenceTest#measuresPerimeter', said)
  vim.cmd('Jglean explain 1 ../traces/fixed.exec ../fixed')
  wait_for('output: expected 22 but was 56', quickfix)
  wait_for('FenceTest.java:10:21 input: width = 7', quickfix)
  wait_for('Fence.java:5:', quickfix)
  wait_for('[16]', diagnostics)
  -- Hints are drawn only on the lines that show.
  vim.cmd.cclose()
  wait_for('metres = 56', drawn_hints)
end)

test('shares inlay hints with a slower server', function()
  local function slow_server()
    local last_id = 0
    return {
      request = function(method, _, on_answer, on_done)
        last_id = last_id + 1
        local id, result = last_id, { capabilities = { inlayHintProvider = true } }
        if method == 'textDocument/inlayHint' then
          result =
            { { label = vim.fn.line('$') .. ' lines', position = { line = 0, character = 0 } } }
        end
        vim.defer_fn(function()
          pcall(on_done, id)
          on_answer(nil, result, id)
        end, 300)
        return true, id
      end,
      notify = function()
        return true
      end,
      is_closing = function()
        return false
      end,
      terminate = function() end,
    }
  end
  local slow = vim.lsp.start({ name = 'slow', cmd = slow_server })
  wait_for('true', function()
    return tostring(vim.lsp.get_client_by_id(slow).initialized)
  end)
  vim.fn.append('$', '// more')
  vim.lsp.inlay_hint.enable(true, { bufnr = 0 })
  wait_for('19 lines', drawn_hints)
  wait_for('metres = 56', drawn_hints)
  vim.lsp.buf_detach_client(0, slow)
  vim.fn.deletebufline('%', '$')
end)

test('shows the story, why a value came about, and a diff', function()
  wait_for('story: half = 28', quickfix)
  wait_for('suspect: ', quickfix)
  vim.fn.cursor(15, 13)
  vim.cmd('Jglean why')
  wait_for('metres = 56', said)
  vim.cmd('Jglean diff 1')
  wait_for('true 56', function()
    return ('%s %s'):format(vim.wo.diff, vim.fn.getline(1))
  end)
  vim.cmd.tabclose()
end)

test('asks for the fixed sources of a trace that was loaded with the buggy ones', function()
  vim.ui.input = function(_, answer)
    answer('../fixed')
  end
  vim.fn.setqflist({}, 'f')
  vim.cmd('Jglean explain 1 ../traces/fixed.exec')
  wait_for('half is 28 here, but 11', quickfix)
end)

test('opens the report', function()
  local page = ''
  vim.ui.open = function(path)
    page = contents_of(path)()
  end
  vim.cmd('Jglean report 1')
  wait_for('measuresPerimeter', function()
    return page
  end)
end)

test('clears the marks on unloading', function()
  vim.cmd('Jglean unload 1')
  wait_for('[]', diagnostics)
end)

test('records and explains the test under the cursor', function()
  for _, start in ipairs({
    function()
      choose_action('Explain this test')
    end,
    function()
      vim.cmd('Jglean record')
    end,
  }) do
    vim.fn.setqflist({}, 'f')
    vim.fn.cursor(12, 9)
    start()
    wait_for('FenceTest.java:12:21 input: depth = 4', quickfix)
    wait_for('[16]', diagnostics)
  end
end)

test('says that a replay needs nvim-dap', function()
  vim.cmd('Jglean debug')
  wait_for('needs the plugin nvim-dap', said)
end)

local function walk_in_nvim_dap()
  vim.opt.runtimepath:append(arg[1])
  local dap = require('dap')
  local function stop()
    local frame = dap.session() and dap.session().current_frame
    local locals = frame and frame.scopes and frame.scopes[1].variables or {}
    local values = vim.iter(locals):map(function(it)
      return it.name .. '=' .. it.value
    end)
    return ('%s:%d %s.'):format(vim.fn.expand('%:t'), vim.fn.line('.'), values:join(' '))
  end
  vim.cmd('Jglean debug')
  wait_for('FenceTest.java:16 width=7', function()
    return (stop():gsub('this=%S+ ', ''))
  end)
  dap.repl.execute('why metres')
  wait_for('Fence.java:6 width=7 depth=4 half=28.', stop)
  dap.step_back()
  wait_for('Fence.java:5 width=7 depth=4.', stop)
  dap.step_back()
  wait_for('FenceTest.java:15', stop)
  dap.terminate()
  wait_for('nil', function()
    return tostring(dap.session())
  end)
end

if arg[1] then
  test('replays a test through nvim-dap', walk_in_nvim_dap)
end

test('generates tests, and opens them', function()
  open('src/main/java/demo/Fence.java')
  vim.cmd('Jglean generate')
  wait_for('FenceGeneratedTest.java', vim.fn.bufname)
end)

test('runs a test until it fails, and names the draw', function()
  local rolls = 'public void rolls() { org.junit.Assert.assertTrue(Math.random() < 0.5); }'
  vim.fn.writefile({ 'public class Dice { @org.junit.Test', rolls, '}' }, 'src/test/java/Dice.java')
  open('src/test/java/Dice.java')
  vim.fn.cursor(2, 1)
  vim.cmd('Jglean repeat 40')
  wait_for('it depends on a random value', quickfix)
end)

test('cancels a recording', function()
  local sleeps = 'public void waits() throws Exception { Thread.sleep(999999); }'
  vim.fn.writefile(
    { 'public class Slow { @org.junit.Test', sleeps, '}' },
    'src/test/java/Slow.java'
  )
  open('src/test/java/Slow.java')
  local progress = ''
  vim.api.nvim_create_autocmd('LspProgress', {
    callback = function(event)
      progress = ('%s %s'):format(event.data.params.value.kind, event.data.params.value.title)
    end,
  })
  local function last_progress()
    return progress
  end
  vim.fn.cursor(2, 1)
  vim.cmd('Jglean record')
  wait_for('report Recording waits', last_progress)
  vim.cmd('Jglean cancel')
  wait_for('end Recording waits', last_progress)
  assert(
    not vim.list_contains(require('jglean.server').list_now('listTraces', 'test'), 'Slow#waits')
  )
end)

test('explains the failures of a Maven build, and finds the commit', function()
  for _, name in ipairs({ 'Dice.java', 'Slow.java', 'demo/FenceGeneratedTest.java' }) do
    vim.fs.rm(project .. '/src/test/java/' .. name)
  end
  local made = vim.system({ plugin .. '/../../tests/support/regression.sh', sample }):wait()
  assert(made.code == 0, made.stderr)
  open('src/test/java/demo/FenceTest.java')
  local settings = { jglean = { classpath = '' } }
  require('jglean.server')
    .client()
    :notify('workspace/didChangeConfiguration', { settings = settings })
  vim.fn.setqflist({}, 'f')
  vim.cmd('Jglean failures')
  wait_for('FenceTest.java:16:9 output: expected 22 but was 56', quickfix)
  vim.fn.cursor(12, 9)
  vim.cmd('Jglean bisect')
  wait_for('Fence.java:5:9 confirmed cause, from ' .. vim.trim(made.stdout), quickfix)
end)

test('offers to expect the new value', function()
  vim.fn.cursor(16, 9)
  choose_action('The change was meant')
  wait_for('int expected = 56;', function()
    return vim.fn.getline(14)
  end)
  vim.cmd('silent undo')
end)

test("shows Maven's compile error at its line", function()
  vim.fn.setline(13, 'int hinges = doors * 2;')
  vim.cmd('silent write! | Jglean record')
  wait_for('FenceTest.java:13 does not compile: cannot find symbol', said)
  wait_for('13', diagnostics)
end)

test('goes red with the cause when a save breaks a test, and green when one mends it', function()
  local function signs()
    local live = vim.api.nvim_get_namespaces()['jglean.live']
    return vim.inspect(vim.api.nvim_buf_get_extmarks(0, live, 0, -1, { details = true }))
  end
  local function problems()
    return vim.inspect(vim.tbl_map(function(diagnostic)
      return diagnostic.message
    end, vim.diagnostic.get()))
  end
  local function save(operator)
    open('src/main/java/demo/Fence.java')
    vim.fn.setline(5, ('        int half = width %s depth;'):format(operator))
    vim.cmd('silent write!')
    open('src/test/java/demo/FenceTest.java')
  end
  local status = require('jglean').status
  vim.fn.setline(13, 'int hinges = gates * 2;')
  vim.cmd('silent write!')
  save('+')
  vim.cmd('Jglean watch')
  wait_for('✓ 1', status)
  save('-')
  wait_for('✗ 1', status)
  wait_for('✗', signs)
  wait_for('cause, confirmed: `int half = width - depth` was `int half = width + depth`', problems)
  save('+')
  wait_for('✓ 1', status)
  wait_for('✓', signs)
  wait_for('{}', problems)

  open('src/main/java/demo/Fence.java')
  vim.fn.cursor(5, 1)
  vim.ui.select = function(tests)
    vim.notify('offered ' .. tests[1].test)
  end
  vim.cmd('Jglean tests')
  wait_for('offered demo.FenceTest#measuresPerimeter', said)
  vim.cmd('Jglean unwatch')
  wait_for('[]', function()
    return '[' .. status() .. ']'
  end)
end)

test('finds what that edit has altered, and marks its line', function()
  open('src/main/java/demo/Fence.java')
  vim.cmd('Jglean altered')
  wait_for('Fence.java:5:9 ', quickfix)
  wait_for('this change alters', function()
    return vim.inspect(vim.diagnostic.get(0))
  end)
end)

test('is healthy, and has help', function()
  vim.cmd('checkhealth jglean')
  wait_for('Running in ' .. project, function()
    return vim.fn.join(vim.fn.getline(1, '$'), '\n')
  end)
  vim.fn.mkdir(sample .. '/doc')
  assert(vim.uv.fs_copyfile(plugin .. '/doc/jglean.txt', sample .. '/doc/jglean.txt'))
  vim.cmd.helptags(vim.fn.fnameescape(sample .. '/doc'))
  wait_for(':Jglean-export', contents_of(sample .. '/doc/tags'))
end)
