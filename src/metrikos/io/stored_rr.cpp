#include "metrikos/io/stored_rr.hpp"

#include <filesystem>

#include "metrikos/io/formats/hdf5/dataset.hpp"

namespace metrikos::io {
namespace {

template <class T>
std::vector<T> read_record(const std::string& path, const char* name, hid_t type) {
  const Dataset dataset(path, std::string("/") + name);
  require_memory(static_cast<double>(element_count(dataset.shape)) * sizeof(T), dataset.name);
  std::vector<T> all(element_count(dataset.shape));
  check(H5Dread(dataset.id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, all.data()), "cannot read " + dataset.name);
  return all;
}

}  // namespace

points::RandomPairs read_stored_rr(const std::string& path, const Communicator& ranks) {
  points::Counts packed;
  std::vector<double> weighted;
  ranks.on_root([&] {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) throw InputError("there is no file '" + path + "'");
    if (!is_hdf5(path)) throw InputError(path + " is not HDF5; only an output of --out FILE.h5 keeps its RR");
    const Handle file = open_hdf5(path);
    const auto has = [&](const char* name) { return H5Lexists(file, name, H5P_DEFAULT) > 0; };
    if (!has(rr_record)) {
      throw InputError(path + (has("rr")
                                   ? " has no fingerprint of its randoms, since an earlier release wrote it; "
                                     "count RR once more, without --rr"
                                   : " has no RR, since it is not an output of pair-counts with --randoms"));
    }
    packed = read_record<Index>(path, rr_record, H5T_NATIVE_INT64);
    if (has(rr_record_weighted)) weighted = read_record<double>(path, rr_record_weighted, H5T_NATIVE_DOUBLE);
  });
  packed = ranks.all_concatenate(packed);
  return points::RandomPairs::unpack(packed, ranks.all_concatenate(weighted), path);
}

}  // namespace metrikos::io
