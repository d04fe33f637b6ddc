#pragma once

#include <nlohmann/json.hpp>

namespace metrikos::bench {

using Json = nlohmann::ordered_json;

/// File names and environment variables need not be UTF-8.
inline std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace metrikos::bench
