#include "metrikos/checkpoint/journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <thread>
#include <utility>

#include "metrikos/checkpoint/pack.hpp"
#include "metrikos/core/stopwatch.hpp"

namespace metrikos::checkpoint {
namespace {

namespace fs = std::filesystem;

/// The version changes with the layout, and with the meaning of any family's state.
constexpr std::string_view magic = "metrikos checkpoint ", version = "001\n";
constexpr auto head_size = static_cast<Index>(magic.size() + version.size() + 2 * sizeof(Index));

enum class Kind : Index { identity, results, state };

struct RecordHead {
  Kind kind;
  Index size;
  std::uint64_t hash;
};

constexpr auto record_head_size = static_cast<Index>(sizeof(RecordHead));

std::string head_for(Index end) {
  const std::string start = fmt::format("{}{}{}", magic, version, pack(end));
  return start + pack(hash_of(start));
}

std::uint64_t record_hash(Index offset, Kind kind, std::string_view bytes) {
  return hash_of(bytes, hash_of(pack(offset, kind)));
}

/// Some file systems cannot sync, and say so with EINVAL.
bool sync_descriptor(int descriptor) { return fsync(descriptor) == 0 || errno == EINVAL; }

}  // namespace

class Journal::File {
 public:
  /// Messages call it `name`.
  File(const std::string& path, std::string name, int flags)
      : name_(std::move(name)), descriptor_(open(path.c_str(), O_RDWR | O_CLOEXEC | flags, 0666)) {
    if (descriptor_ < 0) fail("write");
  }
  ~File() { close(descriptor_); }
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  [[noreturn]] void fail(const char* verb) const {
    throw InputError(fmt::format("cannot {} the checkpoint {}: {}", verb, name_, std::strerror(errno)));
  }

  [[noreturn]] void refuse_damage(const char* how) const {
    throw InputError(fmt::format("the checkpoint {} is damaged: {}; remove it to start again", name_, how));
  }

  /// False if another process has it, or has replaced it. A file system with no locks gives true.
  bool lock(const std::string& path) const {
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
    struct stat named = {};
    return stat(path.c_str(), &named) == 0 && named.st_ino == status().st_ino;
  }

  struct stat status() const {
    struct stat own = {};
    if (fstat(descriptor_, &own) != 0) fail("read");
    return own;
  }

  std::string read(Index offset, Index size) const {
    std::string bytes(size, '\0');
    for (Index done = 0, count = 0; done < size; done += count) {
      count = pread(descriptor_, bytes.data() + done, size - done, offset + done);
      if (count < 0) fail("read");
      if (count == 0) refuse_damage("it is cut short");
    }
    return bytes;
  }

  void write(Index offset, std::string_view bytes) const {
    for (Index count = 0; !bytes.empty(); offset += count, bytes.remove_prefix(count)) {
      count = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
      if (count < 0) fail("write");
    }
  }

  void sync() const {
    if (!sync_descriptor(descriptor_)) fail("write");
  }

  /// It must end before `end`.
  std::pair<Kind, std::string> read_record(Index offset, Index end) const {
    RecordHead head{};
    unpack(read(offset, record_head_size), head);
    const bool fits = head.size >= 0 && head.size <= end - offset - record_head_size;
    std::string bytes = read(offset + record_head_size, fits ? head.size : 0);
    if (!fits || head.hash != record_hash(offset, head.kind, bytes)) refuse_damage("a checksum is wrong");
    return {head.kind, std::move(bytes)};
  }

  /// Returns where it ends.
  Index write_record(Index offset, Kind kind, std::string_view bytes) const {
    const auto size = static_cast<Index>(bytes.size());
    write(offset, pack(RecordHead{kind, size, record_hash(offset, kind, bytes)}));
    write(offset + record_head_size, bytes);
    return offset + record_head_size + size;
  }

