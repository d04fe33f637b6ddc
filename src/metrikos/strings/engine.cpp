#include "metrikos/strings/engine.hpp"

#include <algorithm>

#include "metrikos/core/isa.hpp"

namespace metrikos::strings {

std::unique_ptr<Engine> make_engine(const ExecutionSpace& space, const Scoring& scoring, Workspace& workspace) {
  scoring.check();
  return METRIKOS_CHOOSE_BACKEND(cpu::make_engine(space, scoring),
                                 device::make_engine(space, scoring, workspace));
}

Threads threads_of(const ExecutionSpace& space) {
  return {host_threads(space), [space](const char* label, Index tasks, const std::function<void(Index)>& body) {
            for_each_on_host(space, label, tasks, body);
          }};
}

std::unique_ptr<search::Backend> make_search_backend(const ExecutionSpace& space, Workspace& workspace) {
  return METRIKOS_CHOOSE_BACKEND(search::make_cpu_backend(threads_of(space)),
                                 device::make_search_backend(space, threads_of(space), workspace));
}

Unordered Engine::matches(const List& a, Range rows, const PreparedList& b, const Query& query) {
  if (a.blocks.empty()) return search(a.strings, rows, b, query);
  // Both lists are put in order of block, so that each row meets one range of the columns.
  const PreparedList::Blocks& columns = b.blocks();
  const bool is_whole = &a == &b.list() && rows.size() == b.size();
  const std::optional<ByBlock> part = is_whole ? std::nullopt : std::optional(ByBlock(a, rows));
  const ByBlock& sorted_rows = part ? *part : columns;
  std::vector<Range> wanted;
  for (const Index i : sorted_rows.indices) {
    const auto indices = columns.indices.begin();
    const Index begin = columns.starts[a.blocks[i]], end = columns.starts[a.blocks[i] + 1];
    wanted.push_back(
        {std::lower_bound(indices + begin, indices + end, first_column(query.pairs, query.slope, i)) - indices,
         end});
  }
  Unordered found = search_blocks(sorted_rows.strings, std::move(wanted), b,
                                  {query.selection, Pairs::all, query.capacity, 0});
  if (!found) return found;
  const LimitedCalls limits(alone_if(count_matches(*found) < 1 << 16));
  for_each_on_host(space_, "metrikos::strings::renumber", static_cast<Index>(found->size()), [&](Index k) {
    for (Match& match : (*found)[k])
      match = {sorted_rows.indices[match.i], columns.indices[match.j], match.score};
  });
  return found;
}

}  // namespace metrikos::strings
