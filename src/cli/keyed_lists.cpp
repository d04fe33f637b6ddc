#include "cli/keyed_lists.hpp"

#include <fmt/format.h>

#include "metrikos/io/inputs.hpp"
#include "metrikos/io/keys.hpp"
#include "metrikos/strings/fold.hpp"
#include "metrikos/strings/keys.hpp"

namespace metrikos::cli {
namespace {

/// Of `COLUMN[,COLUMN]`, the one for input k.
std::string column_for(const std::string& option, const std::string& columns, std::size_t k,
                       const InputSpecs& inputs) {
  if (columns.empty()) return "";
  const std::vector<std::string> names = io::split(columns, ',');
  if (std::count(names.begin(), names.end(), "") > 0)
    throw InputError(fmt::format("{} {} leaves a column's name empty", option, columns));
  if (names.size() > inputs.size()) {
    throw InputError(option + " names more columns than there are inputs; " +
                     (option == "--id" ? "it takes one of each" : "for a key of several columns, repeat it"));
  }
  return names[lesser(k, names.size() - 1)];
}

/// A marker may be a real key, as NA is Namibia's.
void note_marked_keys(const io::StringList& list, const std::string& file, const std::string& column) {
  std::string first;
  Index count = 0;
  for (std::size_t k = 0; k < list.ids.size(); ++k) {
    if (list.id_is_missing[k] && list.ids[k].find_first_not_of(' ') != std::string::npos && count++ == 0)
      first = list.ids[k];
  }
  if (count > 0)
    distributed::note(fmt::format("{}, column {}: {}", file, column, io::marker_note(first, count, "key")));
}

bool has_column(const io::InputSpec& input, const std::string& column) {
  try {
    io::read_strings(input, column);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

io::StringList read_keyed_list(const ComputeArguments::Strings& options, const InputSpecs& inputs,
                               std::size_t k, std::optional<strings::StringSet>& keys) {
  const std::string id = column_for("--id", options.id, k, inputs);
  std::optional<io::StringList> list;
  if (!id.empty() || options.block.empty()) list = io::read_string_input_on_root(inputs[k], id);
  std::vector<strings::StringSet> columns;
  for (const std::string& names : options.block) {
    const std::string column = column_for("--block", names, k, inputs);
    io::StringList keyed = io::read_string_input_on_root(inputs[k], column);
    if (!inputs[k].text.missing.is_given()) note_marked_keys(keyed, inputs[k].files[0], column);
    world().together([&] { columns.push_back(io::block_keys(keyed)); });
    keyed.ids = std::vector<std::string>();
    if (!list) list = std::move(keyed);
  }
  if (!columns.empty()) world().together([&] { keys = strings::combine_keys(std::move(columns)); });
  return std::move(list).value();
}

void check_shared_keys(const std::vector<std::string>& block, const InputSpecs& inputs,
                       const strings::Operands& sets) {
  if (!sets.a_keys || !sets.b_keys) return;
  const bool is_shared = strings::share_a_key(*sets.a_keys, *sets.b_keys);
  for (const std::string& names : block) {
    const std::string a = column_for("--block", names, 0, inputs), b = column_for("--block", names, 1, inputs);
    const bool are_numbers = names.find_first_not_of("0123456789,") == std::string::npos;
    if (are_numbers || strings::folded(a) == strings::folded(b) || !has_column(inputs[0], b) ||
        !has_column(inputs[1], a))
      continue;
    const std::string reading = fmt::format(
        "--block {0},{1} compares {0} of the first input with {1} of the second; for one key of both columns, "
        "give --block {0} --block {1}",
        a, b);
    if (!is_shared) throw InputError("the inputs share no key: " + reading);
    distributed::note(reading);
  }
  if (!is_shared)
    distributed::note(
        fmt::format("{} and {} share no key, so nothing can match", sets.a.name(), sets.second().name()));
}

}  // namespace metrikos::cli
