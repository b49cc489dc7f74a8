/** Wraps a network, and notes when a connection is made, or a message takes longer than `slowest`. */
export function watchFaults(room, network, slowest) {
  const now = () => room.source.now();
  const faults = [];
  const fault = (since = now()) => faults.push([since, now()]);
  const watch = (end, sentAt, otherSentAt) => ({
    send: (bytes) => [sentAt.push(now()), end.send(bytes)],
    close: end.close,
    get bufferedAmount() {
      return end.bufferedAmount;
    },
    listen: (onMessage, onClose) =>
      end.listen((bytes) => {
        const since = otherSentAt.shift();
        if (now() - since > slowest || !room.server.started) fault(since);
        onMessage(bytes);
      }, onClose),
  });
  let [up, down] = [[], []];
  // What was sent and has not arrived may be held by a stall, or was lost with the connection.
  const interrupt = () => fault(Math.min(now(), up[0] ?? Infinity, down[0] ?? Infinity));
  return {
    fault,
    connect(server) {
      interrupt();
      [up, down] = [[], []];
      return watch(network.connect({ accept: (end) => server.accept(watch(end, down, up)) }), up, down);
    },
    /** The times between the faults, as [start, end]. */
    calmTimes() {
      interrupt();
      let calmFrom = Infinity;
      return faults
        .toSorted(([a], [b]) => a - b)
        .map(([start, end], index) => {
          const calm = [calmFrom, start];
          calmFrom = index === 0 ? end : Math.max(calmFrom, end);
          return calm;
        });
    },
  };
}
