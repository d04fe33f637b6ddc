#include "metrikos/distributions/axis/along.hpp"

#include <numeric>

#include "metrikos/core/gather.hpp"

namespace metrikos::distributions {
namespace {

/// One or more neighbouring dimensions, with their strides in each input and in a row-major array.
struct Dimension {
  Index extent = 1, p = 1, q = 1, flat = 1;
};

void append(std::vector<Dimension>& list, const Dimension& next) {
  if (next.extent == 1) return;
  if (!list.empty() && list.back().p == next.p * next.extent && list.back().q == next.q * next.extent &&
      list.back().flat == next.flat * next.extent) {
    list.back() = {list.back().extent * next.extent, next.p, next.q, next.flat};
  } else {
    list.push_back(next);
  }
}

/// Sums the slices in place, if they lie along one dimension and are numbered by at most two. Returns the key
/// of the first flaw, or no_flaw.
std::optional<Index> along_in_place(const Backend& backend, AxisPass pass, const AnyArray& p, const AnyArray& q,
                                    const std::vector<bool>& summed, bool is_part) {
  std::vector<Dimension> kept, reduced;
  const Shape flat = row_major_strides(p.shape);
  for (std::size_t d = 0; d < flat.size(); ++d)
    append(summed[d] ? reduced : kept, {p.shape[d], p.strides[d], q.strides[d], flat[d]});
  if (kept.size() > 2 || reduced.size() > 1) return std::nullopt;
  const Dimension axis = reduced.empty() ? Dimension() : reduced[0];
  const auto stride_of = [](const Dimension& d) { return greater(std::abs(d.p), std::abs(d.q)); };
  // The inner index is the one that moves least in memory.
  const bool is_transposed = kept.size() == 2 && stride_of(kept[0]) < stride_of(kept[1]);
  if (is_transposed) std::swap(kept[0], kept[1]);
  const bool has_inner = kept.size() == 2 || (kept.size() == 1 && stride_of(kept[0]) < stride_of(axis));
  const Dimension inner = has_inner ? kept.back() : Dimension{1, 0, 0, 0};
  const Index whole = axis.extent * inner.extent;
  const Dimension outer = kept.size() > (has_inner ? 1U : 0U) ? kept[0] : Dimension{1, whole, whole, 0};
  pass.shape = {outer.extent, axis.extent, inner.extent};
  pass.p = {p.data, p.element, 0, axis.p};
  pass.q = {q.data, q.element, 0, axis.q};
  pass.p_strides = {outer.p, axis.p, inner.p};
  pass.q_strides = {outer.q, axis.q, inner.q};
  pass.flat = {outer.flat, axis.flat, inner.flat};
  pass.by_rows = is_part ? summed.back() : axis.p == 1 && axis.q == 1;
  if (!is_transposed) return backend.along(pass);
  double* const output = std::exchange(
      pass.values, backend.workspace.get<double>("distributions::transposed", pass.shape.slices()).data());
  const Index flaw = backend.along(pass);
  gather(backend.space, transposed(packed_array(pass.values, {outer.extent, inner.extent})), output);
  backend.space.fence();
  return flaw;
}

AnyArray permuted(const AnyArray& array, const std::vector<std::size_t>& order) {
  AnyArray result = array;
  for (std::size_t d = 0; d < order.size(); ++d) {
    result.shape[d] = array.shape[order[d]];
    result.strides[d] = array.strides[order[d]];
  }
  return result;
}

/// The same on row-major copies, in which several summed axes come last.
Index along_copies(const Backend& backend, const AxisPass& pass, const AnyArray& p, const AnyArray& q,
                   const std::vector<bool>& summed, bool is_part) {
  std::vector<std::size_t> order(summed.size());
  std::iota(order.begin(), order.end(), 0);
  if (std::count(summed.begin(), summed.end(), true) > 1)
    std::stable_partition(order.begin(), order.end(), [&](std::size_t d) { return !summed[d]; });
  std::vector<bool> moved(order.size());
  for (std::size_t d = 0; d < order.size(); ++d) moved[d] = summed[order[d]];
  const auto [x, y] = packed_pair(backend, permuted(p, order), permuted(q, order));
  const Index flaw = along_in_place(backend, pass, x, y, moved, is_part).value_or(no_flaw);
  if (flaw == no_flaw) return flaw;
  Outcome outcome = Outcome::from_key(flaw);
  const Shape place = unflatten(x.shape, std::exchange(outcome.index, 0)), strides = row_major_strides(p.shape);
  for (std::size_t d = 0; d < order.size(); ++d) outcome.index += place[d] * strides[order[d]];
  return outcome.key();
}

}  // namespace

bool overlap(const AnyArray& a, const AnyArray& b) {
  if (a.size() == 0 || b.size() == 0) return false;
  const auto starts_before_end = [](const AnyArray& x, const AnyArray& y) {
    return std::less<const void*>()(static_cast<const char*>(x.data) + span_of(x).begin * bytes_of(x.element),
                                    static_cast<const char*>(y.data) + span_of(y).end * bytes_of(y.element));
  };
  return starts_before_end(a, b) && starts_before_end(b, a);
}

std::pair<AnyArray, AnyArray> packed_pair(const Backend& backend, const AnyArray& p, const AnyArray& q) {
  const auto pack = [&](const char* label, const AnyArray& array) {
    if (array.is_packed()) return array;
    return with_real(precision_for(array, array), [&](auto real) {
      return packed_array(gathered<decltype(real)>(backend.space, backend.workspace, label, array).data(),
                          array.shape);
    });
  };
  const AnyArray first = pack("distributions::p", p);
  return {first, is_same_array(p, q) ? first : pack("distributions::q", q)};
}

void dense_along(const Backend& backend, const Plan& plan, const AnyArray& p, const AnyArray& q,
                 const Inputs& inputs, const View<double>& values) {
  std::vector<bool> summed(inputs.shape.size());
  for (const std::size_t axis : inputs.more_axes) summed.at(axis) = true;
  if (inputs.axis) summed.at(*inputs.axis) = true;
  Index length = 1, slices = 1;
  for (std::size_t d = 0; d < summed.size(); ++d) (summed[d] ? length : slices) *= inputs.shape[d];
  if (length == 0) throw InputError(inputs.names[0] + " is empty");
  if (size_of(values) != slices)
    throw InputError("the Views do not have the sizes of an array of shape " + describe(inputs.shape));
  if (slices == 0) return;
  const AnyArray output = packed_array(values.data(), {slices});
  if (overlap(output, p) || overlap(output, q)) throw InputError("values must not share memory with an input");
  AxisPass pass{plan, {}, {}, {}, {}, {}, {}, values.data()};
  const bool is_part = !inputs.origin.empty();
  const std::optional<Index> found = along_in_place(backend, pass, p, q, summed, is_part);
  const Index flaw = found ? *found : along_copies(backend, pass, p, q, summed, is_part);
  if (flaw != no_flaw) reject(Outcome::from_key(flaw), inputs);
}

}  // namespace metrikos::distributions
