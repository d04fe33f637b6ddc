// Parallel HDF5: how fast the ranks write one array to the storage, and read it back from there.
#include <fmt/format.h>

#include <algorithm>

#include "io/folder.hpp"
#include "io/page_cache.hpp"
#include "io/transfers.hpp"
#include "metrikos/bench/suite.hpp"
#include "metrikos/core/memory_limit.hpp"
#include "metrikos/distributed/placement.hpp"
#include "metrikos/numerics/random.hpp"

namespace metrikos::suites::of_io {
namespace {

using namespace bench;
namespace fs = std::filesystem;

struct Variant {
  const char *name, *implementation;
  Access access;
};

constexpr Variant variants[] = {{"collective", "Shared file, collective", Access::collective},
                                {"independent", "Shared file, independent", Access::independent},
                                {"per-rank", "File per rank", Access::alone}};

constexpr Index largest_chunk = Index{1} << 27;  // HDF5's limit is 4 GiB
/// The values, those read back, and HDF5's buffers for compressing collectively.
constexpr double copies_in_memory = 4;

Layout layout_named(const std::string& name) {
  if (name == "contiguous") return Layout::contiguous;
  if (name == "chunked") return Layout::chunked;
  if (name == "compressed") return Layout::compressed;
  throw InputError("io.layouts takes contiguous, chunked and compressed, not '" + name + "'");
}

/// Like a measured field: a smooth wave under noise, to about eight digits. It compresses to about 40%,
/// where a constant would shrink to nothing and random bits not at all.
double field_at(const Random& random, Index i) {
  constexpr double radians_each = 1e-4, noise = 0.01, quantum = 0x1p-26;
  const double value = 2 + std::sin(radians_each * static_cast<double>(i)) + noise * random.uniform(i);
  return std::round(value / quantum) * quantum;
}

/// What became of an attempt to get a file out of the caches, from the best to the worst.
enum class Cache { emptied, unseen, kept };

/// One array in one layout, as a shared file and as a file for each rank.
class Workload {
 public:
  Workload(Harness& harness, const Folder& folder, Index size, const std::string& layout)
      : harness_(harness), folder_(folder), layout_(layout) {
    // A rank has whole chunks, and all have about as many.
    const Index each = ceil_div(size, Index{world().size()});
    const Index chunk = ceil_div(each, ceil_div(each, harness.counts("chunk")[0]));
    const Range own = world().share(size, chunk);
    shared_ = {folder.path() + "/shared.h5", layout_named(layout), size, chunk, own};
    own_ = {fmt::format("{}/rank-{}.h5", folder.path(), world().rank()),
            shared_.layout,
            own.size(),
            chunk,
            {0, own.size()}};
    world().together([&] {
      require_memory_on_node(copies_in_memory * sizeof(double) * static_cast<double>(each),
                             distributed::placement().local_size, "io.sizes");
      require_room();
      const Random random(harness.seed(), 0);
      values_.resize(own.size());
      for (Index i = 0; i < own.size(); ++i) values_[i] = field_at(random, own.begin + i);
      read_back_.resize(own.size());
    });
  }

  /// Collective.
  void measure(const std::vector<std::string>& operations) {
    write_inputs();
    look_at_inputs();
    // The reads come first, since they use those files.
    if (std::count(operations.begin(), operations.end(), "read") > 0) measure_reads();
    if (std::count(operations.begin(), operations.end(), "write") > 0) measure_writes();
    remove_files();
  }

 private:
  double bytes() const { return sizeof(double) * static_cast<double>(shared_.size); }
  const Part& part_for(Access access) const { return access == Access::alone ? own_ : shared_; }

  void require_room() const {
    const double needed =
        folder_.is_shared() ? 2 * bytes() : bytes() * distributed::placement().local_size / world().size();
    std::error_code unknown;
    const auto free = static_cast<double>(fs::space(folder_.path(), unknown).available);
    if (!unknown && free < needed) {
      throw InputError(fmt::format("io.sizes = {} needs {:.3g} GB in {}, which has {:.3g} GB free",
                                   shared_.size, needed / 1e9, fs::path(folder_.path()).parent_path().string(),
                                   free / 1e9));
    }
  }

