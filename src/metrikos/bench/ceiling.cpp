#include "metrikos/bench/ceiling.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "metrikos/bench/memory_loops.hpp"
#include "metrikos/bench/poison.hpp"
#include "metrikos/core/isa.hpp"
#include "metrikos/core/memory.hpp"
#include "metrikos/core/runtime.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::bench {
namespace detail {

struct alignas(16) Packet {
  std::uint32_t x, y, z, w;
};

/// Neighbouring threads load neighbouring 16 bytes, `in_flight` times.
template <int in_flight>
struct SimtRead {
  static constexpr int threads = 256;
  static constexpr Index span = Index{threads} * 4 * in_flight;
  Words a, b;
  std::uint32_t* sum;

  KOKKOS_INLINE_FUNCTION static std::uint32_t read(const Words& words, Index first, int thread) {
    std::uint32_t own = 0;
    const auto size = static_cast<Index>(words.extent(0));
    if (first + span <= size && reinterpret_cast<std::uintptr_t>(words.data()) % sizeof(Packet) == 0) {
      const Packet* const packets = reinterpret_cast<const Packet*>(words.data() + first) + thread;
      METRIKOS_UNROLL
      for (Index k = 0; k < in_flight; ++k) {
        const Packet packet = packets[k * threads];
        own += packet.x + packet.y + packet.z + packet.w;
      }
    } else {
      for (Index i = first + thread; i < lesser(size, first + span); i += threads) own += words(i);
    }
    return own;
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const Index first = team.league_rank() * span;
    std::uint32_t total = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, static_cast<int>(threads)),
        [&](int thread, std::uint32_t& own) { own += read(a, first, thread) + read(b, first, thread); }, total);
    if (team.team_rank() == 0) Kokkos::atomic_add(sum, total);
  }
};

template <int in_flight>
std::uint32_t simt_read(const Words& a, const Words& b, const Staged<std::uint32_t>& slot) {
  const ExecutionSpace space;
  *slot.host() = 0;
  slot.send(space, 1);
  const auto teams = static_cast<int>(ceil_div(size_of(a), SimtRead<in_flight>::span));
  Kokkos::parallel_for("metrikos::bench::read", TeamPolicy(space, teams, simt_team_size(space)),
                       SimtRead<in_flight>{a, b, slot.device().data()});
  return *slot.receive(space, 1);
}

/// What a WriteLoop does, 16 bytes a thread.
struct SimtWrite {
  std::uint32_t* out;
  const std::uint32_t *a, *b;
  Index size;

  KOKKOS_INLINE_FUNCTION void operator()(Index packet) const {
    const auto address = [](const std::uint32_t* words) { return reinterpret_cast<std::uintptr_t>(words); };
    if (4 * packet + 4 <= size && (address(out) | address(a) | address(b)) % sizeof(Packet) == 0) {
      const Packet p = a != nullptr ? reinterpret_cast<const Packet*>(a)[packet] : Packet{},
                   q = b != nullptr ? reinterpret_cast<const Packet*>(b)[packet] : Packet{};
      reinterpret_cast<Packet*>(out)[packet] = {1 + p.x + q.x, 1 + p.y + q.y, 1 + p.z + q.z, 1 + p.w + q.w};
    } else {
      for (Index i = 4 * packet; i < lesser(size, 4 * packet + 4); ++i)
        out[i] = 1 + (a != nullptr ? a[i] : 0) + (b != nullptr ? b[i] : 0);
    }
  }
};

/// Null for an empty View.
const std::uint32_t* words_from(const Words& words, Index first) {
  return size_of(words) > 0 ? words.data() + first : nullptr;
}

#ifndef METRIKOS_GPU
/// Gives each thread one run of whole cache lines, and sums what `body(first, count)` returns.
template <class Body>
std::uint32_t sum_over_threads(const char* label, Index size, const Body& body) {
  const Index parts = ExecutionSpace().concurrency(), span = ceil_div(size, 16 * parts) * 16;
  std::uint32_t sum = 0;
  Kokkos::parallel_reduce(
      label, RangePolicy(0, parts),
      [&](Index part, std::uint32_t& own) {
        const Index first = lesser(part * span, size);
        own += body(first, lesser(span, size - first));
      },
      sum);
  return sum;
}
#endif

struct AddWords {
  Words words;
  KOKKOS_INLINE_FUNCTION void operator()(Index i, std::uint32_t& sum) const { sum += words(i); }
};

std::uint32_t plain_sum(const Words& words) {
  std::uint32_t sum = 0;
  Kokkos::parallel_reduce("metrikos::bench::checksum", RangePolicy(0, size_of(words)), AddWords{words}, sum);
  return sum;
}

/// What the copies of a ceiling share. The harness keeps the fastest copy.
struct Loops {
  Group& group;
  Case model;

