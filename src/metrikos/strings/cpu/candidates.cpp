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

  Matches filter(const Join& join, const SortedList& rows, bool triangle) override {
    const SiftJob job = {rows, filter_of(threads(), join.b), planes_of(join.b), listing_of(join), triangle};
    const std::vector<SortedList::Group> tiles = rows.tiles();
    const auto count = static_cast<Index>(tiles.size());
    const auto sift = METRIKOS_DISPATCH_HIGHWAY(sift_tile);
    return share("metrikos::strings::filter", join, triangle, count,
                 [&](Index first, Index stride, Verifier& verifier) {
                   std::vector<Visit> visits;
                   for (Index k = first; k < count && !verifier.gives_up(); k += stride) {
                     visits.clear();
                     job.columns.append_visits(rows, tiles[k], join.reach, triangle, visits);
                     if (visits.empty()) continue;
                     sift(job, visits, verifier);
                     verifier.end_rows();
                   }
                 });
  }

  KeyedValues sign(const Signing& columns) override { return sorted_signatures(threads(), columns); }

  Matches probe(const Join& join, const Signing& rows, const SignatureTable& table) override {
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

  /// A task takes every `stride`-th tile from its `first`, so that all tasks cost about the same.
  Matches share(const char* label, const Join& join, bool triangle, Index tiles,
                const std::function<void(Index first, Index stride, Verifier&)>& work) const {
    const Index tasks = lesser(tiles, Index{8} * threads().count);
    std::vector<std::vector<Match>> found(tasks);
    std::atomic<Index> room{join.query.capacity};
    threads().for_each(label, tasks, [&](Index task) {
      Verifier verifier(join, triangle, room);
      work(task, tasks, verifier);
      found[task] = verifier.take();
    });
    if (room < 0) return std::nullopt;
    std::vector<Match> all;
    all.reserve(join.query.capacity - room);
    for (std::vector<Match>& part : found) {
      all.insert(all.end(), part.begin(), part.end());
      part = std::vector<Match>();
    }
    return all;
  }
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(Threads threads) {
  return std::make_unique<CpuBackend>(std::move(threads));
}

}  // namespace metrikos::strings::search
#endif
