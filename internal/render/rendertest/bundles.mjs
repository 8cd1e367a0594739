// Prints the files that are named on standard input, from the installed packages.
import {readFileSync} from 'node:fs';

const files = JSON.parse(readFileSync(0, 'utf8'));
console.log(JSON.stringify(Object.fromEntries(
  Object.entries(files).map(([path, file]) => [path, readFileSync(`node_modules/${file}`, 'utf8')]))));
