#include "metrikos/io/labels.hpp"

#include <cmath>
#include <unordered_map>
#include <utility>

#include "metrikos/io/keys.hpp"
#include "metrikos/io/text.hpp"
#include "metrikos/io/tiles.hpp"

namespace metrikos::io {
namespace {

class LabelArray : public Array {
 public:
  /// One of `numbers` and `texts` may be null.
  LabelArray(std::unique_ptr<Array> numbers, CellTexts texts, const TextOptions& options, bool has_nulls)
      : numbers_(std::move(numbers)),
        texts_(std::move(texts)),
        labels_(options.labels),
        is_text_(has_nulls && !options.missing.is_given()) {
    if (numbers_) Array::operator=(*numbers_);
    precision = Precision::f64;
  }

  void survey(const Communicator& ranks) override {
    if (!numbers_) return;
    numbers_->survey(ranks);
    notes = numbers_->notes;
  }

  void read(const Box& box, Target target) const override {
    std::vector<double> values;
    for_each_tile(box, chunk, Index{1} << 16, [&](const Box& tile) {
      values.resize(element_count(tile.count));
      if (numbers_) numbers_->read(tile, values.data());
      for_each_run(tile, whole_box(shape), tile, [&](Index from, Index to, Index count) {
        number_cells({from, from + count}, values.data() + to);
      });
      std::visit([&](auto* place) { copy_overlap(values.data(), tile, place, box); }, target);
    });
  }

 private:
  /// `values` has the cells' own numbers, if they are numbers.
  void number_cells(Range cells, double* values) const {
    std::vector<std::string> texts;
    for (Index k = 0; k < cells.size(); ++k) {
      if (!numbers_ || (texts_ && std::fabs(values[k]) >= exact_integers)) {
        if (texts.empty()) texts = texts_(cells);
        values[k] = labels_->number_of(trim(texts[k]), is_text_);
      } else if (!std::isnan(values[k])) {
        values[k] = label_of(values[k]);
      }
    }
  }

  double label_of(double number) const {
    constexpr std::size_t most_met = 4096;  // more would miss the processor's cache
    if (const auto known = met_.find(number); known != met_.end()) return known->second;
    const double label = labels_->number_of(number_as_key(number, numbers_->precision), false);
    if (met_.size() < most_met) met_.emplace(number, label);
    return label;
  }

  std::unique_ptr<Array> numbers_;
  CellTexts texts_;
  std::shared_ptr<LabelSet> labels_;
  bool is_text_;
  mutable std::unordered_map<double, double> met_;  ///< so that the first numbers are written out only once
};

}  // namespace

double LabelSet::number_of(std::string_view cell, bool is_text) {
  if (cell.empty()) return not_a_number;
  const Entry& entry = entry_of(cell);
  return entry.is_marker && !is_text ? not_a_number : static_cast<double>(entry.number);
}

LabelSet::Slot& LabelSet::slot_of(std::string_view cell, std::size_t hash) {
  for (std::size_t place = hash;; ++place) {
    Slot& slot = slots_[place & (slots_.size() - 1)];
    if (slot.entry == nullptr || (slot.hash == hash && slot.entry->spelling == cell)) return slot;
  }
}

const LabelSet::Entry& LabelSet::entry_of(std::string_view cell) {
  const std::size_t hash = std::hash<std::string_view>()(cell);
  if (const Entry* const known = slot_of(cell, hash).entry) return *known;
  Entry& entry =
      entries_.emplace_back(Entry{std::string(cell), static_cast<Index>(texts_.size()), markers_.has(cell)});
  slot_of(cell, hash) = {hash, &entry};
  if (4 * entries_.size() > 3 * slots_.size()) {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.entry == nullptr) continue;
      std::size_t place = slot.hash;
      while (slots_[place & (slots_.size() - 1)].entry != nullptr) ++place;
      slots_[place & (slots_.size() - 1)] = slot;
    }
  }
  if (const std::string key = without_zero_fraction(entry.spelling); key != cell) {
    const Entry& same = entry_of(key);
    entry.number = same.number;
    entry.is_marker |= same.is_marker;
  } else {
    texts_.emplace_back(entry.spelling);
  }
  return entry;
}

CellTexts each_cell(std::function<std::string(Index)> text) {
  return [text = std::move(text)](Range cells) {
    std::vector<std::string> texts;
    for (Index k = cells.begin; k < cells.end; ++k) texts.push_back(text(k));
    return texts;
  };
}

std::unique_ptr<Array> labels_of_texts(std::string name, Shape shape, CellTexts texts,
                                       const TextOptions& options, bool has_nulls) {
  auto array = std::make_unique<LabelArray>(nullptr, std::move(texts), options, has_nulls);
  array->name = std::move(name);
  array->chunk = contiguous_block(shape, 256);
  array->shape = std::move(shape);
  return array;
}

std::unique_ptr<Array> labels_of_numbers(std::unique_ptr<Array> numbers, CellTexts digits,
                                         const TextOptions& options) {
  return std::make_unique<LabelArray>(std::move(numbers), std::move(digits), options, false);
}

}  // namespace metrikos::io
