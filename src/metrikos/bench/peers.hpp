// Peers: implementations in Python that are timed on the same input and cores.
#pragma once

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

}  // namespace metrikos::bench
