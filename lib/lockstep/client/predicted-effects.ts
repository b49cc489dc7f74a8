import type { CallbackQueue } from '../callback-queue.js';

type Key = string | number;

/** An effect that has been played. */
interface Effect {
  readonly key: Key;
  /** The tick on which it starts. A rollback may change this. */
  tick: number;
  readonly cancel: (() => void) | undefined;
}

/** The effects of `client.effect`. Plays each once, and cancels those that a rollback removes. */
export class PredictedEffects {
  /** The effects that each tick asked for, by key, from the last confirmed tick on. */
  private readonly byTick = new Map<number, Map<Key, Effect>>();
  /** The effects whose ticks were undone, and that no tick has asked for since. */
  private undone: Effect[] = [];

  constructor(
    private readonly callbacks: CallbackQueue,
    private readonly window: number,
  ) {}

  add<Played>(tick: number, key: Key, play: () => Played, cancel?: (played: Played) => void): void {
    const effects = this.byTick.get(tick) ?? new Map<Key, Effect>();
    if (effects.has(key)) return;
    const known = this.byTick.get(tick - 1)?.get(key) ?? this.restore(tick, key);
    effects.set(key, known ?? { key, tick, cancel: this.play(play, cancel) });
    this.byTick.set(tick, effects);
  }

  confirm(tick: number): void {
    for (const earlier of this.byTick.keys()) if (earlier < tick) this.byTick.delete(earlier);
  }

  /** Undoes the ticks from `first` on. Call `cancelUndone` when they have run again. */
  undoFrom(first: number): void {
    for (const [tick, effects] of this.byTick) {
      if (tick < first) continue;
      for (const effect of effects.values()) if (effect.tick === tick) this.undone.push(effect);
      this.byTick.delete(tick);
    }
  }

  /**
   * An effect with no `cancel` cannot be taken back. It is remembered for one more rollback window, so that
   * it does not play twice if it only comes a little later than predicted.
   */
  cancelUndone(confirmed: number): void {
    if (this.undone.length === 0) return;
    for (const { cancel } of this.undone) this.callbacks.post(cancel);
    this.undone = this.undone.filter(({ tick, cancel }) => !cancel && confirmed <= tick + this.window);
  }

  private restore(tick: number, key: Key): Effect | undefined {
    const index = this.undone.findIndex((effect) => effect.key === key);
    if (index < 0) return undefined;
    const [effect] = this.undone.splice(index, 1);
    effect.tick = tick;
    return effect;
  }

  /** Queues `play`. Returns a function that calls `cancel` with its result, unless `play` threw. */
  private play<Played>(play: () => Played, cancel?: (played: Played) => void): (() => void) | undefined {
    let result: [Played] | undefined;
    this.callbacks.post(() => {
      result = [play()];
    });
    return cancel && ((): void => result && cancel(...result));
  }
}
