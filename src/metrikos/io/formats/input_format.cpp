#include "metrikos/io/formats/input_format.hpp"

#include <algorithm>
#include <array>

namespace metrikos::io {

const InputFormat& format_of(const std::string& file, const std::string& selector) {
  // Text has no signature, so it comes last and accepts any file.
  constexpr std::array formats = {&hdf5_format, &text_format};
  return **std::find_if(formats.begin(), formats.end(),
                        [&](const InputFormat* format) { return format->recognises(file, selector); });
}

}  // namespace metrikos::io
