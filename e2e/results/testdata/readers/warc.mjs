// Reads a WARC file, given as base64 in JSON, and prints its records.
import { readFileSync } from "node:fs";
import { WARCParser } from "warcio";

const records = [];
for await (const record of new WARCParser([Buffer.from(JSON.parse(readFileSync(0, "utf8")), "base64")])) {
  records.push({
    type: record.warcType,
    url: record.warcTargetURI,
    date: record.warcDate,
    digest: record.warcPayloadDigest,
    status: record.httpHeaders?.statusCode,
    cookie: record.httpHeaders?.headers.get("set-cookie"),
    body: await record.contentText(),
  });
}
console.log(JSON.stringify(records));
