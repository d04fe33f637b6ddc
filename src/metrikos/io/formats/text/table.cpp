#include "metrikos/io/formats/text/table.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "metrikos/io/formats/text/numbers.hpp"
#include "metrikos/io/text.hpp"
#include "metrikos/io/tiles.hpp"
#include "metrikos/strings/fold.hpp"

namespace metrikos::io {
namespace {

constexpr Index block_bytes = Index{1} << 17;

/// What parsing some rows found, apart from their numbers.
struct ParseSummary {
  OtherLines other;
  DecimalMarks marks;
  ExampleCell last_label;  ///< the first cell of the last row

  void operator+=(const ParseSummary& more) {
    other += more.other;
    marks += more.marks;
    if (more.last_label.line > last_label.line) last_label = more.last_label;
  }

  void shift_lines(Index lines) {
    other.shift_lines(lines);
    marks.shift_lines(lines);
    last_label.shift_lines(lines);
  }
};

/// The byte range that one rank parsed.
struct ParsedRange {
  Index begin, end;
  bool failed;
};

bool names_a_total(std::string label) {
  label = strings::folded(label);
  if (starts_with(label, "grand ")) label.erase(0, 6);
  if (!label.empty() && label.back() == ':') label.pop_back();
  return label == "total" || label == "totals" || label == "sum";
}

class TableArray : public Array {
 public:
  TableArray(std::shared_ptr<const TextFile> file, Layout layout, const TextOptions& options,
             std::string array_name)
      : file_(std::move(file)),
        layout_(std::move(layout)),
        options_(options),
        width_(static_cast<Index>(layout_.columns.size())),
        blocks_(ceil_div(greater<Index>(layout_.end - layout_.start.offset, 1), block_bytes)) {
    name = std::move(array_name);
    parsed = true;
  }

  void survey(const Communicator& ranks) override {
    const ParseSummary found = ranks.all_merge(parse_share(ranks));
    ranks.all_sum(offsets_);
    ranks.all_sum(first_rows_);
    std::partial_sum(first_rows_.begin(), first_rows_.end(), first_rows_.begin());
    shape = {first_rows_.back()};
    if (width_ > 1) shape.push_back(width_);

    const std::string& path = file_->name();
    std::vector<std::string> more = found.other.notes();
    check_count(layout_, shape[0], found.other, path);
    if (const auto note = found.marks.judge(layout_, path)) more.push_back(*note);
    if (names_a_total(found.last_label.text.data()) && ends_in_total(ranks)) {
      throw BadLine(
          found.last_label.line,
          fmt::format("the row '{}' is the sum of the rows above it; remove it, or rename it if it is data",
                      found.last_label.text.data()))
          .in(path);
    }
    if (const auto note = take_leading_count(ranks)) more.push_back(*note);
    notes = notes_of(path, layout_, more);
    if (ranks.size() == 1) file_.reset();  // all is parsed
  }

  void read(const Box& box, Target target) const override {
    const Box wanted = {{box.start[0] + skipped_rows_, width_ > 1 ? box.start[1] : 0},
                        {box.count[0], width_ > 1 ? box.count[1] : 1}};
    Index k =
        std::upper_bound(first_rows_.begin(), first_rows_.end(), wanted.start[0]) - first_rows_.begin() - 1;
    for (; first_rows_[k] < wanted.start[0] + wanted.count[0]; ++k) {
      const Box held = {{first_rows_[k], 0}, {first_rows_[k + 1] - first_rows_[k], width_}};
      if (held.count[0] > 0 && blocks_[k].empty()) parse_again(k);
      std::visit([&](auto* place) { copy_overlap(blocks_[k].data(), held, place, wanted); }, target);
    }
  }

 private:
  /// A row belongs to the block in which it starts.
  Index boundary(Index block) const { return lesser(layout_.start.offset + block * block_bytes, layout_.end); }

  /// Returns where the next block's rows start.
  Position parse(Index block, Position start, ParseSummary& found) const {
    const Index stop = boundary(block + 1);
    if (start.offset >= stop) return start;
    const Index checked = file_->line_start(stop);
    file_->require_utf8({start.offset, checked});
    const Index first = start.offset;
    scratch_.clear();
    start = read_plain_rows(file_->all(), start, stop, layout_, options_, found.marks, scratch_);
    Rows rows(*file_, layout_, options_, start, stop);
    while (const Record* const row = rows.next()) {
      read_numbers(*row, layout_, options_, found.marks, scratch_);
      // Only a label that starts with a letter can name a total.
      const std::string_view label = row->cells[0].text.empty() ? (*row)[1] : row->cells[0].text;
      if (!label.empty() && label[0] >= 'A') {
        found.last_label = {row->start.line, label};
      } else {
        found.last_label.line = row->start.line;
        found.last_label.text[0] = '\0';
      }
    }
    blocks_[block] = scratch_;
    found.other += rows.other_lines();
    file_->require_utf8({checked, greater(checked, file_->line_start(rows.position().offset))});
    file_->release({first, stop});
    return rows.position();
  }

