#include "cli/group_output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/match_output.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::cli {

GroupOutput::GroupOutput(Output& output, const io::StringList& list)
    : output_(output), list_(list), groups_(static_cast<Index>(list.text.size())) {
  output.expect(static_cast<double>(world().all_merge(static_cast<Index>(list.text.size()))), sizeof(Index));
}

void GroupOutput::link_repeats(strings::Operands& sets) {
  const Timed timed(output_.seconds.compute);
  world().on_root([&] { groups_.link_repeats(sets.a, sets.a_keys); });
}

void GroupOutput::write(const std::vector<strings::Match>& own) {
  const Timed timed(output_.seconds.compute);
  world().collect(own, [&](const std::vector<strings::Match>& matches) { groups_.link(matches); });
}

void GroupOutput::write_csv(const std::vector<Index>& firsts) {
  output_.print_from_root(list_.ids.empty() ? "i,group,a\n" : "i,group,a,a_id\n");
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    output_.print_from_root(fmt::format("{},{},{}{}\n", i, firsts[i], csv_string(list_, i),
                                        list_.ids.empty() ? "" : "," + csv_id(list_, i)));
  }
}

void GroupOutput::close() {
  const Timed timed(output_.seconds.write);
  if (output_.kind() == Output::Kind::hdf5) output_.open_hdf5(false);
  if (output_.kind() == Output::Kind::json) output_.begin_json_value();
  world().on_root([&] {
    const std::vector<Index>& firsts = groups_.firsts();
    if (output_.kind() == Output::Kind::hdf5) {
      output_.hdf5()->put("value", {static_cast<Index>(firsts.size())}, firsts.data());
      if (const ParquetOutput* const parquet = output_.parquet()) {
        parquet->put_list("a", list_);
      } else {
        put_ids(*output_.hdf5(), list_, {}, Communicator());
      }
    } else if (output_.kind() == Output::Kind::json) {
      output_.print_from_root(fmt::format("[{}]", fmt::join(firsts, ",")));
    } else {
      write_csv(firsts);
    }
  });
  output_.print("");
}

}  // namespace metrikos::cli
