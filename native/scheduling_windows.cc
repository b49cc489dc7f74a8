// Windows lets a running thread finish its time slice, of 20 to 30 ms, unless a thread with a higher priority
// becomes ready. So a thread raises its priority for a sleep, which needs no rights. It keeps the core when
// it lowers the priority again, because a thread of equal priority does not preempt it.
//
// The multimedia scheduler (MMCSS) is not used. It drops a thread below normal priority once the thread has
// used its share of a period, and it throttles the network.
#ifdef _WIN32

#include <windows.h>

#include <mutex>

#include "scheduling.h"

namespace tickwright::os {
namespace {

// Windows 11 slows down a process whose windows are hidden, and makes its timers coarser. The setting
// belongs to the whole process, so the requests to turn it off are counted.
class PowerThrottling {
 public:
  // Returns whether throttling is now off.
  bool TurnOff() {
    const std::lock_guard lock(mutex_);
    if (requests_++ > 0) return off_;
    usual_ = {};
    Call("GetProcessInformation", usual_);  // Windows 10 cannot tell. Zeros leave the choice to the system.
    // Windows 10 refuses the flag for timers, and does not need it.
    off_ = TurnOff(kExecutionSpeed | kIgnoreTimerResolution) || TurnOff(kExecutionSpeed);
    return off_;
  }

  void Restore() {
    const std::lock_guard lock(mutex_);
    if (--requests_ == 0 && off_) Call("SetProcessInformation", usual_);
  }

 private:
  // PROCESS_POWER_THROTTLING_STATE and its constants, which older SDKs lack.
  struct State {
    ULONG version = 1, controlled = 0, enabled = 0;
  };
  static constexpr int kProcessPowerThrottling = 4;
  static constexpr ULONG kExecutionSpeed = 1, kIgnoreTimerResolution = 4;

  static bool Call(const char* name, State& state) {
    // Looked up at run time, so that the addon still loads where the function is missing.
    const auto address = reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"kernel32.dll"), name));
    const auto function = reinterpret_cast<BOOL(WINAPI*)(HANDLE, int, void*, DWORD)>(address);
    return function != nullptr &&
           function(GetCurrentProcess(), kProcessPowerThrottling, &state, sizeof state);
  }

  // Throttling that somebody has asked for, such as Task Manager's efficiency mode, stays on.
  bool TurnOff(ULONG flags) const {
    State state{1, usual_.controlled | flags, usual_.enabled & usual_.controlled};
    return (state.enabled & kExecutionSpeed) == 0 && Call("SetProcessInformation", state);
  }

  std::mutex mutex_;
  State usual_;
  int requests_ = 0;
  bool off_ = false;
};

PowerThrottling power_throttling;

Grant Granted(const std::string& priority, bool unthrottled) {
  return {true, unthrottled ? priority + ", and no power throttling" : priority};
}

}  // namespace

Scheduling::Unthrottled::Unthrottled() : granted(power_throttling.TurnOff()) {}

Scheduling::Unthrottled::~Unthrottled() { power_throttling.Restore(); }

// It changes nothing if the priority is that high already, or if the thread is idle or in background mode.
std::optional<Scheduling::Change> Scheduling::RaiseTo(int priority) {
  const int usual = GetThreadPriority(GetCurrentThread());
  if (usual >= priority || usual < THREAD_PRIORITY_LOWEST) return std::nullopt;
  if (!SetThreadPriority(GetCurrentThread(), priority)) return std::nullopt;
  return Change{priority, usual};
}

// A priority that the user has set meanwhile is kept.
void Scheduling::Undo(std::optional<Change>& change) {
  if (change && GetThreadPriority(GetCurrentThread()) == change->priority) {
    SetThreadPriority(GetCurrentThread(), change->usual);
  }
  change.reset();
}

void Scheduling::BeginSleep(bool blocking) {
  // Throttling stays off until the thread ends, because it would slow the frames between the sleeps too.
  if (!unthrottled_by_sleep_) unthrottled_by_sleep_.emplace();
  // I/O callbacks run during an async sleep, and they must not hold up the system's own threads.
  if (!for_sleep_) for_sleep_ = RaiseTo(blocking ? THREAD_PRIORITY_TIME_CRITICAL : THREAD_PRIORITY_HIGHEST);
}

void Scheduling::EndSleep() { Undo(for_sleep_); }

Grant Scheduling::HintAlarmThread() {
  if (!RaiseTo(THREAD_PRIORITY_TIME_CRITICAL)) return {false, "Windows refused SetThreadPriority"};
  return Granted("a higher priority while asleep", Unthrottled().granted);
}

Grant Scheduling::RaisePriority() {
  EndSleep();
  for_request_ = RaiseTo(THREAD_PRIORITY_HIGHEST);
  raised_ = GetThreadPriority(GetCurrentThread()) >= THREAD_PRIORITY_HIGHEST;
  if (!raised_) return {false, "Windows refused a higher priority, or the thread is in background mode"};
  return Granted("the thread priority \"highest\"", unthrottled_by_request_.emplace().granted);
}

void Scheduling::LowerPriority() {
  EndSleep();
  Undo(for_request_);
  unthrottled_by_request_.reset();
  raised_ = false;
}

}  // namespace tickwright::os

#endif
