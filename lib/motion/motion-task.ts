import type { ClockState } from '../game-clock/clock-state.js';
import { Task, type TaskRecord } from '../game-clock/task.js';
import { type Mover, nextRank } from './property-owners.js';
import type { CopyValue, MotionState } from './saved-state.js';
import type { Part, Track } from './track.js';
import { TweenTable } from './tween-table.js';
import type { TweenTiming } from './tween-timing.js';

/** What makes a motion a saved one. */
export interface Label {
  readonly description: string;
  save(): TaskRecord;
  /** Called at the end of each run, and when a spring is closed. */
  ended(): void;
  /** Called when a timeline that had ended begins another run. */
  playedAgain(): void;
}

export interface Savable extends MotionTask, Mover {
  /** A spring's: whether it can no longer be retargeted, and the signal that ends it. */
  readonly closed?: boolean;
  readonly signal?: AbortSignal | undefined;
}

/** Set while the function of a saved motion runs. */
export const building: {
  /** The motions that the function has started. */
  started: Savable[] | undefined;
  /** Whether this is for a load. A new motion then takes no property and writes nothing, until its `setState`. */
  forLoad: boolean;
} = { started: undefined, forLoad: false };

/** A tween, a spring or a timeline. While it moves, it has a row in its tree's `TweenTable`. */
export abstract class MotionTask extends Task {
  label: Label | undefined = undefined;
  /** The clock's time from which its own time counts. */
  origin = 0;
  /** The offset of its row, while it has one. Only the table writes this. */
  row = 0;
  /** A tween's elapsed time at its last write, or NaN before the first. While there is a row, the row has this value. */
  lastWritten = Number.NaN;

  protected rank = nextRank();
  protected table: TweenTable | undefined = undefined;

  constructor(
    clock: ClockState,
    public timing: TweenTiming,
    public target: Part | undefined,
    protected onComplete?: () => void,
  ) {
    super(clock);
  }

  abstract get kind(): MotionState['kind'];
  /** Brings the targets to this instant. */
  abstract update(): void;
  /** Ends it with no further write. */
  abstract abort(): void;
  abstract getState(copy: CopyValue): MotionState;
  /** Goes on from a state of its own kind, after it was built for a load. In a tie it takes the place of `standIn`. */
  abstract setState(state: MotionState, standIn: Task): void;

  override get description(): string {
    return this.label?.description ?? `a ${this.kind}`;
  }

  override get mustBeSaved(): boolean {
    return this.label !== undefined;
  }

  override save(): TaskRecord | undefined {
    return this.label?.save();
  }

  override beforeDispose(): void {
    this.update();
  }

  override beforeLoad(): void {
    this.abort();
  }

  override run(): void {
    this.table?.runRows(this.row, this.row + 1);
  }

  rankOf(_track: Track): number {
    return this.rank;
  }

  /** Takes a new row, in place of any that it has. */
  protected joinTable(): void {
    this.leaveTable();
    const { tree } = this.clock;
    tree.tweenTable ??= new TweenTable(tree.afterMove);
    this.table = tree.tweenTable as TweenTable;
    this.table.add(this);
    this.joinList(this.table.listOf(this.clock));
  }

  protected leaveTable(): void {
    this.table?.remove(this);
    this.table = undefined;
    this.leaveList();
  }

  /** Runs an action that touches the targets. If an easing or a target throws, the error ends the run. */
  protected abortOnError(action: () => void): void {
    this.clock.tree.errors.begin();
    try {
      action();
    } catch (error) {
      this.clock.report(error);
      this.abort();
    } finally {
      this.clock.tree.errors.end();
    }
  }
}
