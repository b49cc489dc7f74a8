// The functions that lib/platform/addon.ts describes. Their arguments are checked there, in JS.
#include <napi.h>

#include <string>

#include "alarm.h"
#include "clock.h"
#include "os.h"
#include "thread.h"
#include "thread_sleep.h"

namespace tickwright {
namespace {

// Must equal ADDON_INTERFACE in lib/platform/addon.ts. Raise both when a function here changes.
constexpr int kInterface = 4;

// One for each time the addon is loaded into a thread.
struct State {
  ThreadSleep sleep;
  Napi::Reference<Napi::Float64Array> cells;  // Owned by JS: Electron forbids external ArrayBuffers.
  Alarm* alarm = nullptr;
};

State& StateOf(napi_env env) {
  void* state = nullptr;
  napi_get_instance_data(env, &state);
  return *static_cast<State*>(state);
}

// For the calls of every frame, which use the cells. Unpacking a CallbackInfo costs more than reading the
// clock.
template <void (*Run)(State&)>
Napi::Value BareFunction(Napi::Env env) {
  const napi_callback call = [](napi_env caller, napi_callback_info) -> napi_value {
    Run(StateOf(caller));
    return nullptr;
  };
  napi_value function = nullptr;
  napi_create_function(env, nullptr, 0, call, nullptr, &function);
  return {env, function};
}

void Read(State& state) { state.sleep.Read(); }

void ReadCpuTime(State& state) { state.sleep.cells().cpu_time = os::ThreadCpuTime(); }

void BeforeWaiting(State& state) { state.sleep.BeforeWaiting(); }

template <bool kRef>
void SetAlarm(State& state) {
  if (state.alarm != nullptr) state.alarm->Set(kRef);
}

void CancelAlarm(State& state) {
  if (state.alarm != nullptr) state.alarm->Cancel();
}

void FinishAlarm(State& state) { state.sleep.FinishAlarm(); }

void LowerPriority(State& state) {
  state.sleep.scheduling().LowerPriority();
  if (state.alarm != nullptr) state.alarm->FollowPriority();
}

Napi::Value ReadNanos(const Napi::CallbackInfo& info) {
  return Napi::BigInt::New(info.Env(), StateOf(info.Env()).sleep.clock().Nanos());
}

Napi::Value ReadCounter(const Napi::CallbackInfo& info) {
  return Napi::BigInt::New(info.Env(), os::ReadCounter());
}

Napi::Value Block(const Napi::CallbackInfo& info) {
  return Napi::Boolean::New(info.Env(), StateOf(info.Env()).sleep.Block());
}

template <bool kOnLoop>
Napi::Value StartAlarm(const Napi::CallbackInfo& info) {
  State& state = StateOf(info.Env());
  const auto ring = info[0].As<Napi::Function>();
  if (state.alarm == nullptr) {
    state.alarm = kOnLoop ? StartLoopAlarm(ring, state.sleep, info[1].ToBoolean())
                          : StartThreadAlarm(ring, state.sleep);
  }
  return Napi::Boolean::New(info.Env(), state.alarm != nullptr);
}

Napi::Value ToObject(Napi::Env env, const os::Grant& grant) {
  Napi::Object object = Napi::Object::New(env);
  object["granted"] = grant.granted;
  object["description"] = grant.description;
  return object;
}

Napi::Value RaisePriority(const Napi::CallbackInfo& info) {
  State& state = StateOf(info.Env());
  const os::Grant grant = state.sleep.scheduling().RaisePriority();
  if (state.alarm != nullptr) state.alarm->FollowPriority();
  return ToObject(info.Env(), grant);
}

// It asks on a new thread, so that no thread in use is changed.
Napi::Value TryHints(const Napi::CallbackInfo& info) {
  const os::Hints hints = StateOf(info.Env()).sleep.scheduling().hints();
  if (hints == os::Hints::kOff) return ToObject(info.Env(), {false, "TICKWRIGHT_SCHEDULER_HINTS is \"off\""});
  os::Grant grant{false, "the OS refused a thread on which to ask"};
  if (Thread thread; thread.Start([&] { grant = os::Scheduling(hints).HintAlarmThread(); })) thread.Join();
  return ToObject(info.Env(), grant);
}

// open(cells, uptimeMs, allowTsc, hints): the only way to the functions above, so each finds its state.
Napi::Value Open(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  auto cells = info[0].As<Napi::Float64Array>();
  const Hardware hardware;
  // The first thread to get here fixes the origin for all.
  static const uint64_t origin =
      hardware.Nanos() - static_cast<uint64_t>(info[1].As<Napi::Number>().DoubleValue() * 1e6);
  const bool use_tsc = info[2].ToBoolean() && os::TscIsReliable();
  const auto hints = static_cast<os::Hints>(info[3].As<Napi::Number>().Int32Value());
  env.SetInstanceData(new State{{{origin, use_tsc}, *reinterpret_cast<Cells*>(cells.Data()), hints},
                                Napi::Persistent(cells)});

  Napi::Object addon = Napi::Object::New(env);
  addon["counter"] = std::string(os::CounterName()) + (use_tsc ? "+rdtsc" : "");
  addon["frequency"] = hardware.timebase.TicksPerSecond();
  addon["read"] = BareFunction<Read>(env);
  addon["readNanos"] = Napi::Function::New<ReadNanos>(env);
  addon["readCounter"] = Napi::Function::New<ReadCounter>(env);
  addon["readCpuTime"] = BareFunction<ReadCpuTime>(env);
  addon["block"] = Napi::Function::New<Block>(env);
  addon["startLoopAlarm"] = Napi::Function::New<StartAlarm<true>>(env);
  addon["startThreadAlarm"] = Napi::Function::New<StartAlarm<false>>(env);
  addon["setAlarm"] = BareFunction<SetAlarm<true>>(env);
  addon["setUnreferencedAlarm"] = BareFunction<SetAlarm<false>>(env);
  addon["cancelAlarm"] = BareFunction<CancelAlarm>(env);
  addon["finishAlarm"] = BareFunction<FinishAlarm>(env);
  addon["beforeWaiting"] = BareFunction<BeforeWaiting>(env);
  addon["tryHints"] = Napi::Function::New<TryHints>(env);
  addon["raisePriority"] = Napi::Function::New<RaisePriority>(env);
  addon["lowerPriority"] = BareFunction<LowerPriority>(env);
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
