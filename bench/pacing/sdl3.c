// Paces frames with SDL_DelayPrecise and prints what contender.ts prints: sdl3 FPS SECONDS
#include <SDL3/SDL.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int fps = atoi(argv[1]), frames = fps + (int)(fps * atof(argv[2])) + 1;
  Uint64* stamps = calloc(frames, sizeof *stamps);
  clock_t cpu = 0;
  const Uint64 origin = SDL_GetTicksNS();
  for (int frame = 0; frame < frames; frame++) {
    const Uint64 deadline = origin + (Uint64)(frame * 1e9 / fps), time = SDL_GetTicksNS();
    if (time < deadline) SDL_DelayPrecise(deadline - time);
    stamps[frame] = SDL_GetTicksNS();
    if (frame == fps) cpu = clock();
  }
  printf("{\"missed\":0,\"cpuTime\":%f,\"stamps\":[", (clock() - cpu) * 1e3 / CLOCKS_PER_SEC);
  for (int frame = fps; frame < frames; frame++) printf("%s%f", frame > fps ? "," : "", stamps[frame] / 1e6);
  puts("]}");
  return 0;
}
