// A server on the official TypeScript SDK, for both eras. Its orders ask the user for a delivery slot. With PORT, it serves HTTP.
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { McpServer, acceptedContent, createMcpHandler, fromJsonSchema, inputRequired } from "@modelcontextprotocol/server";
import { InMemoryTaskStore, TasksExtension } from "@modelcontextprotocol/server/ext/tasks";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const workMs = Number(process.argv[2] ?? 0);
const inputRequests = {
  delivery: inputRequired.elicit({
    message: "When should we deliver?",
    requestedSchema: { type: "object", required: ["slot"], properties: { slot: { type: "string" } } },
  }),
};

function newServer() {
  const store = new InMemoryTaskStore();
  const tasks = new TasksExtension(store, { defaultPollIntervalMs: 20 });
  const server = new McpServer({ name: "ts-shop", version: "1.0.0" }, { extensions: [tasks] });

  server.registerTool("order", {}, async (ctx) => {
    await sleep(workMs / 2);
    const answer = acceptedContent(ctx.mcpReq.inputResponses, "delivery");
    return answer ? { content: [{ type: "text", text: "ordered" }] } : inputRequired({ inputRequests });
  });

  const inputSchema = fromJsonSchema({ type: "object", properties: { item: { type: "string", "x-mcp-header": "Item" } } });
  const outputSchema = fromJsonSchema({ type: "object", required: ["cents"], properties: { cents: { type: "integer" } } });
  server.registerTool("price", { inputSchema, outputSchema }, async () => ({ content: [], structuredContent: { cents: 250 } }));

  server.registerTool("order_later", {}, async (ctx) => {
    const created = await tasks.create(ctx);
    const task = store.handle(created.taskId);
    task
      .requireInput(inputRequests)
      .then(() => sleep(100))
      .then(() => task.complete({ isError: true, content: [{ type: "text", text: "sold out" }] }));
    return created;
  });
  return server;
}

if (!process.env.PORT) {
  serveStdio(newServer);
} else {
  const handler = createMcpHandler(newServer);
  createServer(async (req, res) => {
    const gone = new AbortController();
    res.on("close", () => gone.abort());
    const body = req.method === "POST" ? await buffer(req) : undefined;
    const response = await handler.fetch(new Request(`http://${req.headers.host}${req.url}`, { method: req.method, headers: req.headers, body, signal: gone.signal }));
    res.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
    await pipeline(response.body ?? [], res).catch(() => {}); // the client may leave a stream
  }).listen(process.env.PORT, "127.0.0.1");
}
