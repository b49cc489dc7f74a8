export { type Easing, type EasingName, easings } from './easings.js';
export { History, type HistoryOptions } from './history.js';
export {
  Timeline,
  type TimelineOptions,
  type TimelinePosition,
  type TimelineTweenOptions,
} from './timeline.js';
export { type Tween, type TweenOptions, tween } from './tween.js';
