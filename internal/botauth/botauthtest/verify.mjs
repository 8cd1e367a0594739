// Reads one message as JSON from standard input, and prints {"error": "..."},
// with an empty text if the message verifies.
import { createHash } from "node:crypto";
import { json } from "node:stream/consumers";
import { Tag, verify as verifyMessage } from "http-message-sig";
import { parseDictionary, serializeDictionary } from "structured-headers";
import { helpers, jwkToKeyID, verify } from "web-bot-auth";
import { verifierFromJWK } from "web-bot-auth/crypto";

const thumbprint = (jwk) => jwkToKeyID(jwk, helpers.WEBCRYPTO_SHA256, helpers.BASE64URL_DECODE);

// The libraries compare neither keyid nor digest, and let anything go uncovered.
function need(condition, fault) {
  if (!condition) throw new Error(fault);
}

function needCovered([items], ...names) {
  for (const name of names) need(items.some(([covered]) => covered === name), `${name} is not covered`);
}

async function checkRequest(keys, request) {
  const [input] = parseDictionary(request.headers.get("signature-input") ?? "").values();
  need(input, "no Signature-Input header");
  needCovered(input, "@authority", "signature-agent");
  const jwk = keys.get(input[1].get("keyid"));
  need(jwk, "keyid names none of the keys");
  await verify(request, await verifierFromJWK(jwk));
}

async function checkDirectory(keys, { method, url, headers }, body) {
  need(headers.get("content-type") === "application/http-message-signatures-directory+json", "wrong media type");
  const digest = createHash("sha256").update(body).digest("base64");
  need(headers.get("content-digest") === `sha-256=:${digest}:`, "the digest is not the body's");
  const inputs = parseDictionary(headers.get("signature-input") ?? "");
  const signatures = parseDictionary(headers.get("signature") ?? "");
  need(keys.size > 0, "no keys");
  for (const [keyid, jwk] of keys) {
    need(jwk.d === undefined, "a private key is published");
    const [label, input] = [...inputs].find(([, [, params]]) => params.get("keyid") === keyid) ?? [];
    need(signatures.has(label), `no signature by ${keyid}`);
    needCovered(input, "@authority", "content-digest");
    need(input[1].get("tag") === Tag.HTTP_MESSAGE_SIGNAGURES_DIRECTORY, "wrong tag");
    need(input[1].get("created") * 1000 <= Date.now(), "created in the future");
    // The library takes one signature at a time.
    const single = new Headers(headers);
    single.set("signature-input", serializeDictionary(new Map([[label, input]])));
    single.set("signature", serializeDictionary(new Map([[label, signatures.get(label)]])));
    const exchange = { request: { method, url, headers: {} }, response: { status: 200, headers: single } };
    await verifyMessage(exchange, await verifierFromJWK(jwk));
  }
}

const { kind, keys: keyText, method, url, header } = await json(process.stdin);
let error = "";
try {
  const parsed = JSON.parse(keyText);
  const keys = new Map();
  for (const jwk of parsed.keys ?? [parsed]) keys.set(await thumbprint(jwk), jwk);
  const headers = new Headers(Object.entries(header ?? {}).map(([name, values]) => [name, values.join(", ")]));
  const check = kind === "directory" ? checkDirectory : checkRequest;
  await check(keys, { method, url, headers }, keyText);
} catch (fault) {
  error = String(fault);
}
console.log(JSON.stringify({ error }));
