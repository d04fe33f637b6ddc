#include "metrikos/synthetic/recipes.hpp"

#include <array>
#include <cctype>
#include <string_view>

namespace metrikos::synthetic {
namespace {

/// Words of alternating consonants and vowels, with the common letters of English the most likely.
class Speller {
 public:
  explicit Speller(Random random) : random_(random) {}

  Index between(Index least, Index most) { return least + random_.below(draws_++, most - least + 1); }

  std::string word(Index length) {
    constexpr std::array<std::string_view, 2> letters = {"tttnnnsssrrrhhllddccmmfpgwybvkxjqz",
                                                         "eeeeaaaoooiiuy"};
    std::string text;
    for (Index vowel = between(0, 1); static_cast<Index>(text.size()) < length;
         vowel ^= between(0, 4) > 0 ? 1 : 0) {
      text += letters.at(vowel)[between(0, static_cast<Index>(letters.at(vowel).size()) - 1)];
    }
    return text;
  }

  std::string phrase(std::string text, Index length, const char* gap) {
    while (static_cast<Index>(text.size()) < length) {
      std::string next = word(between(4, 11));
      next[0] = static_cast<char>(std::toupper(next[0]));
      text += (text.empty() ? "" : between(0, 2) == 0 ? gap : " ") + next;
    }
    text.resize(length);
    if (text.back() == ' ') text.back() = 's';
    return text;
  }

 private:
  Random random_;
  Index draws_ = 0;
};

std::string spell(Speller& s, const std::string& kind) {
  if (kind == "words") return s.word(s.between(3, 14));
  if (kind == "names") return s.phrase("", s.between(15, 30), " ");
  if (kind == "sentences") return s.phrase("", s.between(150, 250), ", ");
  const Index length = s.between(40, 100);
  return s.phrase(std::to_string(s.between(1, 9999)), length, ", ");
}

std::string person(const Random& seeds, Index index) {
  Speller s{Random(seeds.bits(index))};
  if (index > 0 && s.between(0, 9) == 0) {
    std::string name = person(seeds, s.between(0, index - 1));
    const Index place = s.between(0, static_cast<Index>(name.size()) - 1), replaced = s.between(0, 1);
    return name.replace(place, replaced, s.word(1));
  }
  // Each doubling of a first name's rank is as likely as the last, which is Zipf's law.
  const Index rank = s.between(0, Index{4} << s.between(0, 10));
  Speller first{Random(rank)};
  const std::string given = first.word(first.between(3, 8));
  return given + " " + s.word(s.between(5, 12));
}

}  // namespace

SeededWeights::SeededWeights(const Communicator& ranks, const Recipe& recipe, int input)
    : recipe_(recipe),
      input_(input),
      draws_(recipe.seed, input),
      p_draws_(recipe.seed, 0),
      zeros_(recipe.seed, 2) {
  __extension__ __int128 own = 0;  // in units of 2^-53, so the sum is exact
  const Range range = ranks.share(recipe.size);
  for (Index i = range.begin; i < range.end; ++i) own += static_cast<Index>(draw(i) * 0x1p53);
  sum_ = static_cast<double>(ranks.all_merge(own)) * 0x1p-53;
}

double SeededWeights::draw(Index i) const {
  const bool is_zero = (recipe_.zeros > 0 && zeros_.uniform(i) < recipe_.zeros) ||
                       (input_ == 1 && recipe_.q_ends_in_zero && i + 1 == recipe_.size);
  if (i > 0 && is_zero) return 0;
  const double share = input_ == 0 ? 1 : recipe_.apart;
  return share == 1 ? draws_.uniform(i) : share * draws_.uniform(i) + (1 - share) * p_draws_.uniform(i);
}

Spread parse_spread(const std::string& name, const std::string& key) {
  if (name == "uniform") return Spread::uniform;
  if (name == "clustered") return Spread::clustered;
  if (name == "lattice") return Spread::lattice;
  throw InputError(key + " takes uniform, clustered and lattice, not '" + name + "'");
}

// A cluster has 50 members on average, within twice the mean spacing of all points.
SeededCoordinates::SeededCoordinates(const Recipe& recipe)
    : recipe_(recipe),
      random_(recipe.seed),
      members_(recipe.seed, 1),
      centres_(recipe.seed, 2),
      clusters_(std::ceil(static_cast<double>(recipe.size) / 100)),
      cluster_radius_(2 * recipe.box / greater(4.0, std::round(std::cbrt(static_cast<double>(recipe.size))))) {}

double SeededCoordinates::operator()(Index i) const {
  const double draw = random_.uniform(i), side = recipe_.box;
  const Index point = i / 3;
  if (recipe_.spread == Spread::lattice) return std::floor(draw * side);
  if (recipe_.spread == Spread::uniform || point % 2 == 0) return draw * side;
  // A product of two draws favours the first clusters, which then have several times the average.
  const auto cluster =
      static_cast<Index>(clusters_ * members_.uniform(3 * point) * members_.uniform(3 * point + 1));
  const double radius = cluster_radius_ * members_.uniform(3 * point + 2);
  const double x = centres_.uniform(3 * cluster + i % 3) * side + (2 * draw - 1) * radius;
  return std::fmod(x + side, side);
}

std::vector<std::string> seeded_strings(const std::string& kind, std::uint64_t seed, Range range) {
  const Random seeds(seed, kind.at(0));
  std::vector<std::string> list(range.size());
  for (Index i = range.begin; i < range.end; ++i) {
    Speller speller{Random(seeds.bits(i))};
    list[i - range.begin] = kind == "people" ? person(seeds, i) : spell(speller, kind);
  }
  return list;
}

}  // namespace metrikos::synthetic
