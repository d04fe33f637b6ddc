// Implementations in Python, timed on the same input and cores by a process that stays alive for the run.
#pragma once

#include <cstdio>
#include <map>

#include "metrikos/bench/case.hpp"
#include "metrikos/core/shape.hpp"

namespace metrikos::bench {

/// `variant` names a function in the suite's peers.py.
struct Peer {
  std::string variant, implementation;
  double tolerance;
  Role role = Role::peer;
};

struct PeerInputs {
  struct Array {
    const void* data;  ///< on the host
    std::string dtype;
    std::size_t bytes;
    Shape shape;
  };
  std::vector<Array> arrays = {};
  std::vector<const std::vector<std::string>*> strings = {};
  std::map<std::string, Values> parameters = {};

  template <class Real>
  void add(const Real* data, const Shape& shape) {
    arrays.push_back(
        {data, sizeof(Real) == 4 ? "float32" : "float64", sizeof(Real) * element_count(shape), shape});
  }
};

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

  int process_ = -1;
  std::FILE* channel_ = nullptr;
  bool loaded_ = false;
};

}  // namespace metrikos::bench
