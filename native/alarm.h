#pragma once

#include <napi.h>

#include <cstdint>

namespace tickwright {

// Calls a JS function from the event loop after a delay. It may ring early or for a delay that was
// since replaced, so the function checks the clock. An alarm frees itself when its environment ends.
class Alarm {
 public:
  // Replaces the pending delay, if any.
  virtual void Set(uint64_t nanos) = 0;

  // Whether the alarm keeps the event loop alive. At first it does not.
  virtual void SetRef(bool ref) = 0;

 protected:
  ~Alarm() = default;
};

// Each returns null if it cannot be had here.

// A timer that libuv polls itself. Linux only, and only for a host that really runs on libuv.
Alarm* StartLoopAlarm(Napi::Function ring);

// A thread that waits on a timer and then wakes the event loop. Works in any Node-API host.
Alarm* StartThreadAlarm(Napi::Function ring);

}  // namespace tickwright
