#include "metrikos/io/formats/toml.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <sstream>

#include "metrikos/core/error.hpp"

namespace metrikos::io {

Json parse_toml(const std::string& text, const std::string& source) {
  try {
    std::ostringstream json;
    json << toml::json_formatter(toml::parse(text));
    return Json::parse(json.str());
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}, line {}: {}", source, error.source().begin.line, error.description()));
  }
}

}  // namespace metrikos::io
