// Prints for each request whether its signature is valid under the secret.
import { readFileSync } from "node:fs";
import { Webhook } from "standardwebhooks";

const { secret, requests } = JSON.parse(readFileSync(0, "utf8"));
const valid = ({ Body, Header }) => {
  try {
    new Webhook(secret).verify(Body, Header);
    return true;
  } catch {
    return false;
  }
};
console.log(JSON.stringify(requests.map(valid)));
