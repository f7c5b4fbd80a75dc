// An agent on version 1 of the TypeScript SDK, which has the tasks and error -32042 of 2025-11-25.
// Its arguments are the command of server-everything.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const client = new Client({ name: "ts1-agent", version: "1.0.0" }, { capabilities: { elicitation: { form: {}, url: {} }, tasks: {} } });
client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
  const choice = params.requestedSchema?.properties.interpretation?.oneOf[0].const;
  return choice ? { action: "accept", content: { interpretation: choice } } : { action: "decline" };
});
const [command, ...args] = process.argv.slice(2);
await client.connect(new StdioClientTransport({ command, args, env: { MCPOTEL_HOME: process.env.MCPOTEL_HOME } }));
await client.listTools();

const signIn = { name: "trigger-url-elicitation", arguments: { url: "https://id.example/start", errorPath: true } };
await client.callTool(signIn).catch(() => client.callTool(signIn));
await client.callTool({ name: "trigger-elicitation-request", arguments: {} });

const research = { name: "simulate-research-query", arguments: { topic: "python", ambiguous: true } };
for await (const step of client.experimental.tasks.callToolStream(research, undefined, { task: {} })) {
  if (step.type === "error") throw step.error;
}
await client.close();
