-- Neovim's own client drives the server through the steps in steps.json, and saves what it got.
local patience = 60000
local client = vim.lsp.start_client({cmd = {vim.env.FLOWWING, "lsp"}, flags = {debounce_text_changes = 0}})
vim.lsp.buf_attach_client(0, client)
vim.wait(patience, function() return #vim.diagnostic.get(0) > 0 end, 5)

local actions = {}

function actions.diagnostics(count)
  vim.wait(patience, function() return #vim.diagnostic.get(0) == count end, 5)
  return vim.tbl_map(function(each) return {each.lnum, each.col, each.message} end, vim.diagnostic.get(0))
end

function actions.edit(line, text)
  vim.api.nvim_buf_set_lines(0, line, line + 1, true, {text})
  return text
end

-- `column` is in bytes, which the client turns into UTF-16 units.
function actions.ask(method, line, column, more)
  vim.o.virtualedit = "onemore"
  vim.api.nvim_win_set_cursor(0, {line + 1, column})
  local parameters = vim.tbl_extend("keep", vim.lsp.util.make_position_params(), more or {})
  return vim.lsp.buf_request_sync(0, "textDocument/" .. method, parameters, patience)[client].result
end

function actions.rename(line, column, name)
  vim.lsp.util.apply_workspace_edit(actions.ask("rename", line, column, {newName = name}), "utf-16")
  local buffers = {}
  for _, each in ipairs(vim.api.nvim_list_bufs()) do
    local file = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(each), ":t")
    buffers[file] = vim.api.nvim_buf_get_lines(each, 0, -1, true)
  end
  return buffers
end

function actions.format()
  local parameters = vim.lsp.util.make_formatting_params()
  local edits = vim.lsp.buf_request_sync(0, "textDocument/formatting", parameters, patience)[client].result
  vim.lsp.util.apply_text_edits(edits, vim.api.nvim_get_current_buf(), "utf-16")
  return vim.api.nvim_buf_get_lines(0, 0, -1, true)
end

local results = {}
for i, step in ipairs(vim.fn.json_decode(vim.fn.readfile("steps.json"))) do
  results[i] = actions[step[1]](unpack(step, 2)) or vim.NIL
end
vim.fn.writefile({vim.fn.json_encode(results)}, "results.json")
