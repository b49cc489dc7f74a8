// Each contender behind the same interface. All of them read the simulated time.
import { RoomClockImpl } from '@colyseus/sdk/RoomClock';
import { SnapshotInterpolation } from '@geckos.io/snapshot-interpolation';
import { ManualClock } from 'tickwright';
import { SnapshotBuffer, SyncedClock } from 'tickwright/sync';

export interface ClockContender {
  pong(sent: number, remote: number, received: number): void;
  now(): number;
  /** The peers have no such setting. */
  setSpeed?(speed: number): void;
}

export type Entity = { id: string; x: number; y: number };

export interface BufferContender {
  record(time: number, state: Entity[]): void;
  setSpeed?(speed: number): void;
  /** Undefined if there is nothing to draw. */
  sample(): { time: number; state: Entity[] } | undefined;
}

export type Factory<Contender> = (source: ManualClock) => Contender;

/** Runs `action` with the clocks that the peers read set to a new `ManualClock`. */
export function inSimulatedTime<Result>(action: (source: ManualClock) => Result): Result {
  const source = new ManualClock();
  const real = [performance.now, Date.now];
  performance.now = Date.now = () => source.now();
  try {
    return action(source);
  } finally {
    [performance.now, Date.now] = real;
  }
}

function colyseus(method: 'serverNow' | 'renderNow'): Factory<ClockContender> {
  return () => {
    const clock = new RoomClockImpl();
    return {
      pong: (sent, remote, received) => clock.sample(remote, received - sent),
      now: () => clock[method](),
    };
  };
}

export const CLOCKS: Record<string, Factory<ClockContender>> = {
  SyncedClock: (source) => {
    const clock = new SyncedClock({ source });
    return {
      pong: (sent, remote, received) => clock.addRoundTrip({ sent, remote, received }),
      now: () => clock.now(),
      setSpeed: (speed) => {
        clock.speed = speed;
      },
    };
  },
  'Colyseus, serverNow': colyseus('serverNow'),
  'Colyseus, renderNow': colyseus('renderNow'),
};

function tickwright(maxExtrapolation?: number): Factory<BufferContender> {
  return (source) => {
    const buffer = new SnapshotBuffer<Entity[]>({ source, maxExtrapolation });
    return {
      record: (time, state) => buffer.record(time, state),
      setSpeed: (speed) => {
        buffer.speed = speed;
      },
      sample: () => {
        const state = buffer.sample();
        return state && { time: buffer.time, state };
      },
    };
  };
}

function geckos(delay?: number, autoCorrectTimeOffset: boolean = true): Factory<BufferContender> {
  return () => {
    const buffer = new SnapshotInterpolation(20, { autoCorrectTimeOffset });
    if (delay !== undefined) buffer.interpolationBuffer.set(delay);
    return {
      record: (time, state) => buffer.snapshot.add({ id: String(time), time, state }),
      sample: () => {
        const state = buffer.calcInterpolation('x y')?.state as Entity[] | undefined;
        return state && { time: buffer.serverTime, state };
      },
    };
  };
}

export const BUFFERS: Record<string, Factory<BufferContender>> = {
  SnapshotBuffer: tickwright(),
  geckos: geckos(),
  'SnapshotBuffer, no extrapolation': tickwright(0),
  'geckos, 100 ms buffer': geckos(100),
  'geckos, no offset correction': geckos(undefined, false),
};
