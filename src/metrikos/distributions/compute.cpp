#include "metrikos/distributions/compute.hpp"

#include "metrikos/distributions/axis/along.hpp"
#include "metrikos/distributions/sparse/csr.hpp"
#include "metrikos/distributions/sparse/sparse.hpp"

namespace metrikos::distributions {
namespace detail {

template <class Real>
struct Divide {
  const Real* p;
  Real* out;
  double first, second, divisor;  // the power of two is in two factors, as it may be past the range of one
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    out[i] = static_cast<Real>(p[i] * first * second / divisor);
  }
};

}  // namespace detail

namespace {

/// The elements as one run, if their strides allow.
std::optional<Source> as_run(const AnyArray& array) {
  const AnyArray flat = merged(array);
  if (flat.shape.size() > 1) return std::nullopt;
  return Source{flat.data, flat.element, 0, flat.shape.empty() ? 1 : flat.strides[0]};
}

double dense_whole(const Backend& backend, const Plan& plan, const AnyArray& p, const AnyArray& q,
                   const Inputs& inputs) {
  const auto of_runs = [&](const AnyArray& x, const AnyArray& y) -> std::optional<double> {
    const std::optional<Source> first = as_run(x), second = as_run(y);
    if (!first || !second) return std::nullopt;
    return compute(backend, plan, Segment{*first, *second, x.size()}, inputs);
  };
  if (const std::optional<double> value = of_runs(p, q)) return *value;
  try {
    if (const std::optional<double> value = of_runs(transposed(p), transposed(q))) return *value;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the copies give it again, with the right index
  }
  const auto [x, y] = packed_pair(backend, p, q);
  return of_runs(x, y).value_or(not_a_number);
}

}  // namespace

double compute(const Backend& backend, const Plan& plan, const Operand& p, const Operand& q,
               const Inputs& inputs) {
  if (const std::optional<double> value = sparse_whole(backend, plan, p, q, inputs)) return *value;
  return dense_whole(backend, plan, as_dense(backend, p, inputs, 0), as_dense(backend, q, inputs, 1), inputs);
}

double compute(const Backend& backend, const Plan& plan, const Segment& input, const Inputs& inputs) {
  const bool single = is_single_type(input.p.type) && is_single_type(input.q.type);
  return evaluate(plan, single ? Precision::f32 : Precision::f64, inputs,
                  [&](const Pass& pass) { return backend.whole(pass, input); });
}

void compute_along(const Backend& backend, const Plan& plan, const Operand& p, const Operand& q,
                   const Inputs& inputs, const View<double>& values) {
  if (sparse_along(backend, plan, p, q, inputs, values)) return;
  dense_along(backend, plan, as_dense(backend, p, inputs, 0), as_dense(backend, q, inputs, 1), inputs, values);
}

template <class Real>
void divide(const ExecutionSpace& space, View<const Real> p, const Total& total, View<Real> out) {
  const int half = total.exponent / 2;
  spread(space, "metrikos::distributions::normalize", size_of(p), 1,
         detail::Divide<Real>{p.data(), out.data(), std::ldexp(1.0, -half),
                              std::ldexp(1.0, half - total.exponent), total.mantissa.high});
}

template <class Real>
void normalize(const Backend& backend, View<const Real> p, const Inputs& inputs, View<Real> out) {
  const Segment input{source_of(p.data()), source_of(p.data()), size_of(p)};
  divide(backend.space, p, total_weight(inputs, [&](const Pass& pass) { return backend.partial(pass, input); }),
         out);
}

template void divide(const ExecutionSpace&, View<const float>, const Total&, View<float>);
template void divide(const ExecutionSpace&, View<const double>, const Total&, View<double>);
template void normalize(const Backend&, View<const float>, const Inputs&, View<float>);
template void normalize(const Backend&, View<const double>, const Inputs&, View<double>);

}  // namespace metrikos::distributions
