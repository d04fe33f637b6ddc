// `--each`: every file that the first input matches is a job of its own.
#pragma once

#include "cli/output.hpp"

namespace metrikos::cli {

/// Throws InputError unless `other` is one file for all jobs, or has one for each. `what` names it.
void check_partner(const io::InputSpec& first, const io::InputSpec& other, const std::string& what);

/// What a job reads of the first input, or of such a partner.
io::InputSpec input_of_job(const io::InputSpec& spec, Index job);

/// Collective. In bytes.
std::vector<double> file_sizes(const std::vector<std::string>& files);

/// A file's name as a cell of text or CSV output.
std::string file_cell(const std::string& file, Output::Kind kind);

/// Collective. Adds `files` to JSON, or to the HDF5 file that is open.
void write_file_names(const std::vector<std::string>& files, Output& output);

}  // namespace metrikos::cli
