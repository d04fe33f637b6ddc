// How an input is named on the command line or in a config.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "metrikos/core/portable.hpp"
#include "metrikos/io/missing.hpp"

namespace metrikos::io {

class LabelSet;
class RowSet;

/// Options for a table that could be read in two ways. Those left empty are inferred from the file.
struct TextOptions {
  std::optional<char> delimiter;  ///< a space stands for any run of blanks
  std::optional<char> decimal;
  std::optional<bool> comments;  ///< whether a row that starts with # is a comment
  std::optional<bool> header;    ///< whether the table's first row names its columns
  std::optional<bool> quotes;    ///< whether a cell that starts with a quote runs to the closing one
  Index skip = 0;                ///< lines at the top that are left out
  bool gaps_are_nan = false;     ///< a value that any format marks as missing is read as NaN, and is no error
  bool takes_minus_infinity = false;
  std::string expanded = {};  ///< the path of a decompressed copy of the gzip'd file, if there is one
  MissingMarkers missing = {};
  /// Shares tasks among the caller's threads. Without it, text is parsed on one.
  void (*for_each)(Index tasks, const std::function<void(Index)>& body) = nullptr;
  /// With it, one column of any type is read, as the numbers that this set gives its cells. A gap is NaN.
  std::shared_ptr<LabelSet> labels = {};
  std::optional<bool> empty_rows_are_gaps = {};  ///< by default, only where gaps are NaN among numbers alone
  std::shared_ptr<const RowSet> kept = {};       ///< with it, only these rows are searched for totals
};

class Imports;

struct InputSpec;

/// Keeps the rows that have one of the values in the column.
struct Where {
  std::string column;
  std::vector<std::string> values;
  std::shared_ptr<const InputSpec> list = {};  ///< the column, if it is an input of its own
  std::shared_ptr<LabelSet> labels = {};       ///< of the column, while the input is open
};

/// `file`, `file:/dataset`, `file:/table:field` or `file:column[,column...]`; the file may be a glob.
struct InputSpec {
  std::vector<std::string> files;
  std::string selector;
  TextOptions text = {};
  bool is_pattern = false;
  std::shared_ptr<const Imports> imports = {};  ///< the files' HDF5 copies, if Python reads their format
  std::optional<Where> where = {};
  std::optional<std::string> beside = {};  ///< the selector is a column of the table that this selector reads
};

/// Finds the files, in natural order (`snap.2` before `snap.10`). Throws InputError when there is none.
InputSpec resolve(const std::string& text);

std::vector<std::string> split(const std::string& text, char separator);

inline std::vector<std::string> files_of(const std::vector<InputSpec>& inputs) {
  std::vector<std::string> files;
  const auto add = [&](const InputSpec& input) {
    files.insert(files.end(), input.files.begin(), input.files.end());
  };
  for (const InputSpec& input : inputs) {
    add(input);
    if (input.where && input.where->list) add(*input.where->list);
  }
  return files;
}

}  // namespace metrikos::io
