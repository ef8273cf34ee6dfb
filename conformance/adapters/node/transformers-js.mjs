// What the two libraries that come from Transformers.js decline to load.
import { readFileSync } from "node:fs";

export const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

// Calls `load` with the parsed tokenizer.json, or gives the reply that declines it.
export function loadOrDecline(path, load) {
  const file = readJson(path);
  if (file.padding || file.truncation) {
    return { unsupported: "it does not read a file's padding or truncation" };
  }
  // Older files give no type.
  const keys = Object.keys(file.model).filter((key) => key !== "type").sort();
  if (keys.join() === "unk_token,vocab") return { unsupported: "it has no WordLevel model" };
  try {
    load(file);
  } catch (error) {
    if (/^Unknown \w+ type/.test(error.message)) return { unsupported: error.message };
    throw error;
  }
}
