// --where: keeps the rows of an input that have one of some values in a column.
#pragma once

#include "metrikos/io/frames.hpp"
#include "metrikos/io/strings.hpp"

namespace metrikos::io {

/// Collective. resolve_input(), for the rows that `where` keeps. That is `all` or COLUMN=VALUE[,VALUE], and the
/// column is one of the input's, or an input of its own if it names a file.
InputSpec resolve_where(const std::string& text, const std::string& where, const TextOptions& options,
                        std::vector<std::string> keys);

/// The spec of a list that has a row for each of those of `input`, such as its weights. If only some of them
/// are kept, the others may have gaps.
InputSpec beside_rows_of(const InputSpec& input, InputSpec list);

/// Whether the spec's `where` needs a column of the input itself.
inline bool needs_own_column(const InputSpec& spec) { return spec.where && !spec.where->list; }

/// The spec with a new LabelSet for its `where`.
InputSpec with_own_labels(InputSpec spec);

/// The spec that reads the column of such a `where`, as labels.
InputSpec where_column_of(const InputSpec& spec);

// These are collective, and throw InputError, with the column's values, if a value matches no row.

/// open_array() of a spec that has a `where`.
std::unique_ptr<Array> open_kept_rows(const InputSpec& spec, int columns, const Communicator& ranks);

/// The frames are those of this spec. A value need only match in one of them.
std::unique_ptr<Frames> keep_rows(std::unique_ptr<Frames> frames, const InputSpec& spec,
                                  const Communicator& ranks);

/// Not collective. read_strings() of a spec that has a `where`.
StringList read_kept_strings(const InputSpec& spec, const std::string& id);

}  // namespace metrikos::io
