#include "metrikos/distributions/labels.hpp"

#include <algorithm>
#include <utility>

#include "metrikos/core/gather.hpp"

namespace metrikos::distributions {
namespace {

/// Two rounds, since the bits that tell small whole doubles apart are all at the top.
std::uint64_t scrambled(std::uint64_t bits) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 32) * golden_ratio;
  return bits ^ bits >> 32;
}

HostLabels labels_on_host(const Backend& backend, AnyArray list) {
  // A double does not hold every such integer, but a copy of a double keeps any bits.
  const bool is_wide = list.element == ElementType::i64 || list.element == ElementType::u64;
  if (is_wide) list.element = ElementType::f64;
  return {download(backend.space,
                   gathered<double>(backend.space, backend.workspace, "distributions::labels", list)),
          is_wide};
}

}  // namespace

LabelCounts::LabelCounts(const Plan& plan, std::vector<std::string> names, std::string advice)
    : plan_(plan), names_(std::move(names)), advice_(std::move(advice)), slots_(256) {
  if (plan.logs) throw InputError("labels are not logarithms of weights");
  if (!plan.normalize) throw InputError("the counts of labels are always normalised");
}

void LabelCounts::require_alike(const Shape& first, const Shape& last) const {
  require_same_shape({first, {names_[0], names_.back()}}, last);
}

LabelPair& LabelCounts::slot_of(std::uint64_t x, std::uint64_t y) {
  for (std::uint64_t place = scrambled(x + scrambled(y));; ++place) {
    LabelPair& slot = slots_[place & (slots_.size() - 1)];
    if (slot.rows == 0 || (slot.x == x && slot.y == y)) return slot;
  }
}

void LabelCounts::grow() {
  require_memory(2.0 * static_cast<double>(slots_.size() * sizeof(LabelPair)), "the labels of " + names_[0]);
  for (const LabelPair& pair : std::exchange(slots_, std::vector<LabelPair>(2 * slots_.size()))) {
    if (pair.rows > 0) slot_of(pair.x, pair.y) = pair;
  }
}

void LabelCounts::add(const std::vector<HostLabels>& columns, Index first) {
  for (std::size_t row = 0; row < columns[0].values.size(); ++row) {
    std::uint64_t labels[2] = {};
    bool is_missing = false;
    for (std::size_t k = 0; k < columns.size(); ++k) {
      const double value = columns[k].values[row];
      const bool is_number = !columns[k].are_integer_bits;
      labels[k] = is_number && value == 0 ? 0 : bit_cast<std::uint64_t>(value);  // -0 is 0
      is_missing |= is_number && std::isnan(value);
      if (is_missing && plan_.nan == NanPolicy::raise) {
        throw InputError(names_[k] + " has a missing label at index " +
                         std::to_string(first + static_cast<Index>(row)) + "; " + advice_);
      }
    }
    if (is_missing) {
      ++missing_rows_;
      continue;
    }
    LabelPair& slot = slot_of(labels[0], labels[1]);
    slot = {labels[0], labels[1], slot.rows + 1};
    if (slot.rows == 1 && 2 * ++filled_ > slots_.size()) grow();
  }
}

void LabelCounts::add(const Backend& backend, const std::vector<AnyArray>& columns, Index first) {
  require_alike(columns[0].shape, columns.back().shape);
  if (columns[0].shape.size() != 1)
    throw InputError(names_[0] + " is " + describe(columns[0].shape) + ", but must be a list of labels");
  constexpr Index step = Index{1} << 16;
  for (Index done = 0, size = columns[0].size(); done < size; done += step) {
    throw_if_interrupted();
    std::vector<HostLabels> part;
    part.reserve(columns.size());
    for (const AnyArray& column : columns)
      part.push_back(labels_on_host(backend, rows_of(column, {done, lesser(done + step, size)})));
    add(part, first + done);
  }
}

std::vector<LabelPair> LabelCounts::pairs() const {
  std::vector<LabelPair> filled;
  filled.reserve(filled_);
  for (const LabelPair& slot : slots_) {
    if (slot.rows > 0) filled.push_back(slot);
  }
  return filled;
}

double LabelCounts::value_of(const Backend& backend, std::vector<LabelPair> pairs, Index missing_rows) const {
  if (missing_rows > 0 && (plan_.nan == NanPolicy::propagate || pairs.empty())) return not_a_number;
  if (pairs.empty()) throw InputError(names_[0] + " has no labels");
  // Labels become the rows and columns of a CSR table in their own order, which does not depend on who counted
  // what. Neither do the value's bits, then.
  const auto sort_by_x = [&] {
    std::sort(pairs.begin(), pairs.end(),
              [](const LabelPair& a, const LabelPair& b) { return a.x != b.x ? a.x < b.x : a.y < b.y; });
  };
  Index width = 1;
  if (plan_.inputs == 2) {
    for (LabelPair& pair : pairs) std::swap(pair.x, pair.y);
    sort_by_x();
    std::uint64_t last = pairs[0].x;
    for (LabelPair& pair : pairs) {
      width += std::exchange(last, pair.x) != pair.x ? 1 : 0;
      pair = {pair.y, static_cast<std::uint64_t>(width - 1), pair.rows};
    }
  }
  sort_by_x();
  std::vector<Index> starts, indices;
  std::vector<double> counts;
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    const bool starts_row = k == 0 || pairs[k].x != pairs[k - 1].x;
    if (starts_row) starts.push_back(static_cast<Index>(counts.size()));
    if (starts_row || pairs[k].y != pairs[k - 1].y) {
      indices.push_back(static_cast<Index>(pairs[k].y));
      counts.push_back(0);
    }
    counts.back() += static_cast<double>(pairs[k].rows);
  }
  pairs = std::vector<LabelPair>();
  const Shape shape = {static_cast<Index>(starts.size()), width};
  starts.push_back(static_cast<Index>(counts.size()));
  const auto upload = [&](const char* label, const auto& list) {
    return packed_array(backend.workspace.upload(backend.space, label, list).data(),
                        {static_cast<Index>(list.size())});
  };
  const AnyArray cells = upload("distributions::label counts", counts);
  const std::array<std::string, 2> names = {names_[0], names_.back()};
  if (plan_.inputs == 1) return compute(backend, plan_, cells, cells, {cells.shape, names});
  const SparseMatrix table{shape, true, upload("distributions::label starts", starts),
                           upload("distributions::label indices", indices), cells};
  return mutual_information(backend, plan_, table, {shape, names});
}

}  // namespace metrikos::distributions
