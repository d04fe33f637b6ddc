// What the CPU's loops of the filter and the index are given.
#pragma once

#include "metrikos/strings/cpu/verifier.hpp"
#include "metrikos/strings/search/backend.hpp"

namespace metrikos::strings::search {

struct SiftJob {
  const SortedList& rows;
  const Filter& columns;
  const Planes* planes;
  Listing listing;
  bool triangle;
};

struct ProbeJob {
  const Signing& rows;
  Buckets buckets;
  Listing listing;
};

}  // namespace metrikos::strings::search
