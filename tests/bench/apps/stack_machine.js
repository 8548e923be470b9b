// A bytecode machine that counts Collatz steps: a switch in a loop, over an operand stack.

const PUSH = 0, LOAD = 1, STORE = 2, ADD = 3, MULTIPLY = 4, DIVIDE = 5;
const REMAINDER = 6, LESS = 7, JUMP = 8, JUMP_IF_ZERO = 9, HALT = 10;

function execute(code, argument) {
  const stack = new Int32Array(16), variables = [argument, 0, 0, 0];
  let top = -1, pc = 0;
  for (;;) {
    const op = code[pc], operand = code[pc + 1];
    pc += 2;
    switch (op) {
      case PUSH: stack[++top] = operand; break;
      case LOAD: stack[++top] = variables[operand]; break;
      case STORE: variables[operand] = stack[top--]; break;
      case ADD: top--; stack[top] += stack[top + 1]; break;
      case MULTIPLY: top--; stack[top] *= stack[top + 1]; break;
      case DIVIDE: top--; stack[top] /= stack[top + 1]; break;
      case REMAINDER: top--; stack[top] %= stack[top + 1]; break;
      case LESS: top--; stack[top] = stack[top] < stack[top + 1] ? 1 : 0; break;
      case JUMP: pc = operand; break;
      case JUMP_IF_ZERO: if (stack[top--] === 0) pc = operand; break;
      case HALT: return stack[top];
    }
  }
}

const collatz = [
  PUSH, 1, LOAD, 0, LESS, 0, JUMP_IF_ZERO, 48,
  LOAD, 1, PUSH, 1, ADD, 0, STORE, 1,
  LOAD, 0, LOAD, 0, PUSH, 2, REMAINDER, 0, JUMP_IF_ZERO, 40,
  PUSH, 3, MULTIPLY, 0, PUSH, 1, ADD, 0, STORE, 0, JUMP, 0, HALT, 0,
  PUSH, 2, DIVIDE, 0, STORE, 0, JUMP, 0,
  LOAD, 1, HALT, 0,
];
let total = 0;
for (let n = 1; n <= 60000; n++) total += execute(collatz, n);
console.log(`${total}`);
