// Drives `flowwing debug` with a client that we did not write. `run` installs it.
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test: nodeTest } = require("node:test");
const { Session, lineOf, script } = require("./session");

const SHOP = path.join(__dirname, "programs", "shop.fw");
const STOCK = path.join(__dirname, "programs", "stock-module.fw");
const FRUIT = { args: ["fig", "plum", "lime"] };
const SHOP_OUTPUT = "dearest: lime of 2\nOK 60\nccc\n";

const test = (name, body) => nodeTest(name, { timeout: 60000 }, body);

test("the client's own sequence hits a breakpoint", async (t) => {
  const { client } = await Session.start(t);
  await client.hitBreakpoint(
    { program: SHOP, ...FRUIT },
    { path: STOCK, line: lineOf(STOCK, "_added += 1") },
  );
});

test("a launch has its folder, arguments and environment, and output comes as events", async (t) => {
  const program = script(
    t,
    `bring sys
    println(sys::args(), " ", sys::cwd(), " ", sys::getEnv("COLOUR"), " [", sys::exec("cat"), "]")
    sys::run("echo complaint >&2")
    print("é".repeat(100000))
    sys::exit(3)`,
  );
  const cwd = fs.realpathSync(path.dirname(program));
  const session = await Session.launch(t, {
    program: "main.fw",
    cwd,
    args: ["-x", "b c"],
    env: { COLOUR: "red" },
  });
  const terminated = session.client.waitForEvent("terminated");
  assert.deepEqual(await session.first, { exitCode: 3 });
  await terminated;
  assert.equal(session.output.stdout, `[ "-x", "b c" ] ${cwd} red []\n${"é".repeat(100000)}`);
  assert.equal(session.output.stderr, "complaint\n");
});

test("stopOnEntry stops before the first statement, which a brought file has", async (t) => {
  const session = await Session.launch(t, { program: SHOP, stopOnEntry: true, ...FRUIT });
  assert.equal((await session.first).reason, "entry");
  assert.deepEqual(await session.stack(), ["<top level>: var _added := 0"]);
  assert.match(await session.step("next"), /^<top level>: var orders/);
  assert.deepEqual(await session.resume(), { exitCode: 0 });
  assert.equal(session.output.stdout, SHOP_OUTPUT);
});

test("noDebug only runs", async (t) => {
  const session = await Session.start(t);
  const [ending] = await Promise.all([
    session.halt(),
    session.client.launch({ program: SHOP, noDebug: true, ...FRUIT }),
  ]);
  assert.deepEqual([ending, session.output.stdout], [{ exitCode: 0 }, SHOP_OUTPUT]);
});

test("each task is a thread with its own frames", async (t) => {
  const session = await Session.launch(t, { program: SHOP, ...FRUIT }, (s) =>
    s.breakAt(SHOP, ["count += step", "count == 20"]),
  );
  assert.equal((await session.first).reason, "breakpoint");
  assert.deepEqual(await session.threads(), [
    { id: 1, name: "main (waits for a task)" },
    { id: 2, name: "task 2: <closure> (waits for a task)" },
    { id: 3, name: "task 3: produce" },
  ]);
  assert.deepEqual(await session.stack(3), [
    "<closure>: count += step",
    "produce: var price := next()",
  ]);
  assert.deepEqual(await session.stack(1), ['<top level>: println(consumer.join(), " ", total)']);
  assert.deepEqual(await session.stack(2), [
    "consume: for var item in orders {",
    "<closure>: consume(sum)",
  ]);
  assert.deepEqual(await session.values(await session.scope("Captures")), {
    count: "20",
    step: "10",
  });

  const [consume, starter] = await session.frames(2);
  assert.equal(
    await session.evaluate("shelf.items.map(fun(item) => item.price + sum)", consume),
    "[40, 50]",
  );
  assert.deepEqual(await session.values(await session.scope("Locals", starter)), { sum: "30" });
  await assert.rejects(session.evaluate("sum = 1", consume), /only while its own task/);
  assert.deepEqual(await session.resume(), { exitCode: 0 });
  assert.equal(session.output.stdout, SHOP_OUTPUT);
});

