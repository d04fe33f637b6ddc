// The files that an HDF5 file refers to.
#include <array>
#include <filesystem>

#include "metrikos/io/formats/hdf5/dataset.hpp"

namespace metrikos::io {
namespace {

void add_files_of_object(hid_t source, const std::string& name, std::vector<std::string>& files) {
  const hid_t id = H5Oopen(source, name.c_str(), H5P_DEFAULT);
  if (id < 0) return;
  const Handle object(id);
  std::array<char, 4096> path{};
  H5Fget_name(object, path.data(), path.size() - 1);
  const std::string file = files.emplace_back(path.data());
  if (H5Iget_type(object) != H5I_DATASET) return;
  const Handle creation(H5Dget_create_plist(object));
  for (int k = 0; k < H5Pget_external_count(creation); ++k) {
    H5Pget_external(creation, k, path.size() - 1, path.data(), nullptr, nullptr);
    files.emplace_back(path.data());
  }
  if (H5Pget_layout(creation) != H5D_VIRTUAL) return;
  const VirtualSources sources(file, creation);
  for (Index k = 0; k < sources.size(); ++k) files.push_back(sources.locate(sources[k]));
}

}  // namespace

std::vector<std::string> files_behind(const std::string& file) {
  const Handle source = open_hdf5(file);
  std::vector<std::string> files;
  for (const std::string& name : link_names(source, file)) add_files_of_object(source, name, files);
  const auto is_no_other = [&](const std::string& path) {
    return path == file || !std::filesystem::is_regular_file(path);
  };
  files.erase(std::remove_if(files.begin(), files.end(), is_no_other), files.end());
  return files;
}

}  // namespace metrikos::io
