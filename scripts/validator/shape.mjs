// node shape.mjs INSTALL OUTPUT: write the keys, types and bounds that a release accepts, as JSON Schema.
import fs from "node:fs";
import { internal } from "./release.mjs";

/** Zod's own converter loses a pattern's flags and the trimming of strings, which both decide verdicts. */
function fromZod(schema, above = []) {
  if (above.includes(schema)) return {};
  const def = schema._zod.def;
  const inner = (other) => fromZod(other, [...above, schema]);
  const bounds = Object.assign({}, ...[def, ...(def.checks ?? []).map((check) => check._zod.def)].map(bound));
  switch (def.type) {
    case "optional":
    case "default":
    case "prefault":
    case "readonly":
    case "nonoptional":
      return inner(def.innerType);
    case "nullable":
      return { anyOf: [inner(def.innerType), { type: "null" }] };
    case "lazy":
      return inner(def.getter());
    case "pipe": // after a transform, what was accepted is no longer known
      return inner(def.in._zod.def.type === "transform" ? def.out : def.in);
    case "union": {
      // Some ids are declared as text or a number, only for a later step to refuse the number.
      const isRefused = (option) => option.safeParse(1).success && !schema.safeParse(1).success;
      return { anyOf: def.options.filter((option) => !isRefused(option)).map(inner) };
    }
    case "literal":
      return { enum: def.values };
    case "enum":
      return { enum: Object.values(def.entries) };
    case "array":
      return { type: "array", items: inner(def.element), minItems: bounds.minLength, maxItems: bounds.maxLength };
    case "record":
      return { type: "object", propertyNames: inner(def.keyType), additionalProperties: inner(def.valueType) };
    case "object": {
      const keys = Object.entries(def.shape);
      return {
        type: "object",
        properties: Object.fromEntries(keys.map(([key, value]) => [key, inner(value)])),
        required: keys.filter(([, value]) => !value.safeParse(undefined).success).map(([key]) => key),
        additionalProperties: def.catchall ? inner(def.catchall) : {},
      };
    }
    case "never":
      return false;
    case "string":
    case "number":
    case "boolean":
    case "null":
      return def.coerce ? {} : { type: def.type, ...bounds };
    default:
      return {};
  }
}

function bound(check) {
  if (check.check === "greater_than") return { [check.inclusive ? "minimum" : "exclusiveMinimum"]: check.value };
  if (check.check === "less_than") return { [check.inclusive ? "maximum" : "exclusiveMaximum"]: check.value };
  if (check.check === "min_length") return { minLength: check.minimum };
  if (check.check === "max_length") return { maxLength: check.maximum };
  if (check.check === "overwrite" && String(check.tx).includes("trim")) return { trimmed: true };
  if (check.format === "safeint") return { type: "integer" };
  if (check.format === "regex") return { pattern: (check.pattern.ignoreCase ? "(?i)" : "") + check.pattern.source };
  return {};
}

const root = fromZod(await internal("OpenClawSchema"));
// Later releases leave each channel's block to a JSON Schema of its own.
for (const { channelId, schema } of (await internal("GENERATED_BUNDLED_CHANNEL_CONFIG_METADATA")) ?? []) {
  root.properties.channels.properties[channelId] ??= schema;
}
fs.writeFileSync(process.argv[3], JSON.stringify(root));
process.exit(0);
