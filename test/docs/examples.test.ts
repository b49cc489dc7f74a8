// Every `js` block of the docs is a whole program, which must end by itself. If it has comments of the form
// `// → text`, they are exactly the lines it prints. Fragments go in `ts` blocks, as do the API reference's examples.
import { expect, test } from 'vitest';
import { pages } from '../support/pages.js';
import { runModule } from '../support/run-node.js';

for (const [page, text] of pages) {
  for (const [index, [, code]] of [...text.matchAll(/^```js\n(.*?)^```/gms)].entries()) {
    test(`${page}: example ${index + 1} runs`, () => {
      const expected = [...code.matchAll(/\/\/ → (.*)/g)].map((match) => match[1]);
      const printed = runModule(code, { NO_COLOR: '1', FORCE_COLOR: undefined });
      expect(printed).toEqual(expected.length > 0 ? expected.join('\n') : expect.any(String));
    });
  }
}
