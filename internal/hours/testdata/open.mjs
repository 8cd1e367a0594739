// Reads [{text, first, days}] and prints for each the stretches that
// opening_hours takes to be open, in minutes since the first day began.
import { readFileSync } from "node:fs";
import OpeningHours from "opening_hours";

process.env.TZ = "UTC";
const minute = 60_000;
const answers = JSON.parse(readFileSync(0, "utf8")).map(({ text, first, days }) => {
  const from = new Date(first);
  const until = new Date(from.getTime() + days * 24 * 60 * minute);
  return new OpeningHours(text).getOpenIntervals(from, until).map(([a, b]) => [(a - from) / minute, (b - from) / minute]);
});
console.log(JSON.stringify(answers));
