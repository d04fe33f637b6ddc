#include "metrikos/io/formats/hdf5/listing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "metrikos/io/formats/hdf5/dataset.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {
namespace {

Entry entry_of(std::string path, Shape shape, Handle type) {
  for (const Index extent : unwrap(type)) shape.push_back(extent);
  Entry entry{std::move(path), "other", shape, Entry::Kind::number};
  const std::size_t bits = 8 * H5Tget_size(type);
  switch (H5Tget_class(type)) {
    case H5T_INTEGER:
      entry.type = fmt::format("{}int{}", H5Tget_sign(type) == H5T_SGN_NONE ? "u" : "", bits);
      break;
    case H5T_FLOAT: entry.type = fmt::format("float{}", bits); break;
    case H5T_ENUM: entry.type = "enum"; break;
    case H5T_STRING: return {entry.path, "string", shape, Entry::Kind::string};
    default: entry.kind = Entry::Kind::other;
  }
  return entry;
}

void add_entries(hid_t group, const char* name, std::vector<Entry>& entries) {
  const std::string path = std::string("/") + name;
  const hid_t id = H5Oopen(group, name, H5P_DEFAULT);
  if (id < 0) return entries.push_back({path, failure_reason(), {}, Entry::Kind::unreadable});
  const Handle dataset(id);
  if (H5Iget_type(dataset) != H5I_DATASET) return;
  Handle type(H5Dget_type(dataset));
  for (int k = 0; H5Tget_class(type) == H5T_COMPOUND && k < H5Tget_nmembers(type); ++k) {
    const std::unique_ptr<char, herr_t (*)(void*)> field(H5Tget_member_name(type, k), H5free_memory);
    entries.push_back(
        entry_of(path + ":" + field.get(), shape_of(dataset), Handle(H5Tget_member_type(type, k))));
  }
  if (H5Tget_class(type) != H5T_COMPOUND) entries.push_back(entry_of(path, shape_of(dataset), std::move(type)));
  if (starts_with(text_attribute(dataset, ".", "NAME"), "This is a netCDF dimension but not"))
    entries.back() = {path, "dimension", shape_of(dataset), Entry::Kind::other};
}

bool is_pandas_block(const Entry& entry) {
  const std::string name = entry.path.substr(entry.path.find_last_of("/:") + 1);
  return name == "block0_values" || name == "values_block_0";
}

std::string paths_of(const std::vector<Entry>& entries, const std::string& prefix) {
  constexpr std::size_t most = 30;
  std::vector<std::string> paths;
  for (const Entry& entry : entries) {
    if (starts_with(entry.path, prefix)) paths.push_back(entry.path);
  }
  if (const std::size_t count = paths.size(); count > most) {
    paths.resize(most);
    paths.push_back(fmt::format("and {} more (metrikos info FILE lists them)", count - most));
  }
  const bool from_pandas = std::any_of(entries.begin(), entries.end(), is_pandas_block);
  return fmt::format("{}{}{}", fmt::join(paths, ", "), paths.empty() ? "none" : "",
                     from_pandas
                         ? ". pandas keeps columns in blocks, which are not read by name: save the frame with "
                           "to_csv, or with to_hdf(format='table', data_columns=True)"
                         : "");
}

}  // namespace

std::vector<std::string> link_names(hid_t source, const std::string& file) {
  std::vector<std::string> names;
  const auto note_name = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* found) {
    static_cast<std::vector<std::string>*>(found)->emplace_back(name);
    return herr_t{0};
  };
  check(H5Lvisit(source, H5_INDEX_NAME, H5_ITER_INC, note_name, &names), "cannot list " + file);
  return names;
}

std::vector<Entry> list_datasets(const std::string& file) {
  const Handle source = open_hdf5(file);
  std::vector<Entry> entries;
  for (const std::string& name : link_names(source, file)) add_entries(source, name.c_str(), entries);
  return entries;
}

std::string listing(const std::string& file, const std::string& prefix) {
  return paths_of(list_datasets(file), prefix);
}

std::string only_match(const std::string& file, const std::vector<std::function<bool(const Entry&)>>& tests) {
  const std::vector<Entry> all = list_datasets(file);
  // A link that leads nowhere is passed over, but a dataset that is too new might be the one.
  for (const Entry& entry : all) {
    if (entry.kind == Entry::Kind::unreadable && entry.type.find(newer_format) != std::string::npos)
      throw InputError(fmt::format("cannot open {}:{}: {}", file, entry.path, entry.type));
  }
  for (const auto& fits : tests) {
    std::vector<Entry> fitting;
    std::copy_if(all.begin(), all.end(), std::back_inserter(fitting), fits);
    if (fitting.size() == 1) return fitting[0].path;
    if (fitting.size() > 1)
      throw InputError(fmt::format("{0} has several datasets; name one as {0}:/DATASET from: {1}", file,
                                   paths_of(fitting, "")));
  }
  throw InputError(fmt::format("no dataset of {} fits this metric; it has: {}", file, paths_of(all, "")));
}

}  // namespace metrikos::io
