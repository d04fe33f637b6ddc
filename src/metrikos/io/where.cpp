#include "metrikos/io/where.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstring>
#include <filesystem>
#include <set>
#include <utility>

#include "metrikos/io/columns.hpp"
#include "metrikos/io/inputs.hpp"
#include "metrikos/io/keys.hpp"
#include "metrikos/io/labels.hpp"
#include "metrikos/io/row_set.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {
namespace {

/// Tests the labels of a `where`, each once.
class RowFilter {
 public:
  explicit RowFilter(Where where) : where_(std::move(where)), matches_(where_.values.size()) {}

  bool keeps(double label) {
    if (std::isnan(label)) return false;
    while (static_cast<double>(kept_.size()) <= label)
      kept_.push_back(test(where_.labels->texts()[kept_.size()]));
    return kept_[static_cast<std::size_t>(label)];
  }

  /// Collective. This and the next take arrays that have been surveyed.
  std::shared_ptr<const RowSet> kept_rows(const Array& labels, const Communicator& ranks) {
    const Index rows = element_count(labels.shape);
    if (labels.shape != Shape{rows} && labels.shape != Shape{rows, 1})
      throw InputError(
          fmt::format("--where needs one column, but {} is {}", labels.name, describe(labels.shape)));
    std::vector<RowSet::Word> words;
    ranks.together([&] {
      constexpr Index step = 4096 * RowSet::word_bits;
      const Range own = ranks.share(rows, RowSet::word_bits);
      std::vector<double> numbers;
      for (Index first = own.begin; first < own.end; first += step) {
        const Index count = lesser(step, own.end - first);
        numbers.resize(count);
        labels.read_flat({first, first + count}, numbers.data());
        RowSet::append_words(
            count, [&](Index k) { return keeps(numbers[k]); }, words);
      }
    });
    return std::make_shared<const RowSet>(rows, ranks.all_concatenate(words));
  }

  std::unique_ptr<Array> subset_of(std::unique_ptr<Array> all,
                                   const std::shared_ptr<const RowSet>& kept) const {
    if (all->sparsity()) throw InputError(all->name + " is sparse, and --where does not apply to it");
    if (all->shape.empty() || all->shape[0] != kept->rows()) {
      throw InputError(fmt::format("--where needs a value for each row of {}, which is {}, but {} has {}",
                                   all->name, describe(all->shape), where_.column, kept->rows()));
    }
    std::unique_ptr<Array> subset = rows_in(kept, std::move(all));
    subset->kept = kept;
    subset->name = named(subset->name);
    return subset;
  }

  /// Collective. The first value that no label so far has matched.
  std::optional<std::string> unmatched(const Communicator& ranks) const {
    std::vector<Index> matches = matches_;
    ranks.all_sum(matches);
    const auto first = std::find(matches.begin(), matches.end(), 0);
    return first == matches.end() ? std::nullopt : std::optional(where_.values[first - matches.begin()]);
  }

  /// Collective.
  void require_matches(const std::string& name, const Communicator& ranks) const {
    if (const std::optional<std::string> value = unmatched(ranks))
      throw InputError(fmt::format("no row of {} has {}={}; {}", name, where_.column, *value, listing(ranks)));
  }

  /// So that a message shows that its indices count the kept rows.
  std::string named(const std::string& name) const {
    return fmt::format("{} where {}={}", name, where_.column, fmt::join(where_.values, ","));
  }

 private:
  /// A fraction has many spellings, such as 0.5 and 5.000e-01.
  bool test(std::string_view label) {
    const std::optional<double> fraction =
        label.find('.') == std::string_view::npos ? std::nullopt : parse_number(label);
    bool is_kept = false;
    for (std::size_t k = 0; k < matches_.size(); ++k) {
      const std::string& value = where_.values[k];
      if (label != without_zero_fraction(value) && !(fraction && fraction == parse_number(value))) continue;
      ++matches_[k];
      is_kept = true;
    }
    return is_kept;
  }

