// A process cannot read its own filter. So a child process, which inherits the filter, tries the calls.
//
// The child shares our memory. With a copy, each page that the program writes afterwards would fault once.
// And a filter may kill the program for starting a child, so one starts only where that is known to be safe.
#ifdef __linux__

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <utility>

#include "seccomp.h"
#include "thread.h"

namespace tickwright::os {
namespace {

#define TICKWRIGHT_REMEDY "; set TICKWRIGHT_SCHEDULER_HINTS=on if sched_getattr and sched_setattr are allowed"
constexpr char kUntested[] = "no child process could test the seccomp filter" TICKWRIGHT_REMEDY;
constexpr char kMayKill[] =
    "the seccomp filter is not tested, because it may kill a process that starts a child" TICKWRIGHT_REMEDY;
constexpr char kOldKernel[] = "a seccomp filter cannot be tested safely before Linux 5.16" TICKWRIGHT_REMEDY;
constexpr char kNoProc[] = "/proc cannot be read to look for a seccomp filter" TICKWRIGHT_REMEDY;
constexpr char kForbidden[] =
    "a seccomp filter does not allow all of sched_getattr, sched_setattr and getpriority";
constexpr char kTurnedOff[] = "the seccomp filter is not tested while TICKWRIGHT_SCHEDULER_HINTS is \"off\"";

// Calls `read` with each line of a file. Returns whether the file could be opened.
template <class Read>
bool ReadLines(const std::string& path, Read read) {
  FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return false;
  for (char line[256]; std::fgets(line, sizeof line, file) != nullptr;) read(line);
  std::fclose(file);
  return true;
}

// What /proc says of a thread. A filter may kill the process for asking with prctl.
struct Status {
  explicit Status(const std::string& name) {
    readable = ReadLines("/proc/" + name + "/status", [this](const char* line) {
      std::sscanf(line, "Tgid: %d", &process);
      std::sscanf(line, "PPid: %d", &parent);
      std::sscanf(line, "Seccomp: %d", &mode);
      std::sscanf(line, "Seccomp_filters: %d", &filters);
    });
  }

  bool readable = false;
  int process = 0, parent = 0, mode = 0, filters = 0;
};

// Before Linux 5.16, a process that dies with a core dump takes along all that share its memory.
bool ChildDiesAlone() {
  std::pair version{0, 0};
  ReadLines("/proc/sys/kernel/osrelease",
            [&](const char* line) { std::sscanf(line, "%d.%d", &version.first, &version.second); });
  return version >= std::pair{5, 16};
}

bool MayStartChild(const Status& thread) {
  // A parent with as many filters has started this process under them.
  if (thread.parent != 0 && Status(std::to_string(thread.parent)).filters == thread.filters) return true;
  if (Status("self").filters != thread.filters) return false;  // The thread has a filter of its own.
  // The filters of container runtimes and systemd allow children. A container's first process has no parent.
  const char* service = std::getenv("SYSTEMD_EXEC_PID");
  return thread.parent == 0 || (service != nullptr && std::atoi(service) == thread.process);
}

// What the parent and the child share. The filter may not let the parent wait for an exit status.
struct Trial {
  enum Progress { kNothing, kTryingCalls, kCallsWork };

  bool dumps_to_program = false;
  volatile Progress progress = kNothing;
};

// The program's other threads keep running in the same memory. So the child makes only system calls.
int RunChild(void* shared) {
  Trial& trial = *static_cast<Trial*>(shared);
  // A core dump would hold all of the program's memory. A limit of 1 stops it, even if it goes to a crash
  // reporter. The call fails under a hard limit of 0, which stops only a dump to a file.
  const uint64_t no_core[2] = {1, 1};
  if (syscall(SYS_prlimit64, 0, RLIMIT_CORE, no_core, nullptr) != 0 && trial.dumps_to_program) return 0;
  // A filter that traps a call now ends the child, and runs none of the program's handlers.
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  syscall(SYS_wait4, -1, nullptr, __WALL, nullptr);  // The parent needs it.

  trial.progress = Trial::kTryingCalls;
  const auto work_on = [](long thread) {
    uint64_t attributes[6] = {};  // The size of the first version of `struct sched_attr`.
    return syscall(SYS_sched_getattr, thread, attributes, sizeof attributes, 0) == 0 &&
           syscall(SYS_sched_setattr, thread, attributes, 0) == 0;
  };
  getpriority(PRIO_PROCESS, 0);  // LowerPriority needs it.
  if (work_on(0) && work_on(syscall(SYS_gettid))) trial.progress = Trial::kCallsWork;
  return 0;
}

void RunParent(Trial& trial) {
  // SIGSYS stays open, because a sandbox may trap the clone and answer it in a handler.
  sigset_t others;
  sigfillset(&others);
  sigdelset(&others, SIGSYS);
  pthread_sigmask(SIG_SETMASK, &others, nullptr);
  // This runs no fork handler, sends no SIGCHLD, and returns once the child has ended.
  alignas(16) char stack[32 * 1024];
  const int child = clone(RunChild, stack + sizeof stack, CLONE_VM | CLONE_VFORK, &trial);
  if (child > 0 && trial.progress != Trial::kNothing) syscall(SYS_wait4, child, nullptr, __WALL, nullptr);
}

// The parent is a spare thread, because some filters kill the thread that starts a process.
const char* Probe() {
  Trial trial;
  char dump_target = 0;
  ReadLines("/proc/sys/kernel/core_pattern", [&](const char* line) { dump_target = *line; });
  if (dump_target == '@') return kUntested;  // No limit stops a core dump that goes to a socket.
  trial.dumps_to_program = dump_target == '|';
  if (Thread parent; parent.Start([&] { RunParent(trial); })) parent.Join();
  if (trial.progress == Trial::kCallsWork) return nullptr;
  return trial.progress == Trial::kTryingCalls ? kForbidden : kUntested;
}

}  // namespace

const char* ObstacleToSchedulingCalls(Hints hints) {
  if (hints == Hints::kOn) return nullptr;
  const Status thread("thread-self");
  if (!thread.readable) return kNoProc;
  if (thread.mode == 0) return nullptr;
  if (hints == Hints::kOff) return kTurnedOff;
  if (!ChildDiesAlone()) return kOldKernel;

  // A process is tested once. Filters can only be added, so the result holds while their number is the same.
  static std::mutex mutex;
  static int tested_filters = 0;
  static const char* obstacle = nullptr;
  const std::lock_guard lock(mutex);
  if (tested_filters == 0 && MayStartChild(thread)) {
    tested_filters = thread.filters;
    obstacle = Probe();
  }
  return tested_filters != 0 && tested_filters == thread.filters ? obstacle : kMayKill;
}

}  // namespace tickwright::os

#endif
