#include <fmt/format.h>

#include "cli/commands.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/formats/input_format.hpp"

namespace metrikos::cli {

int describe_file(const std::string& file) {
  world().on_root([&] {
    const std::string first = io::resolve(file).files[0];
    fmt::print("{}", io::format_of(first).describe(first).text());
  });
  return 0;
}

}  // namespace metrikos::cli
