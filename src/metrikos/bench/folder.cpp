#include "metrikos/bench/folder.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <filesystem>

#include "metrikos/bench/summary.hpp"
#include "metrikos/core/error.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/os/pending_file.hpp"

namespace metrikos::bench {

using io::Json;

namespace {

namespace fs = std::filesystem;

/// Returns false if the folder exists. mkdir is atomic, so two jobs never get the same name.
bool create_exclusively(const fs::path& path) {
  std::error_code error;
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), error);
  const bool created = !error && fs::create_directory(path, error);
  if (error) throw InputError(fmt::format("cannot create {}: {}", path.string(), error.message()));
  return created;
}

}  // namespace

ResultFolder::ResultFolder(const std::string& path) : path_(path.substr(0, path.find_last_not_of('/') + 1)) {
  world().on_root([&] {
    if (path.empty()) {
      const std::string stem = fmt::format("results/{:%Y%m%d-%H%M%S}", fmt::gmtime(std::time(nullptr)));
      path_ = stem;
      for (int attempt = 2; !create_exclusively(path_); ++attempt) path_ = fmt::format("{}-{}", stem, attempt);
    } else if (!create_exclusively(path_)) {
      throw InputError(path + " exists; each run writes a new folder");
    }
    create_exclusively(scratch());
  });
  path_ = world().broadcast(path_);
  unsaved_.emplace(path_, os::RemovedOnSignal::Folder::if_empty);
  scratch_.emplace(scratch());
}

ResultFolder::~ResultFolder() {
  std::error_code ignored;
  if (!world().is_root()) return;
  fs::remove_all(scratch(), ignored);
  fs::remove(path_, ignored);
}

void ResultFolder::save(const Json& results) const {
  world().on_root([&] {
    os::replace_file(path_ + "/results.json", io::dump(results, 1) + "\n");
    os::replace_file(path_ + "/results.csv", summary_csv(results));
    os::replace_file(path_ + "/summary.md", summary(results, true));
  });
}

}  // namespace metrikos::bench
