/** Stands in for node.ts in a bundle for a page, through `browser` in package.json. */
export function nodePlatform(): undefined {
  return undefined;
}
