// Reaching into an installed release, whose bundled files and exports have no stable names.
import fs from "node:fs";
import { registerHooks } from "node:module";
import path from "node:path";

const dist = path.resolve(process.argv[2], "node_modules/openclaw/dist");
const files = fs
  .readdirSync(dist)
  .filter((name) => /\.m?js$/.test(name))
  .map((name) => path.join(dist, name));

// A file that is imported as FILE?expose=NAME also exports NAME.
registerHooks({
  load(url, context, next) {
    const [loaded, name] = [next(url, context), new URL(url).searchParams.get("expose")];
    return name ? { ...loaded, source: `${loaded.source}\nexport { ${name} as exposed };` } : loaded;
  },
});

/** What the release calls `name` in its source, or undefined if it has none. */
export async function internal(name) {
  const defined = new RegExp(`^(?:async function|function|const|var) ${name}\\b`, "m");
  const exported = new RegExp(`^export \\{.*?[ ,]${name}(?: as ([\\w$]+))?[ ,].*\\};$`, "m");
  let hiding;
  for (const file of files) {
    const source = fs.readFileSync(file, "utf8");
    if (!source.includes(name) || !defined.test(source)) continue;
    const found = exported.exec(source);
    if (found) return (await import(file))[found[1] ?? name];
    hiding ??= file;
  }
  return hiding && (await import(`${hiding}?expose=${name}`)).exposed;
}
