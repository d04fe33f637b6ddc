// Seeded inputs, as HDF5 files or as arrays that need none. All ranks call these together; the contents do not
// depend on how many there are.
#pragma once

#include <string>

#include "metrikos/io/array.hpp"
#include "metrikos/synthetic/recipes.hpp"

namespace metrikos::synthetic {

/// `kind` is one of:
///   distributions  /p and /q, drawn uniformly
///   strings        /words of 3 to 14 letters, /names of 15 to 30, /addresses of 40 to 100
///   points         /points, N x 3, with BoxSize in /Header
void generate(const std::string& kind, const Recipe& recipe, const std::string& path, bool replace = true);

/// The elements that generate() would write to /p (input 0) or /q (input 1), made as they are read.
std::unique_ptr<io::Array> seeded_distribution(const Recipe& recipe, int input);
/// The same for /points.
std::unique_ptr<io::Array> seeded_points(const Recipe& recipe);

}  // namespace metrikos::synthetic
