#include "metrikos/distributions/sparse/csr.hpp"

#include <numeric>

#include "metrikos/core/gather.hpp"

namespace metrikos::distributions {
namespace detail {

enum Fault : unsigned { unsorted = 1, outside = 2, bad_starts = 4 };

template <class T>
struct LoadIndices {
  const T* from;
  Index step;
  Index* to;
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8_t is a number here, and keeps its sign
  KOKKOS_INLINE_FUNCTION void operator()(Index k) const { to[k] = static_cast<Index>(from[k * step]); }
};

struct CheckRow {
  CsrMatrix lines;
  unsigned* faults;

  template <class T>
  METRIKOS_FN unsigned faults_of(const T* indices, Index begin, Index end) const {
    T least = indices[begin], most = indices[end - 1];
    unsigned found = 0;
    for (Index k = begin + 1; k < end; ++k) found |= indices[k] <= indices[k - 1] ? unsigned{unsorted} : 0;
    for (Index k = begin; k < end && found != 0; ++k) {
      least = lesser(least, indices[k]);
      most = greater(most, indices[k]);
    }
    return found | (least < 0 || most >= lines.width ? unsigned{outside} : 0);
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index line) const {
    const Index begin = lines.starts[line], end = lines.starts[line + 1];
    const unsigned found =
        begin < 0 || end < begin || end > lines.stored || (line == 0 && begin != 0) ? unsigned{bad_starts}
        : begin == end                                                              ? 0
        : lines.wide_indices ? faults_of(static_cast<const Index*>(lines.indices), begin, end)
                             : faults_of(static_cast<const std::int32_t*>(lines.indices), begin, end);
    if (found != 0) simt::atomic_or(faults, found);
  }
};

struct Scatter {
  CsrMatrix rows;
  double* to;

