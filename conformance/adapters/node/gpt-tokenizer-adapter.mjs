// gpt-tokenizer, which reads no files: its vocabularies are built in.
import { serve } from "./serve.mjs";

let library;

// The library pulls the ids, so a chunk belongs to the last one that it took.
function stream(ids) {
  const chunks = Array(ids.length + 1).fill("");
  let at = 0;
  function* counted() {
    for (; at < ids.length; at++) yield ids[at];
  }
  for (const chunk of library.decodeGenerator(counted())) chunks[at] += chunk;
  return chunks;
}

await serve({
  name: "gpt-tokenizer",
  formats: ["vocab_merges", "tiktoken"],
  features: ["added_tokens", "decode", "literal_special_tokens", "stream"],
  async load({ model, options }) {
    const encoding = model === "gpt2" ? model : options.encoding;
    if (!encoding) return { unsupported: "only OpenAI's encodings are built in" };
    library = await import(`gpt-tokenizer/encoding/${encoding}`);
  },
  encode({ texts, literal_special_tokens }) {
    const options = literal_special_tokens ? { disallowedSpecial: new Set() } : { allowedSpecial: "all" };
    return { ids: texts.map((text) => library.encode(text, options)) };
  },
  decode: ({ ids, skip_special_tokens }) =>
    skip_special_tokens
      ? { unsupported: "special tokens cannot be skipped" }
      : { texts: ids.map((one) => library.decode(one)) },
  stream: ({ ids, skip_special_tokens }) =>
    skip_special_tokens ? { unsupported: "special tokens cannot be skipped" } : { chunks: ids.map(stream) },
});
