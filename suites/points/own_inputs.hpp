// The keys of the points suite that describe the user's own catalogues.
#pragma once

#include <fmt/ranges.h>

#include <filesystem>

#include "points/catalogue.hpp"
#include "points/input_box.hpp"

namespace metrikos::suites {

/// One of the config's inputs, or generated points.
struct PointData {
  PointSource points;
  std::optional<points::Sides> box;             ///< of one tile
  std::string name;                             ///< with which its workloads' names begin
  std::map<std::string, std::string> settings;  ///< its own values of the config's keys
  std::optional<PointSource> randoms = {};
};

inline std::string box_text(const bench::Settings& settings) {
  return fmt::format("{}", fmt::join(settings.texts("box"), ","));
}

inline bool has_own_weights(const bench::Settings& settings) {
  return !settings.texts("weights").empty() || !settings.texts("random_weights").empty();
}

inline Index tiles_of(const bench::Settings& settings) {
  constexpr Index most_tiles = 10'000'000;
  const Index tiles = settings.counts("tiles").at(0);
  if (tiles > most_tiles) throw InputError(fmt::format("points.tiles is at most {}", most_tiles));
  return tiles;
}

/// Throws InputError for keys that do not go together. It opens no file.
inline void check_own_inputs(const bench::Settings& settings) {
  for (const auto& [key, of] :
       {std::pair("weights", "inputs"), {"randoms", "inputs"}, {"random_weights", "randoms"}}) {
    const std::size_t given = settings.texts(key).size(), wanted = settings.texts(of).size();
    if (given > 0 && given != wanted)
      throw InputError(
          fmt::format("points.{} needs one entry for each of points.{}: {}, not {}", key, of, wanted, given));
  }
  if (tiles_of(settings) == 1) return;
  if (settings.texts("inputs").empty())
    throw InputError("points.tiles repeats points.inputs; for more generated points, raise points.sizes");
  const std::string box = box_text(settings);
  if (box != "auto" && !given_box(box, "points.box")) {
    throw InputError(
        "points in an open space cannot be tiled for weak scaling; give their periodic box as points.box, or "
        "\"auto\" if the file states it");
  }
}

/// The stem of its file or, if another input has that too, all of it.
inline std::string name_among(const std::string& input, const std::vector<std::string>& inputs) {
  const auto stem = [](const std::string& own) { return std::filesystem::path(io::split(own, ':')[0]).stem(); };
  const auto has_same_name = [&](const std::string& other) { return stem(other) == stem(input); };
  return std::count_if(inputs.begin(), inputs.end(), has_same_name) == 1 ? stem(input).string() : input;
}

/// Collective. Input k, with its weights and randoms.
inline PointData own_input(const bench::Settings& settings, std::size_t k) {
  const std::vector<std::string> inputs = settings.texts("inputs");
  PointData data = {{}, {}, name_among(inputs[k], inputs) + ", ", {}};
  const auto resolved = [&](const std::string& key) -> std::optional<io::InputSpec> {
    if (settings.texts(key).empty()) return std::nullopt;
    return io::resolve_input(data.settings[key] = settings.texts(key).at(k));
  };
  const std::string box = box_text(settings);
  const Index tiles = tiles_of(settings);
  data.points.file = resolved("inputs");
  data.points.weights = resolved("weights");
  data.points.seeds_weights = !has_own_weights(settings);
  data.box = input_box(data.points.file.value(), box, "points.box", tiles > 1);
  if (box == "auto") data.settings["box"] = fmt::format("{}", fmt::join(data.box.value(), ", "));
  if (tiles > 1) data.points.tiling.emplace(data.box.value(), tiles);
  if (const std::optional<io::InputSpec> randoms = resolved("randoms")) {
    PointSource& source = data.randoms.emplace(data.points);
    source.file = randoms;
    source.weights = resolved("random_weights");
  }
  return data;
}

}  // namespace metrikos::suites
