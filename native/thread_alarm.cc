#include <atomic>
#include <condition_variable>
#include <mutex>

#include "alarm.h"
#include "os.h"
#include "thread.h"

namespace tickwright {
namespace {

class ThreadAlarm final : public Alarm {
 public:
  explicit ThreadAlarm(ThreadSleep& sleep) : Alarm(sleep) {}

  bool Start(Napi::Function ring) {
    env_ = ring.Env();
    const Napi::String name = Napi::String::New(env_, "tickwright:alarm");
    if (!timer_.ok() || napi_create_threadsafe_function(env_, ring, nullptr, name, 0, 1, nullptr, nullptr,
                                                        this, Ring, &function_) != napi_ok) {
      return false;
    }
    SetRef(false);
    FollowPriority();
    if (!thread_.Start([this, hints = sleep_.scheduling().hints()] { Run(hints); })) {
      napi_release_threadsafe_function(function_, napi_tsfn_abort);
      return false;
    }
    // Hooks run newest first, so this one joins the thread before the function's own hook frees it.
    napi_add_env_cleanup_hook(env_, Stop, this);
    return true;
  }

  void FollowPriority() override { owner_is_raised_ = sleep_.scheduling().raised(); }

 private:
  void SetTimer(uint64_t nanos) override {
    timer_.Set(nanos);
    const std::lock_guard lock(mutex_);
    timer_is_set_ = true;
    changed_.notify_one();
  }

  void SetRef(bool ref) override {
    (ref ? napi_ref_threadsafe_function : napi_unref_threadsafe_function)(env_, function_);
  }

  // The thread waits on the timer only while it is set, because on old Windows that wait raises the
  // system's tick rate.
  void Run(os::Hints hints) {
    os::Scheduling scheduling(hints);
    if (hints != os::Hints::kOff) scheduling.HintAlarmThread();
    for (bool raised = false; AwaitSet();) {
      // A thread with a raised priority would gain little if it had to wait for this one.
      if (raised != owner_is_raised_) {
        raised = !raised;
        raised ? void(scheduling.RaisePriority()) : scheduling.LowerPriority();
      }
      timer_.Wait();
      napi_call_threadsafe_function(function_, nullptr, napi_tsfn_nonblocking);
    }
  }

  // False once the alarm is stopping.
  bool AwaitSet() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return timer_is_set_; });
    timer_is_set_ = false;
    return !stopping_;
  }

  static void Ring(napi_env env, napi_value ring, void* self, void*) {
    if (env == nullptr) return;  // The queue is being drained at teardown.
    if (!static_cast<ThreadAlarm*>(self)->ShouldRing()) return;
    napi_value receiver;
    napi_get_undefined(env, &receiver);
    napi_call_function(env, receiver, ring, 0, nullptr, nullptr);
  }

  static void Stop(void* data) {
    auto* self = static_cast<ThreadAlarm*>(data);
    {
      const std::lock_guard lock(self->mutex_);
      self->stopping_ = true;
    }
    self->SetTimer(0);
    self->thread_.Join();
    napi_release_threadsafe_function(self->function_, napi_tsfn_abort);
    delete self;
  }

  napi_env env_ = nullptr;
  napi_threadsafe_function function_ = nullptr;
  os::Timer timer_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool timer_is_set_ = false;
  bool stopping_ = false;
  std::atomic<bool> owner_is_raised_ = false;
  Thread thread_;
};

}  // namespace

Alarm* StartThreadAlarm(Napi::Function ring, ThreadSleep& sleep) {
  auto* alarm = new ThreadAlarm(sleep);
  if (alarm->Start(ring)) return alarm;
  delete alarm;
  return nullptr;
}

}  // namespace tickwright
