// Built with no sanitizer, and with no calls to memset or memcpy, so that its own bookkeeping is not checked.
#include "device/machine.hpp"

#include <ucontext.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

// One of the two sanitizers is linked in.
extern "C" {
[[gnu::weak]] void* __tsan_get_current_fiber();
[[gnu::weak]] void* __tsan_create_fiber(unsigned flags);
[[gnu::weak]] void __tsan_switch_to_fiber(void* fiber, unsigned flags);
[[gnu::weak]] void __tsan_acquire(void* address);
[[gnu::weak]] void __tsan_release(void* address);
[[gnu::weak]] void __asan_poison_memory_region(const volatile void* address, std::size_t size);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* address, std::size_t size);
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* bottom, std::size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** bottom, std::size_t* size);
}

namespace metrikos::simt::machine {
namespace {

constexpr std::size_t stack_bytes = 128 << 10, scratch_room = 48 << 10, scratch_gap = 64, widest_shuffle = 128;

template <class... Parameters, class... Arguments>
void if_linked(void (*function)(Parameters...), Arguments... arguments) {
  if (function != nullptr) function(arguments...);
}

[[noreturn]] void fail(const char* message) {
  std::fprintf(stderr, "device model: %s\n", message);
  std::abort();
}

void copy_bytes(void* to, const void* from, std::size_t bytes) {
  for (std::size_t k = 0; k < bytes; ++k) static_cast<char*>(to)[k] = static_cast<const char*>(from)[k];
}

/// All ones: NaN as a real number, and far out of range as an index.
void scramble(void* data, std::size_t bytes) {
  for (std::size_t k = 0; k < bytes; ++k) static_cast<unsigned char*>(data)[k] = 0xff;
}

enum class Wait { team_barrier, team_end, warp_barrier, ballot, shuffle };

/// Where a team or a warp meets. Consecutive rounds alternate between two sets of buffers, since one thread can
/// enter the next round before another has left this one.
struct Meeting {
  int arrived = 0;
  unsigned round = 0;
  Wait reason = Wait::team_barrier;
  char clocks[2] = {};  ///< addresses for ThreadSanitizer to keep the order in
  char values[2][64][widest_shuffle] = {};
};

struct Fiber {
  ucontext_t context;    ///< where it starts
  void* resume[5] = {};  ///< where it last stopped
  bool has_stopped = false;
  void* thread = nullptr;  ///< ThreadSanitizer's
  const void* stack = nullptr;
  std::size_t stack_size = 0, scratch_taken = 0, scratch_end = 0;
  const Meeting* waits_at = nullptr;
  unsigned waits_in_round = 0;
  bool done = true;
};

struct Slot {
  Meeting barrier, end;
  alignas(64) char scratch[scratch_room];
};

struct Allocation {
  char* data;
  std::size_t bytes;
  std::function<bool()> in_use;
};

constexpr int most_threads = 512, most_teams = 4;

Fiber fibers[most_threads], host;
Slot slots[most_teams];
Meeting warps[most_threads / 32];
int running = 0;
std::vector<Allocation> allocations;

struct {
  std::int64_t teams;
  std::size_t scratch_bytes;
  const std::function<void(std::int64_t, int)>* body;
  char started, ended;
} current;

/// Not swapcontext, which makes a system call at each switch.
[[gnu::noinline]] void jump_to(Fiber& fiber) {
  if (fiber.has_stopped) __builtin_longjmp(fiber.resume, 1);
  setcontext(&fiber.context);
}

void switch_fiber(Fiber& from, Fiber& to) {
  constexpr unsigned without_order = 1;
  void* fake_stack = nullptr;
  if_linked(__sanitizer_start_switch_fiber, &fake_stack, to.stack, to.stack_size);
  if_linked(__tsan_switch_to_fiber, to.thread, without_order);
  from.has_stopped = true;
  if (__builtin_setjmp(from.resume) == 0) jump_to(to);
  if_linked(__sanitizer_finish_switch_fiber, fake_stack, nullptr, nullptr);
}

/// Waits for `count` threads. Only barriers order their memory accesses.
void meet(Meeting& meeting, int count, Wait reason) {
  const bool orders = reason != Wait::ballot && reason != Wait::shuffle;
  char* const clock = &meeting.clocks[meeting.round % 2];
  if (meeting.arrived > 0 && meeting.reason != reason) fail("the lanes of a warp are in different collectives");
  meeting.reason = reason;
  if (orders) if_linked(__tsan_release, clock);
  if (++meeting.arrived == count) {
    meeting.arrived = 0;
    ++meeting.round;
  } else {
    Fiber& own = fibers[running];
    own.waits_at = &meeting;
    own.waits_in_round = meeting.round;
    switch_fiber(own, host);
  }
  if (orders) if_linked(__tsan_acquire, clock);
}

void clear_scratch(Slot& slot) {
  if_linked(__asan_poison_memory_region, slot.scratch, scratch_room);
  scramble(slot.scratch, std::min(scratch_room, current.scratch_bytes + 16 * scratch_gap));
}

void run_fiber() {
  if_linked(__sanitizer_finish_switch_fiber, nullptr, &host.stack, &host.stack_size);
  const int threads = team_threads(), rank = running % threads, first = running / threads;
  Fiber& own = fibers[running];
  Slot& slot = slots[first];
  for (;; switch_fiber(own, host)) {
    if_linked(__tsan_acquire, &current.started);
    for (std::int64_t team = first; team < current.teams; team += resident_threads() / threads) {
      own.scratch_taken = own.scratch_end = 0;
      (*current.body)(team, rank);
      if (slot.end.arrived == threads - 1) clear_scratch(slot);
      meet(slot.end, threads, Wait::team_end);
    }
    if_linked(__tsan_release, &current.ended);
    own.done = true;
  }
}

void create_fibers() {
  if (__tsan_get_current_fiber != nullptr) host.thread = __tsan_get_current_fiber();
  for (int k = 0; k < resident_threads(); ++k) {
    Fiber& fiber = fibers[k];
    void* const stack = std::malloc(stack_bytes);
    getcontext(&fiber.context);
    fiber.context.uc_stack = {stack, 0, stack_bytes};
    makecontext(&fiber.context, run_fiber, 0);
    fiber.stack = stack;
    fiber.stack_size = stack_bytes;
    if (__tsan_create_fiber != nullptr) fiber.thread = __tsan_create_fiber(0);
  }
}

std::string setting(const char* name, const char* otherwise) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

const std::string shape = setting("METRIKOS_TEST_TEAM", "64x32");
const int threads_in_team = std::atoi(shape.c_str());
const int lanes_in_warp = shape.find("x64") != std::string::npos ? 64 : 32;
const Fault chosen_fault = [] {
  const std::vector<std::string> shapes = {"32x32", "64x32", "64x64", "256x32", "256x64"};
  if (std::find(shapes.begin(), shapes.end(), shape) == shapes.end())
    fail("a team is 32x32, 64x32, 64x64, 256x32 or 256x64");
  const std::vector<std::string> names = {"none", "barrier", "atomic", "copy", "scratch"};
  const auto found = std::find(names.begin(), names.end(), setting("METRIKOS_TEST_FAULT", "none"));
  if (found == names.end()) fail("a fault is barrier, atomic, copy or scratch");
  return static_cast<Fault>(found - names.begin());
}();

}  // namespace

int resident_threads() { return std::max(128, 2 * threads_in_team); }

int team_threads() { return threads_in_team; }

int warp_lanes() { return lanes_in_warp; }

Fault fault() { return chosen_fault; }

void launch(std::int64_t teams, std::size_t scratch_bytes, const std::function<void(std::int64_t, int)>& body) {
  if (fibers[0].stack == nullptr) create_fibers();
  const Reachable reachable;
  current.teams = teams;
  current.scratch_bytes = scratch_bytes;
  current.body = &body;
  for (Slot& slot : slots) clear_scratch(slot);
  int alive = static_cast<int>(std::min<std::int64_t>(resident_threads(), teams * team_threads()));
  for (int k = 0; k < alive; ++k) fibers[k].done = false;
  if_linked(__tsan_release, &current.started);
  for (int turn = 0; alive > 0; ++turn) {
    bool moved = false;
    for (int k = 0; k < resident_threads(); ++k) {
      running = turn % 2 == 0 ? resident_threads() - 1 - k : k;  // no kernel may count on an order
      Fiber& fiber = fibers[running];
      if (fiber.done || (fiber.waits_at != nullptr && fiber.waits_at->round == fiber.waits_in_round)) continue;
      fiber.waits_at = nullptr;
      switch_fiber(host, fiber);
      alive -= fiber.done ? 1 : 0;
      moved = true;
    }
    if (!moved) fail("some threads wait at a barrier or a warp's collective that others never reach");
  }
  if_linked(__tsan_acquire, &current.ended);
}

void team_barrier() {
  if (fault() != Fault::barrier)
    meet(slots[running / team_threads()].barrier, team_threads(), Wait::team_barrier);
}

void warp_barrier() { meet(warps[running / warp_lanes()], warp_lanes(), Wait::warp_barrier); }

std::uint64_t ballot(bool vote) {
  Meeting& warp = warps[running / warp_lanes()];
  auto& values = warp.values[warp.round % 2];
  values[running % warp_lanes()][0] = vote ? 1 : 0;
  meet(warp, warp_lanes(), Wait::ballot);
  std::uint64_t votes = 0;
  for (int lane = 0; lane < warp_lanes(); ++lane) votes |= static_cast<std::uint64_t>(values[lane][0]) << lane;
  return votes;
}

void shuffle(void* value, std::size_t bytes, int from) {
  if (bytes > widest_shuffle || from < 0 || from >= warp_lanes()) fail("a shuffle is out of range");
  Meeting& warp = warps[running / warp_lanes()];
  auto& values = warp.values[warp.round % 2];
  copy_bytes(values[running % warp_lanes()], value, bytes);
  meet(warp, warp_lanes(), Wait::shuffle);
  copy_bytes(value, values[from], bytes);
}

void* take_scratch(std::size_t count, std::size_t bytes_each) {
  Fiber& own = fibers[running];
  const std::size_t rounded = (count * bytes_each + 15) / 16 * 16;
  char* const array = slots[running / team_threads()].scratch + own.scratch_end + scratch_gap;
  own.scratch_taken += rounded;
  own.scratch_end += rounded + scratch_gap;
  if (own.scratch_taken > current.scratch_bytes || own.scratch_end > scratch_room)
    fail("a team takes more scratch than its launch asked for");
  if_linked(__asan_unpoison_memory_region, array,
            (count - (fault() == Fault::scratch && count > 0 ? 1 : 0)) * bytes_each);
  return array;
}

void adopt(void* data, std::size_t bytes, std::function<bool()> in_use) {
  scramble(data, bytes);
  if_linked(__asan_poison_memory_region, data, bytes);
  allocations.push_back({static_cast<char*>(data), bytes, std::move(in_use)});
}

bool is_device_memory(const void* data) {
  return std::any_of(allocations.begin(), allocations.end(),
                     [data](const Allocation& own) { return data >= own.data && data < own.data + own.bytes; });
}

void release_all() { allocations.clear(); }

Reachable::Reachable() {
  for (const Allocation& own : allocations) if_linked(__asan_unpoison_memory_region, own.data, own.bytes);
  allocations.erase(std::remove_if(allocations.begin(), allocations.end(),
                                   [](const Allocation& own) { return !own.in_use(); }),
                    allocations.end());
}

Reachable::~Reachable() {
  for (const Allocation& own : allocations) if_linked(__asan_poison_memory_region, own.data, own.bytes);
}

}  // namespace metrikos::simt::machine
