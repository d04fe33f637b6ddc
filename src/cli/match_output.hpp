// A `value` that is a list of pairs of strings, written as it grows.
#pragma once

#include "cli/output.hpp"
#include "metrikos/io/strings.hpp"
#include "metrikos/strings/matches.hpp"

namespace metrikos::cli {

class MatchOutput {
 public:
  MatchOutput(Output& output, const io::StringList& a, const io::StringList& b, Precision precision,
              bool distances);

  /// The ranks' lists follow each other in order of rank.
  void write(const std::vector<strings::Match>& own);
  void close();

 private:
  void write_json(const std::vector<strings::Match>& matches);
  void write_csv(const std::vector<strings::Match>& matches);
  void write_hdf5(const std::vector<strings::Match>& matches);

  Output& output_;
  const io::StringList &a_, &b_;
  Precision precision_;
  Index count_ = 0;  ///< on rank 0
};

/// String k of the list, or its key, as a cell of a CSV file that reads back as it was read.
std::string csv_string(const io::StringList& list, std::size_t k);
std::string csv_id(const io::StringList& list, std::size_t k);

/// Collective over the ranks that opened the file, of which the first holds the lists. Stores their keys, if
/// they have any, beside an HDF5 `value`.
void put_ids(io::Hdf5Writer& file, const io::StringList& a, const io::StringList& b, const Communicator& ranks);

}  // namespace metrikos::cli
