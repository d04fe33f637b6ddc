// Strings, and their keys, from an HDF5 file.
#pragma once

#include "metrikos/io/formats/hdf5/dataset.hpp"
#include "metrikos/io/strings.hpp"

namespace metrikos::io {

/// A dataset's strings, or its numbers written out. A number that is missing gives an empty string.
std::vector<std::string> texts_of(Dataset keys, InputSpec spec);

/// A flat range of a dataset's strings, or of its integers with all their digits.
std::vector<std::string> cell_texts(Dataset& dataset, Range cells);

StringList read_hdf5_list(const std::string& file, const InputSpec& spec, const std::string& id);

}  // namespace metrikos::io
