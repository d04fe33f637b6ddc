// Opening and reading a dataset, or a field of one.
#pragma once

#include <functional>

#include "metrikos/io/formats/hdf5.hpp"
#include "metrikos/io/formats/hdf5/library.hpp"
#include "metrikos/io/formats/hdf5/virtual.hpp"

namespace metrikos::io {

Handle open_hdf5(const std::string& file);

/// The paths of all links in an open file, which messages call `file`.
std::vector<std::string> link_names(hid_t source, const std::string& file);

/// For a virtual dataset, it is that of the first source.
struct Storage {
  Shape chunk;  ///< empty if it has none
  Index chunk_bytes = 0;
  Index cached_chunks = 0;  ///< 0 if a part of a chunk is read straight from the file
};

class Dataset {
 public:
  /// The selector is /path or /path:field. Throws InputError that lists what the file holds, or names a filter
  /// that is missing.
  Dataset(const std::string& file_path, const std::string& selector);

  std::string name;  ///< file:/path[:field]
  std::string file_name, path, field;
  Handle file, id;
  Handle type;  ///< of one element, inside any compound or array
  Shape shape;  ///< of the dataspace
  Shape inner;  ///< of an array type
  Storage storage;
  VirtualSources sources;

  /// Throws InputError if HDF5 would make up data for one of these sources of a virtual dataset. With `whole`,
  /// it also looks for parts that nothing was stored for, and may return a note.
  std::string require_complete(Range own_sources, bool whole) const;

  /// Cuts a box into parts of at most `most` elements, each of which HDF5 can read in little memory.
  void for_each_part(const Box& box, Index most, const std::function<void(const Box&)>& take);

  /// Reads one of those parts, as elements of type `element`, into memory that holds the box `around`.
  void read(const Box& part, hid_t element, void* place, const Box& around) const;

 private:
  Dataset(const std::string& file_path, const std::string& selector, int depth);
  void open(const std::string& selector);
  void inspect_storage();
  /// It empties the cache, and closes the sources of a virtual dataset.
  void reopen();
  Dataset open_source(Index k) const;

  int depth_;           ///< among virtual datasets that are each other's sources
  Shape cached_place_;  ///< the large chunk, or the source, that was read last
};

}  // namespace metrikos::io
