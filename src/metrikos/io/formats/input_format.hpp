// The formats that inputs are read from. A new one is a file in this folder and a row in input_format.cpp.
#pragma once

#include <string_view>

#include "metrikos/core/display_table.hpp"
#include "metrikos/io/array.hpp"
#include "metrikos/io/frames.hpp"
#include "metrikos/io/strings.hpp"

namespace metrikos::io {

struct InputFormat {
  bool is_text;
  /// `head` is the start of the file, after gzip; it is empty for a pipe.
  bool (*recognises)(const std::string& file, const std::string& selector, std::string_view head);
  /// `file` is one of the spec's files. open_array() explains `columns`. The array has yet to be surveyed.
  std::unique_ptr<Array> (*open_array)(const std::string& file, const InputSpec& spec, int columns);
  /// The strings of one file and, unless `id` is empty, their keys. The list has no name yet.
  /// Null for a format without strings.
  StringList (*read_strings)(const std::string& file, const InputSpec& spec, const std::string& id);
  /// What `metrikos info FILE` shows.
  DisplayTable (*describe)(const std::string& file);
  /// It is null, or returns null, unless the input is a trajectory.
  std::unique_ptr<Frames> (*open_frames)(const std::string& file, const InputSpec& spec) = nullptr;
};

extern const InputFormat hdf5_format, npy_format, fits_format, lammps_format, xyz_format, text_format;
extern const InputFormat imported_format, stored_table_format;

/// Those that Python's libraries read.
constexpr std::string_view imported_formats =
    "Parquet, Feather, Excel, Matrix Market, .npz, DCD, XTC, TRR, GRO and PDB";

/// For the message about a file that is in none of them.
constexpr std::string_view known_formats =
    "Metrikos reads HDF5 (with NetCDF-4, MATLAB 7.3, AnnData and H5MD), NumPy's .npy and .npz, FITS tables, "
    "Parquet, Feather, Excel, Matrix Market, DCD, XTC, TRR, GRO, PDB, and UTF-8 text, gzip'd or not: tables, "
    "lists, "
    "LAMMPS dumps and XYZ files";

const InputFormat& format_of(const std::string& file, const std::string& selector = "");

/// Collective. Opens and surveys one of the spec's files.
std::unique_ptr<Array> open_file(const std::string& file, const InputSpec& spec, int columns,
                                 const Communicator& ranks);

/// What `metrikos info` shows of a table with these names, some of which may be empty.
DisplayTable column_table(const std::vector<std::string>& header);

/// `file`, or `file:selector`.
inline std::string input_name(const std::string& file, const std::string& selector) {
  return selector.empty() ? file : file + ":" + selector;
}

}  // namespace metrikos::io
