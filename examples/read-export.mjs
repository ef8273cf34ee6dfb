// Reads a folder that `tokcert export` wrote. It needs only Node.
//
//   for (const { model, text, ids, core } of vectors("vectors", "bert")) { ... }
//
// `ids` is upstream's answer. `variants` are right at any level, and `core` at level core.
// As a command, it prints one vector a line: node read-export.mjs DIR PROFILE
import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The checks that a profile's verdict rests on: plain ids, and each sweep at its edges. */
export function* vectors(folder, profile) {
  const read = (name) => JSON.parse(readFileSync(join(folder, name), "utf8"));
  const { models, profiles, format_version } = read("manifest.json");
  if (format_version !== 1) throw new Error(`format_version ${format_version} is too new`);
  if (!profiles.includes(profile)) throw new Error(`${folder} has only ${profiles.join(", ")}`);
  const edges = new Set(read("unicode.json").edges);
  const oracles = new Set(Object.values(models).map((model) => model.oracle));

  for (const group of [...oracles].flatMap((name) => read(name).groups)) {
    const model = models[group.model];
    const family = model.profile.replace(/-(options|robustness)$/, "");
    const place = { case: group.case, model };
    if (group.op === "encode") {
      for (const { text, ids, needs, robustness, variants = [], core = [] } of group.inputs) {
        if (needs || profile !== (robustness ? `${family}-robustness` : model.profile)) continue;
        yield { ...place, text, ids, variants: variants.map(idsOf), core: core.map(idsOf) };
      }
    } else if (group.op === "sweep" && model.profile === profile && !group.needs) {
      const sweep = read(group.answers);
      const layers = sweep.core.map((layer) => unfold(layer.runs, edges));
      for (const [point, ids] of unfold(sweep.runs, edges)) {
        const text = group.context.split("{}").join(String.fromCodePoint(point));
        const core = layers.map((layer) => layer.get(point)).filter(Boolean);
        yield { ...place, text, ids, variants: [], core };
      }
    }
  }
}

const idsOf = (answer) => answer.ids;

/** The answers that runs give for the wanted code points. Runs repeat every 64. */
function unfold(runs, wanted) {
  const answers = new Map();
  for (const [first, count, ids, step = [], times = 1, leap = []] of runs) {
    for (let t = 0; t < times; t++) {
      for (let n = 0; n < count; n++) {
        const point = first + 64 * t + n;
        if (!wanted.has(point)) continue;
        answers.set(point, ids.map((id, i) => id + n * (step[i] ?? 0) + t * (leap[i] ?? 0)));
      }
    }
  }
  return answers;
}

if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  for (const { model, ...vector } of vectors(process.argv[2], process.argv[3])) {
    console.log(JSON.stringify({ model: `${model.name}@${model.format}`, ...vector }));
  }
}
