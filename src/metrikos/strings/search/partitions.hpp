// Partition signatures, for the edit metrics.
//
// A column is cut into parts. Within k edits of it, a row has all but k of those parts, each nearly in its
// place. So a column has a signature for each choice of k parts to drop: a hash of the others. A row has one
// for each length, choice and shift of the parts that it could meet. With k + 1 parts a signature is one part,
// as in Pass-Join. With a part for each letter it is a deletion neighbourhood. More parts cost more signatures,
// and give fewer false candidates where many strings have a half in common.
#pragma once

#include "metrikos/strings/search/join.hpp"

namespace metrikos::strings::search {

/// The most signatures that a column may be given. With more, one could keep over most_runs runs of parts.
constexpr int most_signatures = 28, most_runs = 3;

/// A string's hash is the sum of letter k times hash_base^(k + 1), so that of a run is a difference of two
/// sums.
constexpr std::uint64_t hash_base = 0x9e3779b97f4a7c15;

/// How to make one signature of a string.
struct Recipe {
  struct Run {
    int begin, end;
    std::uint64_t factor;  ///< moves the run's hash to the place that it has in the column
  };

  std::uint64_t salt;  ///< stands for the column's length and the dropped parts
  Run runs[most_runs];
  int row_slack, column_slack;  ///< the letters of each string that may lack a partner

  /// The high half is the hash, and the low half the highest tokens of the bag. `sum(end)` is the hash of the
  /// string's first letters.
  template <class Sum>
  METRIKOS_FN std::uint64_t key(Index block, std::uint32_t tokens, const Sum& sum) const {
    constexpr std::uint64_t block_factor = 0xbf58476d1ce4e5b9;
    std::uint64_t hash = salt + block_factor * static_cast<std::uint64_t>(block);
    for (const Run& run : runs) hash += (sum(run.end) - sum(run.begin)) * run.factor;
    return hash >> 32 << 32 | tokens;
  }
};

inline std::uint32_t highest_tokens(Bag bag) { return static_cast<std::uint32_t>(bag.high >> 32); }

/// The lengths that occur, in rising order.
using Lengths = std::vector<int>;

Lengths lengths_of(const StringSet& set, const Indices& indices);

/// The recipes for strings of each length.
struct Recipes {
  std::vector<Recipe> all;
  std::vector<Index> starts = {0};

  Range of(int length) const { return {starts[length], starts[length + 1]}; }
};

class Partitions {
 public:
  /// A column gets about `signatures`, from 1 to most_signatures.
  Partitions(const Bound& bound, int signatures) : bound_(bound), signatures_(signatures) {}

  Recipes for_columns(const Lengths& columns) const;
  /// Nothing if there would be too many.
  std::optional<Recipes> for_rows(const Lengths& rows, const Lengths& columns) const;

 private:
  /// Of a column of some length.
  struct Cut {
    int length, dropped, parts;
  };

  int most_edits(int row_length, int column_length) const;
  Cut cut_of(int length) const;
  void append(const Cut& cut, int row_length, int edits, int shifts, std::vector<Recipe>& recipes) const;

  Bound bound_;
  int signatures_;
};

/// Makes signatures on the host.
class Signer {
 public:
  Signer(const List& list, const Recipes& recipes, const BagMaker& maker)
      : list_(list), recipes_(recipes), maker_(maker), sums_(recipes.starts.size()) {}

  /// Calls `take(key, recipe)` for each signature of string i.
  template <class Take>
  void sign(Index i, const Take& take) {
    const String string = list_.strings.text()[i];
    std::uint64_t* const sums = sums_.data();
    std::uint64_t power = 1, sum = 0;
    for (int k = 0; k < string.length; ++k) sums[k + 1] = sum += string.letters[k] * (power *= hash_base);
    const std::uint32_t tokens = highest_tokens(maker_.bag_of(string));
    const Index block = list_.block_of(i);
    const Range own = recipes_.of(string.length);
    for (const Recipe *recipe = recipes_.all.data() + own.begin, *end = recipe + own.size(); recipe != end;
         ++recipe)
      take(recipe->key(block, tokens, StoredSums{sums}), *recipe);
  }

 private:
  /// A lambda here would be a host function, which nvcc does not let Recipe::key call.
  struct StoredSums {
    const std::uint64_t* sums;
    METRIKOS_FN std::uint64_t operator()(int end) const { return sums[end]; }
  };

  const List& list_;
  const Recipes& recipes_;
  const BagMaker& maker_;
  std::vector<std::uint64_t> sums_;
};

}  // namespace metrikos::strings::search
