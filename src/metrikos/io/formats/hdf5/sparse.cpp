#include "metrikos/io/formats/hdf5/sparse.hpp"

#include <cmath>

#include "metrikos/io/formats/hdf5/array.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {

std::unique_ptr<SparseArray> open_sparse_group(const std::string& file, const std::string& path,
                                               const InputSpec& spec) {
  const Handle source = open_hdf5(file);
  const hid_t id = H5Gopen2(source, path.c_str(), H5P_DEFAULT);
  if (id < 0) return nullptr;
  const Handle group(id);
  const auto has = [&](const char* member) { return H5Lexists(group, member, H5P_DEFAULT) > 0; };
  if (!has("data") || !has("indices") || !has("indptr")) return nullptr;
  const std::string name = file + ":" + (path[0] == '/' ? "" : "/") + path;
  const auto open = [&](const char* member) {
    return dataset_array({file, path + (path.back() == '/' ? "" : "/") + member},
                         member == std::string("data") ? spec : InputSpec{});
  };

  std::vector<double> extents =
      attribute(group, ".", H5Aexists(group, "shape") > 0 ? "shape" : "h5sparse_shape");
  std::string format =
      text_attribute(group, ".", "encoding-type") + text_attribute(group, ".", "h5sparse_format");
  if (extents.empty() && has("shape")) {  // 10x Genomics, which has only compressed columns
    if (const std::unique_ptr<Array> stored = open("shape"); stored->shape == Shape{2}) {
      extents.resize(2);
      stored->read_flat({0, 2}, extents.data());
    }
    format += "csc";
  }
  const auto is_extent = [](double x) { return x >= 0 && x <= 0x1p50 && x == std::floor(x); };
  if (extents.size() != 2 || !is_extent(extents[0]) || !is_extent(extents[1]))
    throw InputError(name + " is a sparse matrix, but has no attribute shape with two extents");
  if (!starts_with(format, "csr") && !starts_with(format, "csc"))
    throw InputError(
        name + " is a sparse matrix, but has no attribute encoding-type that says csr_matrix or csc_matrix");
  return std::make_unique<SparseArray>(name, Shape(extents.begin(), extents.end()), format[2] == 'r',
                                       open("indptr"), open("indices"), open("data"));
}

}  // namespace metrikos::io
