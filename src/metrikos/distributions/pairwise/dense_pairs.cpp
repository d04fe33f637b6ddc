// Pairs of dense rows: a matrix product of their panels, and the passes along an axis for what that refuses.
#include "metrikos/core/gather.hpp"
#include "metrikos/distributions/pairwise/pairs.hpp"

namespace metrikos::distributions {
namespace detail {

/// Where the two rows of each listed pair start.
struct LocateRows {
  const Index* pairs;
  Index columns, a_pitch, b_pitch;
  Index *in_a, *in_b;

  KOKKOS_INLINE_FUNCTION void operator()(Index k) const {
    in_a[k] = pairs[k] / columns * a_pitch;
    in_b[k] = pairs[k] % columns * b_pitch;
  }
};

}  // namespace detail

namespace {

class DensePairs : public Pairs {
 public:
  DensePairs(const Backend& backend, const Plan& plan, const AnyRows& b, const CheckRows& check,
             Index rows_of_a)
      : backend_(backend), plan_(plan), b_(contiguous(b, "distributions::b dense")) {
    constexpr Index fewest_prepared = 16;  // with fewer rows on either side, that costs more than it saves
    if (has_product_form(plan) && lesser(rows_of_a, b.count) >= fewest_prepared) b_panels_ = prepared(b_, true);
    if (!b_panels_ || !b_panels_->are_valid) check();
    if (b_panels_ && !plan.normalize) as_given_.emplace(backend, plan, b_);
  }

  /// Whole tiles, unless that would make a buffer larger than b's.
  Index batch() const override {
    const Index length = b_.width, columns = b_.count, tile = on_gpu ? 64 : 96;
    const Index fitting =
        batch_room / (on_gpu ? length + columns * PairwisePass::chunks_in(length) : greater(length, columns));
    return fitting >= tile ? fitting / tile * tile : greater(fitting, lesser(tile, lesser(length, columns)));
  }

  Index fill(const AnyRows& given, const CheckRows& check, double* values) override {
    const AnyRows a = contiguous(given, "distributions::a dense");
    // A GPU keeps a partial sum for every 512 terms of a pair.
    const Index most = ceil_div(Index{1} << (on_gpu ? 22 : 20), on_gpu ? ceil_div(a.width, 512) : 1);
    if (!b_panels_) {
      check();
      return sum_all(a, on_gpu ? ceil_div(most, b_.count) : a.count, values);
    }
    const Panels panels = prepared(a, false);
    if (!panels.are_valid) check();
    const bool refused =
        backend_.multiply({plan_, limits_of(false, is_single(a), a.width), panels, *b_panels_, values});
    if (as_given_) as_given_->finish(a, values);
    if (!refused && !as_given_) return no_flaw;
    return redo_refused(backend_, View<double>(values, a.count * b_.count), most,
                        [&](const View<const Index>& pairs, double* to) { return sum_listed(a, pairs, to); });
  }

 private:
  bool is_single(const AnyRows& rows) const {
    return is_single_type(rows.values.type) && is_single_type(b_.values.type);
  }

  /// The rows themselves or, if they are sparse or strided, a copy.
  AnyRows contiguous(const AnyRows& rows, const std::string& label) const {
    if (!rows.is_sparse() && rows.values.step == 1) return rows;
    const auto packed = [&](const auto* data) {
      return AnyRows{{rows.count, rows.width, 0, nullptr, nullptr, false, source_of(data)}, rows.width};
    };
    if (rows.is_sparse()) return packed(densified(backend_, rows, label));
    const Source& stored = rows.values;
    const AnyArray array{
        static_cast<char*>(const_cast<void*>(stored.data)) + stored.origin * bytes_of(stored.type),
        stored.type,
        {rows.count, rows.width},
        {rows.pitch, stored.step}};
    if (is_single_type(stored.type))
      return packed(gathered<float>(backend_.space, backend_.workspace, label, array).data());
    return packed(gathered<double>(backend_.space, backend_.workspace, label, array).data());
  }

  Panels prepared(const AnyRows& rows, bool of_b) const {
    return backend_.prepare({pass_of(plan_, Stage::fast),
                             of_b,
                             is_single(rows) && plan_.normalize,  // AsGiven may double the error
                             {rows.count, rows.width, rows.values, rows.pitch}});
  }

  /// Each pair is a slice. It takes `each` rows at a time.
  Index sum_all(const AnyRows& a, Index each, double* values) const {
    const Index columns = b_.count;
    for (Index row = 0; row < a.count; row += each) {
      const AnyRows part = a.part({row, lesser(row + each, a.count)});
      const Index flaw = backend_.along({plan_,
                                         {part.count, a.width, columns},
                                         part.values,
                                         b_.values,
                                         {a.pitch, 1, 0},
                                         {0, 1, b_.pitch},
                                         {columns, 0, 1},
                                         values + row * columns,
                                         nullptr,
                                         true});
      if (flaw != no_flaw) return row * columns + pair_of_flaw(flaw);
    }
    return no_flaw;
  }

  Index sum_listed(const AnyRows& a, const View<const Index>& pairs, double* values) const {
    const Index count = size_of(pairs);
    Index* const offsets = backend_.workspace.get<Index>("distributions::offsets", 2 * count).data();
    spread(backend_.space, "metrikos::distributions::locate_rows", count, 8,
           detail::LocateRows{pairs.data(), b_.count, a.pitch, b_.pitch, offsets, offsets + count});
    return backend_.along({plan_,
                           {count, a.width, 1},
                           a.values,
                           b_.values,
                           {0, 1, 0, offsets},
                           {0, 1, 0, offsets + count},
                           {0, 0, 0, pairs.data()},
                           values,
                           nullptr,
                           true});
  }

  Backend backend_;
  Plan plan_;
  AnyRows b_;
  std::optional<Panels> b_panels_;
  std::optional<AsGiven> as_given_;
};

}  // namespace

std::unique_ptr<Pairs> dense_pairs(const Backend& backend, const Plan& plan, const AnyRows& b,
                                   const CheckRows& check, Index rows_of_a) {
  return std::make_unique<DensePairs>(backend, plan, b, check, rows_of_a);
}

}  // namespace metrikos::distributions
