// A small game that prints its capture. Its argument scales the work of the system "ai".
import { GameLoop, Profiler } from 'tickwright';

const FRAMES = 200;
const aiLoad = Number(process.argv[2]);
const cells = Float64Array.from({ length: 4096 }, (_, index) => index);

function compute(steps: number): void {
  for (let step = 0; step < steps; step++) cells[step & 4095] = Math.sqrt(cells[(step * 31) & 4095] + step);
}

const profiler = new Profiler({ frames: FRAMES });
const loop = new GameLoop({ fps: Infinity, profiler });
const loads = {
  input: 10_000,
  physics: 80_000,
  ai: Math.round(50_000 * aiLoad),
  animation: 30_000,
  render: 60_000,
};
for (const [name, steps] of Object.entries(loads))
  loop.addSystem({ name, update: (): void => compute(steps) });
loop.onFrameEnd(({ index }) => index === FRAMES && loop.stop());
loop.runSync();
console.log(JSON.stringify(profiler.capture()));
