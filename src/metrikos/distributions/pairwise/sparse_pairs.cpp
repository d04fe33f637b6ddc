// Pairs of rows of which few weights are stored: a sparse product, and a merge of the two rows for each pair
// that it refuses. Either matrix may be dense. No buffer grows with the zeros that a sparse one leaves out.
#include <numeric>

#include "metrikos/distributions/pairwise/sparse_product.hpp"

namespace metrikos::distributions {
namespace detail {

struct MergeListed {
  AnyRows a, b;
  const Index *pairs, *starts;
  double padding;
  double *first, *second;

  KOKKOS_INLINE_FUNCTION void operator()(Index k) const {
    merge_lines(a[pairs[k] / b.count], b[pairs[k] % b.count], a.width, padding, first + starts[k],
                second + starts[k]);
  }
};

}  // namespace detail

namespace {

class SparsePairs : public Pairs {
 public:
  SparsePairs(const Backend& backend, const Plan& plan, const AnyRows& b)
      : backend_(backend),
        product_{plan, b, {b.width, nullptr, nullptr, nullptr, nullptr}, nullptr},
        b_starts_(starts_of(b)) {
    if (!has_product_form(plan)) return;
    post();
    if (!plan.normalize) as_given_.emplace(backend, plan, b);
  }

  Index batch() const override {
    return greater<Index>(batch_room / product_.b.count, host_threads(backend_.space));
  }

  Index fill(const AnyRows& a, const CheckRows& check, double* values) override {
    check();
    const View<double> all(values, a.count * product_.b.count);
    if (has_product_form(product_.plan)) {
      multiply(a, all);
      if (as_given_) as_given_->finish(a, values);
    } else {
      simt::fill(backend_.space, all, not_a_number);
    }
    const std::vector<Index> a_starts = starts_of(a);
    return redo_refused(backend_, all, Index{1} << 20, [&](const View<const Index>& pairs, double* to) {
      return sum_listed(a, a_starts, pairs, to);
    });
  }

 private:
  /// On the host.
  std::vector<Index> starts_of(const AnyRows& rows) const {
    if (rows.is_sparse()) return download(backend_.space, View<const Index>(rows.starts, rows.count + 1));
    std::vector<Index> starts(rows.count + 1);
    for (Index row = 0; row <= rows.count; ++row) starts[row] = row * rows.width;
    return starts;
  }

  const Index* upload_list(const char* what, const std::vector<Index>& list) const {
    return backend_.workspace.upload(backend_.space, std::string("distributions::") + what, list).data();
  }

  /// A counting sort of b's values by column. Returns the place that each goes to.
  const Index* sort_by_column() {
    HostCsr b = on_host(backend_, product_.b);
    detail::Postings& postings = product_.postings;
    if (postings.count > static_cast<Index>(b.indices.size())) {  // most columns are empty
      std::vector<Index> used = b.indices;
      std::sort(used.begin(), used.end());
      used.erase(std::unique(used.begin(), used.end()), used.end());
      b.for_each([&](Index, Index k) {
        b.indices[k] = std::lower_bound(used.begin(), used.end(), b.indices[k]) - used.begin();
      });
      used.push_back(postings.count);  // so that the list is never null
      postings.count = static_cast<Index>(used.size());
      postings.columns = upload_list("posted columns", used);
    }
    std::vector<Index> starts(postings.count + 2), rows(b.indices.size());
    b.for_each([&](Index, Index k) { ++starts[b.indices[k] + 2]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    b.for_each([&](Index row, Index k) {
      b.indices[k] = starts[b.indices[k] + 1]++;
      rows[b.indices[k]] = row;
    });
    postings.starts = upload_list("posted starts", starts);
    postings.rows = upload_list("posted rows", rows);
    return upload_list("posted places", b.indices);
  }

  void post() {
    const AnyRows& b = product_.b;
    const Index* const places = b.is_sparse() ? sort_by_column() : nullptr;
    const View<double> factors = backend_.workspace.get<double>("distributions::posted", b_starts_.back());
    simt::fill(backend_.space, factors, detail::Postings::absent);
    product_.postings.factors = factors.data();
    product_.b_rows = backend_.workspace.get<detail::SparseRow>("distributions::posted sums", b.count).data();
    scalar::with_formula(product_.plan.formula, [&](auto formula) {
      using F = decltype(formula);
      if constexpr (has_factors<F>) {
        spread(backend_.space, "metrikos::distributions::prepare", b.count, 8 * size_of(factors) / b.count,
               detail::PostFactors<F>{product_, places});
      }
    });
  }

  void multiply(const AnyRows& a, const View<double>& values) const {
    double* const shared = backend_.workspace.get<double>("distributions::shared", size_of(values)).data();
    scalar::with_formula(product_.plan.formula, [&](auto formula) {
      using F = decltype(formula);
      if constexpr (has_factors<F>) {
        spread(backend_.space, "metrikos::distributions::pairwise", a.count,
               16 * product_.b.count + (a.is_sparse() ? 0 : a.width),
               detail::MultiplySparse<F>{product_, a, limits_of(false, false, a.width),
                                         F::needs_support(product_.plan.t), values.data(), shared});
      }
    });
  }

  /// Lays the two rows of each pair side by side, as many pairs at a time as fit in a batch.
  Index sum_listed(const AnyRows& a, const std::vector<Index>& a_starts, const View<const Index>& listed,
                   double* values) const {
    const std::vector<Index> pairs = download(backend_.space, listed);
    const Plan& plan = product_.plan;
    const Index columns = product_.b.count;
    Index flaw = no_flaw;
    for (Index first = 0, end = 0; first < size_of(listed); first = end) {
      std::vector<Index> starts = {0};
      for (; end < size_of(listed) && starts.back() < batch_room / 4; ++end) {
        const Index i = pairs[end] / columns, j = pairs[end] % columns;
        starts.push_back(starts.back() + a_starts[i + 1] - a_starts[i] + b_starts_[j + 1] - b_starts_[j]);
      }
      const Index count = end - first, size = starts.back();
      double* const merged = backend_.workspace.get<double>("distributions::merged", 2 * size).data();
      const detail::MergeListed merge{a,
                                      product_.b,
                                      listed.data() + first,
                                      upload_list("merged starts", starts),
                                      plan.nan == NanPolicy::omit ? not_a_number : 0,
                                      merged,
                                      merged + size};
      spread(backend_.space, "metrikos::distributions::merge_lines", count, 4 * size / count, merge);
      flaw = lesser(flaw, backend_.along({plan,
                                          {count, 2 * a.width, 1},
                                          source_of(merge.first),
                                          source_of(merge.second),
                                          {},
                                          {},
                                          {0, 0, 0, merge.pairs},
                                          values + first,
                                          merge.starts,
                                          true}));
    }
    return flaw;
  }

  Backend backend_;
  detail::SparseProduct product_;
  std::vector<Index> b_starts_;
  std::optional<AsGiven> as_given_;
};

}  // namespace

std::unique_ptr<Pairs> sparse_pairs(const Backend& backend, const Plan& plan, const AnyRows& b) {
  return std::make_unique<SparsePairs>(backend, plan, b);
}

}  // namespace metrikos::distributions
