#include "metrikos/bench/config.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "metrikos/bench/configured.hpp"
#include "metrikos/core/isa.hpp"
#include "metrikos/io/formats/toml.hpp"
#include "metrikos/io/spec.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::bench {

using io::Json;

namespace {

/// The keys outside any suite's table, as TOML.
std::string general_defaults() {
  const bool any_marked =
      std::any_of(suites().begin(), suites().end(), [](const Suite& s) { return s.is_default; });
  Json chosen = Json::array();
  for (const Suite& suite : suites()) {
    if (suite.is_default || !any_marked) chosen.push_back(suite.name);
  }
  return "suites = " + io::dump(chosen) + R"(
repetitions = 7    # the fewest rounds; if it is set and max_time is not, exactly this many
min_time = 0.05    # seconds for which a case is repeated in a round
iterations = 0     # calls in a round, in place of min_time
steady = 0.03      # a case is steady when its 95% intervals lie within this fraction of the median
max_time = 4       # until then it gets more rounds, for up to this many seconds
duration = 0       # a soak test: seconds for the whole run, or a text such as "30m" or "8h"
seed = 1
isa = "best"       # or avx512, avx2, neon, scalar, simt
generate_in = "file"  # generated inputs go through HDF5, whose reading is timed; or memory
)";
}

/// A suite's name is a key of the config, and part of the names of cases and folders.
void require_usable_name(const std::string& name, const Json& taken) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (name.empty() || !std::all_of(name.begin(), name.end(), is_plain))
    throw InputError(fmt::format("a suite's name has letters, digits, _ and -, unlike '{}'", name));
  if (taken.contains(name))
    throw InputError(fmt::format("a suite cannot be named '{}': another suite or a general key is", name));
}

std::vector<std::string> keys_of(const Json& table) {
  std::vector<std::string> keys;
  for (const auto& item : table.items()) keys.push_back(item.key());
  return keys;
}

/// A list that is empty by default holds strings. A key that is "none" by default also takes numbers.
bool same_kind(const Json& model, const Json& value) {
  if (model == "none" && (value.is_number() || same_kind(Json::array({0}), value))) return true;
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
      throw InputError(fmt::format("{}{} is {}, but must be like {}", prefix, key, io::dump(given),
                                   io::dump(defaults[key])));
    }
    if (value.is_object()) {
      override_with(config[key], defaults[key], value, prefix + key + ".");
    } else {
      config[key] = value;
    }
  }
}

/// Commas also separate the columns of one input, as in cat.csv:x,y,z. So one starts a new input only before
/// FILE:, or after an input with no colon.
std::vector<std::string> split_inputs(const std::string& text) {
  const auto has_colon = [](const std::string& word) { return word.find(':') != std::string::npos; };
  std::vector<std::string> inputs;
  for (const std::string& word : io::split(text, ',')) {
    if (inputs.empty() || has_colon(word) || !has_colon(inputs.back())) {
      inputs.push_back(word);
    } else {
      inputs.back() += "," + word;
    }
  }
  return inputs;
}

/// The value is TOML or, since a shell removes quotes, bare words or numbers between commas.
Json from_assignment(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) throw InputError(fmt::format("--set takes KEY=VALUE, not '{}'", assignment));
  const std::vector<std::string> path = io::split(assignment.substr(0, equals), '.');
  std::string text = assignment.substr(equals + 1);
  Json value = Json::array();
  try {
    value = io::parse_toml("value = " + text, "")["value"];
  } catch (const InputError&) {
    if (text.size() > 1 && text.front() == '[' && text.back() == ']') text = text.substr(1, text.size() - 2);
    const bool names_inputs = path.back() == "inputs" || path.back() == "randoms";
    for (const std::string& word : names_inputs ? split_inputs(text) : io::split(text, ',')) {
      const std::optional<double> number = io::parse_number(io::trim(word));
      value.push_back(number ? Json(*number) : Json(io::trim(word)));
    }
    if (value.size() == 1) value = Json(value[0]);
  }
  for (auto key = path.rbegin(); key != path.rend(); ++key) value = Json::object({{*key, value}});
  return value;
}

double seconds_of(const std::string& duration) {
  const std::size_t unit =
      duration.empty() ? std::string::npos : std::string_view("smhd").find(duration.back());
  const std::optional<double> number =
      io::parse_number(duration.substr(0, duration.size() - (unit < 4 ? 1 : 0)));
  if (!number) throw InputError(fmt::format("a duration is like 90, 90s, 30m, 8h or 2d, not '{}'", duration));
  return *number * std::array{1, 60, 3600, 86400}[unit < 4 ? unit : 0];
}

