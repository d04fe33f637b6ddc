// Calls the portable or the native string kernels.
#pragma once

#include "metrikos/core/memory.hpp"
#include "strings/job.hpp"
#include "variants.hpp"

namespace metrikos::suites::similarity {

/// A new scorer has no portable kernel until score() has it.
inline bool has_twins(Metric metric) {
  return metric == Metric::jaro || metric == Metric::jaro_winkler || metric == Metric::levenshtein ||
         metric == Metric::indel || metric == Metric::osa;
}

/// Two lists, with their letters numbered from 1, in the kernels' memory.
class Lists {
 public:
  Lists(Twin twin, const Tuning& tuning, Metric metric, strings::StringSet a, strings::StringSet b)
      : kernel_(twin == Twin::portable ? portable::score_rows : native::score_rows),
        sets_{std::move(a), std::move(b)} {
    const Index alphabet = strings::StringSet::compact(sets_[0], sets_[1]);
    job_ = {metric,     tuning,          text_of(0),
            text_of(1), sets_[0].size(), sets_[1].size(),
            alphabet,   longest(0),      greater(longest(0), longest(1))};
  }

  void matrix(const View<float>& out) {
    job_.singles = out.data();
    kernel_(job_);
  }

  void matrix(const View<double>& out) {
    job_.doubles = out.data();
    kernel_(job_);
  }

  /// In the order of keep_best(). The search runs again if it found more than it had room for.
  std::vector<strings::Match> matches(double min_score) {
    const ExecutionSpace space;
    for (Index capacity = 16 * (job_.rows + job_.columns);;) {
      const View<strings::Match> room = allocate<strings::Match>("matches", capacity);
      const View<unsigned long long> counter = upload(space, "found", std::vector{0ULL});
      job_.min_score = min_score, job_.matches = room.data(), job_.capacity = capacity,
      job_.found = counter.data();
      kernel_(job_);
      const auto found = static_cast<Index>(fetch(space, counter));
      if (found <= std::exchange(capacity, found)) {
        std::vector<strings::Match> all = download(space, slice(room, {0, found}));
        strings::keep_best(all, std::nullopt);
        return all;
      }
    }
  }

 private:
  strings::Text text_of(int k) {
    const strings::StringSet& set = sets_.at(k);
    letters_.at(k) =
        to_device(ExecutionSpace(), "letters", set.letters().data(), static_cast<Index>(set.letters().size()));
    starts_.at(k) = to_device(ExecutionSpace(), "starts", set.starts().data(), set.size() + 1);
    return {letters_.at(k).data(), starts_.at(k).data()};
  }

  int longest(int k) const {
    int most = 0;
    for (Index i = 0; i < sets_.at(k).size(); ++i) most = greater(most, sets_.at(k).text()[i].length);
    return most;
  }

  void (*kernel_)(const Job&);
  std::array<strings::StringSet, 2> sets_;
  std::array<View<const strings::Letter>, 2> letters_;
  std::array<View<const Index>, 2> starts_;
  Job job_{};
};

}  // namespace metrikos::suites::similarity
