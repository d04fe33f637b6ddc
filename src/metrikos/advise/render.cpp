// Advice as text, JSON and HTML.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <set>

#include "metrikos/advise/advice.hpp"
#include "metrikos/io/formats/json.hpp"

namespace metrikos::advise {
namespace {

std::string shortened(const std::string& name) {
  return name.size() <= 100 ? name
                            : name.substr(0, std::min<std::size_t>(name.find_first_of("(<", 1), 97)) + "...";
}

std::string estimate_of(const Suggestion& own) {
  const std::string gain =
      own.bound ? fmt::format("at most {:.2f} times as fast (about {:.2f}, from {:.2f})", own.high, own.speedup,
                              own.low)
                : fmt::format("about {:.2f} times as fast ({:.2f} to {:.2f})", own.speedup, own.low, own.high);
  return own.rule + ": " + gain + (own.limit.empty() ? "" : ", capped by " + own.limit);
}

std::string place_of(const Suggestion& suggestion) {
  return fmt::format(
      "{}:{}{} in {}", suggestion.place.file, suggestion.place.line,
      suggestion.lines.size() > 1 ? fmt::format(" (lines {})", fmt::join(suggestion.lines, ", ")) : "",
      shortened(suggestion.place.function));
}

/// The profiler's copy of a file's lines, or else the file.
std::map<int, std::string> lines_of(const Profile& profile, const std::string& file) {
  std::map<int, std::string> lines;
  for (const auto& [place, text] : profile.source) {
    if (place.file == file) lines[place.line] = text;
  }
  std::ifstream source(lines.empty() ? file : "");
  for (std::string line; std::getline(source, line);) lines.emplace(static_cast<int>(lines.size()) + 1, line);
  return lines;
}

std::string escaped(const std::string& text) {
  std::string safe;
  const std::map<char, std::string> entities = {{'<', "&lt;"}, {'>', "&gt;"}, {'&', "&amp;"}, {'"', "&quot;"}};
  for (const char c : text) safe += entities.count(c) > 0 ? entities.at(c) : std::string(1, c);
  return safe;
}

/// The lines around those that take time or have a suggestion.
std::string annotated_source(const Advice& advice) {
  const std::map<Place, double> samples = samples_by_line(advice.profile);
  std::map<std::string, std::set<int>> shown;
  std::map<Place, std::string> marks;
  const auto show = [&](const Place& place) {
    for (int line = std::max(1, place.line - 4); line <= place.line + 4; ++line) shown[place.file].insert(line);
  };
  for (const auto& [place, own] : samples) {
    if (own >= 0.01 * advice.profile.samples) show(place);
  }
  for (std::size_t k = 0; k < advice.suggestions.size(); ++k) {
    show(advice.suggestions[k].place);
    marks[advice.suggestions[k].place] += fmt::format("{}. {} ", k + 1, advice.suggestions[k].rule);
  }
  std::string html;
  for (const auto& [file, numbers] : shown) {
    std::map<int, std::string> lines = lines_of(advice.profile, file);
    html += fmt::format("<h3>{}</h3><table><tr><th>Samples<th>Advice<th>Line<th>Source\n", escaped(file));
    int previous = 0;
    for (const int line : numbers) {
      const Place place{"", file, line};
      const double share = samples.count(place) > 0 ? samples.at(place) / advice.profile.samples : 0;
      if (lines.count(line) == 0 && share == 0 && marks.count(place) == 0) continue;
      html += fmt::format(
          R"html(<tr{} style="background:rgba(230,159,0,{:.2f})"><td>{}<td><b>{}</b><td>{}<td><pre>{}</pre>)html"
          "\n",
          line > previous + 1 ? " class=gap" : "", 0.8 * std::sqrt(share),
          share > 0 ? fmt::format("{:.1f}%", 100 * share) : "", marks[place], line, escaped(lines[line]));
      previous = line;
    }
    html += "</table>\n";
  }
  return html;
}

}  // namespace

std::string as_text(const std::vector<Advice>& all) {
  std::string text;
  for (const auto& [profile, suggestions] : all) {
    text += fmt::format("\n{}: {:.0f} samples\n", shortened(profile.name), profile.samples);
    for (const std::string& note : profile.notes) text += "Note: " + note + "\n";
    for (std::size_t k = 0; k < std::min<std::size_t>(suggestions.size(), 5); ++k) {
      const Suggestion& suggestion = suggestions[k];
      const std::string source = lines_of(profile, suggestion.place.file)[suggestion.place.line];
      text += fmt::format("\n{}. {}\n   {}\n", k + 1, estimate_of(suggestion), place_of(suggestion));
      if (const std::size_t start = source.find_first_not_of(" \t"); start != std::string::npos)
        text += "   | " + source.substr(start) + "\n";
      text += fmt::format("   Share of the run: {:.0f}%\n   {}\n   {}\n", 100 * suggestion.share,
                          suggestion.evidence, suggestion.change);
    }
    if (!suggestions.empty() || profile.routines.empty()) continue;
    text += fmt::format("\nNo rule promises {:.0f}% or more. The time is here:\n", 100 * (least_speedup - 1));
    std::map<Place, double> lines = samples_by_line(profile);
    for (int k = 0; k < 5 && !lines.empty(); ++k) {
      const auto line = lines.extract(most_voted(lines));
      text += fmt::format("{:5.1f}%  {}:{}\n", 100 * line.mapped() / profile.samples, line.key().file,
                          line.key().line);
    }
  }
  return text;
}

std::string as_json(const std::vector<Advice>& all) {
  using io::Json;
  std::vector<Json> list, notes;
  for (const auto& [profile, suggestions] : all) {
    for (const std::string& note : profile.notes) notes.push_back({{"profile", profile.name}, {"note", note}});
    for (const Suggestion& suggestion : suggestions) {
      list.push_back({{"rule", suggestion.rule},
                      {"function", suggestion.place.function},
                      {"file", suggestion.place.file},
                      {"line", suggestion.place.line},
                      {"share", suggestion.share},
                      {"estimated_speedup", suggestion.speedup},
                      {"estimated_speedup_low", suggestion.low},
                      {"estimated_speedup_high", suggestion.high},
                      {"lines", suggestion.lines},
                      {"evidence", suggestion.evidence},
                      {"change", suggestion.change},
                      {"limit", suggestion.limit},
                      {"bound", suggestion.bound},
                      {"profile", profile.name},
                      {"samples", profile.samples}});
    }
  }
  const auto better = [](const Json& a, const Json& b) {
    return a["estimated_speedup"] > b["estimated_speedup"];
  };
  if (all.size() > 1) std::stable_sort(list.begin(), list.end(), better);
  return io::dump({{"format_version", 1}, {"suggestions", list}, {"notes", notes}}, 1) + "\n";
}

std::string as_html(const std::vector<Advice>& all) {
  std::string html =
      R"(<!doctype html><html lang="en"><meta charset="utf-8"><title>Metrikos advice</title><style>
body{font:15px/1.5 system-ui,sans-serif;max-width:70rem;margin:2rem auto;padding:0 1rem;overflow-wrap:anywhere}
li{margin:.8rem 0}table{border-collapse:collapse;font-size:13px;width:100%}td,th{padding:0 .6rem;text-align:left;white-space:nowrap}
td:last-child{width:100%}pre{margin:0;white-space:pre-wrap}.gap{border-top:1px solid #bbb}</style><h1>Metrikos advice</h1>
)";
  for (const Advice& advice : all) {
    html += fmt::format("<h2>{}</h2><p>{:.0f} samples. Each estimate is for that change alone.\n",
                        escaped(shortened(advice.profile.name)), advice.profile.samples);
    for (const std::string& note : advice.profile.notes) html += "<p>Note: " + escaped(note) + "\n";
    html += "<ol>\n";
    for (const Suggestion& suggestion : advice.suggestions) {
      html += fmt::format("<li><b>{}</b><br>{}<br>Share of the run: {:.0f}%<br>{}<br>{}\n",
                          escaped(estimate_of(suggestion)), escaped(place_of(suggestion)),
                          100 * suggestion.share, escaped(suggestion.evidence), escaped(suggestion.change));
    }
    html += "</ol>\n" + annotated_source(advice);
  }
  return html + "</html>\n";
}

}  // namespace metrikos::advise
