#pragma once

#include <cstdint>

#include "os.h"
#include "tsc_guard.h"

namespace tickwright {

// The OS counter and the CPU's, as a `Source` for TscGuard and Clock.
struct Hardware {
  Timebase timebase = os::CounterTimebase();

  uint64_t Nanos() const { return timebase.ToNanos(os::ReadCounter()); }

  static uint64_t Ticks() {
#if defined(__linux__) && defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    return 0;  // A counter that stands still is never trusted.
#endif
  }
};

// Nanoseconds since `origin`, never decreasing. Each thread has its own, so a read takes no lock.
template <class Source>
class Clock {
 public:
  Clock(uint64_t origin, bool use_tsc, Source source = {})
      : source_(source), guard_(source), origin_(origin), use_tsc_(use_tsc) {}

  int64_t Nanos() {
    const auto nanos = static_cast<int64_t>((use_tsc_ ? guard_.Nanos() : source_.Nanos()) - origin_);
    if (nanos > latest_) latest_ = nanos;
    return latest_;
  }

 private:
  Source source_;
  TscGuard<Source> guard_;
  uint64_t origin_;
  int64_t latest_ = 0;
  bool use_tsc_;
};

}  // namespace tickwright
