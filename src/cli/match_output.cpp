#include "cli/match_output.hpp"

#include <fmt/format.h>

#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/formats/json.hpp"
#include "metrikos/io/missing.hpp"

namespace metrikos::cli {
namespace {

/// A text such as NA needs quotes, or it would be read as missing.
std::string csv_present(const std::string& text) {
  const std::string cell = csv_text(text);
  return io::MissingMarkers().has(cell) ? '"' + cell + '"' : cell;
}

}  // namespace

std::string csv_string(const io::StringList& list, std::size_t k) { return csv_present(list.text[k]); }

std::string csv_id(const io::StringList& list, std::size_t k) {
  return list.id_is_missing[k] ? csv_text(list.ids[k]) : csv_present(list.ids[k]);
}

void put_ids(io::Hdf5Writer& file, const io::StringList& a, const io::StringList& b,
             const Communicator& ranks) {
  const auto put = [&](const char* name, const std::vector<std::string>& ids) {
    const Index count = ranks.all_merge(static_cast<Index>(ids.size()));
    if (count == 0) return;
    double width = 0;
    for (const std::string& id : ids) width = greater(width, static_cast<double>(id.size()));
    width = ranks.all_max(width);
    ranks.together([&] { file.put_strings(name, {count}, ids, static_cast<std::size_t>(width)); });
  };
  put("a_id", a.ids);
  put("b_id", b.ids);
}

MatchOutput::MatchOutput(Output& output, const io::StringList& a, const io::StringList& b, Precision precision,
                         bool distances)
    : output_(output), a_(a), b_(b), precision_(precision) {
  if (output.kind() == Output::Kind::hdf5) output.open_hdf5(false);
  if (output.kind() == Output::Kind::json) output.begin_json_value();
  world().on_root([&] {
    if (output.kind() == Output::Kind::hdf5) {
      output.hdf5()->append("value", 0, 3, nullptr);
      if (const ParquetOutput* const parquet = output.parquet()) {
        parquet->put_list("a", a);
        parquet->put_list("b", b);
      } else {
        put_ids(*output.hdf5(), a, b, Communicator());
      }
    } else if (output.kind() == Output::Kind::json) {
      output.print_from_root("[");
    } else {
      output.print_from_root(
          fmt::format("i,j,{},a,b{}\n", distances ? "distance" : "score", a.ids.empty() ? "" : ",a_id,b_id"));
    }
  });
}

void MatchOutput::write_json(const std::vector<strings::Match>& matches) {
  constexpr std::size_t batch = 4096;  // bounds the memory that the JSON library holds
  for (std::size_t first = 0; first < matches.size(); first += batch) {
    io::Json rows;
    for (std::size_t k = first; k < lesser(first + batch, matches.size()); ++k) {
      const auto [i, j, score] = matches[k];
      io::Json::array_t row;
      row.reserve(5);
      row.emplace_back(i);
      row.emplace_back(j);
      row.push_back(precision_ == Precision::f32 ? io::json_number(static_cast<float>(score))
                                                 : io::json_number(score));
      if (!a_.ids.empty()) row.insert(row.end(), {a_.ids[i], b_.ids[j]});
      rows.emplace_back(std::move(row));
    }
    output_.print_from_root((count_ > 0 || first > 0 ? "," : "") + io::dump_contents(rows));
  }
}

void MatchOutput::write_csv(const std::vector<strings::Match>& matches) {
  std::string line;
  for (const strings::Match& match : matches) {
    line.clear();
    append_number(line, match.i);
    append_number(line += ',', match.j);
    with_real(precision_,
              [&](auto real) { append_number(line += ',', static_cast<decltype(real)>(match.score)); });
    line += fmt::format(",{},{}", csv_string(a_, match.i), csv_string(b_, match.j));
    if (!a_.ids.empty()) line += fmt::format(",{},{}", csv_id(a_, match.i), csv_id(b_, match.j));
    output_.print_from_root(line += '\n');
  }
}

void MatchOutput::write_hdf5(const std::vector<strings::Match>& matches) {
  std::vector<double> rows;
  for (const strings::Match& match : matches) {
    const double score = precision_ == Precision::f32 ? static_cast<float>(match.score) : match.score;
    rows.insert(rows.end(), {static_cast<double>(match.i), static_cast<double>(match.j), score});
  }
  DryRun::count_output(static_cast<double>(rows.size() * sizeof(double)));
  if (!rows.empty()) output_.hdf5()->append("value", static_cast<Index>(matches.size()), 3, rows.data());
}

void MatchOutput::write(const std::vector<strings::Match>& own) {
  const Timed timed(output_.seconds.write);
  world().collect(own, [&](const std::vector<strings::Match>& matches) {
    if (DryRun::current() == nullptr)  // a sample may list a row twice
      output_.check_terminal_limit(static_cast<double>(count_) + static_cast<double>(matches.size()));
    switch (output_.kind()) {
      case Output::Kind::json: write_json(matches); break;
      case Output::Kind::hdf5: write_hdf5(matches); break;
      case Output::Kind::text:
      case Output::Kind::csv: write_csv(matches); break;
    }
    count_ += static_cast<Index>(matches.size());
  });
}

void MatchOutput::close() {
  output_.print(world().is_root() && output_.kind() == Output::Kind::json ? "]" : "");
}

}  // namespace metrikos::cli
