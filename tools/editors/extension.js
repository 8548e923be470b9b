// Starts `flowwing lsp` for FlowWing documents, and `flowwing debug` for each debugging session.
"use strict";

const {execFile} = require("node:child_process");
const {promisify} = require("node:util");
const vscode = require("vscode");
const {LanguageClient} = require("vscode-languageclient/node");

let client;

function program() {
  return vscode.workspace.getConfiguration("flowwing").get("path");
}

async function stopServer() {
  const running = client;
  client = undefined;
  if (running?.isRunning()) await running.stop();
}

async function startServer(watcher) {
  await stopServer();
  try {
    await promisify(execFile)(program(), ["--version"]);
  } catch (error) {
    vscode.window.showErrorMessage(
        `Cannot run ${program()}: ${error.message}. Install it, or set flowwing.path.`);
    return;
  }
  client = new LanguageClient("flowwing", "FlowWing", {command: program(), args: ["lsp"]}, {
    documentSelector: ["file", "untitled"].map((scheme) => ({scheme, language: "flowwing"})),
    synchronize: {fileEvents: watcher},
  });
  await client.start();
}

// With no launch.json, F5 gives an empty configuration, which stands for the open script.
function resolveDebugConfiguration(folder, configuration) {
  return {
    type: "flowwing",
    request: "launch",
    name: "This script",
    program: "${file}",
    cwd: folder?.uri.fsPath ?? "${fileDirname}",
    ...configuration,
  };
}

exports.activate = (context) => {
  const watcher = vscode.workspace.createFileSystemWatcher("**/*.{fw,fg}");
  context.subscriptions.push(
      watcher,
      vscode.debug.registerDebugConfigurationProvider("flowwing", {resolveDebugConfiguration}),
      vscode.debug.registerDebugAdapterDescriptorFactory("flowwing", {
        createDebugAdapterDescriptor: () => new vscode.DebugAdapterExecutable(program(), ["debug"]),
      }),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("flowwing.path")) startServer(watcher);
      }));
  return startServer(watcher);
};

exports.deactivate = stopServer;
