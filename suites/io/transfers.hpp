// One write or read of a list of doubles through HDF5, from opening the file to closing it.
#pragma once

#include <string>

#include "metrikos/core/portable.hpp"

namespace metrikos::suites::of_io {

enum class Layout { contiguous, chunked, compressed };

enum class Access {
  collective,   ///< all ranks open one file through MPI-IO, and transfer together
  independent,  ///< the same, but each transfers by itself
  alone         ///< each rank opens its file by itself, without MPI-IO
};

/// A dataset, and this rank's part of it.
struct Part {
  std::string file;
  Layout layout;
  Index size, chunk;  ///< elements
  Range own;
};

// These are collective, whatever the access, and throw InputError on all ranks. They return the
// seconds that this rank waited for the others outside HDF5.

/// It returns when the data is on the storage.
double write_part(const Part& part, Access access, const double* values);
double read_part(const Part& part, Access access, double* values);

}  // namespace metrikos::suites::of_io
