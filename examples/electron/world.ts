import { action, type GameClock, GameEvent, motion, tween } from 'tickwright';

export const FIELD = { width: 800, height: 560, top: 70 };
export const BRICK = { width: 76, height: 22, columns: 10, rows: 5 };
export const PADDLE = { y: 530, reach: 55 };
export const BALL_RADIUS = 7;

/** Pixels per millisecond. */
const BALL_SPEED = 0.45;
const PADDLE_SPEED = 0.9;

/** Keeps its position before the last step, so that it can be drawn between steps. */
export interface Body {
  x: number;
  y: number;
  lastX: number;
  lastY: number;
}

export interface Brick {
  x: number;
  y: number;
  row: number;
  /** From 0 to 1. */
  size: number;
  solid: boolean;
}

export interface SavedWorld {
  ball: Body;
  paddle: Body;
  heading: { x: number; y: number };
  score: number;
  bricks: Brick[];
}

const clamp = (value: number, min: number, max: number): number => Math.min(Math.max(value, min), max);

/** The rules of the game. All its timing is on one clock, so pause and slow motion need no code here. */
export class World {
  readonly ball: Body = { x: 400, y: 400, lastX: 400, lastY: 400 };
  readonly paddle: Body = { x: 400, y: PADDLE.y, lastX: 400, lastY: PADDLE.y };
  readonly brickHit = new GameEvent<Brick>();
  bricks: Brick[] = [];
  score = 0;
  /** Where the player wants the paddle. Until they say, it follows the ball. */
  aim: number | undefined;

  // A save holds no functions. It names these instead.
  readonly #launchAction = action('launch', (angle: number) => this.#launch(angle));
  readonly #wallAction = action('wall', () => this.#buildWall());
  readonly #grow = motion('grow', (index: number, { clock }) =>
    tween(clock, this.bricks[index], { size: 1 }, { duration: 300, delay: index * 8, ease: 'backOut' }),
  );
  readonly #shrink = motion('shrink', (index: number, { clock }) =>
    tween(clock, this.bricks[index], { size: 0 }, { duration: 300, ease: 'backIn' }),
  );
  readonly actions = [this.#launchAction, this.#wallAction, this.#grow, this.#shrink];

  readonly #clock: GameClock;
  #heading = { x: 0, y: 0 };

  constructor(clock: GameClock) {
    this.#clock = clock;
    this.#buildWall();
    this.#serve();
  }

  save(): SavedWorld {
    const { ball, paddle, score, bricks } = this;
    return structuredClone({ ball, paddle, heading: this.#heading, score, bricks });
  }

  load(saved: SavedWorld): void {
    const { ball, paddle, heading, score, bricks } = structuredClone(saved);
    Object.assign(this.ball, ball);
    Object.assign(this.paddle, paddle);
    this.#heading = heading;
    this.score = score;
    this.bricks = [...bricks];
  }

  step(dt: number): void {
    const { ball, paddle } = this;
    this.#rememberPositions();
    const aim = clamp(
      this.aim ?? ball.x + Math.sin(this.#clock.now / 700) * 35,
      PADDLE.reach,
      FIELD.width - PADDLE.reach,
    );
    paddle.x += clamp(aim - paddle.x, -PADDLE_SPEED * dt, PADDLE_SPEED * dt);
    ball.x += this.#heading.x * BALL_SPEED * dt;
    ball.y += this.#heading.y * BALL_SPEED * dt;
    this.#bounce();
    this.#hitBricks();
    if (ball.y > FIELD.height + BALL_RADIUS) this.#serve();
  }

  #rememberPositions(): void {
    for (const body of [this.ball, this.paddle]) Object.assign(body, { lastX: body.x, lastY: body.y });
  }

  #bounce(): void {
    const { ball, paddle } = this;
    const heading = this.#heading;
    if (ball.x < BALL_RADIUS) heading.x = Math.abs(heading.x);
    if (ball.x > FIELD.width - BALL_RADIUS) heading.x = -Math.abs(heading.x);
    if (ball.y < FIELD.top + BALL_RADIUS) heading.y = Math.abs(heading.y);
    const offset = (ball.x - paddle.x) / (PADDLE.reach + BALL_RADIUS);
    if (Math.abs(ball.y - paddle.y) < 2 * BALL_RADIUS && Math.abs(offset) <= 1) this.#launch(offset);
  }

  #hitBricks(): void {
    const reaches = (from: number, to: number, size: number): boolean =>
      Math.abs(from - to) < size / 2 + BALL_RADIUS;
    const { x, y, lastX } = this.ball;
    const brick = this.bricks.find(
      (each) => each.solid && reaches(x, each.x, BRICK.width) && reaches(y, each.y, BRICK.height),
    );
    if (brick === undefined) return;
    this.#heading[reaches(lastX, brick.x, BRICK.width) ? 'y' : 'x'] *= -1;
    this.score += 10;
    brick.solid = false;
    const index = this.bricks.indexOf(brick);
    this.#shrink(this.#clock, index, { key: `brick ${index}` });
    if (!this.bricks.some((each) => each.solid)) this.#clock.after(1000, this.#wallAction());
    // A hit-stop keeps `alpha` at 0, which would draw the step before the contact.
    this.#rememberPositions();
    this.brickHit.emit(brick);
  }

  #buildWall(): void {
    this.bricks = Array.from({ length: BRICK.columns * BRICK.rows }, (_, index) => {
      const row = Math.floor(index / BRICK.columns);
      const x = 49 + (index % BRICK.columns) * 78;
      return { x, y: 130 + row * 24, row, size: 0, solid: true };
    });
    for (const index of this.bricks.keys()) this.#grow(this.#clock, index, { key: `brick ${index}` });
  }

  #serve(): void {
    Object.assign(this.ball, { x: 400, y: 400, lastX: 400, lastY: 400 });
    this.#heading = { x: 0, y: 0 };
    this.#clock.after(800, this.#launchAction(Math.random() - 0.5));
  }

  #launch(angle: number): void {
    this.#heading = { x: Math.sin(angle), y: -Math.cos(angle) };
  }
}
