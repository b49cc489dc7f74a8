// A PixiJS game to copy. docs/guides/desktop.md explains it. Put your own game in `showLevel`.
import 'pixi.js/unsafe-eval'; // Despite its name, this lets PixiJS run in a page that forbids `eval`.
import { AnimatedSprite, Application, Container, Graphics, Text, type Ticker } from 'pixi.js';
import {
  action,
  type GameClock,
  GameLoop,
  loadClock,
  motion,
  type Subscription,
  saveClock,
  Timeline,
  tween,
} from 'tickwright';

const [WIDTH, HEIGHT, GROUND] = [640, 360, 280];
const [HERO_X, REACH] = [120, 140];

interface Scene {
  clock: GameClock;
  view: Container;
  /** Ends the scene's timers, tweens and systems, and removes its keys and sprites. */
  close(): void;
}

interface Slime {
  x: number;
  y: number;
  lastX: number;
  hit: boolean;
}

export const app = new Application();
await app.init({ width: WIDTH, height: HEIGHT, background: 0x1b2230, antialias: true, autoStart: false });
document.body.append(app.canvas);

export const loop = new GameLoop();
loop.addSystem({ name: 'draw', order: 100, update: () => document.hidden || app.render() });

let hiddenHold: Subscription | undefined;
function holdWhileHidden(): void {
  hiddenHold?.dispose();
  if (document.hidden) hiddenHold = loop.clock.hold();
}
document.addEventListener('visibilitychange', holdWhileHidden);
holdWhileHidden();

/** A scene ignores its keys while its clock is held. */
function openScene(keys: Record<string, (() => void) | undefined>): Scene {
  const clock = loop.clock.child();
  const view = app.stage.addChild(new Container());
  const { signal } = clock;
  addEventListener('keydown', ({ code, repeat }) => repeat || clock.paused || keys[code]?.(), { signal });
  signal.addEventListener('abort', () => view.destroy({ children: true }));
  return { clock, view, close: (): void => clock.dispose() };
}

/** Plays a sprite's animation on `clock`, and not on PixiJS's shared ticker. */
function animate(sprite: AnimatedSprite, clock: GameClock): AnimatedSprite {
  sprite.autoUpdate = false;
  sprite.play();
  // PixiJS counts time in sixtieths of a second.
  const update = (dt: number): void => sprite.update({ deltaTime: dt * 0.06 } as Ticker);
  const system = loop.addSystem({ name: 'sprites', clock, update });
  return sprite.once('destroyed', () => system.dispose());
}

// These stand for your own art.
const textures = [0, 3, 6, 3].map((squash) =>
  app.renderer.generateTexture(new Graphics().roundRect(0, 0, 40 + squash, 40 - squash, 14).fill('white')),
);
function addSprite(view: Container, clock: GameClock, x: number, y: number, tint: number): AnimatedSprite {
  const sprite = new AnimatedSprite({ textures, animationSpeed: 0.15, anchor: { x: 0.5, y: 1 }, x, y, tint });
  return view.addChild(animate(sprite, clock));
}
function addText(view: Container, text: string, y: number): Text {
  const style = { fill: 'white', fontSize: 20, align: 'center', lineHeight: 30 } as const;
  return view.addChild(new Text({ text, style, anchor: 0.5, x: WIDTH / 2, y }));
}

function showTitle(message: string = 'Slimes'): void {
  const { view, close } = openScene({
    Enter: () => play(null),
    KeyC: () => play(localStorage.getItem('save')),
  });
  addText(view, `${message}\n\nEnter: new game\nC: continue`, HEIGHT / 2);

  function play(saved: string | null): void {
    close();
    showLevel(saved);
  }
}

function showPauseMenu(level: Scene, save: () => boolean): void {
  const hold = level.clock.hold();
  const { clock, view, close } = openScene({
    Escape() {
      close();
      hold.dispose();
    },
    KeyQ() {
      if (!save()) return;
      close();
      level.close();
      showTitle();
    },
  });
  view.addChild(new Graphics().roundRect(200, 70, 240, 170, 12).fill(0x39465f));
  addSprite(view, clock, WIDTH / 2, 125, 0xffd166);
  addText(view, 'Paused\nEsc: go on\nQ: save and quit', 182);
  tween(clock, view, { y: 0 }, { from: { y: -240 }, duration: 400, ease: 'backOut' });
}

