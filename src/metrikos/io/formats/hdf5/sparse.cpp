#include "metrikos/io/formats/hdf5/sparse.hpp"

#include <cmath>

#include "metrikos/io/formats/hdf5/dataset.hpp"
#include "metrikos/io/sparse.hpp"

namespace metrikos::io {
namespace {

/// Empty if it is absent, or not a string.
std::string text_attribute(hid_t object, const char* name) {
  if (H5Aexists(object, name) <= 0) return "";
  const Handle found(H5Aopen(object, name, H5P_DEFAULT)), type(H5Aget_type(found));
  if (H5Tget_class(type) != H5T_STRING || H5Sget_simple_extent_npoints(Handle(H5Aget_space(found))) != 1)
    return "";
  const std::string doing = std::string("cannot read the attribute ") + name;
  if (H5Tis_variable_str(type) <= 0) {
    std::string text(H5Tget_size(type), '\0');
    check(H5Aread(found, type, text.data()), doing);
    return text;
  }
  char* text = nullptr;
  check(H5Aread(found, type, static_cast<void*>(&text)), doing);
  const std::unique_ptr<char, herr_t (*)(void*)> owned(text, H5free_memory);
  return text == nullptr ? "" : text;
}

}  // namespace

std::unique_ptr<Array> open_sparse_group(const std::string& file, const std::string& path) {
  const Handle source = open_hdf5(file);
  const hid_t id = H5Gopen2(source, path.c_str(), H5P_DEFAULT);
  if (id < 0) return nullptr;
  const Handle group(id);
  const auto has = [&](const char* member) { return H5Lexists(group, member, H5P_DEFAULT) > 0; };
  if (!has("data") || !has("indices") || !has("indptr")) return nullptr;
  const std::string name = file + ":" + (path[0] == '/' ? "" : "/") + path;
  const auto open = [&](const char* member) {
    return open_array({{file}, path + (path.back() == '/' ? "" : "/") + member, {}}, 1);
  };

  std::vector<double> extents =
      attribute(group, ".", H5Aexists(group, "shape") > 0 ? "shape" : "h5sparse_shape");
  std::string format = text_attribute(group, "encoding-type") + text_attribute(group, "h5sparse_format");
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
  if (format.rfind("csr", 0) != 0 && format.rfind("csc", 0) != 0)
    throw InputError(
        name + " is a sparse matrix, but has no attribute encoding-type that says csr_matrix or csc_matrix");
  return std::make_unique<SparseArray>(name, Shape(extents.begin(), extents.end()), format[2] == 'r',
                                       open("indptr"), open("indices"), open("data"));
}

}  // namespace metrikos::io
