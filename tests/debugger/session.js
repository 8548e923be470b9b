// One run of `flowwing debug` under Microsoft's client, in the terms that the tests need.
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { DebugClient } = require("@vscode/debugadapter-testsupport");

const PATIENCE = 60000; // Milliseconds. Only a failing test waits this long.

// The number of the first line of `file` that holds `text`.
function lineOf(file, text) {
  const index = fs
    .readFileSync(file, "utf8")
    .split("\n")
    .findIndex((line) => line.includes(text));
  assert.notEqual(index, -1, `${file} lacks ${text}`);
  return index + 1;
}

// A script in a folder that lasts as long as the test.
function script(test, code) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "debugged-"));
  test.after(() => fs.rmSync(folder, { recursive: true }));
  const file = path.join(folder, "main.fw");
  fs.writeFileSync(file, code);
  return file;
}

class Session {
  static async start(test) {
    const session = new Session();
    await session.client.start();
    test.after(() => session.client.stopAdapter());
    return session;
  }

  // Launches the program, and lets it run once `configure` is done. Gives its first stop or its end.
  static async launch(test, launch, configure = () => {}) {
    const session = await Session.start(test);
    await Promise.all([session.client.waitForEvent("initialized"), session.client.launch(launch)]);
    await configure(session);
    session.first = session.halt();
    await session.client.configurationDoneRequest();
    return session;
  }

  // Launches `program`, and waits until it stops on the line that holds `text`.
  static async stoppedAt(test, program, text, launch = {}) {
    const session = await Session.launch(test, { program, ...launch }, (s) =>
      s.breakAt(program, text),
    );
    assert.equal((await session.first).reason, "breakpoint");
    return session;
  }

  constructor() {
    this.client = new DebugClient(process.env.FLOWWING, "debug", "flowwing", {}, true);
    this.client.defaultTimeout = PATIENCE;
    this.output = { stdout: "", stderr: "", console: "" };
    this.client.on("output", ({ body }) => (this.output[body.category] += body.output));
  }

  // The body of the next `stopped` or `exited` event.
  halt() {
    return new Promise((resolve) => {
      const take = ({ body }) => {
        this.client.off("stopped", take).off("exited", take);
        this.threadId = body.threadId;
        resolve(body);
      };
      this.client.on("stopped", take).on("exited", take);
    });
  }

  async request(command, args) {
    return (await this.client.send(command, args)).body;
  }

  async resume(command = "continue", threadId = this.threadId) {
    const [halted] = await Promise.all([this.halt(), this.request(command, { threadId })]);
    return halted;
  }

  // Gives the function and the text of the line that the step ends on.
  async step(command) {
    assert.equal((await this.resume(command)).reason, "step");
    return (await this.stack())[0];
  }

  // Each place is the text of a line, or that and a condition.
  async breakAt(file, ...places) {
    const breakpoints = places
      .map((place) => [place].flat())
      .map(([text, condition]) => ({ line: lineOf(file, text), condition }));
    return (await this.request("setBreakpoints", { source: { path: file }, breakpoints }))
      .breakpoints;
  }

  async printed(text) {
    while (!this.output.stdout.includes(text)) await this.client.waitForEvent("output");
  }

  async threads() {
    return (await this.request("threads")).threads;
  }

  async frames(threadId = this.threadId) {
    return (await this.request("stackTrace", { threadId })).stackFrames;
  }

  async stack(threadId) {
    return (await this.frames(threadId)).map(({ name, source, line }) => {
      return `${name}: ${fs.readFileSync(source.path, "utf8").split("\n")[line - 1].trim()}`;
    });
  }

  async scope(name, frame) {
    const frameId = (frame || (await this.frames())[0]).id;
    return (await this.request("scopes", { frameId })).scopes.find((scope) => scope.name === name);
  }

  // The parts of a scope or a value, by their names.
  async open({ variablesReference }, page = {}) {
    const { variables } = await this.request("variables", { variablesReference, ...page });
    return Object.fromEntries(variables.map((variable) => [variable.name, variable]));
  }

  // Only their texts.
  async values(container, page) {
    const parts = Object.values(await this.open(container, page));
    return Object.fromEntries(parts.map(({ name, value }) => [name, value]));
  }

  async evaluate(expression, frame) {
    const frameId = (frame || (await this.frames())[0]).id;
    return (await this.request("evaluate", { expression, frameId, context: "repl" })).result;
  }
}

module.exports = { Session, lineOf, script };
