// The functions that lib/platform/addon.ts describes. Their arguments are checked there, in JS.
#include <napi.h>

#include <algorithm>
#include <optional>
#include <string>

#include "alarm.h"
#include "clock.h"
#include "os.h"

namespace tickwright {
namespace {

// Must equal ADDON_INTERFACE in lib/platform/addon.ts. Raise both when a function here changes.
constexpr int kInterface = 1;

// One for each time the addon is loaded into a thread.
struct State {
  Clock<Hardware> clock;
  double* reading;  // Owned by JS: Electron forbids external ArrayBuffers.
  Napi::Reference<Napi::Float64Array> reading_owner;
  std::optional<os::Timer> blocker;
  Alarm* alarm = nullptr;
};

State& StateOf(napi_env env) {
  void* state = nullptr;
  napi_get_instance_data(env, &state);
  return *static_cast<State*>(state);
}

uint64_t ToNanos(Napi::Value ms) {
  constexpr double kDay = 86'400'000;
  const double value = ms.As<Napi::Number>().DoubleValue();
  return value > 0 ? static_cast<uint64_t>(std::min(value, kDay) * 1e6) : 0;
}

// The hot call. It is a bare C callback that stores its result, because unpacking a CallbackInfo and
// boxing a number each cost more than reading the clock.
napi_value Read(napi_env env, napi_callback_info) {
  State& state = StateOf(env);
  *state.reading = static_cast<double>(state.clock.Nanos()) / 1e6;
  return nullptr;
}

Napi::Value ReadNanos(const Napi::CallbackInfo& info) {
  return Napi::BigInt::New(info.Env(), StateOf(info.Env()).clock.Nanos());
}

Napi::Value ReadCounter(const Napi::CallbackInfo& info) {
  return Napi::BigInt::New(info.Env(), os::ReadCounter());
}

Napi::Value Block(const Napi::CallbackInfo& info) {
  std::optional<os::Timer>& timer = StateOf(info.Env()).blocker;
  if (!timer || !timer->ok()) timer.emplace();
  if (timer->ok()) {
    timer->Set(ToNanos(info[0]));
    timer->Wait();
  }
  return Napi::Boolean::New(info.Env(), timer->ok());
}

Napi::Value StartAlarm(const Napi::CallbackInfo& info) {
  const auto ring = info[0].As<Napi::Function>();
  Alarm*& alarm = StateOf(info.Env()).alarm;
  if (alarm == nullptr && info[1].ToBoolean()) alarm = StartLoopAlarm(ring);
  if (alarm == nullptr) alarm = StartThreadAlarm(ring);
  return Napi::Boolean::New(info.Env(), alarm != nullptr);
}

void SetAlarm(const Napi::CallbackInfo& info) {
  if (Alarm* alarm = StateOf(info.Env()).alarm) alarm->Set(ToNanos(info[0]));
}

void RefAlarm(const Napi::CallbackInfo& info) {
  if (Alarm* alarm = StateOf(info.Env()).alarm) alarm->SetRef(info[0].ToBoolean());
}

// open(reading, uptimeMs, allowTsc): the only way to the functions above, so none can find no state.
Napi::Value Open(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  auto reading = info[0].As<Napi::Float64Array>();
  const Hardware hardware;
  // The first thread to get here fixes the origin for all.
  static const uint64_t origin =
      hardware.Nanos() - static_cast<uint64_t>(info[1].As<Napi::Number>().DoubleValue() * 1e6);
  const bool use_tsc = info[2].ToBoolean() && os::TscIsReliable();
  env.SetInstanceData(new State{{origin, use_tsc}, reading.Data(), Napi::Persistent(reading), {}});

  napi_value read = nullptr;
  napi_create_function(env, "read", NAPI_AUTO_LENGTH, Read, nullptr, &read);
  Napi::Object addon = Napi::Object::New(env);
  addon["counter"] = std::string(os::CounterName()) + (use_tsc ? "+rdtsc" : "");
  addon["frequency"] = hardware.timebase.TicksPerSecond();
  addon["read"] = read;
  addon["readNanos"] = Napi::Function::New<ReadNanos>(env);
  addon["readCounter"] = Napi::Function::New<ReadCounter>(env);
  addon["block"] = Napi::Function::New<Block>(env);
  addon["startAlarm"] = Napi::Function::New<StartAlarm>(env);
  addon["setAlarm"] = Napi::Function::New<SetAlarm>(env);
  addon["refAlarm"] = Napi::Function::New<RefAlarm>(env);
  return addon;
}

Napi::Object Init(Napi::Env env, Napi::Object exports) {
  exports["tickwrightInterface"] = kInterface;
  exports["open"] = Napi::Function::New<Open>(env);
  return exports;
}

}  // namespace

NODE_API_MODULE(tickwright, Init)

}  // namespace tickwright