  /// Only the kinds of file that a wanted variant reads.
  void write_inputs() {
    if (folder_.is_shared() && (harness_.wants("collective") || harness_.wants("independent")))
      inputs_.push_back(Access::collective);
    if (harness_.wants("per-rank")) inputs_.push_back(Access::alone);
    for (const Access access : inputs_) write_part(part_for(access), access, values_.data());
  }

  /// Collective. For the inputs that this rank looks after: its own, and its node's pages of the shared one.
  void for_each_input(const std::function<void(const std::string& file)>& body) const {
    world().together([&] {
      for (const Access access : inputs_) {
        if (access == Access::alone || distributed::placement().local_rank == 0) body(part_for(access).file);
      }
    });
  }

  /// Finds out whether the files can leave the cache, and how well they compress.
  void look_at_inputs() {
    Cache worst = Cache::emptied;
    for_each_input([&](const std::string& file) {
      const bool is_seen = uses_page_cache(file);
      worst = greater(worst, !evict(file) ? Cache::kept : is_seen ? Cache::emptied : Cache::unseen);
    });
    cache_ = static_cast<Cache>(static_cast<int>(world().all_max(static_cast<int>(worst))));
    if (cache_ == Cache::kept)
      harness_.note(
          "In cache: the files would not leave the page cache, as on a tmpfs. These are not speeds of storage; "
          "set io.folder.");
    if (cache_ == Cache::unseen)
      harness_.note(
          "Cache unchecked: the file system has a cache of its own, which may serve the reads. Take sizes well "
          "past it.");
    if (shared_.layout != Layout::compressed || inputs_.empty()) return;
    double stored = 0;
    world().together([&] {
      if (inputs_[0] == Access::alone || world().is_root())
        stored = static_cast<double>(fs::file_size(part_for(inputs_[0]).file));
    });
    harness_.note(fmt::format(
        "Compressed: shuffle and gzip 1, which leave {:.0f}% of {} doubles. GB/s counts the bytes before that.",
        100 * world().all_merge(stored) / bytes(), shared_.size));
  }

  /// Collective.
  void remove_files() const {
    world().barrier();
    world().together([&] {
      fs::remove(own_.file);
      if (world().is_root()) fs::remove(shared_.file);
    });
  }

  void spoil_read_back() { std::fill(read_back_.begin(), read_back_.end(), not_a_number); }

  /// Collective.
  Values wrong_elements() const {
    Index wrong = 0;
    for (std::size_t i = 0; i < values_.size(); ++i) wrong += read_back_[i] == values_[i] ? 0 : 1;
    return {static_cast<double>(world().all_merge(wrong))};
  }

  /// The mark is part of the workload's name, so such figures are never pooled with those of storage.
  Group group_of(const char* metric, const char* title, bool reads) const {
    const char* const mark = cache_ == Cache::kept              ? ", in cache"
                             : cache_ == Cache::unseen && reads ? ", cache unchecked"
                                                                : "";
    Group group{metric, title, layout_ + mark, Precision::f64, shared_.size};
    group.bytes = bytes();
    group.reference = {0};
    group.smallest = 1;
    group.even_work = false;  // the hosts compete for the same servers
    return group;
  }

  void add_case(Group& group, const Variant& variant, std::function<void(Phases&)> run,
                std::function<Values()> value) {
    Case& added =
        group.cases.emplace_back(Case{variant.name, variant.implementation, std::move(run), std::move(value)});
    added.poison = [this] { spoil_read_back(); };
    if (variant.access != Access::alone && !folder_.is_shared())
      added.absent = "the ranks do not see the same io.folder";
  }

