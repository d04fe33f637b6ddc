#include "cli/each.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "metrikos/core/log.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/formats/json.hpp"

namespace metrikos::cli {

void check_partner(const io::InputSpec& first, const io::InputSpec& other, const std::string& what) {
  if (other.files.size() == 1 || other.files.size() == first.files.size()) return;
  throw InputError(fmt::format("with --each, {} must be one file or one for each job, but it matches {} for {}",
                               what, other.files.size(), first.files.size()));
}

io::InputSpec input_of_job(const io::InputSpec& spec, Index job) {
  io::InputSpec own{
      {spec.files[spec.files.size() > 1 ? job : 0]}, spec.selector, spec.text, false, spec.imports, spec.where};
  if (own.where && own.where->list)
    own.where->list = std::make_shared<io::InputSpec>(input_of_job(*own.where->list, job));
  return own;
}

std::vector<double> file_sizes(const std::vector<std::string>& files) {
  std::vector<double> sizes(files.size());
  for (std::size_t k = 0; world().is_root() && k < files.size(); ++k) {
    std::error_code failure;
    const std::uintmax_t bytes = std::filesystem::file_size(files[k], failure);
    if (!failure) sizes[k] = static_cast<double>(bytes);
  }
  world().all_sum(sizes);
  return sizes;
}

std::string file_cell(const std::string& file, Output::Kind kind) {
  return kind == Output::Kind::csv ? csv_text(file) : printable(file);
}

void write_file_names(const std::vector<std::string>& files, Output& output) {
  if (output.kind() == Output::Kind::json)
    output.print(world().is_root() ? "," + io::dump_contents({{"files", io::Json(files)}}) : "");
  world().together([&] {
    if (output.hdf5() != nullptr)
      output.hdf5()->put_strings("files", {static_cast<Index>(files.size())}, files);
  });
}

}  // namespace metrikos::cli
