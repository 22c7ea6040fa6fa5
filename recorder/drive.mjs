// Starts the gateway in this process, feeds it a scenario and writes the trace. Started by `record`.
import fs from "node:fs";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { scriptedAnswer, startModel } from "./model.mjs";
import { observe } from "./observe.mjs";
import { isAgentTurn, Step } from "./steps.mjs";

const START_MS = 240_000;
const MESSAGE_MS = 180_000;

const { RECORD_INSTALL: install, RECORD_SCENARIO: scenario, RECORD_RAW: raw, HOME: home } = process.env;
const modules = `${install}/node_modules`;
const JSON5 = createRequire(`${modules}/openclaw/`)("json5");
const [{ dataset }, ...lines] = fs.readFileSync(`${scenario}/chat.jsonl`, "utf8").trim().split("\n").map((l) => JSON.parse(l));
const configFile = `${home}/.openclaw/openclaw.json`; // on a second start, it is there as the gateway migrated it
const config = JSON5.parse(fs.readFileSync(fs.existsSync(configFile) ? configFile : `${scenario}/config.json5`, "utf8"));
const channel = dataset.channel ?? "whatsapp";
const debounceMs = config.messages?.inbound?.debounceMs ?? 0;

let step = new Step({});
let busy = 0;

// What a channel's stand-in and its seams report to.
const recorder = (globalThis.recorder = {
  track: (handler) => async (...args) => {
    busy += 1;
    try {
      return await handler(...args);
    } finally {
      busy -= 1;
    }
  },
  dispatched: (context) => (step.dispatched.push(context), context),
  sent: (text) => void step.sent.push(text),
  typed: () => void (step.typed = true),
});

async function writeConfig() {
  const baseUrl = await startModel((request) => {
    const answer = isAgentTurn(request) ? scriptedAnswer(step.line, step.turns.length) : (step.line.reply ?? "ok");
    step.asked(request);
    return answer;
  });
  const cost = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 0 };
  const model = { id: "scripted", name: "scripted", reasoning: true, cost, contextWindow: 1_000_000, maxTokens: 1000 };
  config.models = { providers: { local: { baseUrl, apiKey: "none", api: "openai-completions", models: [model] } } };
  config.agents = { ...config.agents, defaults: { ...config.agents?.defaults, model: { primary: "local/scripted" } } };
  config.gateway = { mode: "local", bind: "loopback", auth: { mode: "token", token: "known-only-on-loopback" }, controlUi: { enabled: false } };
  config.update = { checkOnStart: false };
  config.logging = { file: `${home}/gateway.log` };
  config.plugins = { allow: [channel], entries: { [channel]: { enabled: true } }, slots: { memory: "none" } };
  fs.writeFileSync(configFile, JSON.stringify(config));
}

// On a busy machine a worker thread may hold the message long before any handler has it.
function isAnyWorkerRunning() {
  const isRunning = (task) => {
    try {
      return /\) [RD] /.test(fs.readFileSync(`/proc/self/task/${task}/stat`, "utf8"));
    } catch {
      return false; // it has just ended
    }
  };
  return fs.readdirSync("/proc/self/task").some((task) => Number(task) !== process.pid && isRunning(task));
}

async function settle(quietMs) {
  for (let quiet = 0; quiet < quietMs; ) {
    await sleep(10);
    if (busy) quiet = 0;
    else if (!isAnyWorkerRunning()) quiet += 10;
  }
}

function within(limitMs, what, work) {
  const late = sleep(limitMs).then(() => Promise.reject(new Error(`${what} took over ${limitMs / 1000} seconds.`)));
  return Promise.race([work, late]);
}

async function handle(standIn, line, next, shift) {
  const isFollowedClosely = Date.parse(next?.time) - Date.parse(line.time) < debounceMs;
  const ids = await standIn.deliver(line, Math.floor((Date.parse(line.time) + shift) / 1000), isFollowedClosely);
  await settle(isFollowedClosely ? 60 : debounceMs + 150);
  if (debounceMs && !isFollowedClosely) await standIn.flushed?.().then(() => settle(150));
  // A long reply that was left unsent may be asked for again, in a run that no handler waits for.
  if (step.turns.length && !step.sent.length && line.reply?.length >= 120) await settle(8000);
  standIn.rested?.();
  return ids.map(String);
}

async function play(standIn) {
  await within(START_MS, "Starting the channel", standIn.ready());
  await settle(2000);
  const shift = Date.now() + 60_000 - (Date.now() % 60_000) - Date.parse(lines[0].time);
  const trace = [];
  let earlier;
  for (const [index, line] of lines.entries()) {
    [earlier, step] = [step, new Step(line)];
    const ids = await within(MESSAGE_MS, `Line ${index + 2}`, handle(standIn, line, lines[index + 1], shift));
    fs.writeFileSync(`${raw}/${index}.json`, JSON.stringify(step, null, 1));
    step.check(ids, earlier);
    trace.push(observe(line.id ?? ids[0], step));
  }
  [earlier, step] = [step, new Step({ id: "the wait after the last message" })];
  await settle(1000);
  step.check([], earlier);
  fs.writeFileSync(`${raw}/trace.jsonl`, trace.map((row) => JSON.stringify(row) + "\n").join(""));
}

const { open } = await import(`./channels/${channel}.mjs`);
const standIn = await open({ dataset, config, home, recorder });
await writeConfig();
play(standIn).then(() => process.reallyExit(0), (error) => (console.error(error), process.reallyExit(1)));
process.argv = [process.argv[0], `${modules}/openclaw/openclaw.mjs`, "gateway", "run", "--verbose"];
await import(pathToFileURL(process.argv[1]).href);
