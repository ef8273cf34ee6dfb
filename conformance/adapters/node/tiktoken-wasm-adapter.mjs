// npm's tiktoken, a WebAssembly build of the Rust core, with its built-in encodings.
import { get_encoding } from "tiktoken";
import { serve } from "./serve.mjs";

let encoding;

await serve({
  name: "tiktoken",
  formats: ["tiktoken"],
  features: ["added_tokens"],
  load({ options }) {
    if (!options.encoding) return { unsupported: "only OpenAI's encodings are built in" };
    encoding?.free();
    encoding = get_encoding(options.encoding);
  },
  encode: ({ texts }) => ({ ids: texts.map((text) => [...encoding.encode(text, "all")]) }),
});
