#include "metrikos/strings/keys.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "metrikos/core/error.hpp"

namespace metrikos::strings {
namespace {

bool is_no_key(String key) { return key.length == 0 || is_missing(key); }

}  // namespace

StringSet combine_keys(std::vector<StringSet> columns) {
  if (columns.size() == 1) return std::move(columns[0]);
  StringSet keys(columns[0].name());
  for (const StringSet& column : columns) {
    if (column.size() == columns[0].size()) continue;
    throw InputError(
        fmt::format("{} has columns of {} and of {} keys", keys.name(), columns[0].size(), column.size()));
  }
  // Control characters, which folding leaves alone. Inside a column's key, either has the escape before it.
  constexpr Letter escape = 0x1b + 1, separator = 0x1f + 1;
  std::vector<Letter> letters;
  for (Index row = 0; row < columns[0].size(); ++row) {
    letters.clear();
    bool is_complete = true;
    for (const StringSet& column : columns) {
      const String key = column.text()[row];
      is_complete &= !is_no_key(key);
      for (int k = 0; k < key.length; ++k) {
        if (key.letters[k] == escape || key.letters[k] == separator) letters.push_back(escape);
        letters.push_back(key.letters[k]);
      }
      letters.push_back(separator);
    }
    is_complete ? keys.add_letters({letters.data(), static_cast<int>(letters.size())}) : keys.add_missing();
  }
  return keys;
}

bool share_a_key(const StringSet& a, const StringSet& b) {
  if (a.size() > b.size()) return share_a_key(b, a);
  const auto bytes_of = [](String key) {
    return std::string_view(reinterpret_cast<const char*>(key.letters), key.length * sizeof(Letter));
  };
  std::unordered_set<std::string_view> known;
  for (Index i = 0; i < a.size(); ++i) {
    if (!is_no_key(a.text()[i])) known.insert(bytes_of(a.text()[i]));
  }
  for (Index j = 0; j < b.size(); ++j) {
    if (known.count(bytes_of(b.text()[j])) > 0) return true;
  }
  return false;
}

}  // namespace metrikos::strings
