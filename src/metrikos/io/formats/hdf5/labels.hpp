// Labels from an HDF5 file.
#pragma once

#include "metrikos/io/formats/hdf5/dataset.hpp"

namespace metrikos::io {

/// A dataset of strings, numbers or an enumeration, as numbers in `spec.text.labels`. labels_of_texts()
/// explains `has_nulls`.
std::unique_ptr<Array> dataset_labels(Dataset dataset, InputSpec spec, bool has_nulls = false);

/// The same for what the selector names, which may also be a categorical column of AnnData.
std::unique_ptr<Array> hdf5_labels(const std::string& file, const std::string& selector, const InputSpec& spec);

}  // namespace metrikos::io
