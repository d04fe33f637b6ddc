// Reading HDF5 files, MATLAB 7.3 and NetCDF-4 among them.
#pragma once

#include "metrikos/io/array.hpp"

namespace metrikos::io {

/// Starts HDF5, silences its own error printing and registers the LZF filter. A program calls it before it
/// starts MPI: otherwise MPI_Finalize ends HDF5, which crashes on a file that a full disk has made unclosable.
void prepare_hdf5();

/// Checks the file's signature. A file whose name or selector implies HDF5 counts too, so that a damaged one
/// gets an HDF5 error and is not read as text.
bool is_hdf5(const std::string& file, const std::string& selector = "");

/// The other files in which a file keeps data: the targets of its external links, the sources of its virtual
/// datasets, and external storage. Those that are missing are left out.
std::vector<std::string> files_behind(const std::string& file);

std::string hdf5_version();

}  // namespace metrikos::io