  KOKKOS_INLINE_FUNCTION void operator()(Index row) const {
    for (Index k = 0; k < rows.width; ++k) to[row * rows.width + k] = 0;
    for (Index k = rows.starts[row]; k < rows.starts[row + 1]; ++k)
      to[row * rows.width + rows.index(k)] = rows.values[k];
  }
};

}  // namespace detail

namespace {

View<const Index> as_indices(const Backend& backend, const std::string& label, const AnyArray& list) {
  if (list.element == ElementType::i64 && list.is_packed())
    return View<const Index>(static_cast<const Index*>(list.data), list.size());
  const View<Index> copy = backend.workspace.get<Index>(label, list.size());
  with_elements(list.element, list.data, [&](const auto* from) {
    using T = std::decay_t<decltype(*from)>;
    if constexpr (std::is_arithmetic_v<T>) {
      spread(backend.space, "metrikos::distributions::indices", list.size(), 1,
             detail::LoadIndices<T>{from, list.strides[0], copy.data()});
    } else {
      throw InputError("the starts and indices of a sparse matrix cannot be booleans or floats of 16 bits");
    }
  });
  return copy;
}

/// Each line's entries in order of index, with those at one index added up.
HostCsr sorted(const HostCsr& given) {
  HostCsr result{{0}, {}, {}};
  std::vector<std::pair<Index, double>> entries;
  const CallLimits limits = call_limits();
  for (std::size_t line = 0; line + 1 < given.starts.size(); ++line) {
    throw_if_interrupted();
    entries.clear();
    for (Index k = given.starts[line]; k < given.starts[line + 1]; ++k)
      entries.emplace_back(given.indices[k], given.values[k]);
    std::stable_sort(entries.begin(), entries.end(), [&](const auto& a, const auto& b) {
      limits.throw_if_stopped();
      return a.first < b.first;
    });
    for (std::size_t k = 0; k < entries.size(); ++k) {
      if (k > 0 && entries[k].first == entries[k - 1].first) {
        result.values.back() += entries[k].second;
      } else {
        result.indices.push_back(entries[k].first);
        result.values.push_back(entries[k].second);
      }
    }
    result.starts.push_back(static_cast<Index>(result.values.size()));
  }
  return result;
}

/// A counting sort, which leaves the indices in order.
HostCsr transposed_csr(const HostCsr& given, Index width) {
  HostCsr result{std::vector<Index>(width + 2), given.indices, {}};
  given.for_each([&](Index, Index k) { ++result.starts[given.indices[k] + 2]; });
  result.values.resize(given.values.size());
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  given.for_each([&](Index line, Index k) {
    const Index place = result.starts[given.indices[k] + 1]++;
    result.indices[place] = line;
    result.values[place] = given.values[k];
  });
  result.starts.pop_back();
  return result;
}

}  // namespace

CsrMatrix as_csr(const Backend& backend, const SparseMatrix& matrix, bool by_rows, const std::string& name,
                 const std::string& label) {
  const auto refuse = [&](const char* why) {
    throw InputError(name + " is not a valid sparse matrix: " + why);
  };
  if (matrix.shape.size() != 2 || matrix.shape[0] < 0 || matrix.shape[1] < 0)
    refuse("it must have two extents");
  if (matrix.starts.shape != Shape{matrix.lines() + 1}) refuse("it needs a start for each line, and one more");
  if (matrix.values.shape.size() != 1 || matrix.indices.shape != matrix.values.shape)
    refuse("it needs an index for each value");
  const View<const Index> starts = as_indices(backend, label + " starts", matrix.starts);
  const bool narrow = matrix.indices.element == ElementType::i32 && matrix.indices.is_packed();
  CsrMatrix lines{
      matrix.lines(),
      matrix.width(),
      matrix.values.size(),
      starts.data(),
      narrow ? matrix.indices.data
             : static_cast<const void*>(as_indices(backend, label + " indices", matrix.indices).data()),
      !narrow,
      {matrix.values.data, matrix.values.element, 0, matrix.values.strides[0]}};
  const View<unsigned> faults =
      backend.workspace.upload(backend.space, "distributions::faults", std::vector<unsigned>{0});
  spread(backend.space, "metrikos::distributions::check_lines", lines.count,
         lines.stored / greater<Index>(lines.count, 1), detail::CheckRow{lines, faults.data()});
  const unsigned found = fetch(backend.space, faults);
  if ((found & detail::bad_starts) != 0) refuse("its starts must rise from 0 to at most the number of values");
  if ((found & detail::outside) != 0) refuse("an index is outside its shape");
  lines.stored = lines.count == 0 ? 0 : fetch(backend.space, slice(starts, {lines.count, lines.count + 1}));
  if (found == 0 && by_rows == matrix.by_rows) return lines;

  HostCsr copy = on_host(backend, lines);
  if (found != 0) copy = sorted(copy);
  if (by_rows != matrix.by_rows) {
    require_memory(16.0 * static_cast<double>(lines.width), "a start for each line across " + name);
    copy = transposed_csr(copy, lines.width);
    std::swap(lines.count, lines.width);
  }
  return {lines.count,
          lines.width,
          copy.starts.back(),
          backend.workspace.upload(backend.space, label + " starts", copy.starts).data(),
          backend.workspace.upload(backend.space, label + " indices", copy.indices).data(),
          true,
          source_of(backend.workspace.upload(backend.space, label + " values", copy.values).data())};
}

HostCsr on_host(const Backend& backend, const CsrMatrix& lines) {
  const AnyArray indices{const_cast<void*>(lines.indices),
                         lines.wide_indices ? ElementType::i64 : ElementType::i32,
                         {lines.stored},
                         {1}};
  const AnyArray values{
      const_cast<void*>(lines.values.data), lines.values.type, {lines.stored}, {lines.values.step}};
  return {download(backend.space, View<const Index>(lines.starts, lines.count + 1)),
          download(backend.space, as_indices(backend, "distributions::indices", indices)),
          download(backend.space,
                   gathered<double>(backend.space, backend.workspace, "distributions::stored", values))};
}

void reject_bad_value(const HostCsr& lines, bool by_rows, const Plan& plan, const Inputs& inputs, int input) {
  lines.for_each([&](Index line, Index k) {
    const double x = lines.values[k];
    if (std::isnan(x) ? plan.nan != NanPolicy::raise : x >= 0 && x < infinity) return;
    const Flaw flaw = std::isnan(x) ? Flaw::nan : x < 0 ? Flaw::negative : Flaw::infinite;
    const Index index =
        by_rows ? line * inputs.shape[1] + lines.indices[k] : lines.indices[k] * inputs.shape[1] + line;
    reject({not_a_number, flaw, input, index}, inputs);
  });
}

const double* densified(const Backend& backend, const CsrMatrix& rows, const std::string& label) {
  const Index size = element_count({rows.count, rows.width});
  require_memory(8.0 * static_cast<double>(size), "a dense copy of a sparse input");
  double* const dense = backend.workspace.get<double>(label, size).data();
  spread(backend.space, "metrikos::distributions::densify", rows.count, rows.width,
         detail::Scatter{rows, dense});
  return dense;
}

AnyArray as_dense(const Backend& backend, const Operand& operand, const Inputs& inputs, int input) {
  if (const auto* const dense = std::get_if<AnyArray>(&operand)) return *dense;
  const auto& matrix = std::get<SparseMatrix>(operand);
  const std::string &name = inputs.names.at(input),
                    label = input == 0 ? "distributions::p" : "distributions::q";
  return packed_array(densified(backend, as_csr(backend, matrix, true, name, label), label + " dense"),
                      matrix.shape);
}

}  // namespace metrikos::distributions
