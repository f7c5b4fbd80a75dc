// A server on the official TypeScript SDK, for both eras. Its tools ask the user for a delivery slot.
import { setTimeout as sleep } from "node:timers/promises";
import { McpServer, acceptedContent, inputRequired } from "@modelcontextprotocol/server";
import { InMemoryTaskStore, TasksExtension } from "@modelcontextprotocol/server/ext/tasks";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const workMs = Number(process.argv[2] ?? 0);
const inputRequests = {
  delivery: inputRequired.elicit({
    message: "When should we deliver?",
    requestedSchema: { type: "object", required: ["slot"], properties: { slot: { type: "string" } } },
  }),
};

serveStdio(() => {
  const store = new InMemoryTaskStore();
  const tasks = new TasksExtension(store, { defaultPollIntervalMs: 20 });
  const server = new McpServer({ name: "ts-shop", version: "1.0.0" }, { extensions: [tasks] });

  server.registerTool("order", {}, async (ctx) => {
    await sleep(workMs / 2);
    const answer = acceptedContent(ctx.mcpReq.inputResponses, "delivery");
    return answer ? { content: [{ type: "text", text: "ordered" }] } : inputRequired({ inputRequests });
  });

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
});
