// A tokcert adapter: one JSON request a line on stdin, one JSON reply a line on stdout.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

class Unsupported extends Error {}

// ---- YOUR TOKENIZER: change this part only ----
const name = "my-tokenizer";
const version = "0.1.0";
const formats = ["vocab_txt"]; // or vocab_merges, sentencepiece, tokenizer_json, tiktoken, tekken, gguf, model_folder
// Such as "decode", "stream" or "literal_special_tokens": see docs/write-an-adapter.md.
const features = [];

// Return a function from a text to its ids, with no [CLS], <s> or the like added.
// Throw Unsupported for a model or an option that your library does not offer.
// This stand-in looks up whole words, so it runs, and fails.
async function load(format, path, options) {
  if (!options.basic_tokenization) throw new Unsupported("basic_tokenization cannot be turned off");
  const ids = new Map(readFileSync(path, "utf8").split("\n").map((token, id) => [token, id]));
  const unknown = ids.get(options.unk_token);
  if (unknown === undefined) throw new Error("no unknown token");
  return (text) => text.split(" ").filter(Boolean).map((word) => ids.get(word) ?? unknown);
}
// Answer a request that only a declared feature brings: `decode`, `stream`, or an `encode`
// with a flag, pairs or `want`. Return the reply's keys, as spec/protocol.md has them.
async function answerFeature(request) {
  throw new Error(`${request.op} is not written yet`);
}

// ---- end of your part ----

let encode;

async function answer(request) {
  switch (request.op) {
    case "hello":
      return { protocol: 1, name, version, formats, features };
    case "load":
      encode = await load(request.format, request.path, request.options);
      return {};
    case "encode": {
      const { add_special_tokens, literal_special_tokens, pairs, want } = request;
      if (add_special_tokens || literal_special_tokens || pairs || want) return answerFeature(request);
      const ids = [];
      // JSON takes neither a typed array nor a BigInt.
      const plain = (id) => (typeof id === "bigint" ? Number(id) : id);
      for (const text of request.texts) ids.push(Array.from(await encode(text), plain));
      return { ids };
    }
    default:
      return answerFeature(request);
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const reply = await answer(request).catch((error) =>
    error instanceof Unsupported ? { unsupported: error.message } : { error: String(error) },
  );
  process.stdout.write(JSON.stringify({ id: request.id, ...reply }) + "\n");
}
