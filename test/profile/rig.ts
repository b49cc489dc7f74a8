import { ManualClock, Profiler } from '../../lib/index.js';

/** A profiler on a manual clock, in its first frame. */
export function rig(options = {}) {
  const source = new ManualClock();
  const profiler = new Profiler({ source, ...options });
  /** Spends `ms` in a zone, and then runs `inside` in it. */
  const spend = (name, ms, inside = () => {}) =>
    profiler.zone(name).measure(() => {
      source.advance(ms);
      inside();
    });
  const frame = (ms, name = 'work') => {
    spend(name, ms);
    profiler.frame();
  };
  profiler.frame();
  return { source, profiler, spend, frame };
}

export function zonesOf(profiler) {
  return Object.fromEntries(profiler.report().zones.map((zone) => [zone.name, zone]));
}

export function slicesOf(profiler, category = 'zone') {
  return JSON.parse(profiler.toTrace()).traceEvents.filter(({ cat }) => cat === category);
}

export const AWKWARD_NAMES = [
  '</script><b id="injected">',
  '<!--<script>',
  '<img src=x onerror="window.injected=1">',
  '"\\\n\u2028$&',
  '\x1b[2J\x9b\u202e',
  '__proto__',
  '物理 🎲',
];
