#include <fmt/format.h>

#include "cli/commands.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/imports.hpp"

namespace metrikos::cli {

int describe_file(const std::string& file) {
  world().on_root([&] { fmt::print("{}", io::describe_input(io::resolve(file)).text()); });
  return 0;
}

int import_file(const ImportArguments& arguments) {
  world().on_root([&] {
    io::InputSpec input = io::resolve(arguments.input);
    input.text = arguments.text;
    io::import_for_keeps(input, arguments.out, arguments.force);
  });
  return 0;
}

}  // namespace metrikos::cli
