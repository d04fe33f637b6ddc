#pragma once

#include <memory>
#include <string>
#include <vector>

#include "metrikos/core/shape.hpp"

namespace metrikos::io {

/// A new HDF5 file. T is float, double or Index.
class Hdf5Writer {
 public:
  /// The root group's `metrikos_format_version`.
  static constexpr Index format_version = 1;
  /// A table of append() grows by this many rows at a time.
  static constexpr Index appended_chunk_rows = 4096;

  enum class Opening {
    plain,
    /// Arrays get their place at once, and what is written to them is not buffered, so it outlives the process.
    lasting,
    again  ///< such a file, as it was after settle(). create() then opens the arrays that it has
  };

  /// With `shared`, all ranks of the job construct it and make every call but write() together.
  /// Messages call the file `shown_as`.
  Hdf5Writer(const std::string& path, std::string shown_as, bool shared, Opening opening = Opening::plain);
  ~Hdf5Writer();

  template <class T>
  void create(const std::string& name, const Shape& shape);

  template <class T>
  void write(const std::string& name, const Box& box, const T* data);

  /// Creates and writes a whole dataset.
  template <class T>
  void put(const std::string& name, const Shape& shape, const T* data) {
    create<T>(name, shape);
    write(name, {Shape(shape.size()), shape}, data);
  }

  /// UTF-8 of fixed length, which can be written in parallel. An empty shape stores the one string as a scalar.
  /// In a shared file some ranks may bring no strings, if all give the longest one's bytes as `width`.
  void put_strings(const std::string& name, const Shape& shape, const std::vector<std::string>& strings,
                   std::size_t width = 1);

  /// Adds rows to a table that grows; the first call creates it. Not for a shared file.
  void append(const std::string& name, Index rows, Index columns, const double* data);

  void put_attribute(const std::string& group, const std::string& name, double value);

  /// Makes a lasting file valid as it stands, and returns where the elements of this array start in it.
  Index settle(const std::string& name);

  /// Throws if the file could not be completed.
  void close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace metrikos::io