test("nested values open to any depth", async (t) => {
  const session = await Session.stoppedAt(t, SHOP, "var dearest", FRUIT);
  const locals = await session.open(await session.scope("Locals"));
  assert.deepEqual(Object.keys(locals), ["sum", "shelf", "shapes"]);
  assert.equal(locals.shapes.value, '["round": Circle(1.5), "tiny": Dot]');
  assert.deepEqual(await session.values((await session.open(locals.shapes))['"round"']), {
    radius: "1.5",
  });
  const { items } = await session.open(locals.shelf);
  assert.deepEqual([items.type, items.indexedVariables], ["stock::Item[]", 3]);
  const page = await session.open(items, { filter: "indexed", start: 1, count: 1 });
  assert.deepEqual(Object.keys(page), ["[1]"]);
  assert.equal(page["[1]"].value, '{name: "plum", price: 20, tags: ["new", "plum"]}');
  const tags = await session.open((await session.open(page["[1]"])).tags);
  assert.equal(tags["[1]"].evaluateName, "shelf.items[1].tags[1]");
  assert.equal((await session.values(await session.scope("Globals"))).total, "0");
});

test("every kind of value has a text", async (t) => {
  const program = script(
    t,
    `type Point = {x: int, next: Point}
    class Base { var id := 1 }
    class Derived extends Base { var grid: int[2][2] }
    fun show(flag: bool, small: int8, single: deci32, letter: char) -> nthg {
      var absent: int? = null
      var present: deci32? = single
      var anything = [1: "a\\nb"]
      var ring: Point = {x: 1}
      ring.next = ring
      var object: Base = new Derived()
      var points: Point[2]
      var byPoint: [Point: int] = [({x: 4}): 5]
      var many := [100000 fill 7]
      var adder := fun(n: int) => n + small
      println("here")
    }
    show(true, Int8(-3), 0.5f, 'c')`,
  );
  const session = await Session.stoppedAt(t, program, "here");
  const locals = await session.scope("Locals");
  assert.deepEqual(await session.values(locals), {
    flag: "true",
    small: "-3",
    single: "0.5",
    letter: "'c'",
    absent: "null",
    present: "0.5",
    anything: '[1: "a\\nb"]',
    ring: "{x: 1, next: {x: 1, next: {…}}}",
    object: "Derived {id: 1, grid: [[…], […]]}",
    points: "[{x: 0, next: null}, {x: 0, next: null}]",
    byPoint: "[{x: 4, next: null}: 5]",
    many: "[7, 7, 7, 7, 7, 7, 7, 7, 7, 7, …]",
    adder: "<closure>",
  });
  assert.deepEqual(await session.values((await session.open(locals)).adder), { small: "-3" });
});

test("a breakpoint in a generic stops in each instantiation where its condition holds", async (t) => {
  const session = await Session.launch(t, { program: SHOP, ...FRUIT }, (s) =>
    s.breakAt(STOCK, ["best = value", "size(value) % 3 == 0"]),
  );
  await session.first;
  assert.equal(await session.evaluate("value.name"), '"lime"');
  await session.resume();
  assert.equal(await session.evaluate("value.toUpper() + best"), '"CCCa"');
  assert.equal(await session.evaluate("var fresh: T[]\nfresh.push(best)\nfresh"), '["a"]');
  assert.deepEqual(await session.resume(), { exitCode: 0 });
});

test("a breakpoint that cannot be hit says why", async (t) => {
  await Session.launch(t, { program: SHOP, ...FRUIT }, async (session) => {
    const answers = await session.breakAt(
      STOCK,
      "fun largest",
      '"never"',
      ["return best", "bset"],
      ["return best", "best = value"],
    );
    assert.deepEqual([answers[0].verified, answers[0].line], [true, lineOf(STOCK, "var best")]);
    assert.deepEqual(
      answers.slice(1).map(({ verified, message }) => [verified, message]),
      [
        [false, "nothing in the program calls this code"],
        [false, "'bset' is not declared; did you mean 'best'?"],
        [false, "a condition is one expression, such as 'count == 3'"],
      ],
    );
    assert.match(
      (await session.breakAt(__filename, "use strict"))[0].message,
      /runs no code of this file/,
    );
  });
});