 private:
  std::string name_;
  int descriptor_;
};

Journal::Journal(std::string path, const std::string& identity) : path_(std::move(path)), identity_(identity) {
  constexpr double most_waiting_seconds = 3;  // the ranks of a killed launcher live on for a moment
  std::error_code failure;
  target_ = fs::weakly_canonical(fs::absolute(path_), failure);
  if (failure) throw InputError(fmt::format("cannot write the checkpoint {}: {}", path_, failure.message()));
  temporary_ = fs::path(target_).replace_filename("." + fs::path(target_).filename().string() + ".partial");
  for (const Stopwatch waiting; fs::exists(target_);
       std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
    if (!fs::is_regular_file(target_)) throw InputError(path_ + " is not a regular file");
    file_ = std::make_unique<File>(target_, path_, 0);
    if (file_->lock(target_)) {
      load();
      return;
    }
    if (waiting.seconds() > most_waiting_seconds)
      throw InputError(fmt::format("the checkpoint {} is in use by another job", path_));
  }
  rewrite();
}

Journal::~Journal() = default;

void Journal::load() {
  const Index size = file_->status().st_size;
  const std::string head = file_->read(0, lesser(size, head_size));
  if (head.compare(0, magic.size(), magic) != 0) {
    throw InputError(
        fmt::format("{} is not a checkpoint, or is damaged; remove it, or give another name", path_));
  }
  if (size < head_size) file_->refuse_damage("it is cut short");
  std::uint64_t hash = 0;
  unpack(head.substr(magic.size() + version.size()), end_, hash);
  if (hash != hash_of(head.substr(0, head_size - sizeof hash))) file_->refuse_damage("a checksum is wrong");
  if (head != head_for(end_))
    throw InputError(fmt::format("the checkpoint {} was written by another version of Metrikos", path_));
  if (size < end_) file_->refuse_damage("it is cut short");
  for (Index offset = head_size; offset < end_;) {
    const auto [kind, bytes] = file_->read_record(offset, end_);
    const Index record_size = record_head_size + static_cast<Index>(bytes.size());
    switch (kind) {
      case Kind::identity: identity_ = bytes; break;
      case Kind::results: results_.push_back(offset); break;
      case Kind::state:
        unpack(bytes, states_);
        state_bytes_ += record_size;
        break;
    }
    offset += record_size;
  }
}

void Journal::rewrite() {
  unlink(temporary_.c_str());  // a killed process may have left one
  auto file = std::make_unique<File>(temporary_, path_, O_CREAT | O_EXCL);
  std::vector<Index> results;
  Index end = 0, state_start = 0;
  try {
    file->lock(temporary_);
    end = file->write_record(head_size, Kind::identity, identity_);
    for (const Index offset : results_) {
      results.push_back(end);
      end = file->write_record(end, Kind::results, file_->read_record(offset, end_).second);
    }
    state_start = end;
    end = file->write_record(end, Kind::state, pack(states_));
    file->write(0, head_for(end));
    file->sync();
    if (std::rename(temporary_.c_str(), target_.c_str()) != 0) file->fail("write");
  } catch (const InputError&) {
    unlink(temporary_.c_str());
    throw;
  }
  sync_path(fs::path(target_).parent_path());  // if this fails, a crash only brings back the former save
  file_ = std::move(file);
  results_ = std::move(results);
  end_ = end;
  state_bytes_ = end - state_start;
}

std::vector<std::string> Journal::states() const {
  const std::lock_guard lock(mutex_);
  return states_;
}

void Journal::keep(std::size_t slot, std::string state, std::string_view results) {
  const std::lock_guard lock(mutex_);
  if (!results.empty()) {
    const Index end = file_->write_record(end_, Kind::results, results);
    results_.push_back(end_);
    unsaved_bytes_ += end - end_;
    end_ = end;
  }
  states_.resize(slot + 1);
  states_[slot] = std::move(state);
  has_changed_ = true;
}

Index Journal::unsaved_bytes() const {
  const std::lock_guard lock(mutex_);
  return unsaved_bytes_;
}

void Journal::save() {
  const std::lock_guard saving(saving_);
  std::unique_lock lock(mutex_);
  if (!has_changed_ || is_removed_) return;
  if (2 * state_bytes_ > end_) {
    rewrite();
    has_changed_ = false;
    unsaved_bytes_ = 0;
    return;
  }
  const Index end = file_->write_record(end_, Kind::state, pack(states_));
  state_bytes_ += end - end_;
  end_ = end;
  has_changed_ = false;
  unsaved_bytes_ = 0;
  lock.unlock();
  file_->sync();
  file_->write(0, head_for(end));
  file_->sync();
}

Index Journal::results() const {
  const std::lock_guard lock(mutex_);
  return static_cast<Index>(results_.size());
}

std::string Journal::result(Index k) const {
  const std::lock_guard lock(mutex_);
  return file_->read_record(results_.at(k), end_).second;
}

void Journal::remove() {
  const std::scoped_lock lock(saving_, mutex_);
  if (std::exchange(is_removed_, true)) return;
  unlink(temporary_.c_str());
  if (unlink(target_.c_str()) != 0 && errno != ENOENT) file_->fail("remove");
}

bool sync_path(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool is_synced = sync_descriptor(descriptor);
  close(descriptor);
  return is_synced;
}

}  // namespace metrikos::checkpoint
