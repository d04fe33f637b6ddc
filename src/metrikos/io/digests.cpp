#include "metrikos/io/digests.hpp"

#include <filesystem>
#include <set>

#include "metrikos/checkpoint/pack.hpp"
#include "metrikos/io/binary_file.hpp"
#include "metrikos/io/formats/hdf5.hpp"

namespace metrikos::io {
namespace {

/// The file, and then those behind it, at any depth.
std::vector<std::string> with_files_behind(const std::string& file) {
  if (!std::filesystem::is_regular_file(file))
    throw InputError(file + " is not a regular file, so a checkpoint cannot tell whether it has changed");
  std::vector<std::string> all = {file};
  std::set<std::filesystem::path> seen = {std::filesystem::canonical(file)};
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (!is_hdf5(all[k])) continue;
    for (const std::string& other : files_behind(all[k])) {
      if (seen.insert(std::filesystem::canonical(other)).second) all.push_back(other);
    }
  }
  return all;
}

/// A run of a file's bytes. A digest is the sum of its stretches' hashes, so any rank may take any of them.
struct Stretch {
  Index digest, path;
  Range bytes;
  std::uint64_t seed;
};

std::uint64_t hash_of_stretch(const std::string& path, const Stretch& stretch) {
  constexpr Index buffer_size = 1 << 17;  // stays in the cache
  const BinaryFile file(path);
  std::string buffer;
  std::uint64_t hash = stretch.seed;
  for (Index first = stretch.bytes.begin; first < stretch.bytes.end; first += buffer_size) {
    buffer.resize(lesser(buffer_size, stretch.bytes.end - first));
    file.read(first, buffer.data(), static_cast<Index>(buffer.size()));
    hash = checkpoint::hash_of(buffer, hash);
  }
  return hash;
}

}  // namespace

std::map<std::string, std::uint64_t> digests_of(const std::vector<InputSpec>& inputs, const Communicator& ranks,
                                                decltype(TextOptions::for_each) for_each) {
  constexpr Index stretch_size = 1 << 23;
  const std::vector<std::string> given = files_of(inputs);
  const std::set<std::string> distinct(given.begin(), given.end());
  const std::vector<std::string> names(distinct.begin(), distinct.end());
  std::vector<std::string> paths;
  std::vector<Stretch> stretches;
  ranks.on_root([&] {
    for (Index k = 0; k < static_cast<Index>(names.size()); ++k) {
      std::uint64_t seed = 0;
      for (const std::string& path : with_files_behind(names[k])) {
        const auto size = static_cast<Index>(std::filesystem::file_size(path));
        for (Index first = 0; first < size; first += stretch_size)
          stretches.push_back(
              {k, static_cast<Index>(paths.size()), {first, lesser(first + stretch_size, size)}, ++seed});
        paths.push_back(path);
      }
    }
  });
  checkpoint::unpack(ranks.broadcast(checkpoint::pack(paths, stretches)), paths, stretches);

  const Range own = ranks.share(static_cast<Index>(stretches.size()));
  std::vector<std::uint64_t> hashes(own.size());
  ranks.together([&] {
    for_each(own.size(), [&](Index k) {
      const Stretch& stretch = stretches[own.begin + k];
      hashes[k] = hash_of_stretch(paths[stretch.path], stretch);
    });
  });
  hashes = ranks.all_concatenate(hashes);
  std::map<std::string, std::uint64_t> digests;
  for (std::size_t k = 0; k < stretches.size(); ++k) digests[names[stretches[k].digest]] += hashes[k];
  return digests;
}

}  // namespace metrikos::io
