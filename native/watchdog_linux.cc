#ifdef __linux__

#include <dirent.h>
#include <sys/syscall.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "watchdog.h"

namespace tickwright {
namespace {

// An ordinary wake-up takes less than this, so the watchdog's thread usually stays asleep.
constexpr uint64_t kPatienceNanos = 400'000;
// These last for one tick. A wake-up that is later than that is waiting for the program's own code.
constexpr int kNudges = 10;
// The polling thread can be recognised only while it waits. In a worker there is none to find.
constexpr int kSearches = 32;

// Whether `matches` is true of any line in the file.
template <class Test>
bool AnyLine(const std::string& path, Test matches) {
  FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return false;
  bool found = false;
  for (char line[256]; !found && std::fgets(line, sizeof line, file) != nullptr;) found = matches(line);
  std::fclose(file);
  return found;
}

bool IsEpollWait(long call) {
#ifdef SYS_epoll_wait
  if (call == SYS_epoll_wait) return true;
#endif
  return call == SYS_epoll_pwait;
}

bool EpollWatches(unsigned epoll, int watched) {
  return AnyLine("/proc/self/fdinfo/" + std::to_string(epoll), [&](const char* line) {
    int target = 0;
    return std::sscanf(line, "tfd: %d", &target) == 1 && target == watched;
  });
}

// The id of the thread that is blocked on an epoll instance that watches `watched`. 0 if there is none.
int FindThreadWaitingFor(int watched) {
  DIR* threads = opendir("/proc/self/task");
  if (threads == nullptr) return 0;
  int found = 0;
  for (const dirent* entry; found == 0 && (entry = readdir(threads)) != nullptr;) {
    const bool waits =
        AnyLine("/proc/self/task/" + std::string(entry->d_name) + "/syscall", [&](const char* line) {
          long call = 0;
          unsigned epoll = 0;
          return std::sscanf(line, "%ld %x", &call, &epoll) == 2 && IsEpollWait(call) &&
                 EpollWatches(epoll, watched);
        });
    if (waits) found = std::atoi(entry->d_name);
  }
  closedir(threads);
  return found;
}

}  // namespace

Watchdog::~Watchdog() {
  if (stage_.exchange(Stage::kOver) != Stage::kRunning) return;
  {
    const std::lock_guard lock(mutex_);  // The thread must not set the timer after this.
    nudges_left_ = 0;
    timer_.Set(0);
  }
  thread_.Join();
}

void Watchdog::Watch(uint64_t nanos) {
  if (stage_ == Stage::kNew) {
    searches_left_ = kSearches;
    FollowPriority();
    stage_ = Stage::kRunning;
    if (!timer_.ok() || !thread_.Start([this] { Run(); })) stage_ = Stage::kOver;
  }
  if (stage_ != Stage::kRunning) return;
  if (searches_left_ > 0) {
    timer_.Set(nanos / 2);  // By then the JS thread is probably idle, and so the polling thread is waiting.
  } else if (!owner_.real_time()) {
    nudges_left_ = kNudges;
    timer_.Set(nanos + kPatienceNanos);
  }
}

void Watchdog::Rest() {
  if (nudges_left_.exchange(0) > 0) timer_.Cancel();
}

void Watchdog::FollowPriority() {
  const std::lock_guard lock(mutex_);
  owner_is_raised_ = owner_.raised();
  MatchPoller();
}

void Watchdog::Run() {
  if (owner_.hints() != os::Hints::kOff) os::Scheduling(owner_.hints()).HintAlarmThread();
  for (timer_.Wait(); stage_ == Stage::kRunning; timer_.Wait()) {
    if (searches_left_ > 0) FindPoller();
    const std::lock_guard lock(mutex_);
    if (nudges_left_ <= 0) continue;
    if (--nudges_left_ > 0) timer_.Set(kPatienceNanos);
    if (poller_) poller_->Nudge();
    owner_.Nudge();
  }
}

void Watchdog::FindPoller() {
  const int poller = FindThreadWaitingFor(loop_epoll_);
  searches_left_ = poller == 0 ? searches_left_ - 1 : 0;
  if (poller == 0) return;
  const std::lock_guard lock(mutex_);
  poller_.emplace(owner_.hints(), poller);
  MatchPoller();
}

void Watchdog::MatchPoller() {
  if (!poller_) return;
  if (!owner_is_raised_) {
    poller_->LowerPriority();
  } else if (!poller_->raised()) {
    poller_->RaisePriority();
  }
  // It only ever sleeps, so the hint lasts until `poller_` ends.
  if (owner_.hints() != os::Hints::kOff) poller_->BeginSleep(false);
}

}  // namespace tickwright

#endif
