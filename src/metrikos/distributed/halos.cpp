#include "metrikos/distributed/halos.hpp"

#include "metrikos/numerics/random.hpp"

namespace metrikos::distributed {

using namespace points;

namespace {

template <class Real>
Bounds<Real> bounds_of_forest(const Forest<Real>& forest) {
  Bounds<Real> all = no_bounds<Real>();
  for (const auto& patch : forest.patches()) {
    const Tree<Real>& tree = patch.cells->host();
    for (Index node = 0; node < fan && tree.cells_under(tree.top, node).size() > 0; ++node) {
      const Bounds<Real> part = tree.bounds(tree.top, node);
      include(all, part.low, part.high);
    }
  }
  return all;
}

}  // namespace

template <class Real>
Halos<Real>::Halos(const Communicator& comm, const points::Plan& plan, const Counter<Real>& counter,
                   const Forest<Real>& first, const Forest<Real>& second)
    : comm_(comm),
      counter_(counter),
      second_(second),
      same_(&first == &second),
      weighted_(plan.weighted),
      patched_(plan.patches > 0),
      bounds_(comm.all_gather(std::array{bounds_of_forest(first), bounds_of_forest(second)})),
      transfers_(comm.handle()) {
  const int self = comm.rank(), size = comm.size();
  const auto sends = [&](int from, int to) { return counter.may_have_pairs(bounds_[from][1], bounds_[to][0]); };
  for (int step = 1; step < size; ++step) {
    const int to = (self + step) % size, from = (self + size - step) % size;
    const Neighbours peers = {sends(self, to) ? to : -1, sends(from, self) ? from : -1};
    if (peers.to >= 0 || peers.from >= 0) neighbours_.push_back(peers);
  }
  for (Neighbours& peers : neighbours_) {
    if (peers.from >= 0) transfers_.receive(&peers.received, 1, peers.from);
    if (peers.to < 0) continue;
    visit(peers.to, [&](const Tree<Real>& tree, int /*patch*/, Index cell) {
      peers.sent += tree.points_in({cell, cell + 1});
    });
    transfers_.send(&peers.sent, 1, peers.to);
  }
  transfers_.wait();
  start_wave();
}

/// By a hash of the two ranks, so that each rank leads about half of its neighbours.
template <class Real>
bool Halos<Real>::leads(int other) const {
  const int self = comm_.rank();
  return (self < other) == (Random(lesser(self, other), greater(self, other)).below(0, 2) == 0);
}

template <class Real>
template <class Take>
void Halos<Real>::visit(int to, const Take& take) const {
  for (const auto& patch : second_.patches()) {
    const Tree<Real>& tree = patch.cells->host();
    visit(to, tree, tree.top, 0, [&](Index cell) { take(tree, patch.number, cell); });
  }
}

template <class Real>
template <class Move>
void Halos<Real>::for_each_array(PointSet<Real>& set, Index first, const Move& move) const {
  move(set.points.data() + first);
  if (weighted_) move(set.weights.data() + first);
  if (patched_) move(set.patches.data() + first);
}

template <class Real>
template <class Take>
void Halos<Real>::visit(int to, const Tree<Real>& tree, int level, Index first, const Take& take) const {
  const Index stride = level == 0 && same_ && !leads(to) ? 2 : 1;
  for (Index node = first; node < first + fan && tree.cells_under(level, node).size() > 0; node += stride) {
    if (!counter_.may_have_pairs(tree.bounds(level, node), bounds_[to][0])) continue;
    level > 0 ? visit(to, tree, level - 1, node * fan, take) : take(node);
  }
}

// Ranks end their waves at different steps, but all take the steps in order. So the lowest unfinished step has
// been started at both of its ends, and no rank waits for ever.
template <class Real>
void Halos<Real>::start_wave() {
  const auto part_of = [&](const Neighbours& peers) { return same_ && !leads(peers.from) ? 1 : 0; };
  const Index limit = greater<Index>(second_.size() / 2, 1 << 18);
  const std::size_t first = neighbours_started_;
  Index sent = 0;
  std::array<Index, 2> received = {};
  for (; neighbours_started_ < neighbours_.size() && greater(sent, received[0] + received[1]) < limit;
       ++neighbours_started_) {
    const Neighbours& peers = neighbours_[neighbours_started_];
    sent += peers.sent;
    received.at(part_of(peers)) += peers.received;
  }
  for (const int part : {0, 1})
    incoming_.at(part) = PointSet<Real>::allocate(received.at(part), weighted_, patched_);
  outgoing_ = PointSet<Real>::allocate(sent, weighted_, patched_);
  std::array<Index, 2> filled = {};
  Index out = 0;
  for (std::size_t k = first; k < neighbours_started_; ++k) {
    const Neighbours& peers = neighbours_[k];
    for_each_array(incoming_.at(part_of(peers)), filled.at(part_of(peers)),
                   [&](auto* room) { transfers_.receive(room, peers.received, peers.from); });
    filled.at(part_of(peers)) += peers.received;
    if (peers.sent == 0) continue;
    visit(peers.to, [&](const Tree<Real>& tree, int patch, Index cell) {
      for (Index i = cell * cell_size; i < lesser(tree.size, (cell + 1) * cell_size); ++i, ++out) {
        tree.load(i, outgoing_.points[out].x);
        if (weighted_) outgoing_.weights[out] = tree.weights[i];
        if (patched_) outgoing_.patches[out] = patch;
      }
    });
    for_each_array(outgoing_, out - peers.sent,
                   [&](auto* items) { transfers_.send(items, peers.sent, peers.to); });
  }
}

template <class Real>
typename Halos<Real>::Wave Halos<Real>::next() {
  transfers_.wait();
  neighbours_done_ = neighbours_started_;
  Wave wave = std::move(incoming_);
  start_wave();
  return wave;
}

template class Halos<float>;
template class Halos<double>;

}  // namespace metrikos::distributed
