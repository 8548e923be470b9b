// system.fw, for Node.
import child from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";
import { digits, each, eachAsync, flat, lines, measure, measureAsync, n, names, numbers, page, size } from "./measure.mjs";

const paths = digits.map((x) => flat(`/srv/site/${x}/index.html`));
fs.writeFileSync("page.txt", page);
fs.writeFileSync("small.txt", lines[0]);
for (let i = 0; i <= n / 100; i++) {
  fs.mkdirSync(`tree/${i % 10}`, { recursive: true });
  fs.writeFileSync(`tree/${i % 10}/${i}`, "");
}

async function countLines(input) {
  let count = 0;
  await once(readline.createInterface({ input }).on("line", () => count++), "close");
  return count;
}

measure("readText, a page", () => fs.readFileSync("page.txt", "utf8").length);
each("readText, a line", () => fs.readFileSync("small.txt", "utf8").length, 20);
measure("writeText", () => {
  fs.writeFileSync("out.txt", page);
  return 1;
});
each("appendText", (i) => {
  fs.appendFileSync("log.txt", lines[i]);
  return 1;
}, 20);
each("writeAtomic", (i) => {
  fs.writeFileSync("kept.new", lines[i], { flush: true });
  fs.renameSync("kept.new", "kept.txt");
  const folder = fs.openSync(".");
  fs.fsyncSync(folder);
  fs.closeSync(folder);
  return 0;
}, 5000);
each("exists, isDir", () => fs.existsSync("tree") && fs.statSync("tree").isDirectory(), 20);
each("stat", () => fs.statSync("page.txt").size, 20);
each("copy, rename, delete", () => {
  fs.copyFileSync("small.txt", "a.txt");
  fs.renameSync("a.txt", "b.txt");
  fs.unlinkSync("b.txt");
  return 1;
}, 200);
each("tempDir, makeDir, deleteAll", () => {
  const folder = fs.mkdtempSync(path.join(process.env.TMPDIR, "sweep"));
  fs.mkdirSync(`${folder}/a/b`, { recursive: true });
  fs.rmSync(folder, { recursive: true });
  return 0;
}, 1000);
measure("listDir", () => fs.readdirSync("tree/0").sort().length);
measure("walk", () => {
  const entries = fs.readdirSync("tree", { recursive: true, withFileTypes: true });
  return entries.filter((e) => e.isFile()).map((e) => `${e.parentPath}/${e.name}`).sort().length;
});
await measureAsync("File.write, flush, close", async () => {
  const out = fs.createWriteStream("out.txt");
  for (const line of lines) out.write(line);
  await once(out.end(), "close");
  return 0;
});
await measureAsync("File.readLine", async () => countLines(fs.createReadStream("page.txt")));
const [opened, block] = [fs.openSync("page.txt"), Buffer.alloc(100)];

each("File.seek, read", (i) =>
  size(block.toString("utf8", 0, fs.readSync(opened, block, 0, 100, numbers[i] % n))), 20);
await eachAsync("watch", async () => {
  const watcher = fs.watch("tree");
  fs.writeFileSync("tree/new", "");
  const [, name] = await once(watcher, "change");
  watcher.close();
  return name.length;
}, 1000);

each("dirName", (i) => size(path.dirname(paths[i])));
each("baseName", (i) => size(path.basename(paths[i])));
each("stem", (i) => size(path.parse(paths[i]).name));
each("extension", (i) => size(path.extname(paths[i])));
each("normalizePath", (i) => size(path.normalize(paths[i])));
each("absolutePath", (i) => size(path.resolve(paths[i])));
each("joinPath", (i) => size(path.join(paths[i], names[i])));
each("relativePath", (i) => size(path.relative("/srv/other", paths[i])));

each("printLog, printLogln", (i) => {
  process.stdout.write(names[i]);
  console.log(lines[i]);
  return 0;
}, 10);
each("printErrorLog, printErrorLogln", (i) => {
  process.stderr.write(names[i]);
  console.error(lines[i]);
  return 0;
}, 10);
await measureAsync("standard input", async () => countLines(process.stdin), true);

each("args, getArg", () => process.argv.slice(2).length + process.argv[2].length);
// process.cwd() repeats its first answer, even once the folder has moved.
each("cwd", () => fs.realpathSync.native(".") !== "", 10);
each("pid", () => process.pid > 0);
each("setEnv, getEnv", (i) => {
  process.env.SWEEP = digits[i % 10];
  return process.env.SWEEP.length;
}, 10);
each("clocks", () => performance.now() + performance.now() + Date.now() > 0);
each("sys::exec, run", () =>
  child.execSync("echo a").length + child.spawnSync("true", { shell: true }).status, 10000);
measure("process::run", () =>
  child.execFileSync("cat", { input: page, encoding: "utf8", maxBuffer: Infinity }).length);
await eachAsync("process::start, kill, wait", async () => {
  const cat = child.spawn("cat");
  cat.kill();
  await once(cat, "close");
  return 1;
}, 10000);
