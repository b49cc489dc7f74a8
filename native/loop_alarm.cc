#include "alarm.h"

#ifdef __linux__

#include <poll.h>
#include <uv.h>

#include <optional>

#include "os.h"
#include "watchdog.h"

// Weak, so that the addon still loads in a host without libuv.
#pragma weak uv_backend_fd
#pragma weak uv_backend_timeout
#pragma weak uv_check_init
#pragma weak uv_check_start
#pragma weak uv_close
#pragma weak uv_poll_init
#pragma weak uv_poll_start
#pragma weak uv_prepare_init
#pragma weak uv_prepare_start
#pragma weak uv_ref
#pragma weak uv_unref
#pragma weak uv_version

namespace tickwright {
namespace {

class LoopAlarm final : public Alarm {
 public:
  LoopAlarm(Napi::Function ring, ThreadSleep& sleep)
      : Alarm(sleep), ring_(Napi::Persistent(ring)), context_(ring.Env(), "tickwright:alarm") {}

  bool Start(bool embedded) {
    // libuv is outside Node-API's promise, but keeps its own ABI within a major version.
    uv_loop_t* loop = nullptr;
    if (uv_version == nullptr || uv_version() >> 16 != UV_VERSION_MAJOR || !timer_.ok() ||
        napi_get_uv_event_loop(ring_.Env(), &loop) != napi_ok ||
        uv_poll_init(loop, &poll_, static_cast<int>(timer_.handle())) != 0) {
      return false;
    }
    poll_.data = this;
    uv_poll_start(&poll_, UV_READABLE, Ring);
    SetRef(false);
    prepare_.data = this;
    uv_prepare_init(loop, &prepare_);
    uv_prepare_start(&prepare_, [](uv_prepare_t* prepare) { Owner(prepare).BeforeWaiting(); });
    uv_unref(Handle(prepare_));
    check_.data = this;
    uv_check_init(loop, &check_);
    uv_unref(Handle(check_));
    if (embedded) {
      // Such a host does its waiting after a turn of libuv's loop, and not in the middle of one.
      uv_check_start(&check_, [](uv_check_t* check) { Owner(check).BeforeWaiting(); });
      watchdog_.emplace(sleep_.scheduling(), uv_backend_fd(loop));
    }
    napi_add_async_cleanup_hook(ring_.Env(), Stop, this, &cleanup_);
    return true;
  }

  void FollowPriority() override {
    if (watchdog_) watchdog_->FollowPriority();
  }

 private:
  void SetTimer(uint64_t nanos) override {
    timer_.Set(nanos);
    expired_ = false;
    if (watchdog_) sleep_.AlarmNeedsHelp() ? watchdog_->Watch(nanos) : watchdog_->Rest();
  }

  void SetRef(bool ref) override { (ref ? uv_ref : uv_unref)(Handle(poll_)); }

  template <class Kind>
  static uv_handle_t* Handle(Kind& handle) {
    return reinterpret_cast<uv_handle_t*>(&handle);
  }

  template <class Kind>
  static LoopAlarm& Owner(Kind* handle) {
    return *static_cast<LoopAlarm*>(handle->data);
  }

  void BeforeWaiting() {
    // Setting the timer again clears its expiry, so a steady loop saves this call. It does not block.
    if (expired_) timer_.Wait();
    expired_ = false;
    sleep_.BeforeWaiting();
  }

  // On a busy machine, a wake-up through the host's own loop often waits for a core, and a nap has no time to
  // spare for that. So the nap is taken here, on libuv's descriptor, and any I/O or timer of libuv ends it.
  // Returns whether the nap ran to its end. If not, the rest of it is taken in the host's loop.
  bool NapInPlace() {
    Wait& wait = sleep_.cells().alarm;
    const double start = sleep_.Read();
    if (!sleep_.AlarmWantsHint() || wait.stage != Wait::kNapping || start < wait.hold_from) return false;
    pollfd loop{uv_backend_fd(poll_.loop), POLLIN, 0};
    ::poll(&loop, 1, uv_backend_timeout(poll_.loop));
    const double end = sleep_.Read();
    wait.held += end - start;
    return !wait.NextSleep(end);
  }

  static void Ring(uv_poll_t* poll, int, int) {
    LoopAlarm& self = Owner(poll);
    self.expired_ = true;
    bool rings = self.ShouldRing();
    if (!rings && self.watchdog_ && !self.expired_ && self.NapInPlace()) {
      self.expired_ = true;
      rings = self.ShouldRing();
    }
    if (self.watchdog_ && self.expired_) self.watchdog_->Rest();
    if (!rings) return;
    const Napi::Env env = self.ring_.Env();
    const Napi::HandleScope scope(env);
    const napi_value ring = self.ring_.Value();
    napi_value error;
    // The C call, because it reports a terminating worker where the C++ one would abort.
    if (napi_make_callback(env, self.context_, ring, ring, 0, nullptr, nullptr) == napi_pending_exception &&
        env.IsExceptionPending() && napi_get_and_clear_last_exception(env, &error) == napi_ok) {
      napi_fatal_exception(env, error);
    }
  }

  static void Stop(napi_async_cleanup_hook_handle, void* data) {
    auto* self = static_cast<LoopAlarm*>(data);
    self->watchdog_.reset();
    uv_close(Handle(self->poll_), OnClosed);
    uv_close(Handle(self->check_), OnClosed);
    uv_close(Handle(self->prepare_), OnClosed);
  }

  static void OnClosed(uv_handle_t* handle) {
    LoopAlarm& self = Owner(handle);
    if (--self.open_handles_ > 0) return;
    const napi_async_cleanup_hook_handle cleanup = self.cleanup_;
    delete &self;
    napi_remove_async_cleanup_hook(cleanup);
  }

  os::Timer timer_;
  uv_poll_t poll_{};
  uv_prepare_t prepare_{};
  uv_check_t check_{};
  std::optional<Watchdog> watchdog_;
  bool expired_ = false;
  int open_handles_ = 3;
  Napi::FunctionReference ring_;
  Napi::AsyncContext context_;
  napi_async_cleanup_hook_handle cleanup_ = nullptr;
};

}  // namespace

Alarm* StartLoopAlarm(Napi::Function ring, ThreadSleep& sleep, bool embedded) {
  auto* alarm = new LoopAlarm(ring, sleep);
  if (alarm->Start(embedded)) return alarm;
  delete alarm;
  return nullptr;
}

}  // namespace tickwright

#else

tickwright::Alarm* tickwright::StartLoopAlarm(Napi::Function, ThreadSleep&, bool) { return nullptr; }

#endif
