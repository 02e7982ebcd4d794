// A real OpenID Connect provider on a free loopback port. It prints its address, and reads the client's from its
// standard input. Any password will do. A login such as `kim:a,b` is kim@example.com, in the groups a and b.
const { createServer } = require("node:http");
const { once } = require("node:events");

async function main() {
  const { default: Provider } = await import(require.resolve("oidc-provider"));
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const issuer = `http://127.0.0.1:${server.address().port}`;
  console.log(issuer);
  const [client] = await once(process.stdin, "data");
  const provider = new Provider(issuer, {
    clients: [{ client_id: "askgot", client_secret: "the secret", redirect_uris: [`${String(client).trim()}/login/callback`] }],
    claims: { email: ["email", "email_verified"], profile: ["groups"] },
    pkce: { required: () => true },
    findAccount(_, sub) {
      const [name, groups] = sub.split(":");
      const claims = { sub, email: `${name}@example.com`, email_verified: name !== "unverified", groups: groups?.split(",") };
      return { accountId: sub, claims: () => claims };
    },
  });
  // Its own pages would fetch a font from elsewhere.
  provider.use(async (context, next) => {
    await next();
    if (typeof context.body === "string") context.body = context.body.replace(/@import url\([^)]*\);/g, "");
  });
  server.on("request", provider.callback());
  console.log("ready");
  process.stdin.on("end", () => process.exit());
}

main();
