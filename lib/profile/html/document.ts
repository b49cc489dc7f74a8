import type { Capture } from '../capture-format.js';
import { buildReport } from '../report.js';
import { BODY, SCRIPT, STYLE } from './built.js';
import { embed, pageData } from './data.js';

/** The most bytes of data, which leaves the page under 30 MB. The page's limits are halved until the data fits. */
const MAX_BYTES = 29.9e6;

/** Returns a complete HTML document, which loads no other files. */
export function formatHtml(capture: Capture): string {
  const report = buildReport(capture);
  let json = embed(pageData(capture, report, 1));
  for (let scale = 0.5; new TextEncoder().encode(json).length > MAX_BYTES; scale /= 2)
    json = embed(pageData(capture, report, scale));
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>tickwright profile</title>
<style>${STYLE}</style>${BODY}
${script('type="application/json" id="data"', json)}
${script('type="module"', SCRIPT)}
</html>
`;
}

// The closing tag is built from parts. If this file is bundled into an inline script, a literal tag would end
// that script.
function script(attributes: string, text: string): string {
  return [`<script ${attributes}>${text}<`, 'script>'].join('/');
}
