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
    owner_is_raised_ = sleep_.scheduling().raised();
    if (!thread_.Start([this, hints = sleep_.scheduling().hints()] { Run(hints); })) {
      napi_release_threadsafe_function(function_, napi_tsfn_abort);
      return false;
    }
    // Hooks run newest first, so this one joins the thread before the function's own hook frees it.
    napi_add_env_cleanup_hook(env_, Stop, this);
    return true;
  }

  // On macOS only the thread itself can change its class. So this wakes it, and waits until it has done so.
  // The early expiry is harmless, because ShouldRing sets the timer again.
  void FollowPriority() override {
    std::unique_lock lock(mutex_);
    owner_is_raised_ = sleep_.scheduling().raised();
    if (raised_ == owner_is_raised_) return;
    timer_.Set(0);
    timer_is_set_ = true;
    changed_.notify_one();
    changed_.wait(lock, [this] { return raised_ == owner_is_raised_; });
  }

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
    while (AwaitSet(scheduling)) {
      timer_.Wait();
      napi_call_threadsafe_function(function_, nullptr, napi_tsfn_nonblocking);
    }
  }

  // False once the alarm is stopping.
  bool AwaitSet(os::Scheduling& scheduling) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return timer_is_set_; });
    timer_is_set_ = false;
    // A thread with a raised priority would gain little if it had to wait for this one.
    if (raised_ != owner_is_raised_) {
      raised_ = owner_is_raised_;
      raised_ ? void(scheduling.RaisePriority()) : scheduling.LowerPriority();
      changed_.notify_one();
    }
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
  bool owner_is_raised_ = false;
  bool raised_ = false;  // The latest value of `owner_is_raised_` that the thread has followed.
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
