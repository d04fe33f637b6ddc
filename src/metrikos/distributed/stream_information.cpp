// The mutual information of a table that a DistributionStream reads.
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/stream_parts.hpp"

namespace metrikos {

void DistributionStream::mutual_information(ValueWriter& out) {
  require_table(inputs_);
  write_value(out, [&] {
    if (buffers_[0].array().sparsity()) {
      return on_root([&] {
        return distributions::mutual_information(backend_, plan_, buffers_[0].read(whole_box(inputs_.shape)),
                                                 inputs_);
      });
    }
    if (distributions::LongTable::is_long(inputs_.shape)) return long_information(out);
    std::vector<double> rows = marginal(1, out), columns = marginal(0, out);
    return stream_whole(product_of(backend_, std::move(rows), std::move(columns), inputs_.names[0]));
  });
}

/// The ranks take the tiles in turn.
double DistributionStream::long_information(ValueWriter& out) {
  distributions::LongTable table(backend_, plan_, inputs_);
  expect({table.short_axis(), element_count(table.tile(0).count), [&] {
            std::vector<Box> all;
            for (Index k = comm_.rank(); k < table.tiles(); k += comm_.size()) all.push_back(table.tile(k));
            return all;
          }});
  const auto read_tile = [&](Index k) { return std::get<AnyArray>(buffers_[0].read(table.tile(k))); };
  in_rounds({table.tiles(), Sampling::long_runs, 1, 1}, out, [&](Range own) {
    std::vector<double> sums;
    comm_.together([&] {
      if (own.size() == 0) return;
      const AnyArray cells = read_tile(own.begin);
      const Timed timed(compute_seconds);
      sums = table.sums_of(own.begin, cells);
    });
    table.add_sums(comm_.all_concatenate(sums));
  });
  const auto partial_of = [&](const distributions::Pass& pass, Index piece) {
    const Index k = piece * comm_.size() + comm_.rank();
    const AnyArray cells = read_tile(k);
    const Timed timed(compute_seconds);
    return table.partial(pass, k, cells);
  };
  return evaluate_pieces(Precision::f64, inputs_,
                         (table.tiles() - comm_.rank() + comm_.size() - 1) / comm_.size(),
                         element_count(table.tile(0).count), partial_of);
}

/// The sums of a dense table along an axis, on every rank.
std::vector<double> DistributionStream::marginal(std::size_t axis, ValueWriter& out) {
  std::vector<double> sums;
  const Index batch = greater<Index>(1, streaming::batch_size / inputs_.shape[axis]);
  expect_slices(axis, batch);
  in_rounds(rounds_of_slices(axis, batch), out, [&](Range own) {
    std::vector<double> round;
    comm_.together([&] {
      if (own.size() == 0) return;
      const Inputs part = part_of({{own.begin}, {own.size()}}, axis);
      const distributions::Operand cells = buffers_[0].read(streaming::box_of(part));
      const Timed timed(compute_seconds);
      round = marginal_of(backend_, plan_, std::get<AnyArray>(cells), part);
    });
    round = comm_.all_concatenate(round);
    sums.insert(sums.end(), round.begin(), round.end());
  });
  // A dry run may have only some. Any others that are not 0 take as long.
  if (const Index count = inputs_.shape[1 - axis]; static_cast<Index>(sums.size()) != count)
    sums.assign(count, 1);
  return sums;
}

}  // namespace metrikos
