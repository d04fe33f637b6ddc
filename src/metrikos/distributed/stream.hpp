// Distributions of any size, streamed from readers through a few megabytes on each rank.
#pragma once

#include "metrikos/core/dry_run.hpp"
#include "metrikos/distributed/distributions.hpp"
#include "metrikos/distributed/weight_buffer.hpp"

namespace metrikos {

/// Takes an array of values, a round at a time. Every rank makes each call.
class ValueWriter {
 public:
  virtual ~ValueWriter() = default;
  /// The shape is empty for a single value.
  virtual void start(const Shape& /*shape*/) {}
  /// A flat range, perhaps empty. The ranges of one round follow each other in order of rank.
  virtual void write(Range range, const double* values) = 0;
  virtual void report_progress(double /*fraction*/) {}
  /// For pairs of rows, after start(). If it keeps a checkpoint: the values that it has already, which are
  /// whole rows. The stream then skips those, and makes its rounds shorter.
  virtual std::optional<Index> values_before() const { return std::nullopt; }
};

/// One metric of inputs that every rank can read. Its members are collective, and its values have the same bits
/// on any number of ranks.
class DistributionStream {
 public:
  /// The readers must outlive it. For a metric of one input, q is p. The arithmetic is in `precision` or,
  /// without one, in f32 if both inputs are dense and in f32. `empty_option` is how messages name
  /// `plan.empty_is_nan`.
  DistributionStream(const Communicator& comm, const ExecutionSpace& space, const distributions::Plan& plan,
                     const ArrayReader& p, const ArrayReader& q, std::optional<Precision> precision = {},
                     const char* empty_option = "the option empty_is_nan");

  /// All elements are one distribution.
  void whole(ValueWriter& out);
  /// Each slice along the axis is one. The other dimensions broadcast.
  void along(Index axis, ValueWriter& out);
  /// Each row of p against each row of q. Every rank holds all of q, and a block-cyclic share of p.
  void pairwise(ValueWriter& out);
  /// The same, but only each row's `top_k` smallest, as rows of i, j and the value. If q is p, j is never i.
  void nearest(Index top_k, ValueWriter& out);
  /// Of the table p, with the plan of information_plan().
  void mutual_information(ValueWriter& out);

  /// This rank's running totals.
  double read_seconds = 0, compute_seconds = 0;

 private:
  using Inputs = distributions::Inputs;

  distributions::Pairwise against_q(distributed::WeightBuffer& q);
  Loop rounds_of_rows(Index values_each, const ValueWriter& out);
  Loop rounds_of_slices(std::size_t axis, Index batch) const;
  Index chunk_elements() const;
  void write_value(ValueWriter& out, const std::function<double()>& value_of);
  double on_root(const std::function<double()>& compute);
  void expect(const ReadingOrder& order, std::size_t buffers = 2);
  void expect_slices(std::size_t axis, Index batch, std::size_t buffers = 2);
  void in_rounds(Loop loop, ValueWriter& out, const std::function<void(Range)>& round);
  void write_in_rounds(const Loop& loop, Index width, ValueWriter& out,
                       const std::function<void(Range, const View<double>&)>& fill);
  Index slices_at_a_time(std::size_t axis) const;
  void stream_slices(std::size_t axis, ValueWriter& out);
  double stream_whole(const distributions::ProductOfMarginals& product = {});
  double stream(const Inputs& part, Range own, const distributions::ProductOfMarginals& product = {});
  using PartialOf = std::function<distributions::Partial(const distributions::Pass&, Index piece)>;
  double evaluate_pieces(Precision precision, const Inputs& part, Index pieces, Index piece_size,
                         const PartialOf& partial_of);
  double long_information(ValueWriter& out);
  std::vector<double> marginal(std::size_t axis, ValueWriter& out);
  Inputs part_of(Box box, std::size_t axis) const;
  std::pair<distributions::Operand, distributions::Operand> read(const Box& box);

  const Communicator& comm_;
  distributions::Plan plan_;
  Workspace workspace_;
  distributions::Backend backend_;
  std::vector<distributed::WeightBuffer> buffers_;  ///< one if q is p
  Inputs inputs_;
  Shape second_shape_;
  Index slices_before_ = 0;  ///< that an earlier run has done
};

}  // namespace metrikos
