#include "metrikos/bench/config.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "metrikos/bench/suite.hpp"
#include "metrikos/io/spec.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::bench {

const char* const general_defaults = R"(suites = ["distributions"]
repetitions = 7    # rounds, in each of which every case of a workload is timed
min_time = 0.05    # seconds for which a case is repeated in a round
seed = 1
isa = "best"       # or avx512, avx2, neon, scalar, simt
)";

namespace {

Json from_toml(const std::string& text, const std::string& source) {
  try {
    std::ostringstream json;
    json << toml::json_formatter(toml::parse(text));
    return Json::parse(json.str());
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}, line {}: {}", source, error.source().begin.line, error.description()));
  }
}

std::vector<std::string> keys_of(const Json& table) {
  std::vector<std::string> keys;
  for (const auto& item : table.items()) keys.push_back(item.key());
  return keys;
}

/// A list that is empty by default holds strings.
bool same_kind(const Json& model, const Json& value) {
  if (!model.is_array()) return model.is_number() ? value.is_number() : model.type() == value.type();
  const Json element = model.empty() ? Json("") : model[0];
  return value.is_array() && (model.empty() || !value.empty()) &&
         std::all_of(value.begin(), value.end(), [&](const Json& each) { return same_kind(element, each); });
}

void override_with(Json& config, const Json& defaults, const Json& changes, const std::string& prefix) {
  for (const auto& [key, given] : changes.items()) {
    if (!defaults.contains(key)) {
      throw InputError(fmt::format("unknown key '{}{}'; the keys there are {}", prefix, key,
                                   fmt::join(keys_of(defaults), ", ")));
    }
    const Json value = defaults[key].is_array() && !given.is_array() ? Json::array({given}) : given;
    if (!same_kind(defaults[key], value)) {
      throw InputError(
          fmt::format("{}{} is {}, but must be like {}", prefix, key, dump(given), dump(defaults[key])));
    }
    if (value.is_object()) {
      override_with(config[key], defaults[key], value, prefix + key + ".");
    } else {
      config[key] = value;
    }
  }
}

/// A value is TOML, or words or numbers between commas, which is what is left after a shell.
Json from_assignment(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) throw InputError(fmt::format("--set takes KEY=VALUE, not '{}'", assignment));
  std::string text = assignment.substr(equals + 1);
  Json value = Json::array();
  try {
    value = from_toml("value = " + text, "")["value"];
  } catch (const InputError&) {
    if (text.size() > 1 && text.front() == '[' && text.back() == ']') text = text.substr(1, text.size() - 2);
    for (const std::string& word : io::split(text, ',')) {
      const std::optional<double> number = io::parse_number(io::trim(word));
      value.push_back(number ? Json(*number) : Json(io::trim(word)));
    }
    if (value.size() == 1) value = Json(value[0]);
  }
  const std::vector<std::string> path = io::split(assignment.substr(0, equals), '.');
  for (auto key = path.rbegin(); key != path.rend(); ++key) value = Json::object({{*key, value}});
  return value;
}

void require_among(const Json& chosen, const std::vector<std::string>& choices, const std::string& what) {
  for (const Json& name : chosen) {
    if (std::find(choices.begin(), choices.end(), name.get<std::string>()) == choices.end()) {
      throw InputError(
          fmt::format("there is no {} {}; choose from {}", what, dump(name), fmt::join(choices, ", ")));
    }
  }
}

}  // namespace

Json resolve_config(const std::string& file, const std::vector<std::string>& assignments) {
  Json defaults = from_toml(general_defaults, "defaults");
  std::vector<std::string> names;
  for (const Suite& suite : suites()) {
    defaults[suite.name] = from_toml(suite.defaults, suite.name);
    defaults[suite.name].emplace("variants", suite.variants);
    names.push_back(suite.name);
  }
  Json config = defaults;
  if (!file.empty()) override_with(config, defaults, from_toml(io::read_text(file), file), "");
  for (const std::string& assignment : assignments)
    override_with(config, defaults, from_assignment(assignment), "");
  const Json chosen = config["suites"];
  require_among(chosen, names, "suite");
  for (const Suite& suite : suites()) {
    require_among(config[suite.name]["variants"], suite.variants, suite.name + " variant");
    if (std::find(chosen.begin(), chosen.end(), suite.name) == chosen.end()) config.erase(suite.name);
  }
  if (!(config["repetitions"] >= 1 && config["repetitions"] <= 1000 && config["min_time"] > 0 &&
        config["min_time"] <= 600)) {
    throw InputError("repetitions must be from 1 to 1000, and min_time above 0 and at most 600");
  }
  return config;
}

}  // namespace metrikos::bench