  void parse_again(Index block) const {
    ParseSummary ignored;
    parse(block, {offsets_[block], 1}, ignored);
    if (static_cast<Index>(blocks_[block].size()) != (first_rows_[block + 1] - first_rows_[block]) * width_)
      throw InputError(file_->name() + " changed while it was read");
  }

  /// Collective. A rank starts at the first line of its share, though that may lie inside a quoted cell. The
  /// rank before it then ends elsewhere, and it starts again from there.
  ParseSummary parse_share(const Communicator& ranks) {
    const Range own = ranks.share(static_cast<Index>(blocks_.size()));
    ParsedRange range = {lesser(file_->line_start(boundary(own.begin)), layout_.end), 0, false};
    ParseSummary found;
    Index lines = 0;
    std::exception_ptr failure;
    for (bool again = true;;) {
      if (again) {
        offsets_.assign(blocks_.size(), 0);
        first_rows_.assign(blocks_.size() + 1, 0);
        found = {};
        failure = nullptr;
        Position at = {range.begin, 1};
        try {
          for (Index block = own.begin; block < own.end; ++block) {
            offsets_[block] = at.offset;
            blocks_[block].clear();
            at = parse(block, at, found);
            first_rows_[block + 1] = static_cast<Index>(blocks_[block].size()) / width_;
          }
        } catch (const std::exception&) {
          failure = std::current_exception();
        }
        range = {range.begin, at.offset, failure != nullptr};
        lines = at.line - 1;
      }
      const std::vector<ParsedRange> all = ranks.all_gather(range);
      const auto is_misaligned = [&](int rank) {
        return rank > 0 && !all[rank - 1].failed && all[rank].begin != all[rank - 1].end;
      };
      int first = 0;
      while (first < ranks.size() && !is_misaligned(first) && !all[first].failed) ++first;
      if (first == ranks.size() || !is_misaligned(first)) break;
      again = is_misaligned(ranks.rank());
      if (again) range.begin = all[ranks.rank() - 1].end;
    }
    const Index lines_above = layout_.start.line - 1 + ranks.sum_below(lines);
    ranks.together([&] {
      try {
        if (failure) std::rethrow_exception(failure);
      } catch (const BadLine& bad) {
        throw bad.in(file_->name(), lines_above);
      }
    });
    found.shift_lines(lines_above);
    scratch_ = std::vector<double>();
    return found;
  }

  /// Collective. Whether the last row holds the others' sums, to within 2%.
  bool ends_in_total(const Communicator& ranks) const {
    const Range own = ranks.share(static_cast<Index>(blocks_.size()));
    std::vector<double> sums(width_), last(width_);
    for (Index block = own.begin; block < own.end; ++block) {
      for (std::size_t i = 0; i < blocks_[block].size(); ++i)
        sums[i % width_] += std::isnan(blocks_[block][i]) ? 0 : blocks_[block][i];
    }
    read_flat({(shape[0] - 1) * width_, shape[0] * width_}, last.data());
    for (Index column = 0; column < width_; ++column) {
      const double others = ranks.all_merge(sums[column]) - last[column];
      if (!(std::abs(last[column] - others) <= 0.02 * std::abs(others))) return false;
    }
    return true;
  }

  /// Collective. In a single column, a count line differs from the data only in being the one whole number.
  std::optional<std::string> take_leading_count(const Communicator& ranks) {
    if (layout_.header.size() > 1 || !layout_.header[0].empty() || options_.header || shape[0] < 4) return {};
    double first = 0;
    ranks.on_root([&] { read_flat({0, 1}, &first); });
    if (ranks.all_max(first) != static_cast<double>(shape[0] - 1)) return {};
    if (!layout_.may_start_with_count)
      return "the first number is the count of the others, and is read as data; if it is a count, give "
             "--header yes";
    skipped_rows_ = 1;
    --shape[0];
    return "skipped the first number, which is the count of the others; if it is data, give --header no";
  }

  std::shared_ptr<const TextFile> file_;
  Layout layout_;
  TextOptions options_;
  Index width_, skipped_rows_ = 0;
  std::vector<Index> offsets_, first_rows_;          ///< of each block, and the rows in all
  mutable std::vector<std::vector<double>> blocks_;  ///< empty until it is parsed
  mutable std::vector<double> scratch_;
};

}  // namespace

std::unique_ptr<Array> table_array(std::shared_ptr<const TextFile> file, Layout layout,
                                   const TextOptions& options, std::string name) {
  return std::make_unique<TableArray>(std::move(file), std::move(layout), options, std::move(name));
}

}  // namespace metrikos::io
