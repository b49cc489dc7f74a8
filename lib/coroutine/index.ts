export { type Coroutine, type SpawnOptions, spawn } from './spawn.js';
export { all, race, type Script, until, type Wait } from './waits.js';
