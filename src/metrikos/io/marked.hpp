// Numbers that --missing names, in any format.
#pragma once

#include "metrikos/io/array.hpp"

namespace metrikos::io {

/// A surveyed array in which the markers that are numbers are gaps. With no such marker it is `array` itself.
std::unique_ptr<Array> with_marked_gaps(std::unique_ptr<Array> array, const TextOptions& options);

}  // namespace metrikos::io
