// Exchanges the points that ranks need to count the pairs that cross between their regions.
#pragma once

#include "metrikos/distributed/borders.hpp"

namespace metrikos::distributed {

/// Points travel as whole cells in the order of their tree, so they need no sorting when they arrive. They come
/// in waves of about half of the points that a rank has, so memory stays bounded when every rank is a
/// neighbour, as it is for bins that span the set. The next wave travels while one is counted.
template <class Real>
class Halos {
 public:
  /// The points of a border. What is received is to be counted against what is kept, if this rank splits its
  /// halo, and otherwise against its whole forest.
  struct Parcel {
    const Border<Real>* border;
    points::PointSet<Real> kept, received;
  };

  /// Starts the first wave. `own_points` is the number that this rank holds.
  Halos(const Communicator& comm, const points::Plan& plan, const points::Counter<Real>& counter,
        std::vector<Border<Real>> borders, Index own_points);

  bool done() const { return borders_done_ == borders_.size(); }
  double fraction_done() const {
    return static_cast<double>(borders_done_) / static_cast<double>(borders_.size());
  }
  /// Makes MPI progress on the wave in flight. Call it now and then while counting.
  void advance() { transfers_.advance(); }
  /// Waits for a wave, and starts the next. Every rank must call it until done().
  std::vector<Parcel> next();

 private:
  void pack(const Border<Real>& border, points::PointSet<Real>& sent, points::PointSet<Real>& kept) const;
  void start_wave();

  const points::Plan& plan_;
  const points::Counter<Real>& counter_;
  std::vector<Border<Real>> borders_;
  Index wave_size_;
  std::size_t borders_started_ = 0, borders_done_ = 0;
  std::vector<points::PointSet<Real>> outgoing_;
  std::vector<Parcel> incoming_;
  Transfers transfers_;  ///< last, so that it is destroyed before its buffers
};

}  // namespace metrikos::distributed
