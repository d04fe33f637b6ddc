#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metrikos/core/portable.hpp"
#include "metrikos/core/precision.hpp"
#include "metrikos/io/spec.hpp"

namespace metrikos::cli {

struct ComputeArguments {
  std::string metric, out, isa;
  std::vector<std::string> inputs;
  bool json = false, force = false;
  std::optional<Precision> precision;
  io::TextOptions text;

  struct Distributions {
    std::optional<double> base, alpha;
    std::optional<Index> axis;
    bool as_given = false, logs = false, pairwise = false;
    std::string convention, empty, nan = "raise";
  } distributions;

  struct Strings {
    std::optional<Index> top_k;
    std::optional<double> min_score, prefix_weight;
    std::string id, block;
    bool fold = false, aligned = false;
  } strings;

  struct Points {
    std::string edges, bins, box, norm = "l2", randoms, random_weights, pi_edges, los, plot;
    std::vector<std::string> weights, regions;
    Index mu_bins = 0, jackknife = 0;
    bool sky = false;
    std::optional<Index> sample;
    std::uint64_t seed = 1;
  } points;
};

}  // namespace metrikos::cli