void require_schedule(const Json& config) {
  const auto require = [&](const char* key, double least, double most, bool whole) {
    const double value = config[key];
    if (!(value >= least && value <= most) || (whole && value != std::floor(value)))
      throw InputError(
          fmt::format("{} must be a {}number from {} to {}", key, whole ? "whole " : "", least, most));
  };
  require("iterations", 0, 1e9, true);
  require("steady", 0, 1, false);
  require("max_time", 0, 86400, false);
  require("duration", 0, 30 * 86400, false);
  if (config["iterations"] > 0 && config["duration"] > 0)
    throw InputError("a soak test chooses the length of its rounds; give duration or iterations, not both");
}

void require_among(const Json& chosen, const std::vector<std::string>& choices, const std::string& what) {
  for (const Json& name : chosen) {
    if (std::find(choices.begin(), choices.end(), name.get<std::string>()) == choices.end()) {
      throw InputError(
          fmt::format("there is no {} {}; choose from {}", what, io::dump(name), fmt::join(choices, ", ")));
    }
  }
}

}  // namespace

std::string default_config() {
  std::string text = general_defaults();
  for (const Suite& suite : suites()) {
    text += fmt::format("\n[{}]  # {}\n{}", suite.name, suite.about, suite.defaults);
    if (text.back() != '\n') text += '\n';
    if (!io::parse_toml(suite.defaults, suite.name).contains("variants"))
      text += fmt::format("variants = [\"{}\"]\n", fmt::join(suite.variants, "\", \""));
  }
  return text;
}

Json resolve_config(const std::string& file, const std::vector<std::string>& assignments) {
  if (suites().empty()) throw InputError("this program has no suite; a static bench::Registration adds one");
  Json defaults = io::parse_toml(general_defaults(), "defaults");
  std::vector<std::string> names;
  for (const Suite& suite : suites()) {
    require_usable_name(suite.name, defaults);
    defaults[suite.name] = io::parse_toml(suite.defaults, suite.name);
    defaults[suite.name].emplace("variants", suite.variants);
    names.push_back(suite.name);
  }
  Json config = defaults;
  std::vector<Json> changes;
  if (!file.empty()) changes.push_back(io::parse_toml(io::read_text(file), file));
  for (const std::string& assignment : assignments) changes.push_back(from_assignment(assignment));
  for (Json& change : changes) {
    if (change.contains("duration") && change["duration"].is_string())
      change["duration"] = seconds_of(change["duration"]);
    override_with(config, defaults, change, "");
  }
  const auto is_given = [&](const char* key) {
    return std::any_of(changes.begin(), changes.end(),
                       [&](const Json& change) { return change.contains(key); });
  };
  if (is_given("repetitions") && !is_given("max_time")) config["max_time"] = 0;
  const Json chosen = config["suites"];
  require_among(chosen, names, "suite");
  for (const Suite& suite : suites()) {
    require_among(config[suite.name]["variants"], suite.variants, suite.name + " variant");
    if (std::find(chosen.begin(), chosen.end(), suite.name) == chosen.end()) config.erase(suite.name);
  }
  std::vector<std::string> isas = {"best"};  // those of any machine, since a job may run on another
  isas.insert(isas.end(), isa_words.begin(), isa_words.end());
  require_among(config["isa"], isas, "instruction set");
  require_among(config["generate_in"], {"file", "memory"}, "generate_in value");
  if (!(config["repetitions"] >= 1 && config["repetitions"] <= 1000 && config["min_time"] > 0 &&
        config["min_time"] <= 600)) {
    throw InputError("repetitions must be from 1 to 1000, and min_time above 0 and at most 600");
  }
  require_schedule(config);
  return config;
}

Json check_suites(const Json& config) {
  constexpr double program_bytes = 60e6;  // the code, Kokkos, and MPI's buffers
  Json all = Json::object();
  for (const Suite& suite : suites()) {
    if (!config.contains(suite.name)) continue;
    const std::optional<Needs> needs =
        suite.check ? suite.check(Configured<Settings>(config, suite.name)) : std::nullopt;
    all[suite.name] = !needs ? Json()
                             : Json{{"split_memory", needs->split_memory},
                                    {"rank_memory", needs->rank_memory + program_bytes},
                                    {"root_memory", needs->root_memory},
                                    {"device_memory", needs->device_memory},
                                    {"disk", needs->disk},
                                    {"written", needs->written}};
  }
  return all;
}

std::string describe_needs(const Json& needs) {
  std::string text;
  for (const auto& [suite, own] : needs.items()) {
    if (own.is_null()) {
      text += suite + ": its memory and disk are not known\n";
      continue;
    }
    const double memory =
        own["split_memory"].get<double>() + own["rank_memory"].get<double>() + own["root_memory"].get<double>();
    text += fmt::format("{}: about {:.2f} GB of memory on one rank, and {:.2f} GB written\n", suite,
                        memory / 1e9, own["written"].get<double>() / 1e9);
  }
  return text;
}

}  // namespace metrikos::bench
