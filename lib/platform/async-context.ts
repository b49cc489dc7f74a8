const Resource = /* @__PURE__ */ (() =>
  globalThis.process?.getBuiltinModule?.('async_hooks')?.AsyncResource)();
/** Made when the library loads, so it has none of the stores that the program enters later. */
const outermost = /* @__PURE__ */ (() => Resource && new Resource('tickwright.Loop'))();

/** Runs `callback` without the `AsyncLocalStorage` stores that are current now. */
export function outsideAsyncContext<Result>(callback: () => Result): Result {
  return outermost === undefined ? callback() : outermost.runInAsyncScope(callback);
}

/**
 * Returns a function that runs `callback` with the `AsyncLocalStorage` stores that are current now. Where the
 * runtime has no such stores, as in a page, it returns `callback` itself.
 */
export function bindToAsyncContext<Argument>(
  callback: (argument: Argument) => void,
): (argument: Argument) => void {
  if (Resource === undefined) return callback;
  // `AsyncResource.bind` does the same, but also copies properties onto the function, which is far slower.
  const resource = new Resource('tickwright.Timer');
  return (argument: Argument): void => resource.runInAsyncScope(callback, undefined, argument);
}