test("a condition that fails stops, and says so", async (t) => {
  const session = await Session.launch(t, { program: SHOP, ...FRUIT }, (s) =>
    s.breakAt(STOCK, ["items.push", "items[0].price > 1"]),
  );
  assert.equal((await session.first).reason, "breakpoint");
  assert.match(session.output.console, /condition failed: List Index Out of Bounds/);
});

test("steps go in, over and out, and stay in their task", async (t) => {
  const session = await Session.stoppedAt(t, SHOP, "var next := makeCounter", FRUIT);
  const steps = [
    ["stepIn", "makeCounter: var count := 0"],
    ["stepOut", "produce: var next := makeCounter(10)"],
    ["next", "produce: for var name in names {"],
    ["next", "produce: var price := next()"],
    ["stepIn", "<closure>: count += step"],
    ["next", "<closure>: return count"],
    ["next", "produce: var price := next()"],
    ["next", 'produce: orders.send({name: name, price: price, tags: ["new", name]})'],
    ["stepIn", "produce: for var name in names {"],
    ["next", "produce: var price := next()"],
  ];
  for (const [command, place] of steps) assert.equal(await session.step(command), place);
  assert.equal(await session.evaluate("name"), '"plum"');
  assert.equal((await session.resume("next", 2)).threadId, 2);
});

test("steps pass through branches, natives and deferred code", async (t) => {
  const program = script(
    t,
    `fun work(items: int[]) -> nthg {
      defer println("left")
      if items.length() == 0 {
        return
      } or if items.length() == 2 {
        items.sortBy(fun(a, b) {
          return a < b
        })
      }
    }
    work([2, 1])`,
  );
  const session = await Session.stoppedAt(t, program, "if items.length() == 0");
  assert.equal(await session.step("next"), "work: } or if items.length() == 2 {");
  await session.step("next");
  await session.step("stepIn");
  assert.deepEqual(await session.stack(), [
    "<closure>: return a < b",
    "work: items.sortBy(fun(a, b) {",
    "<top level>: work([2, 1])",
  ]);
  assert.equal(await session.step("stepOut"), "work: items.sortBy(fun(a, b) {");
  await session.step("stepIn");
  assert.deepEqual(
    (await session.stack()).map((place) => place.split(":")[0]),
    ["<defer>", "work", "<top level>"],
  );
});

test("a loop on one line stops once for each iteration", async (t) => {
  const program = script(t, "for var i := 1 to 4 { print(i) }\n");
  const session = await Session.launch(t, { program }, (s) =>
    s.breakAt(program, ["for", "i % 2 == 0"]),
  );
  await session.first;
  assert.deepEqual([await session.evaluate("i"), session.output.stdout], ["2", "1"]);
  await session.resume();
  assert.deepEqual([await session.evaluate("i"), session.output.stdout], ["4", "123"]);
  assert.deepEqual(await session.resume(), { exitCode: 0 });
});

