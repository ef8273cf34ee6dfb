// Reads the bulk cases of a folder that `tokcert export` wrote. It needs only Node.
//
//   for (const { text, ids } of bulkInputs("vectors", group, (id) => myVocabulary[id])) { ... }
//
// `group` is a group of an oracle whose `op` is "bulk". Each input is as docs/formats.md describes.
import { readFileSync } from "node:fs";
import { join } from "node:path";

const FRAME_NAMES = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

export function* bulkInputs(folder, group, entryOf) {
  const file = JSON.parse(readFileSync(join(folder, group.answers), "utf8"));
  const exceptions = new Map(file.exceptions.map((one) => [one.index, one]));
  const predict = recipes[file.recipe](file, speller(file.spelling ?? {}, entryOf));
  const leftOut = new Set(group.left_out);
  for (let index = 0; index < group.count; index++) {
    if (leftOut.has(index)) continue;
    yield exceptions.has(index) ? unpack(exceptions.get(index)) : predict(index);
  }
}

const recipes = {
  listed: () => null,
  every_entry(file, spell) {
    const names = [...unpack(file.frame_by_id)];
    const ids = [...names.keys()].filter((id) => !"?!+".includes(names[id]));
    return (index) => {
      const id = ids[index];
      const [before, idsBefore, after, idsAfter] = file.frames[FRAME_NAMES.indexOf(names[id])];
      return { text: before + spell.text(id) + after, ids: [...idsBefore, id, ...idsAfter] };
    };
  },
  every_id(file, spell) {
    const all = file.ids.flatMap(([first, count]) => [...Array(count).keys()].map((n) => first + n));
    return (index) => {
      const ids = [file.anchor, ...all.slice(32 * index, 32 * index + 32), file.anchor];
      return { ids, decoded: spell.joined(ids) };
    };
  },
  word_pairs: (file, spell) => (index) => {
    const [first, ...skipped] = file.rows[index];
    const seconds = file.seconds.filter((id) => !skipped.includes(id));
    const words = seconds.map((id) => ` ${spell.text(first).replace(/^ +/, "")}${spell.text(id)}`);
    const ids = seconds.flatMap((id) => [first, id]);
    return { text: file.start[0] + words.join(""), ids: [...file.start[1], ...ids] };
  },
  sequences(file) {
    let texts = [];
    for (let length = 0, last = [""]; length < file.length; length++) {
      last = last.flatMap((text) => file.symbols.map((symbol) => text + symbol));
      texts = texts.concat(last);
    }
    return (index) => ({ text: texts[index], ids: file.ids[index] });
  },
};

// A byte that is not printable stands as the next character from U+0100 on.
const isPrintable = (byte) => (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte !== 0xad);
const UNPRINTABLE = [...Array(256).keys()].filter((byte) => !isPrintable(byte));

function speller({ byte_level, space, prefix = "", suffix = "" }, entryOf) {
  function bytes(id) {
    let bare = entryOf(id);
    if (bare.startsWith(prefix)) bare = bare.slice(prefix.length);
    if (bare.endsWith(suffix)) bare = bare.slice(0, bare.length - suffix.length);
    if (!byte_level) return Buffer.from(space ? bare.replaceAll(space, " ") : bare);
    const points = [...bare].map((character) => character.codePointAt(0));
    return Buffer.from(points.map((point) => (point < 256 ? point : UNPRINTABLE[point - 256])));
  }
  const spaced = (id) => [
    Buffer.from(prefix && !entryOf(id).startsWith(prefix) ? " " : ""),
    bytes(id),
    Buffer.from(suffix && entryOf(id).endsWith(suffix) ? " " : ""),
  ];
  return {
    text: (id) => bytes(id).toString(),
    joined: (ids) => Buffer.concat(ids.flatMap(spaced)).toString().replace(/^ +| +$/g, ""),
  };
}

/** Spells out each {"repeat": [[chunk, times, step], ...]}. */
function unpack(value) {
  if (Array.isArray(value)) return value.map(unpack);
  if (typeof value !== "object") return value;
  if (!value.repeat) return Object.fromEntries(Object.entries(value).map(([k, v]) => [k, unpack(v)]));
  if (typeof value.repeat[0][0] === "string") {
    return value.repeat.map(([chunk, times]) => chunk.repeat(times)).join("");
  }
  return value.repeat.flatMap(([chunk, times, step]) =>
    [...Array(times).keys()].flatMap((n) =>
      step ? chunk.map((span) => span.map((at) => at + n * step)) : chunk,
    ),
  );
}
