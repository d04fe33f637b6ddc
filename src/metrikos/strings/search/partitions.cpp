#include "metrikos/strings/search/partitions.hpp"

#include <algorithm>
#include <cstdlib>

#include "metrikos/numerics/random.hpp"

namespace metrikos::strings::search {
namespace {

/// Past this a row would have thousands of signatures, so a column has one, of its length alone.
constexpr int most_dropped = 8;
constexpr std::size_t most_recipes = 1 << 18;

constexpr std::uint64_t inverse_base = 0xf1de83e19937733d;
static_assert(hash_base * inverse_base == 1);

std::uint64_t factor_for(int shift) {
  std::uint64_t factor = 1;
  for (int k = 0; k < std::abs(shift); ++k) factor *= shift > 0 ? inverse_base : hash_base;
  return factor;
}

int binomial(int n, int k) { return k == 0 ? 1 : binomial(n - 1, k - 1) * n / k; }

/// The next higher number with as many bits set.
std::uint64_t next_choice(std::uint64_t bits) {
  const std::uint64_t raised = bits + (bits & (0 - bits));
  return raised | (bits ^ raised) >> (2 + __builtin_ctzll(bits));
}

/// Lists the places that a choice's runs can have in a row.
///
/// Charge each edit to the part that it is in, or if that is taken to the nearest free one. Every stretch of
/// dropped parts then holds at most one edit for each part, and so changes the shift by at most its parts.
struct Placer {
  Recipe recipe;                  ///< with the runs at their places in the column
  int runs, gaps[most_runs + 1];  ///< the dropped parts before each run, and after the last
  int row_length, growth;         ///< `growth` is the row's length less the column's

  void place(int run, int shift, int edits, Recipe placed, std::vector<Recipe>& recipes) const {
    const int reach = lesser(gaps[run], edits);
    if (run == runs || run == most_runs) {
      if (std::abs(growth - shift) <= reach) recipes.push_back(placed);
      return;
    }
    for (int next = shift - reach; next <= shift + reach; ++next) {
      placed.runs[run] = {recipe.runs[run].begin + next, recipe.runs[run].end + next, factor_for(next)};
      if (placed.runs[run].begin >= 0 && placed.runs[run].end <= row_length)
        place(run + 1, next, edits - std::abs(next - shift), placed, recipes);
    }
  }
};

/// `append(length, recipes)` adds those of one length, and returns whether to go on.
template <class Append>
std::optional<Recipes> recipes_by_length(const Lengths& lengths, const Append& append) {
  Recipes recipes;
  for (const int length : lengths) {
    recipes.starts.resize(length + 1, recipes.starts.back());
    if (!append(length, recipes.all)) return std::nullopt;
    recipes.starts.push_back(static_cast<Index>(recipes.all.size()));
  }
  return recipes;
}

}  // namespace

Lengths lengths_of(const StringSet& set, const Indices& indices) {
  std::vector<char> occurs;
  for (const Index i : indices) {
    const std::size_t length = set.text()[i].length;
    if (length >= occurs.size()) occurs.resize(length + 1);
    occurs[length] = 1;
  }
  Lengths lengths;
  for (std::size_t length = 0; length < occurs.size(); ++length) {
    if (occurs[length] != 0) lengths.push_back(static_cast<int>(length));
  }
  return lengths;
}

int Partitions::most_edits(int row_length, int column_length) const {
  if (row_length < 0 || !bound_.allows_lengths(row_length, column_length)) return 0;
  return bound_.edits(bound_.fewest_shared(0, row_length, column_length), row_length, column_length);
}

Partitions::Cut Partitions::cut_of(int length) const {
  // The longest row may be the most edits away. For Indel, whose distance has a parity, the one before it may.
  const int longest = partition_point(length + 1, static_cast<int>(longest_string) + 1,
                                      [&](int row) { return bound_.allows_lengths(row, length); }) -
                      1;
  const int dropped = greater(most_edits(longest, length), most_edits(longest - 1, length));
  if (dropped == 0) return {length, 0, 1};
  int parts = dropped;
  while (dropped <= most_dropped && parts < length &&
         (parts == dropped || binomial(parts + 1, dropped) <= signatures_))
    ++parts;
  return {length, dropped, parts};
}

// The pair is at most `edits` apart, and at most `shifts` of those change the length.
void Partitions::append(const Cut& cut, int row_length, int edits, int shifts,
                        std::vector<Recipe>& recipes) const {
  const int shared = bound_.fewest_shared(0, row_length, cut.length);
  const Random salts(cut.length);
  const Recipe blank = {salts.bits(0), {}, row_length - shared, cut.length - shared};
  if (cut.parts == cut.dropped) return recipes.push_back(blank);
  // The edits that this pair cannot have are charged to the first parts.
  const std::uint64_t always_dropped = low_bits<std::uint64_t>(cut.dropped - edits);
  for (std::uint64_t choice = low_bits<std::uint64_t>(cut.dropped); choice >> cut.parts == 0;
       choice = choice == 0 ? 2 : next_choice(choice)) {
    if ((choice & always_dropped) != always_dropped) continue;
    Placer placer = {blank, 0, {}, row_length, row_length - cut.length};
    placer.recipe.salt = salts.bits(static_cast<Index>(choice));
    for (int part = 0; part < cut.parts; ++part) {
      if ((choice >> part & 1) != 0) {
        ++placer.gaps[placer.runs];
        continue;
      }
      const bool follows_gap = placer.gaps[placer.runs] > 0;
      // A swap across two parts is charged to the first, so it may have changed the next one's first letter.
      const int swapped = follows_gap && bound_.criterion().kind == Edit::osa ? 1 : 0;
      if (follows_gap || part == 0)
        placer.recipe.runs[placer.runs++].begin = part * cut.length / cut.parts + swapped;
      placer.recipe.runs[placer.runs - 1].end = (part + 1) * cut.length / cut.parts;
    }
    placer.place(0, 0, shifts, placer.recipe, recipes);
  }
}

Recipes Partitions::for_columns(const Lengths& columns) const {
  const auto append_own = [&](int length, std::vector<Recipe>& recipes) {
    const Cut cut = cut_of(length);
    append(cut, length, cut.dropped, 0, recipes);
    return true;
  };
  return recipes_by_length(columns, append_own).value_or(Recipes());
}

std::optional<Recipes> Partitions::for_rows(const Lengths& rows, const Lengths& columns) const {
  std::vector<Cut> cuts;
  cuts.reserve(columns.size());
  for (const int length : columns) cuts.push_back(cut_of(length));
  return recipes_by_length(rows, [&](int length, std::vector<Recipe>& recipes) {
    for (const Cut& cut : cuts) {
      if (std::abs(length - cut.length) > cut.dropped || !bound_.allows_lengths(length, cut.length)) continue;
      const int edits = most_edits(length, cut.length);
      append(cut, length, edits, edits, recipes);
    }
    return recipes.size() <= most_recipes;
  });
}

}  // namespace metrikos::strings::search
