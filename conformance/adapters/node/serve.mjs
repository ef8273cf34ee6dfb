// The protocol loop that the Node adapters share.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

export async function serve({ name, formats, features, ...operations }) {
  const manifest = new URL(`node_modules/${name}/package.json`, import.meta.url);
  const { version } = JSON.parse(readFileSync(manifest, "utf8"));
  operations.hello = () => ({ protocol: 1, name, version, formats, features });
  for await (const line of createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    let reply;
    try {
      reply = await operations[request.op](request);
    } catch (error) {
      reply = { error: String(error) };
    }
    process.stdout.write(JSON.stringify({ id: request.id, ...reply }) + "\n");
  }
}
