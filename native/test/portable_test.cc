// Tests of the portable headers, on simulated counters. It has no dependencies: compile it and run it.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

#include "../clock.h"
#include "../cycle_time.h"
#include "../wait.h"

using namespace tickwright;

namespace {

int failures = 0;

#define EXPECT(condition) \
  ((condition) ? void() : (void)(failures++, std::printf("%s:%d: %s\n", __func__, __LINE__, #condition)))

struct Machine {
  uint64_t nanos = 5'000'000'000;
  uint64_t ticks = 1'000'000'000'000;
  double ticks_per_nano = 3;
  int os_reads = 0;

  void Pass(uint64_t span) {
    nanos += span;
    ticks += static_cast<uint64_t>(static_cast<double>(span) * ticks_per_nano);
  }
};

struct Simulated {
  Machine* machine;
  uint64_t Ticks() const { return machine->ticks; }
  uint64_t Nanos() const { return machine->os_reads++, machine->nanos; }
};

struct Rig {
  Machine machine;
  Clock<Simulated> clock{0, true, {&machine}};
  int64_t last = 0;

  // Reads every microsecond, and returns the worst error in nanoseconds.
  int64_t Run(int reads) {
    int64_t worst = 0;
    machine.os_reads = 0;
    for (int read = 0; read < reads; read++) {
      machine.Pass(1000);
      const int64_t time = clock.Nanos();
      EXPECT(time >= last);
      last = time;
      const int64_t error = std::llabs(time - static_cast<int64_t>(machine.nanos));
      if (error > worst) worst = error;
    }
    return worst;
  }
};

void ConvertsTicksWithoutOverflow() {
  constexpr uint64_t kHundredDays = 100 * 86'400;
  constexpr Timebase ten_megahertz{1'000'000'000, 10'000'000}, apple{125, 3}, odd{1'000'000'000, 3'579'545};
  EXPECT(ten_megahertz.ToNanos(kHundredDays * 10'000'000 + 7) == kHundredDays * 1'000'000'000 + 700);
  EXPECT(apple.ToNanos(kHundredDays * 24'000'000 + 2) == kHundredDays * 1'000'000'000 + 83);
  EXPECT(odd.ToNanos(kHundredDays * 3'579'545 + 1) == kHundredDays * 1'000'000'000 + 279);
  EXPECT(apple.TicksPerSecond() == 24e6);
}

void IsRightFromTheFirstReadAndThenRarelyAsksTheOs() {
  Rig rig;
  EXPECT(rig.Run(5000) <= 1);
  EXPECT(rig.Run(100'000) <= 1);
  EXPECT(rig.machine.os_reads <= 101);
}

void SurvivesAJumpEitherWay() {
  for (const int64_t jump : {-3'000'000'000LL, -30'000LL, 3'000'000'000LL}) {
    Rig rig;
    rig.Run(5300);
    rig.machine.ticks += static_cast<uint64_t>(jump);
    EXPECT(rig.Run(5000) <= 10'000);
    EXPECT(rig.Run(5000) <= 1);
    EXPECT(rig.machine.os_reads <= 6);
  }
}

void ASmallJumpCostsAtMostOneSpan() {
  Rig rig;
  rig.Run(5300);
  rig.machine.ticks += 600'000;
  EXPECT(rig.Run(5000) <= 1'000'000);
  EXPECT(rig.Run(5000) <= 1);
}

void FollowsTheOsWhenTheCounterStandsStill() {
  Rig rig;
  rig.Run(5300);
  rig.machine.ticks_per_nano = 0;
  EXPECT(rig.Run(5000) == 0);
}

void RelearnsAChangedRate() {
  Rig rig;
  rig.Run(5300);
  rig.machine.ticks_per_nano = 2;
  rig.Run(5000);
  EXPECT(rig.Run(5000) <= 1);
}

void NeverDecreasesWhenTheOsClockStepsBack() {
  for (const bool use_tsc : {false, true}) {
    Machine machine;
    Clock<Simulated> clock{0, use_tsc, {&machine}};
    const int64_t before = clock.Nanos();
    machine.nanos -= 1'000'000'000;
    EXPECT(clock.Nanos() == before);
  }
}

// At 3 million ticks a millisecond, in frames of 16 ms with 4 ms of work.
void CpuTimeSurvivesASuspend(bool counter_restarts) {
  CycleTime time;
  uint64_t cycles = 0, tsc = 9'000'000'000'000;
  double millis = 0, total = time.Update(cycles, tsc, millis);
  for (int frame = 0; frame < 20; frame++) {
    if (frame == 10) millis += 3'600'000;
    if (frame == 10 && counter_restarts) tsc = 0;
    const double before = total;
    total = time.Update(cycles += 12'000'000, tsc += 48'000'000, millis += 16);
    EXPECT(std::abs(total - before - 4) < 1e-6);
  }
}

void AWaitSleepsNapsAndSpins() {
  Wait wait{100, 98, 99.9, 98, 0, Wait::kLongSleep, 0, 0, 0};
  EXPECT(wait.NextSleep(90) == 98.0);
  EXPECT(wait.NextSleep(95) == 98.0);  // A signal has cut the sleep short.
  EXPECT(wait.NextSleep(98.25) == 99.9);
  EXPECT(!wait.NextSleep(99.9375));
  wait.BeginSpin(99.9375);
  EXPECT(wait.stage == Wait::kNapped && wait.woke_at == 98.25 && wait.held == 0.0625);
}

void ALateWakeUpLeavesTheNapOut() {
  Wait wait{100, 98, 99.9, 98, 0, Wait::kLongSleep, 0, 0, 0};
  EXPECT(!wait.NextSleep(103));
  wait.BeginSpin(103);
  EXPECT(wait.stage == Wait::kWoken && wait.held == 0);
}

void NoSpinBeginsBeforeItMay() {
  Wait wait{100, 90, 90, 98, 0, Wait::kLongSleep, 0, 0, 0};
  EXPECT(wait.NextSleep(91) == 98.0);
  EXPECT(wait.NextSleep(97.999) == 98.0);
  EXPECT(!wait.NextSleep(98));
}

}  // namespace

int main() {
  AWaitSleepsNapsAndSpins();
  ALateWakeUpLeavesTheNapOut();
  NoSpinBeginsBeforeItMay();
  for (const bool restarts : {false, true}) CpuTimeSurvivesASuspend(restarts);
  ConvertsTicksWithoutOverflow();
  IsRightFromTheFirstReadAndThenRarelyAsksTheOs();
  SurvivesAJumpEitherWay();
  ASmallJumpCostsAtMostOneSpan();
  FollowsTheOsWhenTheCounterStandsStill();
  RelearnsAChangedRate();
  NeverDecreasesWhenTheOsClockStepsBack();
  std::puts(failures == 0 ? "ok" : "failed");
  return failures == 0 ? 0 : 1;
}
