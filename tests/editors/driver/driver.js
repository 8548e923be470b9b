// An extension that does what a user would, through VS Code's own commands, and saves what it saw.
"use strict";

const fs = require("node:fs");
const vscode = require("vscode");

const PATIENCE_MS = 60000;
const run = vscode.commands.executeCommand;

async function until(find) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline;) {
    const found = await find();
    if (found) return found;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  throw new Error(`This never held: ${find}`);
}

async function edit(document, seen) {
  const {uri} = document;
  const at = (text) => document.positionAt(document.getText().indexOf(text));
  const diagnostics = (count) => until(() => {
    const all = vscode.languages.getDiagnostics(uri);
    return all.length === count && all;
  });
  seen.language = document.languageId;
  const [error] = await diagnostics(1);
  seen.error = error.code;
  const [fix] = await until(async () => {
    const actions = await run("vscode.executeCodeActionProvider", uri, error.range, "quickfix");
    return actions.some((action) => action.edit) && actions.filter((action) => action.edit);
  });
  await vscode.workspace.applyEdit(fix.edit);
  await diagnostics(0);
  const [hover] = await run("vscode.executeHoverProvider", uri, at("area"));
  seen.hover = hover.contents[0].value.replaceAll("&nbsp;", " ").replaceAll("\\", "");
  const help = await run("vscode.executeSignatureHelpProvider", uri, at("3)"));
  seen.parameter = [help.signatures[0].label, help.activeParameter];
  seen.references = (await run("vscode.executeReferenceProvider", uri, at("area"))).length;
  seen.symbols = (await run("vscode.executeDocumentSymbolProvider", uri)).map(({name}) => name);
  const rename = (name) => run("vscode.executeDocumentRenameProvider", uri, at("area"), name);
  seen.refusal = await rename("while").catch((refusal) => refusal.message);
  const renaming = await rename("surface");
  await vscode.workspace.applyEdit(renaming);
  for (const [file] of renaming.entries()) await (await vscode.workspace.openTextDocument(file)).save();
}

// As by F5 with no launch.json.
async function debug(document, seen) {
  const messages = [];
  vscode.debug.registerDebugAdapterTrackerFactory("flowwing", {
    createDebugAdapterTracker: () => ({onDidSendMessage: (message) => messages.push(message)}),
  });
  const event = (name) => until(() => messages.find((message) => message.event === name));
  await vscode.window.showTextDocument(document);
  const lastLine = new vscode.Location(document.uri, new vscode.Position(2, 0));
  vscode.debug.addBreakpoints([new vscode.SourceBreakpoint(lastLine)]);
  run("workbench.action.debug.start");
  const {reason, threadId} = (await event("stopped")).body;
  const session = await until(() => vscode.debug.activeDebugSession);
  const [frame] = (await session.customRequest("stackTrace", {threadId})).stackFrames;
  const {result} = await session.customRequest("evaluate", {expression: "total", frameId: frame.id});
  seen.stop = [reason, frame.line, result];
  await session.customRequest("continue", {threadId});
  await event("terminated");
  seen.output = messages.filter(({event}) => event === "output").map(({body}) => body.output).join("");
}

exports.activate = async () => {
  const folder = vscode.workspace.workspaceFolders[0].uri;
  const seen = {};
  try {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.joinPath(folder, "main.fw"));
    await vscode.window.showTextDocument(document);
    await edit(document, seen);
    await debug(document, seen);
  } catch (error) {
    seen.failure = error.stack;
  }
  fs.writeFileSync(`${folder.fsPath}/seen.part`, JSON.stringify(seen));
  fs.renameSync(`${folder.fsPath}/seen.part`, `${folder.fsPath}/seen.json`);
};
