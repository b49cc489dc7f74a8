// The rules and the messages, which the server and the page share.

export const FIELD = { width: 800, height: 450 };
export const RADIUS = 16;
/** Ticks in each second of game time. A player makes one move in each tick. */
export const TICK_RATE = 60;
/** The speeds that a player can give the room. 0 is a pause. */
export const SPEEDS = [0, 0.25, 0.5, 1];
const STEP = 4;

export interface Ship {
  id: number;
  x: number;
  y: number;
  heading: number;
  /** How often it was hit. */
  hits: number;
}

/** Moves are numbered from 1. `dx` and `dy` are -1, 0 or 1. */
export type Move = { type: 'move'; number: number; dx: number; dy: number };
/** `time` is the server time that the player saw. Without it, the server does not compensate for lag. */
export type Shot = { type: 'shot'; x: number; y: number; time?: number };
export type ClientMessage = Move | Shot | { type: 'ping'; sent: number } | { type: 'speed'; speed: number };

export type Snapshot = {
  type: 'snapshot';
  time: number;
  speed: number;
  ships: Ship[];
  you: number;
  lastMove: number;
};
export type ServerMessage =
  Snapshot | { type: 'pong'; sent: number; remote: number } | { type: 'result'; hit: boolean };

/** The score must not be blended, and a ship must turn the short way round. */
export const BLENDING = { discrete: ['hits'], angles: ['heading'] };

export const isIdle = ({ dx, dy }: Move): boolean => dx === 0 && dy === 0;

export function applyMove(ship: Ship, move: Move): void {
  if (isIdle(move)) return;
  ship.heading = Math.atan2(move.dy, move.dx);
  ship.x = Math.min(Math.max(ship.x + STEP * Math.cos(ship.heading), RADIUS), FIELD.width - RADIUS);
  ship.y = Math.min(Math.max(ship.y + STEP * Math.sin(ship.heading), RADIUS), FIELD.height - RADIUS);
}
