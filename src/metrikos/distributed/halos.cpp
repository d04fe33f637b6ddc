#include "metrikos/distributed/halos.hpp"

#include <utility>

#include "metrikos/distributed/point_arrays.hpp"
#include "metrikos/numerics/random.hpp"

namespace metrikos::distributed {

using points::cell_size;
using points::PointSet;

template <class Real>
Halos<Real>::Halos(const Communicator& comm, const points::Plan& plan, const points::Counter<Real>& counter,
                   std::vector<Border<Real>> borders, Index own_points)
    : plan_(plan),
      counter_(counter),
      borders_(std::move(borders)),
      wave_size_(greater<Index>(own_points / 2, 1 << 18)),
      transfers_(comm.handle()) {
  start_wave();
}

/// The full cells that are sent are chosen at random, so that their share of the pairs is that of the cells.
template <class Real>
void Halos<Real>::pack(const Border<Real>& border, PointSet<Real>& sent, PointSet<Real>& kept) const {
  if (sent.size() + kept.size() == 0) return;
  const std::vector<ForestCell<Real>> halo = halo_of(border, counter_);
  Index full_cells = 0, filled_sent = 0, filled_kept = 0;
  for (const ForestCell<Real>& cell : halo) full_cells += cell.size() == cell_size ? 1 : 0;
  const Random random(border.rank);
  for (const ForestCell<Real>& cell : halo) {
    const Index size = cell.size(), missing = sent.size() - filled_sent;
    const bool is_sent =
        full_cells > 0 ? random.below(full_cells, full_cells) < missing / cell_size : missing > 0;
    --full_cells;
    PointSet<Real>& to = is_sent ? sent : kept;
    Index& filled = is_sent ? filled_sent : filled_kept;
    for (Index i = 0; i < size; ++i) cell.tree->load(cell.cell * cell_size + i, to.points[filled + i].x);
    if (plan_.weighted) std::copy_n(cell.tree->weights + cell.cell * cell_size, size, &to.weights[filled]);
    if (plan_.patches > 0) std::fill_n(&to.patches[filled], size, cell.patch);
    filled += size;
  }
}

// Ranks end their waves at different borders, but all take the borders in one order. So the first unfinished
// border has been started at both of its ends, and no rank waits for ever.
template <class Real>
void Halos<Real>::start_wave() {
  outgoing_.clear();
  for (Index sent = 0, held = 0; borders_started_ < borders_.size() && greater(sent, held) < wave_size_;) {
    const Border<Real>& border = borders_[borders_started_++];
    sent += border.sent;
    held += border.kept + border.received;
    Parcel& parcel = incoming_.emplace_back(
        Parcel{&border, allocate_set<Real>(plan_, border.kept), allocate_set<Real>(plan_, border.received)});
    for_each_array(
        plan_, [&](auto& room) { transfers_.receive(room.data(), border.received, border.rank); },
        parcel.received);
    PointSet<Real>& packed = outgoing_.emplace_back(allocate_set<Real>(plan_, border.sent));
    pack(border, packed, parcel.kept);
    for_each_array(
        plan_, [&](auto& items) { transfers_.send(items.data(), border.sent, border.rank); }, packed);
  }
}

template <class Real>
std::vector<typename Halos<Real>::Parcel> Halos<Real>::next() {
  transfers_.wait();
  borders_done_ = borders_started_;
  std::vector<Parcel> wave = std::exchange(incoming_, std::vector<Parcel>());
  start_wave();
  return wave;
}

template class Halos<float>;
template class Halos<double>;

}  // namespace metrikos::distributed
