#include "metrikos/distributed/distributions.hpp"

#include <algorithm>

#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributions/axis/along.hpp"

namespace metrikos::distributed {
namespace {

using namespace distributions;

/// A failure travels with the sums, so that a pass costs one collective.
struct PassResult {
  Partial sums;
  bool failed = false;

  void operator+=(const PassResult& other) {
    sums += other.sums;
    failed |= other.failed;
  }
};

Partial merge_pass(const Communicator& comm, const Sweep& own, const Pass& pass, double& communication) {
  if (comm.size() == 1) return own(pass);
  PassResult result;
  std::exception_ptr failure;
  try {
    result.sums = own(pass);
  } catch (const std::exception&) {
    failure = std::current_exception();
    result.failed = true;
  }
  const Timed timed(communication);
  result = comm.all_merge(result);
  if (result.failed) comm.rethrow_together(failure);
  return result.sums;
}

/// The blocks that start in a rank's share. A block must be summed in one place to give the same bits as it
/// does in one process, so a rank's last block is completed with elements from the ranks after it.
template <class Real>
class LocalBlocks {
 public:
  /// Collective.
  LocalBlocks(const Communicator& comm, const Backend& backend, View<const Real> p, View<const Real> q)
      : backend_(backend), p_(p), q_(q), starts_(starts_of(comm, size_of(p), size_of(q))) {
    own_ = {starts_[comm.rank()], starts_[comm.rank() + 1]};
    const auto round_up = [&](Index i) { return lesser(ceil_div(i, block_size) * block_size, total()); };
    const Index first = lesser(round_up(own_.begin), own_.end), end = round_up(own_.end);
    const bool borrows = first < own_.end && own_.end < end;
    whole_ = {first, borrows ? own_.end / block_size * block_size : own_.end};

    const std::vector<Real> head = on_host({own_.begin, first});
    int to = head.empty() ? -1 : owner_of(own_.begin / block_size * block_size);
    std::vector<Real> tail = on_host({whole_.end, own_.end});
    for (Index next = own_.end; borrows && next < end; next = starts_[owner_of(next) + 1])
      comm.send_receive(head, std::exchange(to, -1), owner_of(next), tail);
    if (to >= 0) comm.send_receive(head, to, -1, tail);
    if (borrows) keep_last_block(tail);
  }

  Index total() const { return starts_.back(); }

  Partial operator()(const Pass& pass) const {
    const auto sum = [&](const View<const Real>& p, const View<const Real>& q, Index first) {
      return backend_.partial(pass, {source_of(p.data()), source_of(q.data()), size_of(p), first});
    };
    Partial sums = sum(part(p_, whole_), part(q_, whole_), whole_.begin);
    if (size_of(last_p_) > 0) sums += sum(last_p_, last_q_, whole_.end);
    return sums;
  }

 private:
  /// Where each rank's share starts, and then the total.
  static std::vector<Index> starts_of(const Communicator& comm, Index p_size, Index q_size) {
    std::vector<Index> starts = {0};
    for (const std::array<Index, 2>& sizes : comm.all_gather(std::array{p_size, q_size})) {
      if (sizes[0] != sizes[1])
        require_same_shape({{sizes[0]}, {"on rank " + std::to_string(starts.size() - 1) + ", p", "q"}},
                           {sizes[1]});
      starts.push_back(starts.back() + sizes[0]);
    }
    return starts;
  }

  int owner_of(Index element) const {
    return static_cast<int>(std::upper_bound(starts_.begin(), starts_.end(), element) - starts_.begin()) - 1;
  }

  View<const Real> part(const View<const Real>& view, Range global) const {
    return slice(view, {global.begin - own_.begin, global.end - own_.begin});
  }

  /// p and q interleaved, in host memory.
  std::vector<Real> on_host(Range global) const {
    std::vector<Real> pairs;
    if (global.size() == 0) return pairs;
    const std::vector<Real> p = download(backend_.space, part(p_, global)),
                            q = download(backend_.space, part(q_, global));
    for (std::size_t i = 0; i < p.size(); ++i) pairs.insert(pairs.end(), {p[i], q[i]});
    return pairs;
  }

  void keep_last_block(const std::vector<Real>& pairs) {
    std::vector<Real> weights[2];
    for (std::size_t i = 0; i < pairs.size(); ++i) weights[i % 2].push_back(pairs[i]);
    last_p_ = backend_.workspace.upload(backend_.space, "distributed::last_p", weights[0]);
    last_q_ = backend_.workspace.upload(backend_.space, "distributed::last_q", weights[1]);
  }

  const Backend& backend_;
  View<const Real> p_, q_, last_p_, last_q_;
  std::vector<Index> starts_;
  Range own_, whole_;  ///< global indices: of the share, and of the blocks that lie within it
};

}  // namespace

double evaluate(const Communicator& comm, const Plan& plan, Precision precision, const Inputs& inputs,
                const Sweep& own, double& communication) {
  return distributions::evaluate(plan, precision, inputs,
                                 [&](const Pass& pass) { return merge_pass(comm, own, pass, communication); });
}

template <class Real>
double compute(const Communicator& comm, const Backend& backend, const Plan& plan, View<const Real> p,
               View<const Real> q, Inputs inputs, double& communication) {
  const Stopwatch watch;
  const LocalBlocks<Real> blocks(comm, backend, p, q);
  communication += comm.size() > 1 ? watch.seconds() : 0;
  if (inputs.shape.empty()) inputs.shape = {blocks.total()};
  return evaluate(comm, plan, precision_of<Real>, inputs, std::cref(blocks), communication);
}

double mutual_information(const Communicator& comm, const Backend& backend, const Plan& plan,
                          const AnyArray& rows) {
  const std::vector<Index> starts = comm.starts(rows.shape[0]);
  const Index first = starts[comm.rank()], width = rows.shape[1];
  const Inputs table{{starts.back(), width}, {"table", "table"}};
  require_table(table);
  std::vector<double> row_sums, column_sums(width);
  Segment own;
  comm.together([&] {
    if (rows.size() == 0) return;
    row_sums = marginal_of(backend, plan, rows, {rows.shape, table.names, {first, 0}, 1});
    column_sums = marginal_of(backend, plan, rows, {rows.shape, table.names, {first, 0}, 0});
    const AnyArray cells = packed_pair(backend, rows, rows).first;
    own = {{cells.data, cells.element}, {cells.data, cells.element}, cells.size(), first * width};
  });
  comm.all_sum(column_sums);
  own.product = product_of(backend, comm.all_concatenate(row_sums), column_sums, "table");
  double communication = 0;
  return evaluate(
      comm, plan, Precision::f64, table, [&](const Pass& pass) { return table_partial(backend, pass, own); },
      communication);
}

template <class Real>
void normalize(const Communicator& comm, const Backend& backend, View<const Real> p, View<Real> out) {
  const LocalBlocks<Real> blocks(comm, backend, p, p);
  double communication = 0;
  const Sweep own = std::cref(blocks);
  const auto sweep = [&](const Pass& pass) { return merge_pass(comm, own, pass, communication); };
  divide(backend.space, p, total_weight({{blocks.total()}}, sweep), out);
}

#define METRIKOS_INSTANTIATE(Real)                                                            \
  template double compute(const Communicator&, const Backend&, const Plan&, View<const Real>, \
                          View<const Real>, Inputs, double&);                                 \
  template void normalize(const Communicator&, const Backend&, View<const Real>, View<Real>);
METRIKOS_INSTANTIATE(float)
METRIKOS_INSTANTIATE(double)
#undef METRIKOS_INSTANTIATE

}  // namespace metrikos::distributed
