// What a thread can ask of the OS's scheduler. Each OS has its own scheduling_*.cc.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

namespace tickwright::os {

// The values of TICKWRIGHT_SCHEDULER_HINTS, in the order of HINT_SETTINGS in lib/platform/addon.ts.
enum class Hints { kAuto, kOn, kOff };

// The OS's answer to a request. The description says what was granted, or else why not.
struct Grant {
  bool granted;
  std::string description;
};

// The scheduler settings of one thread. Only one thread at a time may use the object.
class Scheduling {
 public:
  // For the calling thread.
  explicit Scheduling(Hints hints) : hints_(hints) {}
  Scheduling(const Scheduling&) = delete;
  Scheduling& operator=(const Scheduling&) = delete;
  ~Scheduling() {
    EndSleep();
    LowerPriority();
  }

  Hints hints() const { return hints_; }
  bool raised() const { return raised_; }

  // Asks to be woken promptly until EndSleep. `blocking` promises that the thread runs no other code
  // meanwhile, and so starts no thread or process. Both calls may be repeated.
  void BeginSleep(bool blocking);
  void EndSleep();

  // Asks, for good, for the promptest wake-ups that need no rights. It is for a thread that only sleeps.
  Grant HintAlarmThread();

  // Asks to run ahead of other threads until LowerPriority. Call it only while not `raised()`.
  Grant RaisePriority();
  void LowerPriority();

#if defined(__linux__)
  // For another thread of this process.
  Scheduling(Hints hints, int thread) : hints_(hints), thread_(thread) {}

  // If the thread is waiting for a core, between BeginSleep and EndSleep, makes Linux choose again who runs
  // there. Any thread may call this at any time.
  void Nudge();

  // Whether RaisePriority gave a real-time policy. Such a thread needs no help to wake.
  bool real_time() const { return raised_ && !niced_; }
#endif

 private:
  const Hints hints_;
  bool raised_ = false;

#if defined(__linux__)
  // The kernel's first version of `struct sched_attr`. Older C libraries do not declare it.
  struct Attributes {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t slice, deadline, period;
  };

  static int CallingThread();
  bool Get(Attributes& attributes) const;
  bool Set(const Attributes& attributes) const;
  const char* ShortenSlice(bool blocking);
  bool RestoreUsual(int32_t nice);
  bool LowerNice();

  // A nice value that RaisePriority has set, and the settings that it replaced.
  struct Niced {
    int32_t nice, usual_nice;
    uint64_t usual_flags;
  };

  const int thread_ = CallingThread();
  Attributes usual_{};
  std::optional<Niced> niced_;
  uint64_t default_slice_ = 0;
  std::optional<const char*> obstacle_;  // The latest answer of ObstacleToSchedulingCalls.
  bool short_slice_ = false;
  std::mutex slice_mutex_;  // Keeps Nudge from shortening a slice that has just been restored.
#elif defined(_WIN32)
  // Power throttling is off for the whole process while any of these exists.
  struct Unthrottled {
    Unthrottled();
    Unthrottled(const Unthrottled&) = delete;
    ~Unthrottled();
    bool granted;
  };

  // A priority that has been set, and the one that it replaced.
  struct Change {
    int priority, usual;
  };

  static std::optional<Change> RaiseTo(int priority);
  static void Undo(std::optional<Change>& change);

  std::optional<Change> for_sleep_, for_request_;
  std::optional<Unthrottled> unthrottled_by_sleep_, unthrottled_by_request_;
#else
  unsigned usual_class_ = 0;
  int usual_offset_ = 0;
#endif
};

}  // namespace tickwright::os
