// @lenml/tokenizers, a fork of the tokenizers of Transformers.js 3.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { TokenizerLoader } from "@lenml/tokenizers";
import { serve } from "./serve.mjs";
import { loadOrDecline, readJson } from "./transformers-js.mjs";

let tokenizer;

await serve({
  name: "@lenml/tokenizers",
  formats: ["tokenizer_json"],
  features: ["added_tokens", "special_tokens", "pairs", "decode"],
  load: ({ path }) =>
    loadOrDecline(path, (tokenizerJSON) => {
      const settings = join(dirname(path), "tokenizer_config.json");
      const tokenizerConfig = existsSync(settings) ? readJson(settings) : {};
      tokenizer = TokenizerLoader.fromPreTrained({ tokenizerJSON, tokenizerConfig });
    }),
  // The signature is that of its type declarations. The readme's three arguments throw.
  encode: ({ texts, pairs, add_special_tokens }) => ({
    ids: texts.map((text, i) =>
      tokenizer.encode(text, { text_pair: pairs?.[i], add_special_tokens }),
    ),
  }),
  // The extra clean-up is a step of Transformers.js, which no tokenizer.json asks for.
  decode: ({ ids, skip_special_tokens }) => ({
    texts: ids.map((one) =>
      tokenizer.decode(one, { skip_special_tokens, clean_up_tokenization_spaces: false }),
    ),
  }),
});
