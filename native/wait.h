#pragma once

#include <algorithm>
#include <optional>

namespace tickwright {

// One planned wait, in a Float64Array that JS owns. lib/platform/wait.ts describes each field, and `nextSleep`
// there does the same as NextSleep. Times are milliseconds on the thread's clock.
struct Wait {
  static constexpr double kLongSleep = 0, kWoken = 1, kNapping = 2, kNapped = 3;
  static constexpr double kMinNap = 0.03, kMaxNap = 2;

  double deadline, wake_at, nap_until, hold_from, hint;  // The plan.
  double stage, woke_at, spun_at, held;                  // What happened.

  // When the next sleep should end, or nothing if only the spin is left.
  std::optional<double> NextSleep(double time) {
    if (stage == kLongSleep) {
      if (time < wake_at - kMinNap) return wake_at;
      stage = kWoken;
      woke_at = time;
    }
    if (nap_until > wake_at && time < nap_until - kMinNap) {
      stage = kNapping;
      return nap_until - time > kMaxNap ? (time + nap_until) / 2 : nap_until;
    }
    if (time < hold_from) return hold_from;
    return std::nullopt;
  }

  void BeginSpin(double time) {
    if (stage == kNapping) stage = kNapped;
    spun_at = time;
    held += std::max(deadline - time, 0.0);
  }
};

}  // namespace tickwright
