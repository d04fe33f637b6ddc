#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "metrikos/bench/context.hpp"
#include "metrikos/bench/table.hpp"
#include "metrikos/core/isa.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/hdf5_read.hpp"
#include "metrikos/io/layout.hpp"

namespace metrikos::cli {
namespace {

bench::Table contents_of(const std::string& file) {
  if (!io::is_hdf5(file)) {
    const io::Layout layout = io::find_layout(io::read_text(file), file, {}, {});
    bench::Table table{{"Column", "Name"}};
    for (const std::size_t k : layout.columns)
      table.rows.push_back({std::to_string(k + 1), layout.header.empty() ? "" : layout.header[k]});
    return table;
  }
  bench::Table table{{"Dataset", "Shape", "Type"}};
  for (const io::Entry& entry : io::list_datasets(file))
    table.rows.push_back({entry.path, describe(entry.shape), entry.type});
  return table;
}

void print_context() {
  bench::Json context = bench::describe_context();
  for (const Isa isa : available_isas()) context["isas"].push_back(name(isa));
  for (const char* key : {"version", "commit", "compiler", "flags", "kokkos", "mpi", "hdf5", "backend", "cpu",
                          "gpu", "isa", "isas", "hosts", "ranks", "threads", "job_id", "warnings"}) {
    const bench::Json& value = context[key];
    const std::string text = value.is_array()
                                 ? fmt::format("{}", fmt::join(value.get<std::vector<std::string>>(), ", "))
                             : value.is_string() ? value.get<std::string>()
                                                 : bench::dump(value);
    if (world().is_root() && !text.empty()) fmt::print("{:<10}{}\n", key, text);
  }
}

}  // namespace

int info(const std::string& file) {
  if (file.empty()) {
    print_context();
  } else {
    world().on_root([&] { fmt::print("{}", contents_of(io::resolve(file).files[0]).text()); });
  }
  return 0;
}

}  // namespace metrikos::cli
