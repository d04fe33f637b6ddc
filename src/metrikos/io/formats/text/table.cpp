#include "metrikos/io/formats/text/table.hpp"

#include <numeric>

#include "metrikos/io/formats/text/plain.hpp"
#include "metrikos/io/formats/text/rows.hpp"
#include "metrikos/io/tiles.hpp"
#include "metrikos/io/totals.hpp"

namespace metrikos::io {
namespace {

constexpr Index block_bytes = Index{1} << 17;
constexpr Index blocks_at_a_time = 256;  // among the threads; their text is in memory together

/// What parsing some rows found, apart from their numbers.
struct ParseSummary {
  OtherLines other;
  std::vector<TotalRow> totals;
  Index rows = 0;
};

/// The byte range that one rank parsed.
struct ParsedRange {
  Index begin, end;
  bool failed;
};

/// The plain rows at the top of a block, if its first line starts a row.
struct PlainStart {
  Index begin = -1;
  Position end;  ///< its line counts from 0 at `begin`
};

class TableArray : public Array {
 public:
  TableArray(std::shared_ptr<const TextFile> file, Layout layout, TextOptions options, std::string array_name)
      : file_(std::move(file)),
        layout_(std::move(layout)),
        options_(std::move(options)),
        plain_(*file_, layout_, options_),
        width_(static_cast<Index>(layout_.columns.size())),
        blocks_(ceil_div(greater<Index>(layout_.end - layout_.start.offset, 1), block_bytes)) {
    name = std::move(array_name);
    parsed = true;
    for (const std::size_t column : layout_.columns) headings.push_back(layout_.header[column]);
  }

  void survey(const Communicator& ranks) override {
    ParseSummary found = parse_share(ranks);
    const OtherLines other = ranks.all_merge(found.other);
    ranks.all_sum(offsets_);
    ranks.all_sum(first_rows_);
    std::partial_sum(first_rows_.begin(), first_rows_.end(), first_rows_.begin());
    shape = {first_rows_.back()};
    if (width_ > 1) shape.push_back(width_);

    const std::string& path = file_->name();
    check_count(layout_, shape[0], other, path);
    const Index first = first_rows_[ranks.share(static_cast<Index>(blocks_.size())).begin];
    for (TotalRow& total : found.totals) total.row += first;
    refuse_total_rows(*this, {first, first + found.rows}, found.totals, path, ranks, options_.kept);
    notes = notes_of(path, layout_, other.notes());
    if (ranks.size() == 1) file_.reset();  // all is parsed
  }

  void read(const Box& box, Target target) const override {
    const Box wanted = {{box.start[0], width_ > 1 ? box.start[1] : 0},
                        {box.count[0], width_ > 1 ? box.count[1] : 1}};
    const Index first =
        std::upper_bound(first_rows_.begin(), first_rows_.end(), wanted.start[0]) - first_rows_.begin() - 1;
    Index end = first;
    for (; first_rows_[end] < wanted.start[0] + wanted.count[0]; ++end) {
      if (first_rows_[end + 1] > first_rows_[end] && blocks_[end].empty()) parse_again(end);
    }
    for_each_block({first, end}, [&](Index k) {
      const Box held = {{first_rows_[k], 0}, {first_rows_[k + 1] - first_rows_[k], width_}};
      std::visit([&](auto* place) { copy_overlap(blocks_[k].data(), held, place, wanted); }, target);
    });
  }

 private:
  /// A row belongs to the block in which it starts.
  Index boundary(Index block) const { return lesser(layout_.start.offset + block * block_bytes, layout_.end); }

  /// On the caller's threads, if there are enough blocks to be worth waking them.
  void for_each_block(Range blocks, const std::function<void(Index)>& body) const {
    constexpr Index few = 8;
    if (blocks.size() > few && options_.for_each != nullptr)
      return options_.for_each(blocks.size(), [&](Index k) { body(blocks.begin + k); });
    for (Index k = blocks.begin; k < blocks.end; ++k) body(k);
  }

  /// Several threads may call it at once, for different blocks.
  PlainStart start_block(Index block) const {
    thread_local std::vector<double> scratch;
    scratch.clear();
    const Index begin = file_->line_start(boundary(block));
    const Position end = plain_.read({begin, 0}, boundary(block + 1), scratch);
    blocks_[block] = scratch;
    return {begin, end};
  }

