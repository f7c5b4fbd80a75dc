// An agent on the official TypeScript SDK. It plays the plan in its argument and prints each result.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";

const plan = JSON.parse(process.argv[2]);
const tasks = new TasksClientExtension();
const client = new Client(
  { name: "ts-agent", version: "1.0.0" },
  {
    capabilities: { elicitation: { form: {}, url: {} }, sampling: {} },
    extensions: [tasks],
    versionNegotiation: { mode: plan.probe ? "auto" : "legacy" },
  },
);
client.setRequestHandler("sampling/createMessage", async () => ({
  role: "assistant",
  model: "scripted",
  content: { type: "text", text: "a reply" },
}));
client.setRequestHandler("elicitation/create", askUser);

async function askUser({ params }) {
  await new Promise((resolve) => setTimeout(resolve, plan.thinkMs ?? 0));
  return params.mode === "url" ? { action: "accept" } : { action: "accept", content: plan.answer };
}

async function runTask(call) {
  const { task } = await tasks.callTool(call);
  const answered = new Set();
  return tasks.waitFor(task.taskId, {
    async onUpdate({ inputRequests = {} }) {
      for (const [key, request] of Object.entries(inputRequests).filter(([key]) => !answered.has(key))) {
        answered.add(key);
        await tasks.update(task.taskId, { [key]: await askUser(request) });
      }
    },
  });
}

const [command, ...args] = plan.command;
await client.connect(new StdioClientTransport({ command, args, env: { MCPOTEL_HOME: process.env.MCPOTEL_HOME } }));
await client.listTools();
for (const call of plan.calls) {
  console.log(JSON.stringify(await (plan.asTasks ? runTask(call) : client.callTool(call, { onprogress() {} }))));
}
await client.close();
