// A tree that is built on the device, and stays there.
#pragma once

#include <mutex>

#include "metrikos/points/cells.hpp"
#include "metrikos/points/context.hpp"
#include "metrikos/points/device/build.hpp"

namespace metrikos::points::device {

template <class Real>
class DeviceCells : public Cells<Real> {
 public:
  /// The points are sorted by `key_bits` of each coordinate, or with 0 not at all. `weights` may be null.
  DeviceCells(const Context& context, const View<const Real>& xyz, const double* weights, int key_bits,
              const std::string& label)
      : Cells<Real>(key_bits > 0), space_(context.space) {
    tree_ = build_tree(space_, context.workspace, xyz, weights, key_bits, label);
  }

  const Tree<Real>& host() const override {
    if (!on_gpu) return tree_;
    std::call_once(downloaded_, [&] {
      host_ = arrays_.lay_out(tree_.size, tree_.weights != nullptr);
      const auto copy = [&](auto* to, auto* from, std::size_t count) {
        using T = std::remove_pointer_t<decltype(to)>;
        simt::copy(space_, HostView<T>(to, count), View<const T>(from, count));
      };
      copy(reinterpret_cast<Real*>(arrays_.points.data()), tree_.coordinates, 3 * arrays_.points.size());
      copy(arrays_.boxes.data(), tree_.boxes, arrays_.boxes.size());
      copy(arrays_.weights.data(), tree_.weights, arrays_.weights.size());
      copy(arrays_.totals.data(), tree_.totals, arrays_.totals.size());
      space_.fence();
    });
    return host_;
  }

 private:
  using Cells<Real>::tree_;

  ExecutionSpace space_;
  mutable std::once_flag downloaded_;
  mutable HostTree<Real> arrays_;
  mutable Tree<Real> host_{};
};

}  // namespace metrikos::points::device
