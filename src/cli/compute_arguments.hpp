#pragma once

#include <map>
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
  std::vector<std::string> where;  ///< one for each input, or none
  bool json = false, force = false, each = false, dry_run = false;
  std::optional<Precision> precision;
  io::TextOptions text;
  std::string checkpoint;
  double checkpoint_every = 60;
  std::map<std::string, std::string> given;  ///< the text of each argument that was given, by its name

  struct Distributions {
    std::optional<double> base, alpha;
    std::optional<Index> axis;
    bool as_given = false, logs = false, pairwise = false, labels = false;
    std::optional<std::string> convention;
    std::string empty, nan = "raise";
  } distributions;

  struct Strings {
    std::optional<Index> top_k, max_edits;
    std::optional<double> min_score, prefix_weight;
    std::string id;
    std::vector<std::string> block;  ///< the columns of the key
    bool fold = false, aligned = false, distance = false, groups = false;
  } strings;

  struct Points {
    std::string edges, bins, box, norm = "l2", rr, los, plot;
    std::vector<std::string> randoms, weights, random_weights, regions;
    /// For each second axis, by its name: the number of its bins, or the text of its edges.
    std::map<std::string, Index> column_bins;
    std::map<std::string, std::string> column_edges;
    Index jackknife = 0;
    bool sky = false;
    std::optional<double> omega_m;
    std::optional<Index> sample;
    std::uint64_t seed = 1;
  } points;
};

}  // namespace metrikos::cli
