// Streams distributions of any size through a few megabytes on each rank.
#include "cli/array_output.hpp"
#include "cli/compute.hpp"
#include "metrikos/core/memory.hpp"
#include "metrikos/distributed/distributions.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/inputs.hpp"

namespace metrikos::cli {
namespace {

using namespace distributions;
using Arrays = std::vector<std::unique_ptr<io::Array>>;

/// Elements read at a time: few enough to be still in cache for the kernel.
constexpr Index stream_size = block_size * (on_gpu ? 512 : 64);
/// Elements of whole slices held at a time. Longer slices are streamed one by one.
constexpr Index batch_size = Index{1} << 22;

template <class Real>
class Job {
 public:
  Job(const Plan& plan, const Arrays& arrays, Output& output)
      : plan_(plan),
        arrays_(arrays),
        output_(output),
        inputs_{arrays[0]->shape, {arrays[0]->name, arrays.back()->name}} {
    require_same_shape(inputs_, arrays.back()->shape);
  }

  void whole() {
    ArrayOutput<double> out(output_, {});
    const double value = streamed(inputs_, io::share_of(*arrays_[0], block_size));
    out.write({0, world().is_root() ? 1 : 0}, &value);
  }

  void along(std::size_t axis) {
    const Shape shape = without_axis(inputs_.shape, axis);
    const Index length = inputs_.shape[axis], slices = element_count(shape);
    if (length == 0) throw InputError(inputs_.names[0] + " is empty");
    ArrayOutput<double> out(output_, shape);
    for (Index k = 0; k < slices && length > batch_size; ++k) {
      const double value =
          streamed(part_of(boxes_of(shape, {k, k + 1})[0], axis), world().share(length, block_size));
      out.write({k, k + (world().is_root() ? 1 : 0)}, &value);
    }
    const Index batch = lesser(lesser(batch_size / length, Index{1} << 19), ceil_div(slices, world().size()));
    reserve(batch * length);
    const Staged<double> values("values", batch);
    for (Index round = 0; round < slices && length <= batch_size; round += batch * world().size()) {
      const Index first = lesser(round + batch * world().rank(), slices);
      const Range own = {first, lesser(first + batch, slices)};
      world().together([&] {
        Index done = 0;
        for (const Box& box : boxes_of(shape, own)) {
          const Inputs part = part_of(box, axis);
          const Index count = element_count(box.count);
          const auto [p, q] = read(part, {0, count * length});
          const Timed timed(output_.seconds.compute);
          compute_along(space_, plan_, p, q, part, axis, slice(values.device(), {done, done + count}),
                        &workspace_);
          done += count;
        }
      });
      out.write(own, values.receive(space_, own.size()));
    }
  }

 private:
  /// The part of the input that gives a box of the output.
  Inputs part_of(Box box, std::size_t axis) const {
    box.start.insert(box.start.begin() + static_cast<Index>(axis), 0);
    box.count.insert(box.count.begin() + static_cast<Index>(axis), inputs_.shape[axis]);
    return {box.count, inputs_.names, box.start, axis, "--empty nan"};
  }

  void reserve(Index size) {
    for (std::size_t k = 0; k < arrays_.size(); ++k) {
      if (buffers_.at(k).size() < size) buffers_.at(k) = Staged<Real>("input", size);
    }
  }

  /// A flat range of a part.
  std::pair<Weights<Real>, Weights<Real>> read(const Inputs& part, Range range) {
    const Timed timed(output_.seconds.read);
    std::array<Weights<Real>, 2> views;
    for (std::size_t k = 0; k < arrays_.size(); ++k) {
      Real* place = buffers_.at(k).host();
      for (Box box : boxes_of(part.shape, range)) {
        for (std::size_t d = 0; d < part.origin.size(); ++d) box.start[d] += part.origin[d];
        arrays_[k]->read(box, place);
        place += element_count(box.count);
      }
      views.at(k) = buffers_.at(k).send(space_, range.size());
    }
    return {views[0], views.at(arrays_.size() - 1)};
  }

  /// One distribution, of which this rank reads `own`.
  double streamed(const Inputs& part, Range own) {
    reserve(lesser(stream_size, own.size()));
    const auto sweep = [&](const Pass& pass) {
      Partial sums;
      const Index end = pass.first_block_only ? lesser(own.end, block_size) : own.end;
      for (Index first = own.begin; first < end; first += stream_size) {
        const auto [p, q] = read(part, {first, lesser(first + stream_size, end)});
        const Timed timed(output_.seconds.compute);
        sums += partial(space_, pass, p, q, first, &workspace_);
      }
      return sums;
    };
    double waiting = 0;
    return distributed::evaluate(world(), plan_, precision_of<Real>, part, sweep, waiting);
  }

  const Plan& plan_;
  const Arrays& arrays_;
  Output& output_;
  Inputs inputs_;
  ExecutionSpace space_;
  Workspace workspace_;
  std::array<Staged<Real>, 2> buffers_;
};

}  // namespace

void compute_distributions(const ComputeArguments& arguments, const InputSpecs& inputs, Output& output) {
  const ComputeArguments::Distributions& own = arguments.distributions;
  const Plan plan = make_plan({find_metric(arguments.metric).id, own.base, own.alpha, !own.as_given,
                               !own.convention.empty(), own.empty == "nan"});
  if (static_cast<int>(inputs.size()) != plan.inputs) {
    throw InputError(arguments.metric + (plan.inputs == 1 ? " takes one input" : " takes two inputs, p and q"));
  }
  Arrays arrays;
  for (const io::InputSpec& input : inputs) {
    const Timed timed(output.seconds.read);
    arrays.push_back(io::open_input(input, own.axis ? 0 : 1));
  }
  with_real(arguments.precision.value_or(greater(arrays[0]->precision, arrays.back()->precision)),
            [&](auto real) {
              Job<decltype(real)> job(plan, arrays, output);
              own.axis ? job.along(resolve_axis(arrays[0]->shape, *own.axis)) : job.whole();
            });
}

}  // namespace metrikos::cli
