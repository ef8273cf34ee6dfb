// js-tiktoken, the pure JavaScript port, with its built-in encodings.
import { getEncoding } from "js-tiktoken";
import { serve } from "./serve.mjs";

let encoding;

await serve({
  name: "js-tiktoken",
  formats: ["tiktoken"],
  features: ["added_tokens", "decode"],
  load({ options }) {
    if (!options.encoding) return { unsupported: "only OpenAI's encodings are built in" };
    encoding = getEncoding(options.encoding);
  },
  encode: ({ texts }) => ({ ids: texts.map((text) => encoding.encode(text, "all")) }),
  decode: ({ ids }) => ({ texts: ids.map((one) => encoding.decode(one)) }),
});
