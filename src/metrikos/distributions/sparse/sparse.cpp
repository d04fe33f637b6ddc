// Where both weights are zero, no metric has a term. So the inputs' stored values are laid side by side, and
// each line is then an ordinary distribution.
#include "metrikos/distributions/sparse/sparse.hpp"
#include "metrikos/core/gather.hpp"
#include "metrikos/distributions/sparse/csr.hpp"

namespace metrikos::distributions {
namespace detail {

/// Two value arrays that share the `starts` of a CSR matrix.
struct PairedRows {
  Index* starts;
  double *first, *second;
  /// The padding beyond a line's width: a weight of zero, or NaN if that is omitted. Otherwise a
  /// line of nothing but NaN would be all zero.
  double padding;
};

struct MergeRows {
  CsrMatrix a, b;
  PairedRows to;

  KOKKOS_INLINE_FUNCTION void operator()(Index line) const {
    const Index first = a.starts[line] + b.starts[line];
    if (line == 0) to.starts[0] = 0;
    to.starts[line + 1] = a.starts[line + 1] + b.starts[line + 1];
    merge_lines(a.line(line), b.line(line), a.width, to.padding, to.first + first, to.second + first);
  }
};

/// Pairs a line with one dense distribution. Beside a zero, every metric's term is linear in the other weight,
/// so all the places that the line lacks become one last pair.
struct PairWithReference {
  CsrMatrix a;
  const double* reference;
  DoubleDouble total;
  Index positive;  ///< the number of the reference's weights above zero
  PairedRows to;

  METRIKOS_FN DoubleDouble sum_of_rest(Index line) const {
    DoubleDouble rest;
    for (Index index = 0, k = a.starts[line]; index < a.width; ++index) {
      if (k < a.starts[line + 1] && a.index(k) == index) {
        ++k;
      } else if (reference[index] > 0) {
        rest += reference[index];
      }
    }
    return rest;
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index line) const {
    const Index end = a.starts[line + 1];
    DoubleDouble rest = total;
    Index left = positive;
    for (Index k = a.starts[line]; k < end; ++k) {
      to.first[k + line] = a.values[k];
      const double weight = to.second[k + line] = reference[a.index(k)];
      if (weight > 0) {
        rest += -weight;
        --left;
      }
    }
    if (left > 0 && rest.value() < total.high * 0x1p-60)
      rest = sum_of_rest(line);  // little but rounding is left
    to.first[end + line] = end - a.starts[line] < a.width ? 0 : to.padding;
    to.second[end + line] = total.high != total.high ? total.high
                            : left == 0              ? 0
                                                     : greater(rest.value(), 0x1p-1074);
    if (line == 0) to.starts[0] = 0;
    to.starts[line + 1] = end + line + 1;
  }
};

}  // namespace detail

namespace {

/// One call with a sparse input, by rows or by columns.
class SparseCall {
 public:
  SparseCall(const Backend& backend, const Plan& plan, const Inputs& inputs, bool by_rows)
      : backend_(backend), plan_(plan), inputs_(inputs), by_rows_(by_rows) {
    require_weights(plan);
  }

  /// Lays the values side by side. It is false if the other input is dense, and does not repeat one line.
  bool pair(const Operand& p, const Operand& q) {
    const AnyArray* const dense = std::get_if<AnyArray>(std::holds_alternative<AnyArray>(p) ? &p : &q);
    const std::size_t across = by_rows_ ? 0 : 1;
    if (dense != nullptr && dense->strides[across] != 0 && dense->shape[across] > 1) return false;
    for (int k = 0; k < plan_.inputs; ++k) {
      if (const auto* matrix = std::get_if<SparseMatrix>(k == 0 ? &p : &q))
        lines_.at(k) = as_csr(backend_, *matrix, by_rows_, inputs_.names.at(k),
                              k == 0 ? "distributions::p" : "distributions::q");
    }
    if (dense != nullptr)
      return pair_with_reference(
          {dense->data, dense->element, {dense->shape[1 - across]}, {dense->strides[1 - across]}});
    const CsrMatrix a = lines_[0].value();
    input_ = {a.values, a.values, a.stored};
    starts_ = a.starts;
    if (const std::optional<CsrMatrix> b = lines_[1]) {
      const Index size = a.stored + b->stored;
      spread(backend_.space, "metrikos::distributions::merge_lines", a.count, 4 * size / a.count,
             detail::MergeRows{a, *b, allocate_pairs(a.count, size)});
    }
    return true;
  }

