// A seccomp filter, as in a container, may kill the process for a system call. This finds out whether it
// does.
#pragma once

#include "scheduling.h"

namespace tickwright::os {

// Null if the calling thread may use sched_getattr and sched_setattr, on itself or on another thread.
// Otherwise the reason why it must not. Linux only.
//
// Each call reads /proc, so do not ask in every frame. Under a filter, one call may start a child.
const char* ObstacleToSchedulingCalls(Hints hints);

inline bool SchedulingCallsAreSafe(Hints hints) { return ObstacleToSchedulingCalls(hints) == nullptr; }

}  // namespace tickwright::os
