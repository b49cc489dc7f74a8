// Speed effects as users see them. `SpeedCurve` works out what they do to a clock's time.
import { MAX_TIME } from '../base/max-time.js';
import { checkBetween, checkNonNegative, checkOptions, checkString } from '../checks/arguments.js';
import type { ClockState } from './clock-state.js';
import { TOLERANCE } from './precision.js';
import { type Effect, MAX_PRODUCT } from './speed-curve.js';

/** The most effects on one clock. Each change plans the clock's speed again, which takes longer with each effect. */
export const MAX_EFFECTS = 256;

/** Options of `GameClock.scaleBy`. Times are in the parent's milliseconds, so an effect runs out while its clock is paused. */
export interface ScaleByOptions {
  /** The time from its start to its end. Default `Infinity`: it lasts until it is disposed. */
  duration?: number;
  /** The time before it starts. Default 0. */
  delay?: number;
  /** How long the speed takes to change, linearly, after the start and again after the end. Default 0. */
  fade?: number;
  /** Lists the effect in `clock.effects`. It replaces an effect with the same key. Default none. */
  key?: string;
}

export function startEffect(clock: ClockState, factor: number, options: ScaleByOptions): SpeedEffect {
  checkBetween('factor', factor, 0, MAX_PRODUCT);
  checkOptions(options, ['duration', 'delay', 'fade', 'key']);
  const { duration = Infinity, delay = 0, fade = 0, key } = options;
  checkNonNegative('duration', duration);
  checkBetween('delay', delay, 0, MAX_TIME);
  checkBetween('fade', fade, 0, MAX_TIME);
  if (key !== undefined) checkString('key', key);
  clock.checkAlive();
  clock.time.rebase();
  const now = presentOf(clock);
  let { effects } = clock.time.map;
  const replaced = key === undefined ? undefined : effects.find((each) => each.key === key);
  // Effects that have both started and ended since the last frame give way, if there are very many of them.
  if (effects.length >= MAX_EFFECTS)
    effects = effects.filter(({ start, end }) => start === undefined || end > now);
  if (effects.length >= MAX_EFFECTS + (replaced === undefined ? 0 : 1))
    throw new RangeError(`A clock can have at most ${MAX_EFFECTS} speed effects`);
  if (replaced !== undefined) {
    // The speed goes straight from the old factor to the new one.
    if (delay === 0 && replaced.end > now) replaced.fade = fade;
    effects = endEffect(effects, replaced, now);
  }
  const effect = { factor: factor + 0, fade: fade + 0, key, start: now + delay, end: now + delay + duration };
  clock.time.map.setEffects([...effects, effect]);
  clock.updateParentEntry();
  return handleOf(clock, effect);
}

/** The active effects that have a key, oldest first. */
export function keyedEffects(clock: ClockState): ReadonlyMap<string, SpeedEffect> {
  const keyed = new Map<string, SpeedEffect>();
  for (const effect of clock.time.map.effects) {
    const handle = handleOf(clock, effect);
    if (effect.key !== undefined && handle.active) keyed.set(effect.key, handle);
  }
  return keyed;
}

/** The present moment, counted as an `Effect` counts its times. */
function presentOf(clock: ClockState): number {
  return clock.time.map.sinceAnchor(clock.time.parentNow + clock.parentLag);
}

/** Makes `effect` end at `now`, and returns the effects that still have a part in the clock's speed. */
function endEffect(effects: readonly Effect[], effect: Effect, now: number): readonly Effect[] {
  effect.key = undefined;
  effect.end = Math.min(effect.end, now);
  return (effect.start ?? 0) > now ? effects.filter((each) => each !== effect) : effects;
}

function handleOf(clock: ClockState, effect: Effect): SpeedEffect {
  effect.handle ??= new SpeedEffect(clock, effect);
  return effect.handle as SpeedEffect;
}

/** A factor on a clock's speed, from `GameClock.scaleBy`. */
export class SpeedEffect implements Disposable {
  readonly #clock: ClockState;
  readonly #effect: Effect;

  /** @internal */
  constructor(clock: ClockState, effect: Effect) {
    this.#clock = clock;
    this.#effect = effect;
  }

  /** What it multiplies the speed by. */
  get factor(): number {
    return this.#effect.factor;
  }

  /** True until it ends, also during its delay. */
  get active(): boolean {
    return this.remaining > 0;
  }

  /** The parent's milliseconds until it ends, or 0 once it has. */
  get remaining(): number {
    const left = this.#effect.end - presentOf(this.#clock);
    return left > TOLERANCE && this.#clock.time.map.effects.includes(this.#effect) ? left : 0;
  }

  /** Ends it now. The speed then changes over its `fade`. */
  dispose(): void {
    const clock = this.#clock;
    if (this.active)
      clock.changeSpeed((map) => map.setEffects(endEffect(map.effects, this.#effect, presentOf(clock))));
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
