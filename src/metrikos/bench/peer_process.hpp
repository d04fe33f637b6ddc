// The Python process that times the peers. It stays alive for the whole run.
#pragma once

#include <cstdio>

#include "metrikos/bench/peers.hpp"
#include "metrikos/os/process.hpp"

namespace metrikos::bench {

class PeerProcess {
 public:
  PeerProcess() = default;
  ~PeerProcess();
  PeerProcess(const PeerProcess&) = delete;
  PeerProcess& operator=(const PeerProcess&) = delete;

  /// The inputs are sent with the first peer after forget().
  Case prepare(const std::string& suite, const Group& group, const Peer& peer, const PeerInputs& inputs);

  /// Frees the inputs and the prepared peers.
  void forget();

 private:
  void start();
  /// One line of JSON each way, with any arrays' bytes after the request. Throws if the process has died.
  std::string ask(const std::string& request, const std::vector<PeerInputs::Array>& arrays = {});

  std::unique_ptr<os::Process> process_;
  std::FILE* channel_ = nullptr;
  bool loaded_ = false;
};

}  // namespace metrikos::bench
