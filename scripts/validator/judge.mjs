// node judge.mjs INSTALL OUTPUT [--migrate] < CONFIGS: write the release's verdict on each config in a JSON list.
import fs from "node:fs";
import { json } from "node:stream/consumers";
import { internal } from "./release.mjs";

const validate = await internal("validateConfigObjectWithPlugins");
const migrate =
  process.argv[4] === "--migrate" &&
  ((await internal("applyLegacyDoctorMigrations")) ?? (await internal("applyLegacyMigrations")));

// Finding the plugins takes far longer than a verdict, so it is done once where the release allows that.
const loadPlugins = await internal("loadPluginMetadataSnapshot");
const pluginMetadataSnapshot = loadPlugins?.({ config: {}, env: process.env });

const judged = (config) => validate(structuredClone(config), { pluginMetadataSnapshot, sourceRaw: config });

function verdict(config) {
  const issues = (judged(config).issues ?? []).map(({ path, message }) => ({ path, message }));
  const next = migrate && issues.length ? migrate(structuredClone(config), {}).next : null;
  return { issues, migrated: next && judged(next).ok ? next : null };
}

fs.writeFileSync(process.argv[3], JSON.stringify((await json(process.stdin)).map(verdict)));
process.exit(0);
