// The sources of a virtual dataset. HDF5 reads one that is missing as zeros, and says nothing.
#pragma once

#include <optional>
#include <vector>

#include "metrikos/io/formats/hdf5/library.hpp"

namespace metrikos::io {

class VirtualSources {
 public:
  struct Source {
    std::string file, path;  ///< as the dataset names them
    Box part;                ///< the bounding box of its part of the virtual dataset
    Shape reach;             ///< the least shape that it must have; empty if that is not known
    Index size = -1;         ///< its elements, if all of it is taken
  };

  /// None, for a dataset that is not virtual.
  VirtualSources() = default;
  VirtualSources(std::string file, hid_t creation);

  Index size() const { return static_cast<Index>(sources_.size()); }
  const Source& operator[](Index k) const { return sources_[k]; }

  /// The elements that the sources give; nothing if they can grow.
  std::optional<Index> mapped() const { return mapped_; }

  /// The file where HDF5 will find a source; empty if there is none.
  std::string locate(const Source& source) const;

  /// The first source whose bounding box contains this element, or -1.
  Index source_at(const Shape& index) const;

  /// Throws InputError if a source is one of these files, whose data would then be read twice.
  void require_none_among(const std::vector<std::string>& files, const std::string& name) const;

 private:
  std::string file_;
  std::vector<Source> sources_;
  std::optional<Index> mapped_;
};

}  // namespace metrikos::io
