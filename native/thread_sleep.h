#pragma once

#include <optional>

#include "clock.h"
#include "os.h"
#include "scheduling.h"
#include "wait.h"

namespace tickwright {

// The numbers that JS and the addon exchange, in a Float64Array that JS owns. Passing or returning a number
// through Node-API costs more than reading the clock. Must match `Cell` in lib/platform/addon.ts.
struct Cells {
  double now;       // The latest reading of the clock.
  double cpu_time;  // The latest reading of the thread's CPU time.
  Wait blocking;
  Wait alarm;
};

// Carries out the waits that lib/clock/sleep-plan.ts plans. Each JS thread has its own object.
class ThreadSleep {
 public:
  ThreadSleep(Clock<Hardware> clock, Cells& cells, os::Hints hints)
      : clock_(clock), cells_(cells), scheduling_(hints) {}

  Clock<Hardware>& clock() { return clock_; }
  Cells& cells() { return cells_; }
  os::Scheduling& scheduling() { return scheduling_; }

  double Read() { return cells_.now = static_cast<double>(clock_.Nanos()) / 1e6; }

  // The whole of a blocking wait. Returns false at once if the OS refuses a timer.
  bool Block() {
    if (!timer_ || !timer_->ok()) timer_.emplace();
    if (!timer_->ok()) return false;
    Wait& wait = cells_.blocking;
    while (const auto until = wait.NextSleep(Read())) {
      if (WantsHint(wait)) scheduling_.BeginSleep(true);
      timer_->Set(NanosUntil(*until));
      timer_->Wait();
    }
    Spin(wait);
    return true;
  }

  // The nanoseconds until the alarm's timer should next expire, or nothing if only the spin is left.
  std::optional<uint64_t> NextAlarm() {
    const auto until = cells_.alarm.NextSleep(Read());
    alarm_wants_hint_ = until && WantsHint(cells_.alarm);
    if (until) return NanosUntil(*until);
    return std::nullopt;
  }

  // The event loop is about to wait. The hint comes this late so that no frame runs under it.
  void BeforeWaiting() { alarm_wants_hint_ ? scheduling_.BeginSleep(false) : scheduling_.EndSleep(); }

  // The alarm has no more sleeps to take.
  void EndAlarm() {
    alarm_wants_hint_ = false;
    scheduling_.EndSleep();
  }

  // Spins to the alarm's deadline, unless the wait has been replaced with one that has sleeps left.
  void FinishAlarm() {
    if (!cells_.alarm.NextSleep(Read())) Spin(cells_.alarm);
  }

  bool AlarmWantsHint() const { return alarm_wants_hint_; }

  // Whether the other threads that the alarm's ring passes through should be hurried too.
  bool AlarmNeedsHelp() const { return alarm_wants_hint_ || scheduling_.raised(); }

 private:
  bool WantsHint(const Wait& wait) const { return wait.hint != 0 && scheduling_.hints() != os::Hints::kOff; }

  void Spin(Wait& wait) {
    scheduling_.EndSleep();
    wait.BeginSpin(Read());
    while (cells_.now < wait.deadline) Read();
  }

  uint64_t NanosUntil(double time) {
    const double ms = time - Read();
    return ms > 0 ? static_cast<uint64_t>(ms * 1e6) : 0;
  }

  Clock<Hardware> clock_;
  Cells& cells_;
  bool alarm_wants_hint_ = false;
  std::optional<os::Timer> timer_;
  os::Scheduling scheduling_;
};

}  // namespace tickwright
