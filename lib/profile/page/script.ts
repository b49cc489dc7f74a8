// The page's script is these functions' own source text. For that to survive a bundler, each must stand alone:
// - It reaches the others only through `page`, never by an import or a name in its module.
// - It declares no named function inside, as `const f = () => …` does. Tools that keep names wrap those in a helper.
// - It has no object spread, class or `await`, which older targets turn into helpers too.
import type { PageData, PageFrame } from './data.js';
import { add, byId, colourOf, duration, hover, nameOf, selfTimes } from './elements.js';
import { drawFlame, setUpFlame, zoom } from './flame.js';
import { drawHistogram } from './histogram.js';
import { select, start } from './main.js';
import { drawPlot, frameAt, markPlot, setUpPlot } from './plot.js';
import { drawSlowest, drawSummary } from './summary.js';
import { drawZones, setUpZones } from './zones.js';

function parts() {
  return {
    add,
    byId,
    colourOf,
    drawFlame,
    drawHistogram,
    drawPlot,
    drawSlowest,
    drawSummary,
    drawZones,
    duration,
    frameAt,
    hover,
    markPlot,
    nameOf,
    select,
    selfTimes,
    setUpFlame,
    setUpPlot,
    setUpZones,
    start,
    zoom,
  };
}

/** The page's functions and its state. */
export interface Page extends ReturnType<typeof parts> {
  data: PageData;
  /** The older frames and then the window. */
  all: PageFrame[];
  selected: PageFrame;
  /** The stretch of the selected frame that the flame chart shows, in milliseconds. */
  from: number;
  to: number;
  /** The column that orders the table of zones. */
  sortBy: number;
}

export function pageScript(): string {
  const members = Object.entries(parts()).map(([name, part]) => `${name}: ${part}`);
  return `const page = {\n${members.join(',\n')}\n};\npage.start(page);`;
}
