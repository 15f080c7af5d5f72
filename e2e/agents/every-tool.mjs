// Lists and calls every tool of `baton mcp` with the official TypeScript client,
// which checks each result against the tool's output schema. Prints the tools that it called.
import assert from "node:assert/strict";
import { createRequire } from "node:module";

const require = createRequire(process.argv[2] + "/");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

const client = new Client({ name: "every-tool", version: "1" });
await client.connect(new StdioClientTransport({ command: "baton", args: ["mcp"], env: process.env }));
assert.match(client.getInstructions(), /nextCursor/);
const { tools } = await client.listTools();
const called = new Set();

async function call(name, args, options) {
  const result = await client.callTool({ name, arguments: args }, undefined, options);
  assert.ok(!result.isError, result.content[0].text);
  assert.ok(tools.find((tool) => tool.name === name).outputSchema);
  called.add(name);
  return result.structuredContent;
}

const { nextCursor: since } = await call("session_list", {});
const { sessionId } = await call("agent_start", { command: ["baton", "_agent"], prompt: "[[say one]]" });
assert.equal((await call("session_monitor", { sessionIds: [sessionId], since })).reply, "one");
assert.equal((await call("session_events_poll", { since, types: ["turn-end"] })).events.length, 1);
assert.match((await call("agent_output", { sessionId })).screen, /one/);

await call("agent_prompt", { sessionId, prompt: "[[sleep 1h]]" });
let progress = 0;
const queued = await call("agent_prompt", { sessionId, prompt: "Which port?", wait: true, timeoutMs: 3000 }, { onprogress: () => progress++ });
assert.ok(queued.timedOut && progress > 0);
await call("message_reply", { messageId: queued.id, text: "8080" });
assert.equal((await call("agent_output", { sessionId: queued.id })).reply, "8080");

assert.equal((await call("agent_interrupt", { sessionId })).state, "idle");
assert.equal((await call("agent_kill", { sessionId })).agents[0].state, "exited");
assert.deepEqual([...called].sort(), tools.map((tool) => tool.name).sort());
await client.close();
console.log(called.size);
