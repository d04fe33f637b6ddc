#include "metrikos/io/generate.hpp"

#include <array>
#include <cctype>
#include <cmath>
#include <optional>

#include "metrikos/distributed/world.hpp"
#include "metrikos/io/formats/hdf5/writer.hpp"
#include "metrikos/io/output.hpp"
#include "metrikos/numerics/random.hpp"

namespace metrikos::io {
namespace {

/// Each rank writes its share of the elements, `element(flat index)`, a few megabytes at a time.
template <class Element>
void fill(Hdf5Writer& file, const std::string& name, const Shape& shape, Precision precision,
          const Element& element) {
  with_real(precision, [&](auto real) {
    using Real = decltype(real);
    file.create<Real>(name, shape);
    world().together([&] {
      constexpr Index step = Index{1} << 19;
      const Range own = world().share(element_count(shape));
      std::vector<Real> values(step);
      for (Index first = own.begin; first < own.end;) {
        for (const Box& box : boxes_of(shape, {first, lesser(first + step, own.end)})) {
          for (Index i = 0, count = element_count(box.count); i < count; ++i)
            values[i] = static_cast<Real>(element(first++));
          file.write(name, box, values.data());
        }
      }
    });
  });
}

void write_distributions(Hdf5Writer& file, const Recipe& recipe) {
  const Random gaps(recipe.seed, 2);
  for (const int input : {0, 1}) {
    const Random random(recipe.seed, input), first(recipe.seed, 0);
    const double own_share = input == 0 ? 1 : recipe.apart;
    const auto weight = [&](Index i) {
      const bool is_gap = (recipe.zeros > 0 && gaps.uniform(i) < recipe.zeros) ||
                          (input == 1 && recipe.q_ends_in_zero && i + 1 == recipe.size);
      if (i > 0 && is_gap) return 0.0;
      return own_share == 1 ? random.uniform(i)
                            : own_share * random.uniform(i) + (1 - own_share) * first.uniform(i);
    };
    __extension__ __int128 own = 0;  // in units of 2^-53, so the sum is exact
    const Range range = world().share(recipe.size);
    for (Index i = range.begin; i < range.end; ++i) own += static_cast<Index>(weight(i) * 0x1p53);
    const double sum = static_cast<double>(world().all_merge(own)) * 0x1p-53;
    fill(file, input == 0 ? "p" : "q", {recipe.size}, recipe.precision, [&](Index i) {
      return recipe.normalized ? weight(i) / sum : std::ceil(weight(i) * (999 + 2000 * input));
    });
  }
}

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

void write_strings(Hdf5Writer& file, const Recipe& recipe) {
  for (const std::string kind : {"words", "names", "addresses"}) {
    std::vector<std::string> list;
    Speller s(Random(recipe.seed, kind[0]));
    while (static_cast<Index>(list.size()) < recipe.size) {
      const Index length = kind == "words"   ? s.between(3, 14)
                           : kind == "names" ? s.between(15, 30)
                                             : s.between(40, 100);
      const std::string number = kind == "addresses" ? std::to_string(s.between(1, 9999)) : "";
      list.push_back(kind == "words" ? s.word(length) : s.phrase(number, length, kind == "names" ? " " : ", "));
    }
    file.put_strings(kind, {recipe.size}, list);
  }
}

void write_points(Hdf5Writer& file, const Recipe& recipe) {
  const Random random(recipe.seed);
  fill(file, "points", {recipe.size, 3}, recipe.precision,
       [&](Index i) { return random.uniform(i) * recipe.box; });
  file.put_attribute("Header", "BoxSize", recipe.box);
}

}  // namespace

void generate(const std::string& kind, const Recipe& recipe, const std::string& path, bool replace) {
  const double size = static_cast<double>(recipe.size), real_bytes = recipe.precision == Precision::f32 ? 4 : 8;
  std::optional<PendingFile> pending;
  world().on_root([&] {
    if (kind == "strings") require_memory(250 * size, "this list of strings");
    pending.emplace(path, replace)
        .require_space(size * (kind == "strings"  ? 144
                               : kind == "points" ? 3 * real_bytes
                                                  : 2 * real_bytes));
  });
  const std::string temporary = world().broadcast(pending ? pending->temporary() : "");
  const auto write = [&](bool shared, void (*contents)(Hdf5Writer&, const Recipe&)) {
    Hdf5Writer file(temporary, path, shared);
    contents(file, recipe);
    file.close();
  };
  if (kind == "strings") {
    world().on_root([&] { write(false, write_strings); });
  } else {
    write(world().size() > 1, kind == "points" ? write_points : write_distributions);
  }
  world().barrier();
  world().on_root([&] { pending->commit(); });
}

}  // namespace metrikos::io
