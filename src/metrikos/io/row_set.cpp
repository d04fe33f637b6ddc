#include "metrikos/io/row_set.hpp"

#include <bitset>

#include "metrikos/io/tiles.hpp"

namespace metrikos::io {
namespace {

Index bits_set_in(RowSet::Word word) {
  return static_cast<Index>(std::bitset<RowSet::word_bits>(word).count());
}

class RowSubset : public Array {
 public:
  RowSubset(std::shared_ptr<const RowSet> rows, std::shared_ptr<const Array> all)
      : Array(*all), rows_(std::move(rows)), all_(std::move(all)) {
    shape[0] = rows_->size();
  }

  void read(const Box& box, Target target) const override {
    if (element_count(box.count) == 0) return;
    Box span = box;
    span.start[0] = rows_->row_at(box.start[0]);
    span.count[0] = rows_->row_at(box.start[0] + box.count[0] - 1) + 1 - span.start[0];
    std::vector<double> values;
    for_each_tile(span, chunk, Index{1} << 19, [&](const Box& tile) {
      Box held = tile;
      held.start[0] = rows_->count_below(tile.start[0]);
      held.count[0] = rows_->count_below(tile.start[0] + tile.count[0]) - held.start[0];
      if (held.count[0] == 0) return;
      values.resize(element_count(tile.count));
      all_->read(tile, values.data());
      const Index width = element_count(tile.count) / tile.count[0];
      for (Index row = 0, to = 0; row < tile.count[0]; ++row) {
        if (!rows_->has(tile.start[0] + row)) continue;
        for (Index k = 0; k < width; ++k) values[to++] = values[row * width + k];
      }
      std::visit([&](auto* place) { copy_overlap(values.data(), held, place, box); }, target);
    });
  }

 private:
  std::shared_ptr<const RowSet> rows_;
  std::shared_ptr<const Array> all_;
};

}  // namespace

RowSet::RowSet(Index rows, std::vector<Word> words) : rows_(rows), words_(std::move(words)), counts_{0} {
  for (const Word word : words_) counts_.push_back(counts_.back() + bits_set_in(word));
}

Index RowSet::count_below(Index row) const {
  const Index word = row / word_bits, bit = row % word_bits;
  return counts_[word] + (bit == 0 ? 0 : bits_set_in(words_[word] << (word_bits - bit)));
}

Index RowSet::row_at(Index k) const {
  Index row = (std::upper_bound(counts_.begin(), counts_.end(), k) - counts_.begin() - 1) * word_bits;
  while (count_below(row + 1) <= k) ++row;
  return row;
}

RowSet RowSet::operator&(const RowSet& other) const {
  std::vector<Word> both = words_;
  for (std::size_t k = 0; k < both.size(); ++k) both[k] &= other.words_.at(k);
  return {rows_, std::move(both)};
}

std::unique_ptr<Array> rows_in(std::shared_ptr<const RowSet> rows, std::shared_ptr<const Array> all) {
  return std::make_unique<RowSubset>(std::move(rows), std::move(all));
}

}  // namespace metrikos::io
