// Linux lets a running thread finish its time slice, so on a busy core a woken thread waits for up to a
// tick of 4 ms. Since Linux 6.12, a woken thread with a shorter slice runs at once. The length of a slice
// does not change a thread's share of the CPU, so setting it needs no rights.
#ifdef __linux__

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "scheduling.h"
#include "seccomp.h"

namespace tickwright::os {
namespace {

// The least that Linux allows. The shorter the slice, the more often a woken thread gets the core at once.
constexpr uint64_t kShortestSliceNanos = 100'000;
// With this flag, new threads and processes start with the default policy and slice.
constexpr uint64_t kResetOnFork = 1;
// It gives about nine times the CPU share of an ordinary thread, and stays behind sound servers, at -11.
constexpr int32_t kRaisedNice = -10;

// Linux sends SIGXCPU at the soft limit and SIGKILL at the hard one. Either ends the process.
// The soft limit is never the higher one.
bool RealTimeIsLimited() {
  rlimit limit{};
  return getrlimit(RLIMIT_RTTIME, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

}  // namespace

int Scheduling::CallingThread() { return static_cast<int>(syscall(SYS_gettid)); }

bool Scheduling::Get(Attributes& attributes) const {
  return syscall(SYS_sched_getattr, thread_, &attributes, sizeof attributes, 0) == 0;
}

bool Scheduling::Set(const Attributes& attributes) const {
  return syscall(SYS_sched_setattr, thread_, &attributes, 0) == 0;
}

// Returns null, or why the slice was left as it is.
const char* Scheduling::ShortenSlice(bool blocking) {
  if (!obstacle_) obstacle_ = ObstacleToSchedulingCalls(hints_);
  if (*obstacle_ != nullptr) return *obstacle_;
  if (!Get(usual_)) return "the kernel refused sched_getattr";
  if (usual_.policy != SCHED_OTHER) return "the thread has a scheduling policy of its own";
  if (usual_.slice == 0) return "a short slice needs Linux 6.12";
  Attributes shorter = usual_;
  shorter.slice = kShortestSliceNanos;
  // The flag would also take a negative nice value away from children, which matters more than their slice.
  if (!blocking && usual_.nice >= 0) shorter.flags |= kResetOnFork;
  const std::lock_guard lock(slice_mutex_);
  short_slice_ = Set(shorter);
  return short_slice_ ? nullptr : "the kernel refused sched_setattr";
}

// The call sets the nice value too, and the user may have changed that since `usual_` was read.
bool Scheduling::RestoreUsual(int32_t nice) {
  Attributes restored = usual_;
  restored.nice = nice;
  if (default_slice_ == 0 || usual_.slice == default_slice_) restored.slice = 0;  // Zero means the default.
  if (!Set(restored)) {
    restored.flags |= kResetOnFork;  // Clearing this flag needs rights.
    if (!Set(restored)) return false;
  }
  // The kernel does not say whether a slice is the default or the user's own. So the first call finds out.
  if (default_slice_ == 0 && Get(restored) && restored.slice != 0) {
    default_slice_ = restored.slice;
    if (usual_.slice != default_slice_) RestoreUsual(nice);
  }
  return true;
}

void Scheduling::BeginSleep(bool blocking) {
  if (!short_slice_ && !real_time()) ShortenSlice(blocking);
}

void Scheduling::EndSleep() {
  if (!short_slice_) return;
  const std::lock_guard lock(slice_mutex_);
  short_slice_ = false;
  Attributes present{};
  if (!Get(present) || present.slice != kShortestSliceNanos) return;  // The user has set something else.
  usual_.policy = present.policy;
  RestoreUsual(present.nice);
}

// Linux chooses again when a thread's settings change. It takes a slice of 1 ns as a change, and only then
// rounds it up to the shortest.
void Scheduling::Nudge() {
  const std::lock_guard lock(slice_mutex_);
  Attributes present{};
  if (!short_slice_ || !Get(present) || present.slice != kShortestSliceNanos) return;
  present.slice = 1;
  Set(present);
}

Grant Scheduling::HintAlarmThread() {
  if (const char* refusal = ShortenSlice(false)) return {false, refusal};
  short_slice_ = false;  // The short slice is now the usual one, which nothing needs to undo.
  return {true, "a short scheduler slice while asleep"};
}

Grant Scheduling::RaisePriority() {
  obstacle_ = ObstacleToSchedulingCalls(hints_);
  if (*obstacle_ != nullptr) return {false, *obstacle_};
  EndSleep();
  if (!Get(usual_)) return {false, "the kernel refused sched_getattr"};
  if (usual_.priority > 0 || usual_.deadline > 0) return {true, "the thread already has a real-time policy"};
  const bool limited = RealTimeIsLimited();
  raised_ = !limited && Set({sizeof(Attributes), SCHED_FIFO, kResetOnFork, usual_.nice, 1, 0, 0, 0});
  if (raised_) return {true, "the real-time policy SCHED_FIFO, at priority 1"};
  const std::string no_real_time =
      limited ? "under RLIMIT_RTTIME, one long frame of a real-time thread would kill the process"
              : "a real-time policy needs CAP_SYS_NICE, or an RLIMIT_RTPRIO of at least 1 (ulimit -r)";
  raised_ = LowerNice();
  if (const int32_t nice = raised_ ? niced_->nice : usual_.nice; nice < 0) {
    return {true, "a nice value of " + std::to_string(nice) + "; " + no_real_time};
  }
  return {false, no_real_time +
                     "; a negative nice value needs CAP_SYS_NICE, or an RLIMIT_NICE over 20 (ulimit -e)"};
}

// Takes the lowest negative nice value that the thread is allowed, down to kRaisedNice.
bool Scheduling::LowerNice() {
  const uint64_t usual_flags = usual_.flags;
  usual_.flags |= kResetOnFork;
  for (int32_t nice = kRaisedNice; !niced_ && nice < std::min(usual_.nice, 0); nice++) {
    if (RestoreUsual(nice)) niced_ = Niced{nice, usual_.nice, usual_flags};
  }
  return niced_.has_value();
}

void Scheduling::LowerPriority() {
  if (niced_) {
    EndSleep();
    if (Get(usual_) && usual_.nice == niced_->nice) {  // Otherwise the user has set something else.
      usual_.flags = niced_->usual_flags;
      RestoreUsual(niced_->usual_nice);
    }
  } else if (raised_) {
    // sched_getattr does not give a real-time thread's nice value.
    RestoreUsual(getpriority(PRIO_PROCESS, static_cast<id_t>(thread_)));
  }
  niced_.reset();
  raised_ = false;
}

}  // namespace tickwright::os

#endif