  double whole() {
    if (input_.size == 0 && plan_.empty_is_nan) return not_a_number;
    if (input_.size == 0) throw InputError(inputs_.names[0] + " is all zero");
    try {
      const bool single = is_single_type(input_.p.type) && is_single_type(input_.q.type);
      return evaluate(plan_, single ? Precision::f32 : Precision::f64, {{input_.size}, inputs_.names},
                      [&](const Pass& pass) { return backend_.partial(pass, input_); });
    } catch (const InputError&) {
      reject_bad_values();
      throw;
    }
  }

  void along_lines(double* values) {
    const Index count = inputs_.shape[by_rows_ ? 0 : 1], width = inputs_.shape[by_rows_ ? 1 : 0];
    const AxisPass pass{plan_, {count, 2 * width, 1},        input_.p, input_.q, {},
                        {},    {by_rows_ ? width : 1, 0, 0}, values,   starts_,  true};
    const Index flaw = backend_.along(pass);
    if (flaw == no_flaw) return;
    const Outcome outcome = Outcome::from_key(flaw);
    if (outcome.flaw != Flaw::all_zero) reject_bad_values();
    reject(outcome, inputs_);
  }

 private:
  detail::PairedRows allocate_pairs(Index lines, Index size) {
    const detail::PairedRows to{backend_.workspace.get<Index>("distributions::paired starts", lines + 1).data(),
                                backend_.workspace.get<double>("distributions::paired first", size).data(),
                                backend_.workspace.get<double>("distributions::paired second", size).data(),
                                plan_.nan == NanPolicy::omit ? not_a_number : 0};
    input_ = {source_of(to.first), source_of(to.second), size};
    starts_ = to.starts;
    return to;
  }

  /// Pairs each sparse line with the dense `line`. It is false if the sum of that overflows, which the dense
  /// passes can handle.
  bool pair_with_reference(const AnyArray& line) {
    const View<const double> reference =
        gathered<double>(backend_.space, backend_.workspace, "distributions::reference", line);
    DoubleDouble total;
    Index positive = 0;
    for (const double weight : download(backend_.space, reference)) {
      if (weight < 0 || std::isinf(weight) || (std::isnan(weight) && plan_.nan == NanPolicy::raise)) {
        const std::string& name = inputs_.names[lines_[0] ? 1 : 0];
        Plan check = make_plan({});
        check.nan = plan_.nan == NanPolicy::raise ? NanPolicy::raise : NanPolicy::omit;
        compute(backend_, check, line, line, {line.shape, {name, name}});  // throws
      }
      if (weight > 0 || plan_.nan == NanPolicy::propagate) total += weight;
      positive += weight > 0 ? 1 : 0;
    }
    if (std::isinf(total.high)) return false;
    const CsrMatrix a = lines_[0] ? *lines_[0] : lines_[1].value();
    spread(backend_.space, "metrikos::distributions::meet_reference", a.count, 4 * a.stored / a.count,
           detail::PairWithReference{a, reference.data(), total, positive,
                                     allocate_pairs(a.count, a.stored + a.count)});
    if (!lines_[0]) std::swap(input_.p, input_.q);
    return true;
  }

  void reject_bad_values() {
    for (int k = 0; k < 2; ++k) {
      if (const std::optional<CsrMatrix>& matrix = lines_.at(k))
        reject_bad_value(on_host(backend_, *matrix), by_rows_, plan_, inputs_, k);
    }
  }

  const Backend& backend_;
  const Plan& plan_;
  const Inputs& inputs_;
  bool by_rows_;
  std::array<std::optional<CsrMatrix>, 2> lines_;
  Segment input_;
  const Index* starts_ = nullptr;
};

const SparseMatrix* first_sparse(const Operand& p, const Operand& q) {
  return std::get_if<SparseMatrix>(std::holds_alternative<SparseMatrix>(p) ? &p : &q);
}

}  // namespace

std::optional<double> sparse_whole(const Backend& backend, const Plan& plan, const Operand& p, const Operand& q,
                                   const Inputs& inputs) {
  const SparseMatrix* const matrix = first_sparse(p, q);
  if (matrix == nullptr || element_count(inputs.shape) == 0) return std::nullopt;
  SparseCall call(backend, plan, inputs, matrix->by_rows);
  return call.pair(p, q) ? std::optional(call.whole()) : std::nullopt;
}

bool sparse_along(const Backend& backend, const Plan& plan, const Operand& p, const Operand& q,
                  const Inputs& inputs, const View<double>& values) {
  if (first_sparse(p, q) == nullptr || element_count(inputs.shape) == 0 || !inputs.axis ||
      !inputs.more_axes.empty() || size_of(values) != inputs.shape.at(1 - *inputs.axis))
    return false;
  SparseCall call(backend, plan, inputs, inputs.axis == 1);
  if (!call.pair(p, q)) return false;
  call.along_lines(values.data());
  return true;
}

}  // namespace metrikos::distributions
