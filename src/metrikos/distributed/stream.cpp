#include "metrikos/distributed/stream.hpp"

#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/stream_parts.hpp"

namespace metrikos {
namespace {

using distributions::block_size;
using distributions::Operand;
using streaming::batch_size;
using streaming::box_of;

/// Elements read at a time: few enough to be still in cache for the kernel.
constexpr Index stream_size = block_size * (on_gpu ? 512 : 64);

/// Adds the boxes that stream() reads.
void add_streamed_boxes(const distributions::Inputs& part, Range own, std::vector<Box>& all) {
  for (Index first = own.begin; first < own.end; first += stream_size) {
    for (const Box& box : boxes_within(box_of(part), {first, lesser(first + stream_size, own.end)}))
      all.push_back(box);
  }
}

}  // namespace

DistributionStream::DistributionStream(const Communicator& comm, const ExecutionSpace& space,
                                       const distributions::Plan& plan, const ArrayReader& p,
                                       const ArrayReader& q, std::optional<Precision> precision,
                                       const char* empty_option)
    : comm_(comm),
      plan_(plan),
      backend_(space, workspace_),
      inputs_{p.shape, {p.name, q.name}, {}, {}, empty_option},
      second_shape_(q.shape) {
  precision = precision.value_or(greater(p.precision, q.precision));
  for (const ArrayReader* const input : {&p, &q}) {
    if (!input->sparsity()) continue;
    if (plan.logs)
      throw InputError(input->name + " is sparse, so it cannot hold logarithms: what it leaves out is 0");
    precision = Precision::f64;
  }
  buffers_.emplace_back(space, p, *precision, read_seconds);
  if (&q != &p) buffers_.emplace_back(space, q, *precision, read_seconds);
  DryRun::count_input(element_count(p.shape));
}

void DistributionStream::whole(ValueWriter& out) {
  require_same_shape(inputs_, second_shape_);
  write_value(out, [&] {
    if (!buffers_[0].array().sparsity() || !buffers_.back().array().sparsity()) return stream_whole();
    return on_root([&] {
      const auto [p, q] = read(whole_box(inputs_.shape));
      return compute(backend_, plan_, p, q, inputs_);
    });
  });
}

void DistributionStream::along(Index given_axis, ValueWriter& out) {
  const std::size_t axis = require_same_length(inputs_, second_shape_, given_axis);
  if (inputs_.shape.size() == 1 && second_shape_.size() == 1) return whole(out);
  inputs_.shape = broadcast_shape(inputs_, second_shape_);
  const Shape shape = without_axis(inputs_.shape, axis);
  if (inputs_.shape[axis] == 0) throw InputError(inputs_.names[0] + " is empty");
  out.start(shape);
  const Index batch = slices_at_a_time(axis);
  if (batch == 0) return stream_slices(axis, out);
  expect_slices(axis, batch);
  write_in_rounds(rounds_of_slices(axis, batch), 1, out, [&](Range own, const View<double>& values) {
    Index done = 0;
    for (const Box& box : boxes_of(shape, own)) {
      const Inputs part = part_of(box, axis);
      const auto [p, q] = read(box_of(part));
      const Timed timed(compute_seconds);
      const Index first = std::exchange(done, done + element_count(box.count));
      compute_along(backend_, plan_, p, q, part, slice(values, {first, done}));
    }
  });
}

void DistributionStream::write_value(ValueWriter& out, const std::function<double()>& value_of) {
  out.start({});
  const double value = value_of();
  out.write({0, comm_.is_root() ? 1 : 0}, &value);
}

/// For sparse inputs, which rank 0 holds whole.
double DistributionStream::on_root(const std::function<double()>& compute) {
  double value = 0;
  const double read_before = read_seconds;
  const Stopwatch watch;
  comm_.on_root([&] { value = compute(); });
  compute_seconds += watch.seconds() - (read_seconds - read_before);
  return value;
}

/// Tells the first `buffers` buffers what this rank will read next.
void DistributionStream::expect(const ReadingOrder& order, std::size_t buffers) {
  comm_.together([&] {
    for (std::size_t k = 0; k < lesser(buffers, buffers_.size()); ++k) buffers_[k].expect(inputs_.shape, order);
  });
}

/// The same for in_rounds() over the slices along an axis.
void DistributionStream::expect_slices(std::size_t axis, Index batch, std::size_t buffers) {
  const auto boxes = [&] {
    const Shape shape = without_axis(inputs_.shape, axis);
    const Index slices = element_count(shape),
                each = lesser(batch, ceil_div(slices - slices_before_, comm_.size()));
    std::vector<Box> all;
    for (Index first = slices_before_ + each * comm_.rank(); first < slices; first += each * comm_.size()) {
      for (const Box& box : boxes_of(shape, {first, lesser(first + each, slices)}))
        all.push_back(box_of(part_of(box, axis)));
    }
    return all;
  };
  expect({axis, batch * inputs_.shape[axis], boxes}, buffers);
}

/// Collective in a dry run, whose runs are no shorter than this. They then spend little on chunks that they
/// only touch.
Index DistributionStream::chunk_elements() const {
  if (!DryRun::is_sampling()) return 1;
  Index most = 1;
  for (const distributed::WeightBuffer& buffer : buffers_) {
    const ArrayReader& array = buffer.array();
    if (const Index rows = array.chunk_rows(); rows > 1 && !buffer.is_rearranged())
      most = greater(most, 2 * rows * (element_count(array.shape) / array.shape[0]));
  }
  return static_cast<Index>(comm_.all_max(static_cast<double>(most)));
}

/// For in_rounds() over the slices along an axis.
Loop DistributionStream::rounds_of_slices(std::size_t axis, Index batch) const {
  const Index rounds = axis == 0 ? 1 : ceil_div(chunk_elements(), batch * inputs_.shape[axis]);
  return {element_count(without_axis(inputs_.shape, axis)), Sampling::long_runs, rounds * batch, batch};
}

/// In each round every rank gets up to `loop.round` of the items. That and the granule are those of one rank.
void DistributionStream::in_rounds(Loop loop, ValueWriter& out, const std::function<void(Range)>& round) {
  const Index most = loop.round;
  loop.granule *= comm_.size();
  loop.round *= comm_.size();
  loop.bytes_each /= comm_.size();
  DryRun::run(comm_, loop, [&](Range items) {
    items.begin += slices_before_;
    const Index batch = lesser(most, ceil_div(items.size(), comm_.size()));
    for (Index done = items.begin; done < items.end;) {
      const Index first = lesser(done + batch * comm_.rank(), items.end);
      round({first, lesser(first + batch, items.end)});
      done = lesser(done + batch * comm_.size(), items.end);
      out.report_progress(static_cast<double>(done) / static_cast<double>(loop.items));
    }
  });
}

/// The same where `fill` computes `width` values for each item.
void DistributionStream::write_in_rounds(const Loop& loop, Index width, ValueWriter& out,
                                         const std::function<void(Range, const View<double>&)>& fill) {
  const Staged<double> values("values", lesser(loop.round, ceil_div(loop.items, comm_.size())) * width);
  in_rounds(loop, out, [&](Range own) {
    comm_.together([&] {
      if (own.size() > 0) fill(own, slice(values.device(), {0, own.size() * width}));
    });
    out.write({own.begin * width, own.end * width}, values.receive(backend_.space, own.size() * width));
  });
}

/// How many slices along the axis a rank holds in one round, or 0 if a slice must be streamed.
Index DistributionStream::slices_at_a_time(std::size_t axis) const {
  const Index slices = element_count(without_axis(inputs_.shape, axis)), length = inputs_.shape[axis];
  Index held = 1;  // elements of each slice
  for (const distributed::WeightBuffer& buffer : buffers_) {
    const ArrayReader& array = buffer.array();
    // Long columns of text are streamed too, so that a rank needs only its own rows.
    if (array.parsed && axis == 0 && length > 2 * block_size) return 0;
    const std::optional<ArrayReader::Sparsity> sparse = array.sparsity();
    if (!sparse || array.shape != inputs_.shape) {
      if (element_count(array.shape) > length || length > batch_size || slices == 1)
        held = greater(held, length);
    } else if (sparse->by_rows != (axis == 1)) {
      return greater<Index>(slices, 1);  // any slice costs a reading of the whole file
    } else {
      held = greater(held, lesser(batch_size, 4 * sparse->stored / greater<Index>(slices, 1)));
    }
  }
  return lesser(batch_size / held, Index{1} << 19);
}

/// One slice after another, each shared by all ranks.
void DistributionStream::stream_slices(std::size_t axis, ValueWriter& out) {
  const Shape shape = without_axis(inputs_.shape, axis);
  const Range own = comm_.share(inputs_.shape[axis], block_size);
  const auto slice_at = [&](Index k) { return part_of(boxes_of(shape, {k, k + 1})[0], axis); };
  expect({axis, stream_size, [&] {
            std::vector<Box> all;
            for (Index k = 0; k < element_count(shape); ++k) add_streamed_boxes(slice_at(k), own, all);
            return all;
          }});
  DryRun::for_each(comm_, element_count(shape), [&](Index k) {
    const double value = stream(slice_at(k), own);
    out.write({k, k + (comm_.is_root() ? 1 : 0)}, &value);
  });
}

double DistributionStream::stream_whole(const distributions::ProductOfMarginals& product) {
  const Range own = buffers_[0].array().share(comm_, block_size);
  expect({{}, stream_size, [&] {
            std::vector<Box> all;
            add_streamed_boxes(inputs_, own, all);
            return all;
          }});
  return stream(inputs_, own, product);
}

/// One distribution, of which this rank reads `own`.
double DistributionStream::stream(const Inputs& part, Range own,
                                  const distributions::ProductOfMarginals& product) {
  const Box box = box_of(part);
  const auto partial_of = [&](const distributions::Pass& pass, Index piece) {
    const Index first = own.begin + piece * stream_size,
                end = pass.first_block_only ? lesser(own.end, block_size) : own.end;
    if (first >= end) return distributions::Partial();
    const Range range = {first, lesser(first + stream_size, own.end)};  // the range announced to expect()
    const distributions::Source p = buffers_[0].read_flat(box, range),
                                q = buffers_.size() == 1 ? p : buffers_[1].read_flat(box, range);
    const Timed timed(compute_seconds);
    const distributions::Segment input{p, q, lesser(range.end, end) - first, first, product};
    return input.has_product() ? table_partial(backend_, pass, input) : backend_.partial(pass, input);
  };
  return evaluate_pieces(product.rows != nullptr ? Precision::f64 : buffers_[0].precision(), part,
                         ceil_div(own.size(), stream_size), stream_size, partial_of);
}

/// The passes over one distribution, of which this rank has so many pieces. A dry run makes them all over the
/// same sample, since the sums of each decide on the next.
double DistributionStream::evaluate_pieces(Precision precision, const Inputs& part, Index pieces,
                                           Index piece_size, const PartialOf& partial_of) {
  const bool is_sampled = DryRun::is_sampling();
  const Index together = is_sampled ? ceil_div(chunk_elements(), piece_size) : greater<Index>(pieces, 1);
  const std::vector<Index> order = scattered_order(ceil_div(pieces, together));
  const auto own_groups = static_cast<Index>(order.size());
  const Index groups = is_sampled ? static_cast<Index>(comm_.all_max(static_cast<double>(own_groups))) : 1;
  double value = 0, waiting = 0;
  DryRun::run(comm_, {groups, Sampling::middle}, [&](Range chosen) {
    const auto sweep = [&](const distributions::Pass& pass) {
      distributions::Partial sums;
      for (Index k = 0; k < lesser(chosen.size(), own_groups); ++k) {
        for (Index piece = order[k] * together; piece < lesser(pieces, (order[k] + 1) * together); ++piece)
          sums += partial_of(pass, piece);
      }
      return sums;
    };
    distributions::Plan plan = plan_;
    plan.empty_is_nan |= chosen.size() < groups;  // a sample may miss every weight that is not 0
    value = distributed::evaluate(comm_, plan, precision, part, sweep, waiting);
  });
  return value;
}

/// The part of the input that gives a box of the output.
distributions::Inputs DistributionStream::part_of(Box box, std::size_t axis) const {
  box.start.insert(box.start.begin() + static_cast<Index>(axis), 0);
  box.count.insert(box.count.begin() + static_cast<Index>(axis), inputs_.shape[axis]);
  return {box.count, inputs_.names, box.start, axis, inputs_.empty_option};
}

std::pair<Operand, Operand> DistributionStream::read(const Box& box) {
  const Operand p = buffers_[0].read(box);
  return {p, buffers_.size() == 1 ? p : buffers_[1].read(box)};
}

}  // namespace metrikos
