#ifdef _WIN32

#include <windows.h>
// After windows.h, which it needs.
#include <timeapi.h>

#include "os.h"

#ifndef CREATE_WAITABLE_TIMER_HIGH_RESOLUTION
#define CREATE_WAITABLE_TIMER_HIGH_RESOLUTION 0x2
#endif

namespace tickwright::os {

const char* CounterName() { return "QueryPerformanceCounter"; }

Timebase CounterTimebase() {
  LARGE_INTEGER frequency;
  QueryPerformanceFrequency(&frequency);
  return {1'000'000'000, static_cast<uint64_t>(frequency.QuadPart)};
}

uint64_t ReadCounter() {
  LARGE_INTEGER ticks;
  QueryPerformanceCounter(&ticks);
  return static_cast<uint64_t>(ticks.QuadPart);
}

bool TscIsReliable() { return false; }

Timer::Timer() {
  HANDLE timer =
      CreateWaitableTimerExW(nullptr, nullptr, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, TIMER_ALL_ACCESS);
  coarse_ = timer == nullptr;  // Before Windows 10 1803.
  if (coarse_) timer = CreateWaitableTimerExW(nullptr, nullptr, 0, TIMER_ALL_ACCESS);
  if (timer != nullptr) handle_ = reinterpret_cast<intptr_t>(timer);
}

Timer::~Timer() {
  if (ok()) CloseHandle(reinterpret_cast<HANDLE>(handle_));
}

void Timer::Set(uint64_t nanos) {
  LARGE_INTEGER due;
  due.QuadPart = -static_cast<LONGLONG>(nanos / 100 + 1);  // In units of 100 ns; negative is relative.
  SetWaitableTimer(reinterpret_cast<HANDLE>(handle_), &due, 0, nullptr, nullptr, FALSE);
}

void Timer::Wait() {
  // A coarse timer expires on the system's 15.6 ms tick. A faster tick costs power, so it is held
  // only for the wait.
  if (coarse_) timeBeginPeriod(1);
  WaitForSingleObject(reinterpret_cast<HANDLE>(handle_), INFINITE);
  if (coarse_) timeEndPeriod(1);
}

}  // namespace tickwright::os

#endif