test("expressions are checked in the frame's scope", async (t) => {
  const session = await Session.launch(t, { program: SHOP, ...FRUIT }, (s) =>
    s.breakAt(STOCK, "_added += 1"),
  );
  await session.first;
  assert.equal(
    await session.evaluate('$"{label}: {self.items.length()}, {_added}"'),
    '"front: 1, 0"',
  );
  assert.equal(await session.evaluate("largest([1, 5, 2], fun(n) => -n)"), "1");
  assert.equal(await session.evaluate("unused()"), "");
  assert.equal(session.output.stdout, "never\n");
  const caller = (await session.frames())[1];
  assert.equal(await session.evaluate("makeCounter(item.price)", caller), "<closure>");
  const refusals = [
    ["item.price + shelf", /'\+' does not work on int and/],
    ["dearest", /'dearest' is not declared/],
    ["stock::_added", /_added/],
    ["1 +", /expected/],
    ["shelf.items[5]", /List Index Out of Bounds/],
    ["orders.receive()", /would have to wait/],
    ["defer sys::sleep(1)", /would have to wait/],
    ["fun f() {}", /no function or type declared/],
    ["return 1", /return/],
    ["while true {}", /did not end within 5 seconds/],
  ];
  for (const [expression, reason] of refusals)
    await assert.rejects(session.evaluate(expression, caller), reason);
  await session.breakAt(STOCK);
  assert.deepEqual(await session.resume(), { exitCode: 0 });
  assert.equal(session.output.stdout, "never\n" + SHOP_OUTPUT);
});

test("assignments change the program", async (t) => {
  const program = script(
    t,
    `var global := 1
    fun change(inout passed: str) -> nthg {
      const fixed := 2
      var local := 3
      var copy := local
      var shared := 4
      var bump := fun() { shared += 1 }
      var items := [{size: 5}]
      println(global, passed, local, copy, shared, items)
    }
    var text := "a"
    change(text)
    println(text)`,
  );
  const session = await Session.stoppedAt(t, program, "println(global");
  await session.evaluate('global = 6\npassed = "long enough for the heap"\nshared *= 2');
  await session.evaluate("bump()");
  const locals = await session.scope("Locals");
  const set = ({ variablesReference }, name, value) =>
    session.request("setVariable", { variablesReference, name, value });
  assert.equal((await set(locals, "local", "fixed + 5")).value, "7");
  await set((await session.open((await session.open(locals)).items))["[0]"], "size", "0");
  await assert.rejects(set(locals, "fixed", "1"), /const/);
  await assert.rejects(set(locals, "local", '"text"'), /str/);
  await session.resume();
  assert.equal(
    session.output.stdout,
    "6long enough for the heap739[ { size: 0 } ]\nlong enough for the heap\n",
  );
});

test("only the variables that are in scope are shown", async (t) => {
  const program = script(
    t,
    `type Box = Full(items: int[]) | Empty
    var name := "global"
    fun look(box: Box) -> nthg {
      var depth := 1
      if box is Full(items) {
        println(items)
      } else {
        var depth := 2
        println("here")
        var name := 3
      }
    }
    look(Box.Empty)
    var later := 1`,
  );
  const session = await Session.stoppedAt(t, program, "here");
  assert.deepEqual(await session.values(await session.scope("Locals")), {
    box: "Empty",
    depth: "2",
  });
  assert.deepEqual(await session.values(await session.scope("Globals")), { name: '"global"' });
  assert.equal(await session.evaluate("name"), '"global"');
  await assert.rejects(session.evaluate("items.length()"), /not declared/);
});

test("values outlive collections while they are shown", async (t) => {
  const env = { FW_GC_STRESS: "1", FW_VERIFY: "1" };
  const session = await Session.stoppedAt(t, SHOP, "var dearest", { env, ...FRUIT });
  const made = await session.request("evaluate", {
    expression: 'shelf.items.map(fun(item) => item.name + " from the market")',
  });
  await session.evaluate(
    'sys::collect()\nvar ones := [500 fill 1]\nones.map(fun(n) => $"a filler of length {n}")',
  );
  assert.equal((await session.values(made))["[2]"], '"lime from the market"');
});

