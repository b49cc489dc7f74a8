#pragma once

#include <cmath>
#include <cstdint>

namespace tickwright {

// Speeds up the OS clock with a cheaper counter that it never has to trust for long.
//
// The counter only interpolates, for at most a millisecond after a reading of the OS clock (the
// anchor). A count that steps back, stands still or leaps past that millisecond takes a new anchor,
// so no fault of the counter can cost more. The counter's rate is measured from anchor to anchor and
// used once two measurements in a row agree, which needs no calibration pause: until then every
// reading comes from the OS.
//
// `Source` has `uint64_t Ticks()` and `uint64_t Nanos()`. Readings may step back by the
// interpolation error at an anchor; the caller clamps them.
template <class Source>
class TscGuard {
 public:
  static constexpr uint64_t kSpanNanos = 1'000'000;
  static constexpr double kRateTolerance = 5e-4;  // Half a microsecond over a span.

  explicit TscGuard(Source source = {}) : source_(source) {}

  uint64_t Nanos() {
    if (span_end_ == 0) return Anchor();
    const uint64_t ticks = source_.Ticks();
    if (ticks <= last_ticks_ || ticks >= span_end_) return Anchor();
    last_ticks_ = ticks;
    return anchor_nanos_ + ((ticks - anchor_ticks_) * nanos_per_tick_q32_ >> 32);
  }

 private:
  uint64_t Anchor() {
    const uint64_t nanos = source_.Nanos();
    span_end_ = 0;
    if (nanos - anchor_nanos_ < kSpanNanos / 2) return nanos;  // Too soon to measure a rate.

    // Read after the OS clock, so that an interruption here makes us lag it and never lead it.
    const uint64_t ticks = source_.Ticks();
    const double rate = ticks > anchor_ticks_ ? static_cast<double>(nanos - anchor_nanos_) /
                                                    static_cast<double>(ticks - anchor_ticks_)
                                              : 0;
    if (std::fabs(rate - rate_) < rate * kRateTolerance) {
      nanos_per_tick_q32_ = static_cast<uint64_t>(rate * 0x1p32);
      span_end_ = ticks + static_cast<uint64_t>(kSpanNanos / rate);
    }
    rate_ = rate;
    anchor_nanos_ = nanos;
    anchor_ticks_ = last_ticks_ = ticks;
    return nanos;
  }

  Source source_;
  uint64_t span_end_ = 0;  // Zero while the counter is not trusted.
  uint64_t last_ticks_ = 0;
  uint64_t anchor_ticks_ = 0;
  uint64_t anchor_nanos_ = 0;
  uint64_t nanos_per_tick_q32_ = 0;
  double rate_ = 0;
};

}  // namespace tickwright