function showLevel(saved: string | null): void {
  const level = openScene({ Space: strike, KeyS: save, Escape: () => showPauseMenu(level, save) });
  const { view } = level;
  // The menu holds the level's clock, and hit-stop acts on its child. So a pause also stops a hit-stop.
  const world = level.clock.child();
  const state = { score: 0, lastId: 0, slimes: {} as Record<string, Slime> };

  const addSlime = action('addSlime', (): void => {
    state.slimes[++state.lastId] = { x: WIDTH + 30, y: GROUND, lastX: WIDTH + 30, hit: false };
  });
  const knockAway = motion('knockAway', (id: string, { clock }) =>
    new Timeline(clock)
      .tween(state.slimes[id], { x: WIDTH, y: 0 }, { duration: 700, ease: 'quadOut' })
      .call(() => delete state.slimes[id]),
  );
  const physics = loop.addSystem({
    name: 'physics',
    clock: world,
    hz: 60,
    update(dt: number): void {
      for (const [id, slime] of Object.entries(state.slimes)) {
        if (slime.hit) continue;
        slime.lastX = slime.x;
        slime.x -= 0.2 * dt;
        if (slime.x > HERO_X) continue;
        delete state.slimes[id];
        state.score = 0;
      }
    },
  });

  function strike(): void {
    for (const [id, slime] of Object.entries(state.slimes)) {
      if (slime.hit || slime.x > HERO_X + REACH) continue;
      slime.hit = true;
      state.score++;
      knockAway(world, id);
      world.scaleBy(0, { duration: 120 }); // Hit-stop.
      tween(level.clock, view, { x: 0 }, { from: { x: 10 }, duration: 400, ease: 'elasticOut' });
    }
  }

  view.addChild(new Graphics().rect(HERO_X, GROUND, REACH, 6).fill(0x5aa9e6));
  addSprite(view, world, HERO_X - 30, GROUND, 0x5aa9e6);
  addText(view, 'Space: strike     S: save     Esc: pause', 330);
  const [score, notice] = [addText(view, '', 30), addText(view, '', 55)];
  const sprites = new Map<string, AnimatedSprite>();

  // The sprites only show the state, so they need no saving.
  function updateSprites(): void {
    score.text = `Score ${state.score}`;
    for (const [id, { x, y, lastX, hit }] of Object.entries(state.slimes)) {
      const sprite = sprites.get(id) ?? addSprite(view, world, x, y, 0x7bd389);
      sprite.position.set(hit ? x : lastX + (x - lastX) * physics.alpha, y);
      sprites.set(id, sprite);
    }
    for (const [id, sprite] of sprites) if (!(id in state.slimes) && sprites.delete(id)) sprite.destroy();
  }
  loop.addSystem({ name: 'sprites', clock: level.clock, update: updateSprites });

  function save(): boolean {
    try {
      localStorage.setItem('save', JSON.stringify({ state, clock: saveClock(world) }));
      notice.text = 'Saved';
      return true;
    } catch (error) {
      console.error(error);
      notice.text = 'The game could not be saved';
      return false;
    } finally {
      notice.alpha = 1;
      tween(level.clock, notice, { alpha: 0 }, { duration: 2000, ease: 'quadIn' });
    }
  }
  // In Electron, a window that closes is not always hidden first.
  addEventListener('beforeunload', () => void save(), { signal: world.signal });
  document.addEventListener('visibilitychange', () => document.hidden && save(), { signal: world.signal });

  if (saved === null) return void world.every(1500, addSlime(), { delay: 0 });
  try {
    const file = JSON.parse(saved);
    loadClock(world, file.clock, { actions: [addSlime, knockAway] });
    Object.assign(state, file.state);
  } catch (error) {
    console.error(error);
    level.close();
    showTitle('The save could not be loaded');
  }
}

showTitle();
void loop.runOnAnimationFrames();
