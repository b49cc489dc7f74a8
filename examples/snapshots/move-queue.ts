import { isIdle, type Move, TICK_RATE } from './game.js';

/** More moves than this are dropped, oldest first. The player's prediction then corrects itself. */
export const MAX_MOVES = 3 * TICK_RATE;
/** The link is judged by this many ticks. */
const WINDOW = 36;
/** The reserve of moves is at least this many times the mean silence, in ticks. */
const MIN_RESERVE = 2;
/** It is at most this many times the square of the mean silence, so only a calm link gives up moves. */
const MAX_RESERVE = 14;
/** While the reserve is too small, one tick in this many has no move. That looks better than a stop later on. */
const SLOW_EVERY = 5;
/** With more spare moves than this, it catches up at three moves in a tick, and otherwise at two. */
const HURRY_OVER = 24;

/**
 * One player's moves, which arrive in bursts and leave one in each tick. The queue keeps a reserve that covers the
 * link's jitter. When the link gets better, it makes up the ticks that had no move. So sending faster gains nothing.
 */
export class MoveQueue {
  readonly #moves: Move[] = [];
  /** For each recent tick: how many ticks had passed since a move arrived, and how many moves were waiting. */
  readonly #recent: { silence: number; length: number }[] = [];
  #silence = 0;
  #ticks = 0;
  /** The ticks that had no move, and have not been made up. */
  #owed = 0;

  add(move: Move): void {
    this.#silence = 0;
    if (this.#moves.push(move) > MAX_MOVES) this.#moves.shift();
  }

  /** The moves for this tick: usually one, none if they are late, and more while it catches up. */
  take(speed: number = 1): Move[] {
    const [moves, recent] = [this.#moves, this.#recent];
    if (recent.push({ silence: this.#silence++, length: moves.length }) > WINDOW) recent.shift();
    // In slow motion every link looks calm, and the reserve is needed again afterwards.
    if (speed < 1) recent.length = 0;
    const shortest = Math.min(...recent.map(({ length }) => length));
    const meanSilence = recent.reduce((sum, { silence }) => sum + silence, 0) / WINDOW;
    const slowsDown = shortest + 1 < MIN_RESERVE * meanSilence && ++this.#ticks % SLOW_EVERY === 0;
    if (moves.length === 0 || slowsDown) {
      this.#owed = Math.min(this.#owed + 1, MAX_MOVES);
      for (const tick of slowsDown ? recent : []) tick.length++;
      return [];
    }
    const spare = recent.length < WINDOW ? 0 : shortest - 2 - MAX_RESERVE * meanSilence ** 2;
    // Nobody can see an idle move, so any number of them fit in one tick.
    let count = 1;
    while (count <= spare && count < moves.length && isIdle(moves[count - 1])) count++;
    if (count === 1 && spare >= 1) count += Math.min(spare > HURRY_OVER ? 2 : 1, this.#owed);
    this.#owed = Math.max(this.#owed - (count - 1), 0);
    for (const tick of recent) tick.length -= count - 1;
    return moves.splice(0, count);
  }
}
