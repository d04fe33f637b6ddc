#include "metrikos/distributions/lines.hpp"

#include <numeric>

#include "metrikos/core/gather.hpp"

namespace metrikos::distributions {
namespace detail {

enum Fault : unsigned { unsorted = 1, outside = 2, bad_starts = 4 };

struct LoadIndices {
  Source from;
  Index* to;
  KOKKOS_INLINE_FUNCTION void operator()(Index k) const { to[k] = static_cast<Index>(from[k]); }
};

struct CheckLine {
  Lines lines;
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
    if (found != 0) device::atomic_or(faults, found);
  }
};

struct Scatter {
  Lines rows;
  double* to;

  KOKKOS_INLINE_FUNCTION void operator()(Index row) const {
    for (Index k = 0; k < rows.width; ++k) to[row * rows.width + k] = 0;
    for (Index k = rows.starts[row]; k < rows.starts[row + 1]; ++k)
      to[row * rows.width + rows.index(k)] = rows.values[k];
  }
};

}  // namespace detail

namespace {

Source source_of_list(const AnyArray& list) { return {list.data, list.element, 0, list.strides.at(0)}; }

View<const Index> as_indices(const ExecutionSpace& space, Workspace& workspace, const std::string& label,
                             const Source& from, Index count) {
  if (from.type == ElementType::i64 && from.step == 1)
    return View<const Index>(static_cast<const Index*>(from.data), count);
  const View<Index> copy = workspace.get<Index>(label, count);
  spread(space, "metrikos::distributions::indices", count, 1, detail::LoadIndices{from, copy.data()});
  return copy;
}

/// Each line's entries in order of index, with those at one index added up.
HostLines sorted(const HostLines& given) {
  HostLines result{{0}, {}, {}};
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
HostLines turned(const HostLines& given, Index width) {
  HostLines result{std::vector<Index>(width + 2), given.indices, {}};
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

Lines lines_of(const ExecutionSpace& space, Workspace& workspace, const SparseMatrix& matrix, bool by_rows,
               const std::string& name, const std::string& label) {
  const auto refuse = [&](const char* why) {
    throw InputError(name + " is not a valid sparse matrix: " + why);
  };
  if (matrix.shape.size() != 2 || matrix.shape[0] < 0 || matrix.shape[1] < 0)
    refuse("it must have two extents");
  if (matrix.starts.shape != Shape{matrix.lines() + 1}) refuse("it needs a start for each line, and one more");
  if (matrix.values.shape.size() != 1 || matrix.indices.shape != matrix.values.shape)
    refuse("it needs an index for each value");
  const View<const Index> starts =
      as_indices(space, workspace, label + " starts", source_of_list(matrix.starts), matrix.lines() + 1);
  const bool narrow = matrix.indices.element == ElementType::i32 && matrix.indices.is_packed();
  Lines lines{matrix.lines(),
              matrix.width(),
              matrix.values.size(),
              starts.data(),
              narrow ? matrix.indices.data
                     : static_cast<const void*>(as_indices(space, workspace, label + " indices",
                                                           source_of_list(matrix.indices), matrix.values.size())
                                                    .data()),
              !narrow,
              source_of_list(matrix.values)};
  const View<unsigned> faults = workspace.upload(space, "distributions::faults", std::vector<unsigned>{0});
  spread(space, "metrikos::distributions::check_lines", lines.count,
         lines.stored / greater<Index>(lines.count, 1), detail::CheckLine{lines, faults.data()});
  const unsigned found = fetch(space, faults);
  if ((found & detail::bad_starts) != 0) refuse("its starts must rise from 0 to at most the number of values");
  if ((found & detail::outside) != 0) refuse("an index is outside its shape");
  lines.stored = lines.count == 0 ? 0 : fetch(space, slice(starts, {lines.count, lines.count + 1}));
  if (found == 0 && by_rows == matrix.by_rows) return lines;

  HostLines copy = on_host(space, workspace, lines);
  if (found != 0) copy = sorted(copy);
  if (by_rows != matrix.by_rows) {
    require_memory(16.0 * static_cast<double>(lines.width), "a start for each line across " + name);
    copy = turned(copy, lines.width);
    std::swap(lines.count, lines.width);
  }
  return {lines.count,
          lines.width,
          copy.starts.back(),
          workspace.upload(space, label + " starts", copy.starts).data(),
          workspace.upload(space, label + " indices", copy.indices).data(),
          true,
          source_of(workspace.upload(space, label + " values", copy.values).data())};
}

HostLines on_host(const ExecutionSpace& space, Workspace& workspace, const Lines& lines) {
  const Source indices{lines.indices, lines.wide_indices ? ElementType::i64 : ElementType::i32};
  const AnyArray values{
      const_cast<void*>(lines.values.data), lines.values.type, {lines.stored}, {lines.values.step}};
  return {download(space, View<const Index>(lines.starts, lines.count + 1)),
          download(space, as_indices(space, workspace, "distributions::indices", indices, lines.stored)),
          download(space, gathered<double>(space, workspace, "distributions::stored", values))};
}

void reject_bad_value(const HostLines& lines, bool by_rows, const Plan& plan, const Inputs& inputs, int input) {
  lines.for_each([&](Index line, Index k) {
    const double x = lines.values[k];
    if (std::isnan(x) ? plan.nan != NanPolicy::raise : x >= 0 && x < infinity) return;
    const careful::Flaw flaw = std::isnan(x) ? careful::Flaw::nan
                               : x < 0       ? careful::Flaw::negative
                                             : careful::Flaw::infinite;
    const Index index =
        by_rows ? line * inputs.shape[1] + lines.indices[k] : lines.indices[k] * inputs.shape[1] + line;
    reject({not_a_number, flaw, input, index}, inputs);
  });
}

AnyArray densified(const ExecutionSpace& space, Workspace& workspace, const SparseMatrix& matrix,
                   const std::string& name, const std::string& label) {
  const Lines rows = lines_of(space, workspace, matrix, true, name, label);
  require_memory(8.0 * static_cast<double>(element_count(matrix.shape)), "a dense copy of " + name);
  double* const dense = workspace.get<double>(label + " dense", element_count(matrix.shape)).data();
  spread(space, "metrikos::distributions::densify", rows.count, rows.width, detail::Scatter{rows, dense});
  return packed_array(dense, matrix.shape);
}

}  // namespace metrikos::distributions
