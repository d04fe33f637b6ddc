// JSON, which is always written by the JSON library.
#pragma once

#include <nlohmann/json.hpp>

#include "metrikos/core/portable.hpp"

namespace metrikos::io {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8 are replaced, since file names and environment variables may have them.
std::string dump(const Json& json, int indent = -1);

/// The elements of an array, or the members of an object, without the brackets. A document that is too large to
/// hold is written as a series of these.
std::string dump_contents(const Json& json);

/// JSON has no infinity or NaN, so those become the strings "inf", "-inf" and "nan".
Json json_number(double value);
/// The shortest decimal that reads back as this float: 0.1, not 0.10000000149011612.
Json json_number(float value);
Json json_number(Index value);

template <class T>
Json json_numbers(const T* values, Index count) {
  Json::array_t numbers;
  numbers.reserve(count);
  for (Index i = 0; i < count; ++i) numbers.push_back(json_number(values[i]));
  return numbers;
}

}  // namespace metrikos::io
