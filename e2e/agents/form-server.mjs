// An MCP server on stdio. Its one tool asks the user to fill in the form that it is given, and returns the answer.
import { createInterface } from "node:readline";

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const tool = {
  name: "fill_form",
  description: "Ask the user to fill in a form.",
  inputSchema: { type: "object", properties: { message: { type: "string" }, schema: { type: "object" } } },
  annotations: { readOnlyHint: true },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result, error } = JSON.parse(line);
  if (method === "initialize") {
    send({ id, result: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "forms", version: "1" } } });
  } else if (method === "tools/list") {
    send({ id, result: { tools: [tool] } });
  } else if (method === "tools/call" && !params.arguments?.schema) {
    send({ id, result: { content: [{ type: "text", text: "no form was given" }] } });
  } else if (method === "tools/call") {
    const { message, schema } = params.arguments;
    send({ id: "form" + JSON.stringify(id), method: "elicitation/create", params: { message, requestedSchema: { type: "object", ...schema } } });
  } else if (method === undefined) {
    const text = JSON.stringify(result ?? error);
    send({ id: JSON.parse(id.slice("form".length)), result: { content: [{ type: "text", text }] } });
  } else if (id !== undefined) {
    send({ id, error: { code: -32601, message: "no such method" } });
  }
}
