// How an input is named on the command line or in a config.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace metrikos::io {

/// Options for a table that could be read in two ways. Those left empty are inferred from the file.
struct TextOptions {
  std::optional<char> delimiter;  ///< a space stands for any run of blanks
  std::optional<char> decimal;
  std::optional<bool> comments;  ///< whether a row that starts with # is a comment
  bool gaps_are_nan = false;     ///< an empty cell, NaN or a marker such as NA is read as NaN, and is no error
  bool takes_minus_infinity = false;
};

/// `file`, `file:/dataset`, `file:/table:field` or `file:column[,column...]`; the file may be a glob.
struct InputSpec {
  std::vector<std::string> files;
  std::string selector;
  TextOptions text = {};
};

/// Finds the files, in natural order (`snap.2` before `snap.10`). Throws InputError when there is none.
InputSpec resolve(const std::string& text);

std::vector<std::string> split(const std::string& text, char separator);

}  // namespace metrikos::io
