#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/bench/suite.hpp"
#include "metrikos/core/error.hpp"
#include "metrikos/io/formats/json.hpp"

namespace metrikos::bench {

/// Implements the members of Settings from a resolved config. `Base` is Settings or Harness.
template <class Base>
class Configured : public Base {
 public:
  explicit Configured(io::Json config, std::string suite = "")
      : config_(std::move(config)), suite_(std::move(suite)) {}

  std::vector<std::string> texts(const std::string& key) const override {
    std::vector<std::string> words;
    for (const io::Json& value : list(key))
      words.push_back(value.is_number() ? fmt::format("{}", value.get<double>()) : value.get<std::string>());
    return words;
  }

  std::vector<double> numbers(const std::string& key) const override {
    Values values;
    for (const io::Json& value : list(key))
      values.push_back(value.is_boolean() ? static_cast<double>(value == true) : value.get<double>());
    return values;
  }

  bool wants(const std::string& variant) const override {
    const io::Json variants = list("variants");
    return std::find(variants.begin(), variants.end(), variant) != variants.end();
  }

  std::uint64_t seed() const override { return config_["seed"]; }
  bool generates_in_memory() const override { return config_["generate_in"] == "memory"; }

 protected:
  io::Json config_;
  std::string suite_;  ///< whose table is read

 private:
  io::Json list(const std::string& key) const {
    if (!config_.at(suite_).contains(key))
      throw InputError(fmt::format("the suite {} reads the key '{}', which its defaults lack", suite_, key));
    const io::Json& value = config_[suite_][key];
    return value.is_array() ? value : io::Json::array({value});
  }
};

}  // namespace metrikos::bench
