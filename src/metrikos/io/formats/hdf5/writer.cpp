#include "metrikos/io/formats/hdf5/writer.hpp"

#include <array>
#include <map>
#include <utility>

#include "metrikos/core/error.hpp"
#include "metrikos/io/formats/hdf5.hpp"
#include "metrikos/io/formats/hdf5/library.hpp"

namespace metrikos::io {
namespace {

template <class T>
hid_t native() {
  return std::is_same_v<T, Index> ? H5T_NATIVE_INT64 : sizeof(T) == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

}  // namespace

struct Hdf5Writer::State {
  std::string failure;
  bool shared = false;
  Opening opening = Opening::plain;
  Handle file;
  std::map<std::string, Handle> datasets;
  std::map<std::string, Index> rows;

  hid_t create(const std::string& name, hid_t type, hid_t space, const Shape& chunk = {}) {
    if (opening == Opening::again && H5Lexists(file, name.c_str(), H5P_DEFAULT) > 0)
      return datasets[name] = Handle(H5Dopen2(file, name.c_str(), H5P_DEFAULT), failure);
    const Handle links(H5Pcreate(H5P_LINK_CREATE)), storage(H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_create_intermediate_group(links, 1);
    H5Pset_fill_time(storage, H5D_FILL_TIME_NEVER);
    if (opening != Opening::plain) H5Pset_alloc_time(storage, H5D_ALLOC_TIME_EARLY);
    const std::vector<hsize_t> extents(chunk.begin(), chunk.end());
    if (!chunk.empty()) H5Pset_chunk(storage, static_cast<int>(extents.size()), extents.data());
    return datasets[name] =
               Handle(H5Dcreate2(file, name.c_str(), type, space, links, storage, H5P_DEFAULT), failure);
  }
};

Hdf5Writer::Hdf5Writer(const std::string& path, std::string shown_as, bool shared, Opening opening)
    : state_(std::make_unique<State>()) {
  prepare_hdf5();
  state_->failure = "cannot write " + std::move(shown_as);
  state_->shared = shared;
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  if (shared) H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
  state_->opening = opening;
  if (opening != Opening::plain) H5Pset_sieve_buf_size(access, 0);
  if (opening == Opening::again) {
    state_->file = Handle(H5Fopen(path.c_str(), H5F_ACC_RDWR, access), state_->failure);
    return;
  }
  state_->file = Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access), state_->failure);
  put_attribute("/", "metrikos_format_version", format_version);
}

Hdf5Writer::~Hdf5Writer() {
  // Closing is collective and writes to the file, so after a failure it could leave ranks waiting for each
  // other.
  if (!state_->shared) return;
  for (auto& [name, dataset] : state_->datasets) dataset.release();
  state_->file.release();
}

template <class T>
void Hdf5Writer::create(const std::string& name, const Shape& shape) {
  state_->create(name, native<T>(), dataspace(shape));
}

template <class T>
void Hdf5Writer::write(const std::string& name, const Box& box, const T* data) {
  if (element_count(box.count) == 0) return;
  const hid_t dataset = state_->datasets.at(name);
  const Handle memory = dataspace(box.count), stored = selection(Handle(H5Dget_space(dataset)), box);
  check(H5Dwrite(dataset, native<T>(), memory, stored, H5P_DEFAULT, data), state_->failure);
}

void Hdf5Writer::put_strings(const std::string& name, const Shape& shape,
                             const std::vector<std::string>& strings, std::size_t width) {
  width = greater<std::size_t>(width, 1);
  for (const std::string& text : strings) width = greater(width, text.size());
  std::string padded(width * strings.size(), '\0');
  for (std::size_t i = 0; i < strings.size(); ++i) strings[i].copy(&padded[i * width], width);
  const Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, width);
  H5Tset_strpad(type, H5T_STR_NULLPAD);
  H5Tset_cset(type, H5T_CSET_UTF8);
  const hid_t dataset = state_->create(name, type, dataspace(shape));
  if (strings.empty()) return;
  check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, padded.data()), state_->failure);
}

void Hdf5Writer::append(const std::string& name, Index rows, Index columns, const double* data) {
  if (state_->rows.count(name) == 0)
    state_->create(name, H5T_NATIVE_DOUBLE, dataspace({0, columns}, true), {appended_chunk_rows, columns});
  const Index first = std::exchange(state_->rows[name], state_->rows[name] + rows);
  const std::array<hsize_t, 2> extents{static_cast<hsize_t>(first + rows), static_cast<hsize_t>(columns)};
  check(H5Dset_extent(state_->datasets.at(name), extents.data()), state_->failure);
  write(name, {{first, 0}, {rows, columns}}, data);
}

void Hdf5Writer::put_attribute(const std::string& group, const std::string& name, double value) {
  const hid_t existing = H5Gopen2(state_->file, group.c_str(), H5P_DEFAULT);
  const Handle owner(
      existing >= 0 ? existing : H5Gcreate2(state_->file, group.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT),
      state_->failure);
  const Handle attribute(
      H5Acreate2(owner, name.c_str(), H5T_NATIVE_DOUBLE, dataspace({}), H5P_DEFAULT, H5P_DEFAULT),
      state_->failure);
  check(H5Awrite(attribute, H5T_NATIVE_DOUBLE, &value), state_->failure);
}

Index Hdf5Writer::settle(const std::string& name) {
  check(H5Fflush(state_->file, H5F_SCOPE_LOCAL), state_->failure);
  return check(static_cast<Index>(H5Dget_offset(state_->datasets.at(name))), state_->failure);
}

void Hdf5Writer::close() {
  for (auto& [name, dataset] : state_->datasets) check(H5Dclose(dataset.release()), state_->failure);
  check(H5Fclose(state_->file.release()), state_->failure);
}

#define METRIKOS_INSTANTIATE(T)                                          \
  template void Hdf5Writer::create<T>(const std::string&, const Shape&); \
  template void Hdf5Writer::write(const std::string&, const Box&, const T*);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)
METRIKOS_INSTANTIATE(Index)

}  // namespace metrikos::io
