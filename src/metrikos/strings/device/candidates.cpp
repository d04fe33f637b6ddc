// The device's back end for the filter and the index. A kernel lists a bounded batch of candidates, and
// PairScorer scores them.
#include <algorithm>

#include "metrikos/strings/device/candidates.hpp"
#include "metrikos/strings/device/pairs.hpp"
#include "metrikos/strings/engine.hpp"

namespace metrikos::strings::device {
namespace {

/// Scores batches of candidates, and collects the matches.
class Batches {
 public:
  Batches(const ExecutionSpace& space, Workspace& workspace, const search::Join& join)
      : space_(space),
        workspace_(workspace),
        join_(join),
        scorer_(space, workspace, join.scoring, join.a.strings, join.b.list().strings) {}

  Text rows() const { return scorer_.lists().a; }

  /// `launch(items, out)` lists the candidates of some of `count` items. A batch that has too many is halved.
  /// Returns false if there is no room for the matches.
  bool add(Index count, const std::function<void(Range, const CandidateList&)>& launch) {
    constexpr Index most_room = Index{1} << 23;
    const View<Counter> counter = workspace_.get<Counter>("strings::candidate_count", 1);
    for (Index first = 0, size = count; first < count;) {
      throw_if_interrupted();
      const Range items = {first, lesser(first + size, count)};
      const View<search::Candidate> candidates =
          workspace_.get<search::Candidate>("strings::candidates", room_);
      simt::fill(space_, counter, 0);
      launch(items, {candidates.data(), static_cast<Counter>(room_), counter.data()});
      const auto listed = static_cast<Index>(fetch(space_, counter));
      if (listed <= room_) {
        if (listed > 0 && !verify(slice(candidates, {0, listed}))) return false;
        first = items.end;
        if (listed < most_room / 4) size = lesser(2 * size, count);
      } else if (listed <= most_room || items.size() == 1) {
        room_ = listed;
      } else {
        size = greater<Index>(items.size() / (listed / most_room + 1), 1);
      }
    }
    return true;
  }

  Unordered take() { return as_lists(std::move(found_)); }

 private:
  bool verify(const View<search::Candidate>& candidates) {
    const strings::List &a = join_.a, &b = join_.b.list();
    std::vector<Match> found = scorer_.matches(candidates, a.size(), join_.wanted);
    keep_best(found, {});
    // Two signatures may give one pair, and the hashes of two blocks may be equal by chance.
    const auto same_pair = [](const Match& x, const Match& y) { return x.i == y.i && x.j == y.j; };
    found.erase(std::unique(found.begin(), found.end(), same_pair), found.end());
    score_long_pairs(found);
    for (const Match& match : found) {
      if (match.score >= 0 && a.block_of(match.i) == b.block_of(match.j)) found_.push_back(match);
    }
    if (join_.query.selection.top_k) keep_best(found_, join_.query.selection.top_k);
    return static_cast<Index>(found_.size()) <= join_.query.capacity;
  }

  void score_long_pairs(std::vector<Match>& found) const {
    StringSet rows, columns;
    for (const Match& match : found) {
      if (match.score != left_to_host) continue;
      rows.add_letters(join_.a.strings.text()[match.i]);
      columns.add_letters(join_.b.list().strings.text()[match.j]);
    }
    if (rows.size() == 0) return;
    std::vector<double> scores(rows.size());
    cpu::store_aligned(space_, join_.scoring, rows, columns, true, scores.data());
    Index k = 0;
    for (Match& match : found) {
      if (match.score != left_to_host) continue;
      match.score = join_.wanted.merit(scores[k], rows.text()[k].length, columns.text()[k].length);
      ++k;
    }
  }

  const ExecutionSpace& space_;
  Workspace& workspace_;
  const search::Join& join_;
  PairScorer scorer_;
  Index room_ = Index{1} << 12;
  std::vector<Match> found_;
};

class SearchBackend : public search::Backend {
 public:
  SearchBackend(const ExecutionSpace& space, Threads threads, Workspace& workspace)
      : Backend(std::move(threads)), space_(space), workspace_(workspace) {}

  /// A thread has no vector, and tests one pair at a time. A GPU stands for a few hundred cores.
  search::Slowness slowness() const override {
    constexpr double gpu_cores = 256;
    return {8, 30, 5, on_gpu ? greater(8 * gpu_cores / threads().count, 1.0) : 1};
  }

