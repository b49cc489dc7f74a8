#pragma once

#include <napi.h>

#include <cstdint>

#include "thread_sleep.h"

namespace tickwright {

// Takes the sleeps of the wait in `Cells::alarm` inside the event loop, so I/O is served during all of them.
// It rings, which means that it calls a JS function, only when no more than the spin is left. An alarm frees
// itself when its environment ends.
class Alarm {
 public:
  // Starts the wait, in place of any other. `ref` says whether it keeps the event loop alive until it rings.
  void Set(bool ref) {
    pending_ = true;
    SetRef(ref);
    SetTimer(sleep_.NextAlarm().value_or(0));
  }

  void Cancel() {
    pending_ = false;
    SetRef(false);
    sleep_.EndAlarm();
  }

  // Gives the JS thread's priority to the other threads that a ring passes through.
  virtual void FollowPriority() = 0;

 protected:
  explicit Alarm(ThreadSleep& sleep) : sleep_(sleep) {}
  ~Alarm() = default;

  // Replaces the timer's pending expiry, if any.
  virtual void SetTimer(uint64_t nanos) = 0;
  virtual void SetRef(bool ref) = 0;

  // Call it on the JS thread when the timer has expired. It starts the next sleep, or returns true to ring.
  bool ShouldRing() {
    if (!pending_) return false;
    const auto nanos = sleep_.NextAlarm();
    nanos ? SetTimer(*nanos) : Cancel();
    return !nanos;
  }

  ThreadSleep& sleep_;

 private:
  bool pending_ = false;
};

// Each returns null if it is not available.

// A timer that libuv polls itself. Linux only, and only for a host that really runs on libuv.
// It rings at most once in each turn of the event loop, and calls `sleep.BeforeWaiting()` itself.
// `embedded` says that the host may run libuv from a loop of its own, as Electron does.
Alarm* StartLoopAlarm(Napi::Function ring, ThreadSleep& sleep, bool embedded);

// A thread that waits on a timer and then wakes the event loop. Works in any Node-API host.
Alarm* StartThreadAlarm(Napi::Function ring, ThreadSleep& sleep);

}  // namespace tickwright
