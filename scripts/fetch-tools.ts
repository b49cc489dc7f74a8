// `npm run tools` fetches every tool, and `npm run tools -- NAME...` some. Prints each one's program.
import { fetchTool, TOOLS, type ToolName } from './tools.js';

const known = Object.keys(TOOLS);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : known) {
  if (!known.includes(name))
    throw new RangeError(`No tool is named ${JSON.stringify(name)}; choose from ${known.join(', ')}`);
  console.log(fetchTool(name as ToolName));
}
