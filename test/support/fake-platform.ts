/** A platform on simulated time, where a read takes a microsecond and a wake-up is `lateness()` late. */
export function fakePlatform(lateness = () => 0.1) {
  const fake = {
    time: 0,
    reads: 0,
    readCost: 0.001,
    blocks: [] as number[],
    alarms: 0,
    ringAt: Infinity,
    ring: () => {},
    now() {
      fake.reads++;
      fake.time += fake.readCost;
      return fake.time;
    },
    block(ms) {
      fake.blocks.push(ms);
      fake.time += ms + lateness();
    },
    startAlarm(ring) {
      fake.alarms++;
      fake.ring = ring;
      const set = (ms) => {
        fake.ringAt = fake.time + ms + lateness();
      };
      const soon = () => {
        fake.ringAt = fake.time;
      };
      return { set, soon, setRef() {} };
    },
    /** Plays the event loop until the alarm is no longer set. */
    async run() {
      while (fake.ringAt < Infinity) {
        fake.time = Math.max(fake.time, fake.ringAt);
        fake.ringAt = Infinity;
        fake.ring();
        for (let hop = 0; hop < 8; hop++) await undefined;
      }
    },
  };
  return fake;
}
