// Columns of labels whose rows are spread over the ranks. Each rank counts its own rows, and rank 0 gathers the
// pairs that occur. Every rank gets the bits that one process would.
#pragma once

#include <string_view>

#include "metrikos/distributed/array_reader.hpp"
#include "metrikos/distributed/communicator.hpp"
#include "metrikos/distributions/labels.hpp"

namespace metrikos::distributed {

/// Collective. `own` is empty, and `columns` are this rank's shares, in the kernels' memory.
double of_labels(const Communicator& comm, const distributions::Backend& backend,
                 distributions::LabelCounts own, const std::vector<AnyArray>& columns);

/// A column in which each rank numbers the labels in its own way.
struct LabelReader {
  const ArrayReader* numbers;
  const std::vector<std::string_view>* texts;  ///< of this rank's numbers; reading adds to them
};

/// Collective. The same for columns that every rank can read. The time spent reading is added to `reading`.
double of_labels(const Communicator& comm, const distributions::Backend& backend,
                 distributions::LabelCounts own, const std::vector<LabelReader>& columns, double& reading);

}  // namespace metrikos::distributed
