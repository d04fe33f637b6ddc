// Inputs in formats that a Python library reads, which `metrikos.importers` converts to HDF5.
#pragma once

#include <map>
#include <string_view>

#include "metrikos/core/display_table.hpp"
#include "metrikos/distributed/communicator.hpp"
#include "metrikos/io/spec.hpp"
#include "metrikos/os/process.hpp"

namespace metrikos::io {

/// The name by which Python knows the file's format; empty if the program reads the file itself. `head` is the
/// start of the file, after gzip.
std::string_view importer_of(const std::string& file, std::string_view head);
std::string_view importer_of(const std::string& file);

/// Temporary HDF5 copies of a spec's files. They are removed with this object, or by a signal.
class Imports {
 public:
  enum class Purpose { read, describe };

  /// Collective. Rank 0 converts the selected columns and `keys`, and prints the notes. It sends the copies to
  /// each node that cannot see its TMPDIR. To `describe` needs only names and shapes.
  Imports(const InputSpec& spec, const std::vector<std::string>& keys, const Communicator& ranks,
          Purpose purpose = Purpose::read);

  std::string copy_of(const std::string& file) const;

 private:
  void send_to_others(const Communicator& ranks, int group_of_rank);

  std::map<std::string, std::string> names_;  ///< of each file's copy
  std::string folder_;                        ///< where this rank finds the copies
  std::optional<os::TemporaryFolder> owned_;
  std::optional<os::RemovedOnSignal> unfinished_;
};

/// What `metrikos info` shows of an input. Not collective.
DisplayTable describe_input(InputSpec spec);

/// `metrikos import`: converts the input into a file that the user keeps. Not collective.
void import_for_keeps(const InputSpec& spec, const std::string& out, bool replace);

}  // namespace metrikos::io
