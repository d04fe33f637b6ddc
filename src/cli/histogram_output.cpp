#include "cli/histogram_output.hpp"

#include <fmt/format.h>

#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::cli {
namespace {

template <class T>
std::string json_member(const std::string& name, const std::vector<T>& values) {
  std::string text = fmt::format(R"(, "{}": [)", name);
  for (std::size_t k = 0; k < values.size(); ++k) append_number(text += k > 0 ? ", " : "", values[k], true);
  return text + "]";
}

std::string as_json(const Histogram& histogram) {
  std::string text = json_member("value", histogram.counts[0].second) + json_member("edges", histogram.edges);
  for (const auto& [name, counts] : histogram.counts)
    text += histogram.counts.size() > 1 ? json_member(name, counts) : "";
  return histogram.xi.empty() ? text : text + json_member("xi", histogram.xi);
}

std::string as_table(const Histogram& histogram, char separator) {
  std::string text = fmt::format("from{}to", separator);
  for (const auto& column : histogram.counts) text += separator + column.first;
  if (!histogram.xi.empty()) text += separator + std::string("xi");
  for (std::size_t k = 0; k + 1 < histogram.edges.size(); ++k) {
    append_number(text += '\n', histogram.edges[k], false);
    append_number(text += separator, histogram.edges[k + 1], false);
    for (const auto& column : histogram.counts) append_number(text += separator, column.second[k], false);
    if (!histogram.xi.empty()) append_number(text += separator, histogram.xi[k], false);
  }
  return text + '\n';
}

}  // namespace

void write(const Histogram& histogram, Output& output) {
  if (output.kind() == Output::Kind::hdf5) output.open_hdf5(false);
  const Timed timed(output.seconds.write);
  world().on_root([&] {
    if (output.kind() == Output::Kind::json) return output.print_from_root(as_json(histogram));
    if (output.kind() != Output::Kind::hdf5) {
      return output.print_from_root(as_table(histogram, output.kind() == Output::Kind::csv ? ',' : '\t'));
    }
    const auto put = [&](const std::string& name, const auto& values) {
      if (!values.empty()) output.hdf5()->put(name, {static_cast<Index>(values.size())}, values.data());
    };
    put("value", histogram.counts[0].second);
    put("edges", histogram.edges);
    put("xi", histogram.xi);
    for (const auto& [name, counts] : histogram.counts)
      put(name, histogram.counts.size() > 1 ? counts : points::Counts());
  });
}

}  // namespace metrikos::cli
