// gpt-tokenizer, which reads no files: its vocabularies are built in.
import { serve } from "./serve.mjs";

let library;

await serve({
  name: "gpt-tokenizer",
  formats: ["vocab_merges", "tiktoken"],
  features: ["added_tokens", "decode"],
  async load({ model, options }) {
    const encoding = model === "gpt2" ? model : options.encoding;
    if (!encoding) return { unsupported: "only OpenAI's encodings are built in" };
    library = await import(`gpt-tokenizer/encoding/${encoding}`);
  },
  encode: ({ texts }) => ({
    ids: texts.map((text) => library.encode(text, { allowedSpecial: "all" })),
  }),
  decode: ({ ids, skip_special_tokens }) =>
    skip_special_tokens
      ? { unsupported: "special tokens cannot be skipped" }
      : { texts: ids.map((one) => library.decode(one)) },
});
