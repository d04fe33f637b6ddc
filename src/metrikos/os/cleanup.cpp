#include "metrikos/os/cleanup.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>

namespace metrikos::os {
namespace {

std::array<std::atomic<const RemovedOnSignal*>, 32> unfinished;

/// With system calls alone: a handler must not allocate, as readdir and std::filesystem do.
void remove_tree(int parent, const char* name) {
  if (unlinkat(parent, name, 0) == 0) return;
  const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  if (folder < 0) return;
  alignas(dirent64) std::array<char, 4096> entries;
  for (long bytes = 0; (bytes = syscall(SYS_getdents64, folder, entries.data(), entries.size())) > 0;) {
    for (long at = 0; at < bytes;) {
      const auto* const entry = reinterpret_cast<const dirent64*>(entries.data() + at);
      if (std::strcmp(entry->d_name, ".") != 0 && std::strcmp(entry->d_name, "..") != 0)
        remove_tree(folder, entry->d_name);
      at += entry->d_reclen;
    }
  }
  close(folder);
  unlinkat(parent, name, AT_REMOVEDIR);
}

extern "C" void remove_unfinished(int signal) {
  RemovedOnSignal::remove_all();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

RemovedOnSignal::RemovedOnSignal(std::string path, Folder folder) : path_(std::move(path)), folder_(folder) {
  const auto slot = std::find(unfinished.begin(), unfinished.end(), nullptr);
  if (path_.empty() || slot == unfinished.end()) return;
  *slot = this;
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGALRM, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU}) {
    struct sigaction action = {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = remove_unfinished;
    sigfillset(&action.sa_mask);
    sigaction(signal, &action, nullptr);
  }
}

RemovedOnSignal::~RemovedOnSignal() {
  if (const auto slot = std::find(unfinished.begin(), unfinished.end(), this); slot != unfinished.end())
    *slot = nullptr;
}

void RemovedOnSignal::remove_all() {
  for (auto slot = unfinished.rbegin(); slot != unfinished.rend(); ++slot) {
    if (const RemovedOnSignal* const entry = *slot; entry != nullptr) entry->remove();
  }
}

void RemovedOnSignal::remove() const {
  folder_ == Folder::whole ? remove_tree(AT_FDCWD, path_.c_str()) : void(rmdir(path_.c_str()));
}

}  // namespace metrikos::os
