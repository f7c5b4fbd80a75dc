// An agent on either version of the TypeScript SDK that uses all that a server declares. It prints each tool's result.
const tour = JSON.parse(process.argv[2]);
const v1 = tour.client === "ts1";
const from = async (...paths) => Object.assign({}, ...(await Promise.all(paths.map((path) => import(`@modelcontextprotocol/${path}`)))));
const sdk = await (v1
  ? from("sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js", "sdk/client/sse.js", "sdk/types.js")
  : from("client", "client/stdio"));

const client = new sdk.Client(
  { name: "ts-agent", version: "1.0.0" },
  {
    capabilities: { elicitation: { form: {} }, sampling: {}, roots: {} },
    versionNegotiation: { mode: tour.revision ? "legacy" : "auto" },
    supportedProtocolVersions: tour.revision ? [tour.revision] : undefined,
    listChanged: { tools: { autoRefresh: false, onChanged() {} } },
  },
);
const handle = (method, schema, result) => client.setRequestHandler(v1 ? sdk[schema] : method, async () => result);
handle("sampling/createMessage", "CreateMessageRequestSchema", { role: "assistant", model: "scripted", content: { type: "text", text: "a reply" } });
handle("elicitation/create", "ElicitRequestSchema", tour.answer ? { action: "accept", content: tour.answer } : { action: "decline" });
handle("roots/list", "ListRootsRequestSchema", { roots: [{ uri: tour.root }] });

if (tour.url) {
  await client.connect(new sdk[tour.url.endsWith("/sse") ? "SSEClientTransport" : "StreamableHTTPClientTransport"](new URL(tour.url)));
} else {
  const [command, ...args] = tour.command;
  await client.connect(new sdk.StdioClientTransport({ command, args, env: { MCPOTEL_HOME: process.env.MCPOTEL_HOME } }));
}
const has = client.getServerCapabilities();
await client.listTools();
if (has.prompts) await client.getPrompt({ name: (await client.listPrompts()).prompts.find((p) => !p.arguments?.length && !/input/.test(p.name)).name });
if (has.resources) await client.readResource({ uri: (await client.listResources()).resources[0].uri });
for (const call of tour.calls) {
  const options = { onprogress() {} };
  console.log(JSON.stringify(await (v1 ? client.callTool(call, undefined, options) : client.callTool(call, options))));
}
await client.transport.terminateSession?.();
await client.close();