  Unordered filter(const search::Join& join, const search::SortedList& rows, bool triangle) override {
    constexpr std::size_t most_visits = 1 << 18;
    const search::Filter& columns = search::filter_of(threads(), join.b);
    Sift sift{upload("sorted_rows", rows.entries), upload("sorted_columns", columns.entries), listing_of(join),
              triangle};
    Batches batches(space_, workspace_, join);
    std::vector<search::Visit> visits;
    const std::vector<search::SortedList::Group> tiles = rows.tiles();
    for (std::size_t next = 0; next < tiles.size(); visits.clear()) {
      while (next < tiles.size() && visits.size() < most_visits)
        columns.append_visits(rows, tiles[next++], join, triangle, visits);
      const search::Visit* const resident = workspace_.upload(space_, "strings::visits", visits).data();
      const bool fits =
          batches.add(static_cast<Index>(visits.size()), [&](Range items, const CandidateList& out) {
            sift.visits = resident + items.begin;
            sift.out = out;
            simt::for_each_team(space_, "metrikos::strings::sift", items.size(), 0, sift);
          });
      if (!fits) return std::nullopt;
    }
    return batches.take();
  }

  search::KeyedValues sign(const search::Signing& columns) override {
    const auto count = static_cast<Index>(columns.indices.size());
    search::KeyedValues items(columns.count());
    const Index size = items.keys.size();
    const StringSet& set = columns.list.strings;
    const Signed strings =
        upload(columns, {workspace_.upload(space_, "strings::letters_of_b", set.letters()).data(),
                         workspace_.upload(space_, "strings::starts_of_b", set.starts()).data()});
    const View<unsigned> starts = workspace_.get<unsigned>("strings::signature_starts", count);
    const View<std::uint64_t> keys = workspace_.get<std::uint64_t>("strings::signatures", size);
    const View<std::uint32_t> values = workspace_.get<std::uint32_t>("strings::signed", size);
    simt::scan(space_, "metrikos::strings::count_signatures", count, CountSignatures{strings, starts.data()});
    simt::for_each(space_, "metrikos::strings::sign", count,
                   Sign{strings, starts.data(), keys.data(), values.data()});
    simt::sort_by_key(space_, workspace_, keys, values, search::SignatureTable::sorted_bits(size));
    simt::copy(space_, HostView<std::uint64_t>(items.keys.data(), size), keys);
    simt::copy(space_, HostView<std::uint32_t>(items.values.data(), size), values);
    space_.fence();
    return items;
  }

  Unordered probe(const search::Join& join, const search::Signing& rows,
                  const search::SignatureTable& table) override {
    Batches batches(space_, workspace_, join);
    const search::Buckets host = table.buckets();
    const search::Buckets buckets = {
        workspace_.upload(space_, "strings::signatures", host.keys, table.size()).data(),
        workspace_.upload(space_, "strings::signed", host.columns, table.size()).data(),
        workspace_.upload(space_, "strings::bucket_starts", host.starts, table.start_count()).data(),
        host.bits};
    const Signed strings = upload(rows, batches.rows());
    const bool fits =
        batches.add(static_cast<Index>(rows.indices.size()), [&](Range items, const CandidateList& out) {
          simt::for_each(space_, "metrikos::strings::probe", items.size(),
                         Probe{strings, items.begin, buckets, listing_of(join), out});
        });
    return fits ? batches.take() : std::nullopt;
  }

 private:
  const search::Bagged* upload(const std::string& name, const search::HostBuffer<search::Bagged>& entries) {
    return workspace_.upload(space_, "strings::" + name, entries.data(), entries.size()).data();
  }

  /// `text` is the list's, on the device.
  Signed upload(const search::Signing& signing, Text text) {
    const search::HostBuffer<Signed::Entry> entries(static_cast<Index>(signing.indices.size()));
    threads().for_parts("metrikos::strings::make_bags", entries.size(), [&](Index /*part*/, Range range) {
      for (Index k = range.begin; k < range.end; ++k) {
        const std::uint32_t i = signing.indices[k];
        const String string = signing.list.strings.text()[i];
        entries[k] = {signing.recipes.of(string.length), signing.list.block_of(i), i,
                      search::highest_tokens(signing.maker.bag_of(string))};
      }
    });
    return {text, workspace_.upload(space_, "strings::to_sign", entries.data(), entries.size()).data(),
            workspace_.upload(space_, "strings::recipes", signing.recipes.all).data()};
  }

  ExecutionSpace space_;
  Workspace& workspace_;
};

}  // namespace

std::unique_ptr<search::Backend> make_search_backend(const ExecutionSpace& space, Threads threads,
                                                     Workspace& workspace) {
  return std::make_unique<SearchBackend>(space, std::move(threads), workspace);
}

}  // namespace metrikos::strings::device
