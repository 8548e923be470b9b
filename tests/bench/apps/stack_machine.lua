-- A bytecode machine that counts Collatz steps: a chain of tests in a loop, over an operand stack.

local PUSH, LOAD, STORE, ADD, MULTIPLY, DIVIDE = 0, 1, 2, 3, 4, 5
local REMAINDER, LESS, JUMP, JUMP_IF_ZERO, HALT = 6, 7, 8, 9, 10

local function execute(code, argument)
  local stack, variables = {}, {argument, 0, 0, 0}
  local top, pc = 0, 0
  while true do
    local op, operand = code[pc + 1], code[pc + 2]
    pc = pc + 2
    if op == PUSH then top = top + 1; stack[top] = operand
    elseif op == LOAD then top = top + 1; stack[top] = variables[operand + 1]
    elseif op == STORE then variables[operand + 1] = stack[top]; top = top - 1
    elseif op == ADD then top = top - 1; stack[top] = stack[top] + stack[top + 1]
    elseif op == MULTIPLY then top = top - 1; stack[top] = stack[top] * stack[top + 1]
    elseif op == DIVIDE then top = top - 1; stack[top] = math.floor(stack[top] / stack[top + 1])
    elseif op == REMAINDER then top = top - 1; stack[top] = stack[top] % stack[top + 1]
    elseif op == LESS then top = top - 1; stack[top] = stack[top] < stack[top + 1] and 1 or 0
    elseif op == JUMP then pc = operand
    elseif op == JUMP_IF_ZERO then
      if stack[top] == 0 then pc = operand end
      top = top - 1
    elseif op == HALT then return stack[top] end
  end
end

local collatz = {
  PUSH, 1, LOAD, 0, LESS, 0, JUMP_IF_ZERO, 48,
  LOAD, 1, PUSH, 1, ADD, 0, STORE, 1,
  LOAD, 0, LOAD, 0, PUSH, 2, REMAINDER, 0, JUMP_IF_ZERO, 40,
  PUSH, 3, MULTIPLY, 0, PUSH, 1, ADD, 0, STORE, 0, JUMP, 0, HALT, 0,
  PUSH, 2, DIVIDE, 0, STORE, 0, JUMP, 0,
  LOAD, 1, HALT, 0,
}
local total = 0
for n = 1, 60000 do total = total + execute(collatz, n) end
print(total)