test("a running program can be paused, and given breakpoints", async (t) => {
  const program = script(
    t,
    `var turns: int64 = 0
    var goesOn := true
    println("started")
    while goesOn {
      turns += 1
    }
    while turns > 0 {}`,
  );
  const session = await Session.launch(t, { program });
  await session.printed("started");
  await assert.rejects(session.request("evaluate", { expression: "turns" }), /pause it first/);
  await session.breakAt(program, ["turns += 1", "turns % 1000 == 999"]);
  assert.equal((await session.first).reason, "breakpoint");
  assert.equal(await session.evaluate("turns % 1000"), "999");
  await session.evaluate("goesOn = false");
  await session.step("next");
  await session.step("next");
  await session.request("continue", { threadId: 1 });
  assert.equal((await session.resume("pause", 1)).reason, "pause");
  assert.deepEqual(await session.stack(), ["<top level>: while turns > 0 {}"]);
});

test("a program that only waits can be paused", async (t) => {
  const program = script(
    t,
    `bring sys
    fun nap(reason: str) -> nthg {
      sys::sleep(3600000)
    }
    spawn nap("held back")
    nap("tired")`,
  );
  const session = await Session.launch(t, { program });
  while ((await session.threads())[0].name !== "main (sleeps)") continue;
  for (let round = 0; round < 2; ++round) {
    assert.equal((await session.resume("pause", 1)).threadId, 1);
    assert.deepEqual(
      (await session.threads()).map(({ name }) => name),
      ["main (sleeps)", "task 2"],
    );
    assert.equal(await session.evaluate("reason.length()"), "5");
    await session.request("continue", { threadId: 1 });
  }
});

test("a task that is off its stack is shown, among thousands", async (t) => {
  const program = script(
    t,
    `bring sys
    bring task
    fun wait(inout number: int) -> nthg { sys::sleep(3600000) }
    fun begin(number: int) -> nthg { wait(number) }
    for var i := 2 to 3000 { spawn begin(i) }
    task::start(fun() {
      println("all wait")
    })`,
  );
  const session = await Session.stoppedAt(t, program, "all wait");
  const threads = await session.threads();
  assert.deepEqual([threads.length, threads[1000].id], [1001, session.threadId]);
  for (const id of [2, 700, 2500])
    assert.equal(await session.evaluate("number", (await session.frames(id))[0]), `${id}`);
});

test("time stands still during a stop", async (t) => {
  const program = script(
    t,
    `bring sys
    var start := sys::nanos()
    println(start > 0)`,
  );
  const session = await Session.stoppedAt(t, program, "println");
  assert.equal(await session.evaluate("sys::nanos()"), await session.evaluate("sys::nanos()"));
});

test("a run-time error stops with its frames intact", async (t) => {
  const program = script(
    t,
    `fun pick(items: int[], index: int) -> int {
      defer println("cleaned up")
      var doubled := index * 2
      return items[doubled]
    }
    println([0, 1].map(fun(n) => pick([7, 8], n)))`,
  );
  const session = await Session.launch(t, { program });
  const { reason, text } = await session.first;
  assert.deepEqual([reason, text.split("\n")[0]], ["exception", "List Index Out of Bounds."]);
  assert.equal((await session.request("exceptionInfo", { threadId: 1 })).description, text);
  assert.deepEqual(
    (await session.frames()).map(({ name, line }) => [name, line]),
    [
      ["pick", 4],
      ["<closure>", 6],
      ["<top level>", 6],
    ],
  );
  assert.deepEqual(await session.values(await session.scope("Locals")), {
    items: "[7, 8]",
    index: "1",
    doubled: "2",
  });
  await assert.rejects(session.evaluate("1 // (index - 1)"), /zero/);
  assert.equal(session.output.stdout, "cleaned up\n");
  assert.deepEqual(await session.resume(), { exitCode: 1 });
  assert.equal(session.output.stdout, "cleaned up\ncleaned up\n");
  assert.match(session.output.stderr, /^Runtime Error: List Index Out of Bounds/);
});

