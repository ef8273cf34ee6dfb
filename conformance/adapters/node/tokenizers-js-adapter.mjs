// @huggingface/tokenizers, the JavaScript port behind Transformers.js.
import { Tokenizer } from "@huggingface/tokenizers";
import { serve } from "./serve.mjs";
import { loadOrDecline } from "./transformers-js.mjs";

let tokenizer;

await serve({
  name: "@huggingface/tokenizers",
  formats: ["tokenizer_json"],
  features: ["added_tokens", "special_tokens", "pairs", "decode"],
  load: ({ path }) =>
    loadOrDecline(path, (file) => {
      tokenizer = new Tokenizer(file, {});
    }),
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