  /// Parses a block whose first row is at `start`, and returns where the next block's rows start.
  Position finish_block(Index block, Position start, const PlainStart& plain, ParseSummary& found) const {
    std::vector<double>& values = blocks_[block];
    if (plain.begin != start.offset) values.clear();
    Position at = plain.begin == start.offset ? Position{plain.end.offset, start.line + plain.end.line} : start;
    if (const Index stop = boundary(block + 1); at.offset < stop) {
      const Index checked = file_->line_start(stop);
      file_->require_utf8({at.offset, checked});
      Rows rows(*file_, layout_, options_, at, stop);
      for (; const Record* const row = rows.next(); rows.seek(plain_.read(rows.position(), stop, values))) {
        const auto label = std::find_if(row->cells.begin(), row->cells.end(),
                                        [](const Cell& cell) { return names_a_total(cell.text); });
        if (label != row->cells.end() && !options_.labels)
          found.totals.push_back({found.rows + rows_in(block), row->start.line, std::string(label->text)});
        for (const std::size_t column : layout_.columns) values.push_back(rows.number(*row, column));
      }
      at = rows.position();
      found.other += rows.other_lines();
      file_->require_utf8({checked, greater(checked, file_->line_start(at.offset))});
      values.shrink_to_fit();
    }
    found.rows += rows_in(block);
    return at;
  }

  Index rows_in(Index block) const { return static_cast<Index>(blocks_[block].size()) / width_; }

  void parse_again(Index block) const {
    ParseSummary ignored;
    finish_block(block, {offsets_[block], 1}, {}, ignored);
    file_->release({boundary(block), boundary(block + 1)});
    if (rows_in(block) != first_rows_[block + 1] - first_rows_[block])
      throw InputError(file_->name() + " changed while it was read");
  }

  /// Parses these blocks from `at`, and moves it past them.
  void parse(Range blocks, Position& at, ParseSummary& found) {
    for (Index first = blocks.begin; first < blocks.end; first += blocks_at_a_time) {
      const Index count = lesser(blocks_at_a_time, blocks.end - first);
      std::vector<PlainStart> plain(count);
      for_each_block({first, first + count}, [&](Index block) { plain[block - first] = start_block(block); });
      for (Index k = 0; k < count; ++k) {
        offsets_[first + k] = at.offset;
        at = finish_block(first + k, at, plain[k], found);
        first_rows_[first + k + 1] = rows_in(first + k);
      }
      file_->release({boundary(first), boundary(first + count)});
    }
  }

  /// Collective. A rank starts at the first line of its share, though that may lie inside a quoted cell. The
  /// rank before it then ends elsewhere, and it starts again from there.
  ParseSummary parse_share(const Communicator& ranks) {
    const Range own = ranks.share(static_cast<Index>(blocks_.size()));
    ParsedRange range = {lesser(file_->line_start(boundary(own.begin)), layout_.end), 0, false};
    ParseSummary found;
    Position at;
    std::exception_ptr failure;
    for (bool again = true;;) {
      if (again) {
        offsets_.assign(blocks_.size(), 0);
        first_rows_.assign(blocks_.size() + 1, 0);
        failure = nullptr;
        try {
          parse(own, at = {range.begin, 1}, found = {});
        } catch (const std::exception&) {
          failure = std::current_exception();
        }
        range = {range.begin, at.offset, failure != nullptr};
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
    const Index lines_above = layout_.start.line - 1 + ranks.sum_below(at.line - 1);
    ranks.together([&] {
      try {
        if (failure) std::rethrow_exception(failure);
      } catch (const BadLine& bad) {
        throw bad.in(file_->name(), lines_above);
      }
    });
    for (auto* const kind :
         {&found.other.comments, &found.other.empty, &found.other.joined, &found.other.points})
      kind->first_line += kind->count > 0 ? lines_above : 0;
    for (TotalRow& total : found.totals) total.line += lines_above;
    return found;
  }

  std::shared_ptr<const TextFile> file_;
  Layout layout_;
  TextOptions options_;
  PlainRows plain_;
  Index width_;
  std::vector<Index> offsets_, first_rows_;          ///< of each block, and the rows in all
  mutable std::vector<std::vector<double>> blocks_;  ///< empty until it is parsed
};

}  // namespace

std::unique_ptr<Array> table_array(std::shared_ptr<const TextFile> file, Layout layout,
                                   const TextOptions& options, std::string name) {
  return std::make_unique<TableArray>(std::move(file), std::move(layout), options, std::move(name));
}

}  // namespace metrikos::io
