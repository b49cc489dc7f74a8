#pragma once

#include <cstdint>

namespace tickwright {

// The length of one counter tick: `numer / denom` nanoseconds.
struct Timebase {
  uint64_t numer;
  uint64_t denom;

  // Whole multiples of `denom` and the remainder are converted apart, because `ticks * numer`
  // overflows within half an hour on a 10 MHz counter.
  constexpr uint64_t ToNanos(uint64_t ticks) const {
    if (numer == denom) return ticks;  // Spares the division where ticks are nanoseconds.
    return ticks / denom * numer + ticks % denom * numer / denom;
  }

  constexpr double TicksPerSecond() const {
    return 1e9 * static_cast<double>(denom) / static_cast<double>(numer);
  }
};

}  // namespace tickwright
