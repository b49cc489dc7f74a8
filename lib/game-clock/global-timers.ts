import { globalClock } from '../clock/global-clock.js';
import { type GlobalTimers, realTimers } from './real-timers.js';

/** Timers on real time, with sub-millisecond precision and no loop to run. */
export const globalTimers: GlobalTimers = realTimers(globalClock);
