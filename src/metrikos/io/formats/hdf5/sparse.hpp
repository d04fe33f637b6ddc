// A CSR or CSC matrix in an HDF5 group, as AnnData and 10x Genomics store one.
#pragma once

#include "metrikos/io/sparse.hpp"

namespace metrikos::io {

/// Null unless `path` is a group with the datasets data, indices and indptr.
std::unique_ptr<SparseArray> open_sparse_group(const std::string& file, const std::string& path,
                                               const InputSpec& spec = {});

}  // namespace metrikos::io
