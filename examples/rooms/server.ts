import { setTimeout } from 'node:timers/promises';
import { action, GameLoop, loadClock, type SavedClock, saveClock } from 'tickwright';
import { readSaveFile, writeSaveFile } from '../support/save-file.js';
import { Network } from './network.js';
import { Room, type SavedRoom } from './room.js';

export const FPS = 60;
const AUTOSAVE_PERIOD = 5000;
const DATABASE_DELAY = 200;
const DRAIN_TIMEOUT = 10_000;
const SEASON_LENGTH = 30_000;

interface SavedServer {
  matches: Server['matches'];
  rooms: SavedRoom[];
  /** Older versions of this server had none. */
  calendar?: SavedClock;
}

/** The rooms of one process, with their loop, their players and their save file. */
export class Server {
  readonly loop = new GameLoop({ fps: FPS, pace: 'end' });
  readonly rooms = new Map<string, Room>();
  /** Rooms that still belong to the process that offered them, and so are not saved here. */
  readonly offered = new Set<Room>();
  readonly matches = { started: 0, finished: 0, failed: 0 };
  readonly #file: string;
  /** Unlike the rooms' clocks, this one goes on while the server is down. */
  readonly #calendar = this.loop.follow({ now: Date.now });
  readonly #endSeason = action('endSeason', (season: number, { clock }): void => {
    console.log(`season ${season} ended at ${new Date(clock.now).toISOString()}`);
    this.#startSeason(season + 1);
  });

  constructor(file: string) {
    this.#file = file;
  }

  /** Makes an empty room. Throws if the name is taken. */
  open(name: string): Room {
    const room = new Room(this.loop, name, (outcome) => {
      this.rooms.delete(name);
      if (outcome === 'finished') return this.#storeResult();
      this.matches.failed++;
      return undefined;
    });
    this.rooms.set(name, room);
    return room;
  }

  /** Removes a room that goes on in another process. */
  discard(room: Room): void {
    room.discard();
    this.rooms.delete(room.name);
    this.offered.delete(room);
  }

  /** Writes the save file, without the room that is `leaving`. */
  save(leaving?: Room): void {
    const rooms = [...this.rooms.values()].filter((room) => room !== leaving && !this.offered.has(room));
    writeSaveFile(this.#file, {
      matches: this.matches,
      rooms: rooms.map((room) => room.save()),
      calendar: saveClock(this.#calendar),
    } satisfies SavedServer);
  }

  /** Ends the process if the save cannot be loaded, because the next autosave would overwrite it. */
  resume(file: string): void {
    try {
      const saved = readSaveFile(file) as SavedServer | null;
      if (!Array.isArray(saved?.rooms)) throw new Error('This is not a save of this server');
      for (const room of saved.rooms) this.open(room.name).load(room);
      if (saved.calendar) loadClock(this.#calendar, saved.calendar, { actions: [this.#endSeason] });
      Object.assign(this.matches, saved.matches);
    } catch (error) {
      console.error(`Cannot resume from ${file}. Repair it or move it away. ${error}`);
      process.exit(1);
    }
    console.log(`resumed ${this.rooms.size} rooms from ${file}`);
  }

  /** Starts the first season, unless the save had one. */
  openSeasons(): void {
    if (!this.#calendar.timers.has('season')) this.#startSeason(1);
  }

  /** Lets players in. Port 0 takes a free port. Rejects if the port cannot be used. */
  async listen(port: number): Promise<Network> {
    const network = await Network.listen(port, (name) => this.rooms.get(name)?.state);
    // Encoding is part of the frame's work. The packets then leave on the deadline, however long that work took.
    this.loop.onFrameEnd(({ index }) => network.prepare(index));
    this.loop.onPresent(() => network.send());
    return network;
  }

  /** Runs the rooms, with autosaves, until `loop.stop()` or `signal`. */
  run(signal?: AbortSignal): Promise<void> {
    const { realClock } = this.loop;
    // Saving comes after sending, so that it does not delay the packets. The timer is only a cooldown.
    this.loop.onPresent(() => {
      if (realClock.timers.has('autosave')) return;
      this.save();
      realClock.after(AUTOSAVE_PERIOD, null, { key: 'autosave' });
    });
    return this.loop.run({ signal });
  }

  /** Waits until the results of the finished matches are stored. */
  async drain(): Promise<void> {
    await this.loop.realClock.settled({ signal: AbortSignal.timeout(DRAIN_TIMEOUT) }).catch(console.error);
  }

  /** Saves the rooms and ends them. The saved bets are settled after the restart, so none is refunded now. */
  close(): void {
    this.save();
    console.log(`stopped: saved ${this.rooms.size - this.offered.size} rooms in ${this.#file}`);
    this.loop.dispose({ fireOnCancel: false });
  }

  async #storeResult(): Promise<void> {
    await setTimeout(DATABASE_DELAY); // Stands for a database.
    this.matches.finished++;
  }

  #startSeason(season: number): void {
    const end = Date.now() + SEASON_LENGTH;
    this.#calendar.at(end, this.#endSeason(season), { key: 'season' });
    console.log(`season ${season} ends at ${new Date(end).toISOString()}`);
  }
}
