import { BODY, SCRIPT, STYLE } from './built.js';
import { embed, type PageData } from './data.js';

/** Returns a complete HTML document, which loads no other files. */
export function formatHtml(data: PageData): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>tickwright profile</title>
<style>${STYLE}</style>${BODY}
${script('type="application/json" id="data"', embed(data))}
${script('type="module"', SCRIPT)}
</html>
`;
}

// The closing tag is built from parts. If this file is bundled into an inline script, a literal tag would end
// that script.
function script(attributes: string, text: string): string {
  return [`<script ${attributes}>${text}<`, 'script>'].join('/');
}