  Loops(Group& into, const char* variant, const char* implementation, bool cold)
      : group(into), model{variant, implementation, {}, {}, 0, Role::ceiling, Values{0}} {
    model.cold = cold;
    if (std::any_of(group.cases.begin(), group.cases.end(),
                    [&](const Case& c) { return c.variant == variant; }))
      throw InputError("the workload " + group.metric + " has a ceiling already");
  }

  /// `expect()` poisons the loop's result, and returns the sum that `got()` must give after the next call. That
  /// is found anew each time, since other cases may write the same memory.
  void add(const std::function<void()>& loop, const std::function<std::uint32_t()>& expect,
           const std::function<std::uint32_t()>& got) {
    const auto wanted = std::make_shared<std::uint32_t>();
    model.run = [loop](Phases&) { loop(); };
    model.poison = [=] { *wanted = expect(); };
    model.value = [=] { return Values{world().all_max(got() == *wanted ? 0 : 1)}; };
    group.cases.push_back(model);
  }
};

void require_size_of(const Words& first, const Words& other) {
  if (size_of(other) > 0 && size_of(other) != size_of(first))
    throw InputError("the Views of a ceiling must have the same size in bytes");
}

/// `next` gives `a` and `b`, or copies of them.
void add_read_loops(Loops loops, const Words& a, const Words& b,
                    const std::function<std::pair<Words, Words>()>& next) {
  require_size_of(a, b);
  const auto add = [&](const std::function<std::uint32_t(const Words&, const Words&)>& read) {
    const auto sum = std::make_shared<std::uint32_t>();
    const auto expect = [=] {
      const std::uint32_t wanted = plain_sum(a) + plain_sum(b);
      *sum = ~wanted;
      return wanted;
    };
    loops.add([=] { *sum = std::apply(read, next()); }, expect, [=] { return *sum; });
  };
  if (uses_device_kernels()) {
    const Staged<std::uint32_t> slot("sum", 1);
    for (const auto read : std::array{&simt_read<4>, &simt_read<8>, &simt_read<16>})
      add([=](const Words& p, const Words& q) { return read(p, q, slot); });
  }
#ifndef METRIKOS_GPU
  for (int form = 0; form < 8; ++form) {
    add([loop = read_loop(1 << form / 2, form % 2 == 1)](const Words& p, const Words& q) {
      return sum_over_threads("metrikos::bench::read", size_of(p), [&](Index first, Index count) {
        return loop(words_from(p, first), words_from(q, first), count);
      });
    });
  }
#endif
}

void add_write_loops(Loops loops, const Words& written, const Words& a, const Words& b) {
  require_size_of(written, a);
  require_size_of(written, b);
  auto* const out = const_cast<std::uint32_t*>(written.data());
  const Index size = size_of(written);
  const auto expect = [=] {
    poison(written);
    return plain_sum(a) + plain_sum(b) + static_cast<std::uint32_t>(size);
  };
  const auto add = [&](const std::function<void()>& loop) {
    loops.add(loop, expect, [=] { return plain_sum(written); });
  };
  if (uses_device_kernels()) {
    add([=] {
      Kokkos::parallel_for("metrikos::bench::write", RangePolicy(0, ceil_div(size, 4)),
                           SimtWrite{out, words_from(a, 0), words_from(b, 0), size});
      Kokkos::fence();
    });
  }
#ifndef METRIKOS_GPU
  for (int form = 0; form < 4; ++form) {
    add([=, loop = write_loop(form / 2 == 1, form % 2 == 1)] {
      sum_over_threads("metrikos::bench::write", size, [&](Index first, Index count) {
        loop(out + first, words_from(a, first), words_from(b, first), count);
        return 0U;
      });
    });
  }
#endif
}

/// Reading, unlike writing, leaves no dirty lines for the timed kernel to write back.
void flush_device_cache_before_calls([[maybe_unused]] Group& group) {
#ifdef METRIKOS_GPU
  const View<std::uint32_t> other("metrikos::flush",
                                  static_cast<std::size_t>(runtime_info().device_memory.cache_bytes));
  group.before = [other] { plain_sum(other); };
#endif
}

}  // namespace detail

void add_read_ceiling(Group& group, const Words& a, const Words& b) {
  // Views that own nothing, so that a call changes no reference count.
  detail::add_read_loops(
      {group, "ceiling", "Read ceiling", false}, a, b,
      [p = Words(a.data(), a.extent(0)), q = Words(b.data(), b.extent(0))] { return std::pair(p, q); });
  detail::flush_device_cache_before_calls(group);
}

void add_write_ceiling(Group& group, const Words& written, const Words& a, const Words& b) {
  detail::add_write_loops({group, "ceiling", "Write ceiling", false}, written, a, b);
  detail::flush_device_cache_before_calls(group);
}

void add_cold_ceiling(Group& group, const Words& a, const Words& b,
                      const std::function<std::pair<Words, Words>()>& next) {
  detail::add_read_loops({group, "cold-ceiling", "Read ceiling, cold", true}, a, b, next);
}

}  // namespace metrikos::bench
