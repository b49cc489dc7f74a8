// Node and Deno can both deny a program access. Deno stops to prompt the user for what it has not been given,
// so everything here asks first.

/** Exists only in Deno. */
declare const Deno: { permissions: { querySync(request: object): { state: string } } } | undefined;

function denoDenies(request: object): boolean {
  return typeof Deno !== 'undefined' && Deno.permissions.querySync(request).state !== 'granted';
}

/** An environment variable. Undefined if it is not set, is empty, or may not be read. */
export function readVariable(variable: string): string | undefined {
  return denoDenies({ name: 'env', variable }) ? undefined : process.env[variable] || undefined;
}

/** Whether the runtime lets us look for an addon at this path, and try to load it. */
export function mayTryAddon(path: string): boolean {
  if (typeof Deno === 'undefined') return process.permission?.has('fs.read', path) ?? true;
  return !denoDenies({ name: 'read', path }) && !denoDenies({ name: 'ffi', path });
}

/** Says which setting of the runtime forbids the addon, and what would allow one at or under this path. */
export function whyForbidden(path: string): string {
  if (typeof Deno !== 'undefined') {
    return `Deno does not permit the addon; run it with --allow-ffi and --allow-read="${path}"`;
  }
  if (process.permission === undefined) return 'Node was started with --no-addons; run it without that flag';
  return `Node's permission model does not permit the addon; run it with --allow-addons and --allow-fs-read="${path}"`;
}
