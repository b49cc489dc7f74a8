const URL_START = /^[a-z][\w+.-]+:\/\/[^/]*/i;

/** The folders and the file name of a URL, or of a path from any system. */
export function segmentsOf(location: string): string[] {
  const isUrl = URL_START.test(location);
  const path = isUrl ? decoded(location.replace(URL_START, '').replace(/[?#].*/s, '')) : location;
  const segments: string[] = [];
  for (const segment of path.split(/[/\\]/)) {
    if (segment === '..') segments.pop();
    else if (segment !== '' && segment !== '.') segments.push(segment);
  }
  return segments;
}

/** A map's source as a short path, such as "src/ai.ts". An absolute one loses the folders it shares with `location`. */
export function sourcePath(source: string, location: string): string {
  const segments = segmentsOf(URL_START.test(source) ? source : decoded(source));
  const folders = /^(file:|[/\\]|[a-z]:)/i.test(source) ? segmentsOf(location) : [];
  let shared = 0;
  while (shared < segments.length - 1 && segments[shared] === folders[shared]) shared++;
  return segments.slice(shared).join('/') || source;
}

/** The path of the file that a URL or path names. A relative one counts from the folder of the file `base`. */
export function fileOf(location: string, base: string): string {
  const { dirname, resolve } = process.getBuiltinModule('node:path');
  if (location.startsWith('file:///')) location = location.replace(/^file:\/\/(\/(?=[a-z]:))?/i, '');
  return resolve(dirname(base), decoded(location));
}

/** Replaces percent-escapes. Text with a "%" that begins none stays as it is. */
export function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
