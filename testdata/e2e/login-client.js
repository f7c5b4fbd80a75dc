// An agent on the official TypeScript SDK that logs in to the server in its argument. It knows nothing of any proxy.
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";

const redirectUrl = "http://127.0.0.1/back";
const saved = {};
const authProvider = {
  redirectUrl,
  clientMetadata: { redirect_uris: [redirectUrl] },
  clientInformation: () => saved.client,
  saveClientInformation: (client) => void (saved.client = client),
  tokens: () => saved.tokens,
  saveTokens: (tokens) => void (saved.tokens = tokens),
  codeVerifier: () => saved.verifier,
  saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
  discoveryState: () => saved.discovery,
  saveDiscoveryState: (discovery) => void (saved.discovery = discovery),
  async redirectToAuthorization(url) {
    const response = await fetch(url, { redirect: "manual" });
    saved.back = new URL(response.headers.get("location")).searchParams;
  },
};

const newTransport = () => new StreamableHTTPClientTransport(new URL(process.argv[2]), { authProvider });
const client = new Client({ name: "ts-agent", version: "1.0.0" });
const first = newTransport();
try {
  await client.connect(first);
} catch (error) {
  if (!(error instanceof UnauthorizedError)) throw error;
  await first.finishAuth(saved.back);
  await client.connect(newTransport());
}
console.log(JSON.stringify(await client.callTool({ name: "list_jars", arguments: {} })));
await client.close();
