// gpt-tokenizer, which reads no files: GPT-2's vocabulary is built in.
import { decode, encode } from "gpt-tokenizer/encoding/gpt2";
import { serve } from "./serve.mjs";

await serve({
  name: "gpt-tokenizer",
  formats: ["vocab_merges"],
  features: ["added_tokens", "decode"],
  load: ({ model }) => (model === "gpt2" ? {} : { unsupported: "only gpt2 is built in" }),
  encode: ({ texts }) => ({ ids: texts.map((text) => encode(text, { allowedSpecial: "all" })) }),
  decode: ({ ids, skip_special_tokens }) =>
    skip_special_tokens
      ? { unsupported: "special tokens cannot be skipped" }
      : { texts: ids.map((one) => decode(one)) },
});
