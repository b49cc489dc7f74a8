// The authoritative game. It knows nothing of sockets.
import { GameLoop, History, type TimeSource } from 'tickwright';
import {
  applyMove,
  BLENDING,
  type ClientMessage,
  FIELD,
  RADIUS,
  type ServerMessage,
  type Ship,
  type Shot,
  TICK_RATE,
} from './game.js';
import { MoveQueue } from './move-queue.js';

/** Milliseconds. A player cannot shoot further into the past. It covers the worst link that the page can simulate. */
const MAX_REWIND = 2500;
const FRAMES_PER_SNAPSHOT = 3;
const BOTS = 3;

export interface Player {
  readonly ship: Ship;
  readonly send: (message: ServerMessage) => void;
  readonly moves: MoveQueue;
  lastMove: number;
}

export class Room {
  readonly loop: GameLoop;
  readonly #source: TimeSource;
  readonly #players = new Set<Player>();
  readonly #past = new History<Ship[]>(MAX_REWIND, BLENDING);
  /** The game time of the last tick. */
  #time = 0;
  #nextId = 0;
  readonly #bots = Array.from({ length: BOTS }, () => this.#newShip());

  constructor(source: TimeSource) {
    this.#source = source;
    this.loop = new GameLoop({ fps: TICK_RATE, source });
    this.loop.addSystem({ hz: TICK_RATE, update: () => this.#tick() });
    // Frames go on in a pause. So a player who joins then still gets the ships and the speed.
    this.loop.onFrameEnd(({ index }) => {
      if (index % FRAMES_PER_SNAPSHOT === 0) this.#sendSnapshots();
    });
  }

  get #ships(): Ship[] {
    return [...this.#bots, ...Array.from(this.#players, ({ ship }) => ship)];
  }

  join(send: Player['send']): Player {
    const player = { ship: this.#newShip(), send, moves: new MoveQueue(), lastMove: 0 };
    this.#players.add(player);
    return player;
  }

  leave(player: Player): void {
    this.#players.delete(player);
  }

  receive(player: Player, message: ClientMessage): void {
    if (message.type === 'ping') {
      player.send({ type: 'pong', sent: message.sent, remote: this.loop.timeAt(this.#source.now()) });
    } else if (message.type === 'move') {
      player.moves.add(message);
    } else if (message.type === 'speed') {
      this.loop.clock.timeScale = message.speed;
    } else {
      player.send({ type: 'result', hit: this.#shoot(player, message) });
    }
  }

  #tick(): void {
    this.#time = this.loop.clock.now;
    for (const [index, bot] of this.#bots.entries()) fly(bot, 90 + 50 * index, this.#time);
    for (const player of this.#players) {
      for (const move of player.moves.take(this.loop.clock.timeScale)) {
        applyMove(player.ship, move);
        player.lastMove = move.number;
      }
    }
  }

  #sendSnapshots(): void {
    const [time, speed, ships] = [this.#time, this.loop.clock.timeScale, this.#ships];
    this.#past.record(time, ships);
    for (const { ship, send, lastMove } of this.#players)
      send({ type: 'snapshot', time, speed, ships, you: ship.id, lastMove });
  }

  /** Lag compensation: the shot is tested against the ships as the shooter saw them. */
  #shoot(shooter: Player, { x, y, time = this.#time }: Shot): boolean {
    const seen = this.#past
      .sample(time)
      ?.find((ship) => ship.id !== shooter.ship.id && Math.hypot(ship.x - x, ship.y - y) <= RADIUS);
    const target = this.#ships.find(({ id }) => id === seen?.id);
    if (target) target.hits++;
    return target !== undefined;
  }

  #newShip(): Ship {
    return { id: this.#nextId++, x: FIELD.width / 2, y: FIELD.height / 2, heading: 0, hits: 0 };
  }
}

/** Flies round the middle of the field, at 200 pixels a second. */
function fly(bot: Ship, radius: number, time: number): void {
  const angle = (0.2 * time) / radius + 2 * bot.id;
  bot.x = FIELD.width / 2 + radius * Math.cos(angle);
  bot.y = FIELD.height / 2 + radius * Math.sin(angle);
  bot.heading = Math.atan2(Math.cos(angle), -Math.sin(angle));
}