  void measure_reads() {
    Group group = group_of("read", "HDF5 read", true);
    group.before = [this] {
      if (cache_ == Cache::kept) return;
      for_each_input([](const std::string& file) {
        if (!evict(file))
          throw InputError(file + " no longer leaves the page cache; another program may be reading it");
      });
    };
    for (const Variant& variant : variants) {
      const Access access = variant.access;
      add_case(
          group, variant,
          [this, access](Phases& phases) {
            phases.communication += read_part(part_for(access), access, read_back_.data());
          },
          [this] { return wrong_elements(); });
    }
    harness_.measure(group);
  }

  void measure_writes() {
    Group group = group_of("write", "HDF5 write", false);
    group.before = [this] { remove_files(); };
    for (const Variant& variant : variants) {
      const Access access = variant.access;
      const auto wrong_on_storage = [this, access] {
        world().together([&] {
          if (access == Access::alone || distributed::placement().local_rank == 0) evict(part_for(access).file);
        });
        read_part(part_for(access), Access::alone, read_back_.data());
        return wrong_elements();
      };
      add_case(
          group, variant,
          [this, access](Phases& phases) {
            phases.communication += write_part(part_for(access), access, values_.data());
          },
          wrong_on_storage);
      if (access == Access::independent && shared_.layout == Layout::compressed)
        group.cases.back().absent = "HDF5 compresses a shared file only collectively";
    }
    harness_.measure(group);
  }

  Harness& harness_;
  const Folder& folder_;
  std::string layout_;
  Part shared_, own_;
  Values values_, read_back_;
  std::vector<Access> inputs_;  ///< how each file that the reads use was written
  Cache cache_ = Cache::emptied;
};

std::optional<Needs> check(const Settings& settings) {
  for (const std::string& operation : settings.texts("operations")) {
    if (operation != "read" && operation != "write")
      throw InputError("io.operations takes read and write, not '" + operation + "'");
  }
  for (const std::string& layout : settings.texts("layouts")) layout_named(layout);
  if (settings.counts("chunk")[0] > largest_chunk) throw InputError("io.chunk takes at most 2^27");
  const std::vector<std::string> operations = settings.texts("operations");
  constexpr double usual_calls = 10;
  double files = 2;  // for each layout
  for (const Variant& variant : variants)
    files += settings.wants(variant.name) && std::count(operations.begin(), operations.end(), "write") > 0
                 ? usual_calls
                 : 0;
  Needs needs;
  for (const Index size : settings.counts("sizes")) {
    const double bytes = sizeof(double) * static_cast<double>(size);
    Needs own;
    own.split_memory = copies_in_memory * bytes;
    own.disk = settings.text("folder").empty() ? 2 * bytes : 0;
    own.written = files * bytes * static_cast<double>(settings.texts("layouts").size());
    needs.then(own);
  }
  return needs;
}

void run(Harness& harness) {
  const Folder folder(harness.text("folder").empty() ? harness.scratch() : harness.text("folder"));
  if (world().handle() == MPI_COMM_NULL)
    harness.note("With no launcher there is no MPI-IO, so the three variants do the same.");
  for (const Index size : harness.counts("sizes")) {
    for (const std::string& layout : harness.texts("layouts"))
      Workload(harness, folder, size, layout).measure(harness.texts("operations"));
  }
}

Suite io_suite() {
  Suite suite{"io",
              "parallel HDF5 reads and writes, past the page cache",
              {},
              R"(sizes = [16_777_216]  # doubles, over all ranks
operations = ["read", "write"]
layouts = ["contiguous", "chunked", "compressed"]
chunk = 131_072       # the most doubles in a chunk
folder = ""           # on the file system to measure; by default, in the result folder
)",
              run};
  for (const Variant& variant : variants) suite.variants.emplace_back(variant.name);
  suite.check = check;
  suite.keeps_order = true;
  return suite;
}

const Registration registration(io_suite());

}  // namespace
}  // namespace metrikos::suites::of_io