  /// Collective. The first labels in natural order.
  std::string listing(const Communicator& ranks) const {
    constexpr std::size_t most = 20;
    const auto precedes = [](const std::string& a, const std::string& b) {
      return strverscmp(a.c_str(), b.c_str()) < 0;
    };
    std::set<std::string, decltype(precedes)> first(precedes);
    const auto offer = [&](std::string_view label) {
      if (!label.empty()) first.emplace(label);
      if (first.size() > most + 1) first.erase(std::prev(first.end()));
    };
    for (const std::string_view label : where_.labels->texts()) offer(label);
    std::vector<char> joined;
    for (const std::string& label : first)
      joined.insert(joined.end(), label.c_str(), label.c_str() + label.size() + 1);
    joined = ranks.all_concatenate(joined);
    for (const std::string& label : split({joined.begin(), joined.end()}, '\0')) offer(label);
    if (first.empty()) return "the column has no values";
    const bool has_more = first.size() > most;
    if (has_more) first.erase(std::prev(first.end()));
    return fmt::format("its values are '{:.40}'{}", fmt::join(first, "', '"), has_more ? " and more" : "");
  }

  Where where_;
  std::vector<bool> kept_;      ///< for each label so far
  std::vector<Index> matches_;  ///< how many of those each value has
};

/// The kept points of a frame, which are known once it is surveyed.
class KeptPoints : public Array {
 public:
  /// `list` stands in for the frame's labels, unless it is null.
  KeptPoints(Frame& frame, const Array* list, RowFilter& filter)
      : points_(std::move(frame.points)), labels_(std::move(frame.labels)), list_(list), filter_(filter) {}

  void survey(const Communicator& ranks) override {
    points_->survey(ranks);
    if (labels_) labels_->survey(ranks);
    points_ = filter_.subset_of(std::move(points_), filter_.kept_rows(labels_ ? *labels_ : *list_, ranks));
    labels_.reset();
    Array::operator=(*points_);
  }

  void read(const Box& box, Target target) const override { points_->read(box, target); }

 private:
  std::unique_ptr<Array> points_, labels_;
  const Array* list_;
  RowFilter& filter_;
};

class KeptFrames : public Frames {
 public:
  KeptFrames(std::unique_ptr<Frames> all, const InputSpec& spec, const Communicator& ranks)
      : Frames(*all), all_(std::move(all)), filter_(spec.where.value()) {
    if (!needs_own_column(spec)) list_ = open_array(where_column_of(spec), 1, ranks);
    for (Index k = 0; k < size && filter_.unmatched(ranks); ++k) {
      Frame next;
      ranks.together([&] { next = KeptFrames::frame(k); });
      next.points->survey(ranks);
    }
    if (size > 0) filter_.require_matches(name, ranks);
    name = filter_.named(name);
  }

  Frame frame(Index k) const override {
    Frame frame = all_->frame(k);
    if (list_ && frame.ids)
      throw InputError(all_->name +
                       " may reorder its atoms, so --where needs a column of its own, not another file");
    frame.points = std::make_unique<KeptPoints>(frame, list_.get(), filter_);
    return frame;
  }

