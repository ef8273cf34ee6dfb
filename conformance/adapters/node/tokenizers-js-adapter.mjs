// @huggingface/tokenizers, the JavaScript port behind Transformers.js.
import { readFileSync } from "node:fs";
import { Tokenizer } from "@huggingface/tokenizers";
import { serve } from "./serve.mjs";

let tokenizer;

await serve({
  name: "@huggingface/tokenizers",
  formats: ["tokenizer_json"],
  features: ["added_tokens", "special_tokens", "pairs", "decode"],
  load({ path }) {
    const file = JSON.parse(readFileSync(path, "utf8"));
    if (file.padding || file.truncation) return { unsupported: "it neither pads nor truncates" };
    // Older files give no type.
    const keys = Object.keys(file.model).filter((key) => key !== "type").sort();
    if (keys.join() === "unk_token,vocab") return { unsupported: "it has no WordLevel model" };
    try {
      tokenizer = new Tokenizer(file, {});
    } catch (error) {
      if (/^Unknown \w+ type/.test(error.message)) return { unsupported: error.message };
      throw error;
    }
  },
  encode: ({ texts, pairs, add_special_tokens }) => ({
    ids: texts.map(
      (text, i) => tokenizer.encode(text, { text_pair: pairs?.[i], add_special_tokens }).ids,
    ),
  }),
  // The extra clean-up is a step of Transformers.js, which no tokenizer.json asks for.
  decode: ({ ids, skip_special_tokens }) => ({
    texts: ids.map((one) =>
      tokenizer.decode(one, { skip_special_tokens, clean_up_tokenization_spaces: false }),
    ),
  }),
});