for (const [name, code, message, local] of [
  [
    "a missing result",
    "fun f(n: int) -> int { if n > 1 { return 1 } }\nf(1)",
    /'f' ended without/,
    "1",
  ],
  ["a raise", 'bring Err\nfun f(n: int) -> nthg { Err::raise("no") }\nspawn f(2)', /^no/, "2"],
  [
    "an overflow of the stack",
    "fun f(n: int) -> int { return f(n) + 1 }\nf(3)",
    /Stack Overflow/,
    "3",
  ],
  [
    "a deadlock",
    "bring task\nfun f(n: int) -> nthg { new task::Channel<int>().send(n) }\nf(4)",
    /Deadlock/,
    "4",
  ],
  [
    "an error in a worker",
    "bring parallel\nfun f(n: int) -> int { return parallel::run(fun() => 1 // (n - 5)) }\nf(5)",
    /zero/,
    "5",
  ],
]) {
  test(`${name} stops the program once`, async (t) => {
    const session = await Session.launch(t, { program: script(t, code) });
    assert.match((await session.first).text, message);
    assert.deepEqual(await session.values(await session.scope("Locals")), { n: local });
    assert.deepEqual(await session.resume(), { exitCode: 1 });
  });
}

test("stopping at errors can be turned off", async (t) => {
  const program = script(t, "var zero := 0\nprintln(1 // zero)");
  const session = await Session.launch(t, { program }, (s) =>
    s.request("setExceptionBreakpoints", { filters: [] }),
  );
  assert.deepEqual(await session.first, { exitCode: 1 });
});

test("a launch that cannot work says why", async (t) => {
  for (const [launch, reason] of [
    [{ program: script(t, "println(cuont)") }, /main.fw:1:9: error\[VariableNotFound\]/],
    [{ program: "/no/such.fw" }, /cannot read \/no\/such.fw/],
    [{ program: SHOP, cwd: "/no/such" }, /cannot enter \/no\/such/],
    [{ program: SHOP, args: "fig" }, /'args' has the wrong type/],
    [{}, /'program' is missing/],
  ]) {
    await assert.rejects((await Session.start(t)).client.launch(launch), reason);
  }
});

test("a bad request is refused, and the next is served", async (t) => {
  const session = await Session.stoppedAt(t, SHOP, "var shapes", FRUIT);
  for (const [command, args, reason] of [
    ["stepBack", {}, /no request 'stepBack'/],
    ["stackTrace", { threadId: 99 }, /no thread 99/],
    ["stackTrace", { threadId: "one" }, /'threadId' has the wrong type/],
    ["scopes", { frameId: 0 }, /no such frame/],
    ["variables", { variablesReference: 99 }, /no such variable/],
    ["variables", { variablesReference: -1 }, /wrong type/],
    ["evaluate", {}, /'expression' is missing/],
    ["setBreakpoints", { source: {} }, /'path' is missing/],
    ["launch", { program: SHOP }, /already running/],
  ]) {
    await assert.rejects(session.request(command, args), reason);
  }
  assert.deepEqual(await session.resume(), { exitCode: 0 });
  await assert.rejects(session.request("next", { threadId: 1 }), /no program/);
});

test("lines may count from zero", async (t) => {
  const program = script(t, "println(1)\nprintln(2)\n");
  const session = await Session.start(t);
  await session.request("initialize", {
    adapterID: "flowwing",
    linesStartAt1: false,
    columnsStartAt1: false,
  });
  await session.request("launch", { program });
  await session.request("setBreakpoints", {
    source: { path: program },
    breakpoints: [{ line: 1 }],
  });
  await session.resume("configurationDone");
  const [{ line, column }] = await session.frames();
  assert.deepEqual([line, column, session.output.stdout], [1, 0, "1\n"]);
});

test("disconnecting ends a program that is stuck in C", async (t) => {
  const program = script(
    t,
    `fun getpid() -> int decl
    fun sleep(seconds: int) -> int decl
    println(getpid())
    sleep(3600)`,
  );
  const session = await Session.launch(t, { program });
  await session.printed("\n");
  const isAlive = () => process.kill(Number(session.output.stdout), 0);
  assert.ok(isAlive());
  await session.request("disconnect");
  assert.deepEqual(await session.first, { exitCode: 137 });
  assert.throws(isAlive, /ESRCH/);
});