 private:
  std::unique_ptr<Frames> all_;
  std::unique_ptr<const Array> list_;
  mutable RowFilter filter_;
};

template <class T>
void keep_those(std::vector<T>& column, const std::vector<bool>& keeps) {
  std::vector<T> kept;
  for (std::size_t k = 0; k < column.size(); ++k) {
    if (keeps[k]) kept.push_back(std::move(column[k]));
  }
  column = std::move(kept);
}

/// A value in double quotes may hold commas.
std::vector<std::string> values_in(const std::string& text) {
  const auto is_closed = [](std::string_view value) { return value.size() > 1 && value.back() == '"'; };
  std::vector<std::string> values;
  const std::vector<std::string> parts = split(text, ',');
  for (auto part = parts.begin(); part != parts.end(); ++part) {
    std::string value = *part;
    const bool is_quoted = starts_with(trim(value), "\"");
    while (is_quoted && !is_closed(trim(value)) && part + 1 != parts.end()) value += ',' + *++part;
    const std::string_view bare = trim(value);
    values.emplace_back(is_quoted && is_closed(bare) ? bare.substr(1, bare.size() - 2) : bare);
  }
  return values;
}

Where parse_where(const std::string& text) {
  const std::size_t sign = lesser(text.find('='), text.size());
  Where where{std::string(trim(text.substr(0, sign))), values_in(text.substr(lesser(sign + 1, text.size())))};
  if (where.column.empty() || where.values.empty() ||
      std::count(where.values.begin(), where.values.end(), "") > 0 ||
      std::strchr("<>!", where.column.back()) != nullptr)
    throw InputError(fmt::format("--where takes COLUMN=VALUE[,VALUE] or all, not '{}'", text));
  return where;
}

/// A file needs an extension, so that a column is not mistaken for one that happens to have its name.
bool names_a_file(const std::string& column) {
  try {
    return std::filesystem::path(resolve(column).files[0]).has_extension();
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

InputSpec resolve_where(const std::string& text, const std::string& where, const TextOptions& options,
                        std::vector<std::string> keys) {
  if (where == "all") return resolve_input(text, options, keys);
  Where parsed = parse_where(where);
  if (world().decide_on_root([&] { return names_a_file(parsed.column); })) {
    parsed.list = std::make_shared<InputSpec>(resolve_input(parsed.column, options));
  } else {
    keys.push_back(parsed.column);
  }
  InputSpec spec = resolve_input(text, options, keys);
  spec.where = std::move(parsed);
  return spec;
}

InputSpec beside_rows_of(const InputSpec& input, InputSpec list) {
  if (!input.where) return list;
  list.text.gaps_are_nan = true;
  // By default this depends on whether the column holds numbers, but all must have the same rows.
  list.text.empty_rows_are_gaps = input.text.empty_rows_are_gaps.value_or(false);
  return list;
}

InputSpec with_own_labels(InputSpec spec) {
  // NA may be sodium.
  if (spec.where) spec.where->labels = std::make_shared<LabelSet>(MissingMarkers("none"));
  return spec;
}

InputSpec where_column_of(const InputSpec& spec) {
  const Where& where = spec.where.value();
  InputSpec column = beside_rows_of(spec, where.list ? *where.list : spec);
  column.text.labels = where.labels;
  if (where.list) return column;
  column.selector = where.column;
  column.beside = spec.selector;
  column.where.reset();
  return column;
}

std::unique_ptr<Array> open_kept_rows(const InputSpec& spec, int columns, const Communicator& ranks) {
  const InputSpec own = with_own_labels(spec);
  RowFilter filter(own.where.value());
  const auto kept = filter.kept_rows(*open_array(where_column_of(own), 1, ranks), ranks);
  InputSpec whole = beside_rows_of(spec, spec);
  whole.where.reset();
  if (spec.files.size() == 1) whole.text.kept = kept;
  std::unique_ptr<Array> all = open_array(whole, columns, ranks);
  filter.require_matches(all->name, ranks);
  return filter.subset_of(std::move(all), kept);
}

std::unique_ptr<Frames> keep_rows(std::unique_ptr<Frames> frames, const InputSpec& spec,
                                  const Communicator& ranks) {
  return std::make_unique<KeptFrames>(std::move(frames), spec, ranks);
}

StringList read_kept_strings(const InputSpec& spec, const std::string& id) {
  if (!needs_own_column(spec)) throw InputError("for strings, --where takes a column of their own table");
  InputSpec whole = with_own_labels(spec);
  const Where where = std::exchange(whole.where, std::nullopt).value();
  const std::vector<std::string> cells = read_strings(whole, where.column).ids;
  StringList list = read_strings(whole, id);
  RowFilter filter(where);
  std::vector<bool> keeps(cells.size());
  for (std::size_t k = 0; k < cells.size(); ++k)
    keeps[k] = filter.keeps(where.labels->number_of(trim(cells[k]), true));
  filter.require_matches(list.name, Communicator());
  keep_those(list.text, keeps);
  keep_those(list.ids, keeps);
  keep_those(list.id_is_missing, keeps);
  list.name = filter.named(list.name);
  list.notes.push_back(fmt::format("{}: indices count the {} kept rows, not all {}; --id carries a row's key",
                                   list.name, list.text.size(), cells.size()));
  return list;
}

}  // namespace metrikos::io
