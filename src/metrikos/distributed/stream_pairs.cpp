// The pairs of rows of a DistributionStream: all their values, or the nearest.
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/stream_parts.hpp"

namespace metrikos {
namespace {

double stored_fraction(const ArrayReader& array) {
  const std::optional<ArrayReader::Sparsity> sparse = array.sparsity();
  if (!sparse || element_count(array.shape) == 0) return 1;
  return static_cast<double>(sparse->stored) / static_cast<double>(element_count(array.shape));
}

}  // namespace

void DistributionStream::pairwise(ValueWriter& out) {
  distributed::WeightBuffer q(backend_.space, buffers_.back().array(), buffers_[0].precision(), read_seconds);
  distributions::Pairwise kernel = against_q(q);
  const Index rows = inputs_.shape[0], columns = kernel.columns();
  out.start({rows, columns});
  if (columns == 0) return;
  write_in_rounds(rounds_of_rows(columns, out), columns, out, [&](Range own, const View<double>& values) {
    const distributions::Operand a = buffers_[0].read({{own.begin, 0}, {own.size(), inputs_.shape[1]}});
    const Timed timed(compute_seconds);
    kernel.rows(a, own.begin, values);
  });
}

void DistributionStream::nearest(Index top_k, ValueWriter& out) {
  constexpr Index fields = 3;
  distributed::WeightBuffer q(backend_.space, buffers_.back().array(), buffers_[0].precision(), read_seconds);
  distributions::Pairwise kernel = against_q(q);
  const distributions::Nearest wanted{top_k, buffers_.size() == 1};
  const Index rows = inputs_.shape[0], count = wanted.count(kernel.columns()), width = count * fields;
  out.start({rows * count, fields});
  if (count == 0) return;
  in_rounds(rounds_of_rows(width, out), out, [&](Range own) {
    std::vector<double> listed;
    comm_.together([&] {
      if (own.size() == 0) return;
      const distributions::Operand a = buffers_[0].read({{own.begin, 0}, {own.size(), inputs_.shape[1]}});
      const Timed timed(compute_seconds);
      for (const Neighbour& found : kernel.nearest(a, own.begin, wanted))
        listed.insert(listed.end(), {static_cast<double>(found.i), static_cast<double>(found.j), found.value});
    });
    out.write({own.begin * width, own.end * width}, listed.data());
  });
}

/// Reads all of the second input into `q`, and prepares it.
distributions::Pairwise DistributionStream::against_q(distributed::WeightBuffer& q) {
  std::optional<distributions::Pairwise> kernel;
  comm_.together([&] {
    const distributions::Operand b = q.read(whole_box(second_shape_));
    const Timed timed(compute_seconds);
    kernel.emplace(backend_, plan_, inputs_, b, stored_fraction(buffers_[0].array()));
  });
  return std::move(kernel.value());
}

/// The rows of the first input that a rank pairs at a time, which it announces. A round is a few seconds at
/// most, so that the time left can be shown. So it has at most 2^32 terms, in whole panels of 64 rows. Under
/// a checkpoint it has at most 2^29 for each thread.
Loop DistributionStream::rounds_of_rows(Index values_each, const ValueWriter& out) {
  const std::optional<Index> before = out.values_before();
  slices_before_ = before.value_or(0) / values_each;
  const auto threads = before ? static_cast<Index>(comm_.all_max(lesser(backend_.space.concurrency(), 8))) : 8;
  const auto stored = static_cast<Index>(
      std::ceil(stored_fraction(buffers_[0].array()) * static_cast<double>(inputs_.shape[1])));
  const Index in_memory = streaming::batch_size / greater(stored, values_each),
              in_time = lesser(in_memory, (threads << 29) / greater<Index>(stored, 1) / second_shape_[0]);
  const Index rows = greater<Index>(in_time / 64 * 64, lesser<Index>(64, 1 + in_memory));
  expect_slices(1, rows, 1);
  // A row is held as it is read and as a panel. The nearest are chosen from a batch of the whole matrix.
  const Index values = greater(values_each, lesser(second_shape_[0], streaming::batch_size / rows));
  const auto bytes_each = static_cast<double>(sizeof(double) * (values + 2 * stored));
  return {inputs_.shape[0], Sampling::long_runs, lesser<Index>(rows, 64), rows, bytes_each};
}

}  // namespace metrikos
