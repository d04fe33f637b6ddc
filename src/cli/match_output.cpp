#include "cli/match_output.hpp"

#include <fmt/format.h>

#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::cli {

void put_ids(io::Hdf5Writer& file, const io::StringList& a, const io::StringList& b) {
  if (!a.ids.empty()) file.put_strings("a_id", {static_cast<Index>(a.ids.size())}, a.ids);
  if (!b.ids.empty()) file.put_strings("b_id", {static_cast<Index>(b.ids.size())}, b.ids);
}

MatchOutput::MatchOutput(Output& output, const io::StringList& a, const io::StringList& b, Precision precision)
    : output_(output), a_(a), b_(b), precision_(precision) {
  if (output.kind() == Output::Kind::hdf5) output.open_hdf5(false);
  world().on_root([&] {
    if (output.kind() == Output::Kind::hdf5) {
      output.hdf5()->append("value", 0, 3, nullptr);
      put_ids(*output.hdf5(), a, b);
    } else if (output.kind() == Output::Kind::json) {
      output.print_from_root(R"(, "value": [)");
    } else {
      output.print_from_root(a.ids.empty() ? "i,j,score,a,b\n" : "i,j,score,a,b,a_id,b_id\n");
    }
  });
}

void MatchOutput::add_line(std::string& text, const strings::Match& match) {
  const bool json = output_.kind() == Output::Kind::json;
  const char* const comma = json ? ", " : ",";
  if (json) text += count_ == 0 ? "[" : ", [";
  append_number(text, match.i, json);
  append_number(text += comma, match.j, json);
  with_real(precision_,
            [&](auto real) { append_number(text += comma, static_cast<decltype(real)>(match.score), json); });
  if (json) {
    text +=
        a_.ids.empty() ? "]" : fmt::format(", {}, {}]", json_text(a_.ids[match.i]), json_text(b_.ids[match.j]));
    return;
  }
  text += fmt::format(",{},{}", io::csv_text(a_.text[match.i]), io::csv_text(b_.text[match.j]));
  if (!a_.ids.empty())
    text += fmt::format(",{},{}", io::csv_text(a_.ids[match.i]), io::csv_text(b_.ids[match.j]));
  text += '\n';
}

void MatchOutput::write(const std::vector<strings::Match>& own) {
  const Timed timed(output_.seconds.write);
  world().collect(own, [&](const std::vector<strings::Match>& matches) {
    output_.refuse_flood(static_cast<double>(count_) + static_cast<double>(matches.size()));
    std::vector<double> rows;
    std::string line;
    for (const strings::Match& match : matches) {
      if (output_.kind() == Output::Kind::hdf5) {
        const double score = precision_ == Precision::f32 ? static_cast<float>(match.score) : match.score;
        rows.insert(rows.end(), {static_cast<double>(match.i), static_cast<double>(match.j), score});
      } else {
        line.clear();
        add_line(line, match);
        output_.print_from_root(line);
      }
      ++count_;
    }
    if (!rows.empty()) output_.hdf5()->append("value", static_cast<Index>(matches.size()), 3, rows.data());
  });
}

void MatchOutput::close() {
  output_.print(world().is_root() && output_.kind() == Output::Kind::json ? "]" : "");
}

}  // namespace metrikos::cli
