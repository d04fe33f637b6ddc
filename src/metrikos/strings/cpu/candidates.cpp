// The CPU's back end for the filter and the index.
#include "metrikos/strings/cpu/candidates.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "metrikos/strings/cpu/candidates.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "metrikos/core/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace metrikos::strings::search::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
#include "metrikos/strings/cpu/probe-inl.hpp"
#include "metrikos/strings/cpu/sift-inl.hpp"
}  // namespace metrikos::strings::search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace metrikos::strings::search {
namespace {

class CpuBackend : public Backend {
 public:
  using Backend::Backend;

  Slowness slowness() const override {
    switch (current_isa()) {
      case Isa::avx512: return {1, 1};
      case Isa::avx2: return {1.4, 2};
      case Isa::neon: return {2.5, 4};
      case Isa::scalar: return {8, 6};
    }
    __builtin_unreachable();
  }

  void prepare(const PreparedList& b) const override { planes_of(b); }

  Unordered filter(const Join& join, const SortedList& rows, bool triangle) override {
    const SiftJob job = {rows, filter_of(threads(), join.b), planes_of(join.b), listing_of(join), triangle};
    const std::vector<SortedList::Group> tiles = rows.tiles();
    const auto count = static_cast<Index>(tiles.size());
    // Neighbouring tiles visit nearly the same leaves, so a thread takes a run of them while those are cached.
    const Index run = std::clamp<Index>(count / (64 * threads().count), 1, 32), runs = ceil_div(count, run);
    const auto sift = METRIKOS_DISPATCH_HIGHWAY(sift_tile);
    const auto work = [&](Index first, Index stride, Verifier& verifier) {
      std::vector<Visit> visits;
      for (Index begin = first * run; begin < count; begin += stride * run) {
        for (Index k = begin; k < lesser(begin + run, count) && !verifier.gives_up(); ++k) {
          visits.clear();
          job.columns.append_visits(rows, tiles[k], join, triangle, visits);
          if (visits.empty()) continue;
          sift(job, visits, verifier);
          verifier.end_rows();
        }
      }
    };
    return share("metrikos::strings::filter", join, triangle, runs, work);
  }

  KeyedValues sign(const Signing& columns) override { return sorted_signatures(threads(), columns); }

  Unordered probe(const Join& join, const Signing& rows, const SignatureTable& table) override {
    const ProbeJob job = {rows, table.buckets(), listing_of(join)};
    const auto look_up = METRIKOS_DISPATCH_HIGHWAY(probe_tiles);
    return share("metrikos::strings::probe", join, false,
                 ceil_div(static_cast<Index>(rows.indices.size()), tile_size),
                 [&](Index first, Index stride, Verifier& verifier) { look_up(job, first, stride, verifier); });
  }

 private:
  const Planes* planes_of(const PreparedList& b) const {
    return b.form<HostBuffer<Planes>>([&] { return transposed(threads(), filter_of(threads(), b)); }).data();
  }

  /// A task takes every `stride`-th item from its `first`, so that all tasks cost about the same.
  Unordered share(const char* label, const Join& join, bool triangle, Index items,
                  const std::function<void(Index first, Index stride, Verifier&)>& work) const {
    const Index tasks = lesser(items, Index{8} * threads().count);
    std::vector<MatchLists> found(tasks);
    std::atomic<Index> room{join.query.capacity};
    threads().for_each(label, tasks, [&](Index task) {
      Verifier verifier(join, triangle, room);
      work(task, tasks, verifier);
      found[task] = verifier.take();
    });
    if (room < 0) return std::nullopt;
    return joined(std::move(found));
  }
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(Threads threads) {
  return std::make_unique<CpuBackend>(std::move(threads));
}

}  // namespace metrikos::strings::search
#endif
