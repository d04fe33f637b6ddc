#include "metrikos/strings/search/bags.hpp"

#include <algorithm>
#include <numeric>

#include "metrikos/numerics/random.hpp"

namespace metrikos::strings::search {
namespace {

/// The indices of the `count` highest values, highest first.
std::vector<int> highest_first(const std::vector<Index>& values, int count) {
  std::vector<int> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::partial_sort(order.begin(), order.begin() + count, order.end(),
                    [&](int x, int y) { return values[x] != values[y] ? values[x] > values[y] : x < y; });
  order.resize(count);
  return order;
}

}  // namespace

BagMaker::BagMaker(const StringSet& set) : bits_(most_counted * classes, Bag{0, 0}) {
  constexpr Index most_sampled = 1024;
  std::vector<String> sample(lesser(set.size(), most_sampled));
  Index draw = 0;
  for (String& string : sample) string = set.text()[Random(0).below(draw++, set.size())];

  // The commonest letters get a class each, and each of the others joins the class that is rarest so far.
  std::vector<Index> frequencies(buckets), loads(classes);
  for (const String string : sample) {
    for (int k = 0; k < string.length; ++k) ++frequencies[string.letters[k] % buckets];
  }
  for (int bucket = 0; bucket < buckets; ++bucket) class_of_[bucket] = bucket % classes;
  const auto unseen = static_cast<int>(std::count(frequencies.begin(), frequencies.end(), 0));
  for (const int bucket : highest_first(frequencies, buckets - unseen)) {
    const auto rarest = std::min_element(loads.begin(), loads.end());
    class_of_[bucket] = static_cast<std::uint8_t>(rarest - loads.begin());
    *rarest += frequencies[bucket];
  }

  std::vector<Index> variances(bits_.size());
  for (const String string : sample) for_each_count(string, [&](int token) { ++variances[token]; });
  for (Index& holders : variances) holders *= greater<Index>(static_cast<Index>(sample.size()) - holders, 0);
  int bit = Bag::tokens;
  for (const int token : highest_first(variances, Bag::tokens)) {
    --bit;
    (bit < 64 ? bits_[token].low : bits_[token].high) = std::uint64_t{1} << bit % 64;
  }
}

Bound::Bound(const Scoring& scoring, const Criterion& criterion)
    : criterion_(criterion), counts_edits_(scoring.counts_edits()) {
  with_scorer(scoring, [&](auto scorer) {
    if constexpr (is_jaro<decltype(scorer)>) jaro_ = scorer;
  });
}

double Bound::merit(int shared, int prefix, int a_length, int b_length) const {
  constexpr double rounding = 1e-12;  // with it, Winkler's bonus may fall by an ulp where Jaro's score rises
  const double score =
      jaro_ ? score_of(shared, 0, lesser(prefix, most_prefix()), a_length, b_length, jaro_->weight) + rounding
            : edit_score<double>(criterion_.kind, edits(shared, a_length, b_length), a_length, b_length);
  return criterion_.merit(score, a_length, b_length);
}

int Bound::fewest_shared(int prefix, int a_length, int b_length) const {
  return partition_point(0, lesser(a_length, b_length) + 1,
                         [&](int shared) { return merit(shared, prefix, a_length, b_length) < 0; });
}

}  // namespace metrikos::strings::search
