// A list of UTF-8 strings in another library's memory, in Arrow's columnar format.
#pragma once

#include <algorithm>
#include <optional>

#include "metrikos/strings/string_set.hpp"

namespace metrikos::strings {

struct Utf8Chunk {
  /// Arrow's string, large_string and string_view.
  enum class Layout { offsets32, offsets64, views };

  Layout layout;
  Range entries;                 ///< those of the buffers that the chunk has, which a slice narrows
  const std::uint8_t* validity;  ///< a bit for each entry, clear if it is missing; null if none is
  const void* places;            ///< the entries' offsets or views
  const void* const* texts;      ///< the buffers that those point into

  /// Nothing for a missing string.
  std::optional<std::string_view> entry(Index k) const {
    if (validity != nullptr && (validity[k >> 3] >> (k & 7) & 1) == 0) return std::nullopt;
    if (layout == Layout::offsets32) return between_offsets<std::int32_t>(k);
    if (layout == Layout::offsets64) return between_offsets<std::int64_t>(k);
    // A view is a length, and then either the text itself or its first bytes, its buffer and its offset.
    constexpr std::int32_t longest_inline = 12;
    const std::int32_t* const view = static_cast<const std::int32_t*>(places) + 4 * k;
    return std::string_view(view[0] <= longest_inline ? reinterpret_cast<const char*>(view + 1)
                                                      : static_cast<const char*>(texts[view[2]]) + view[3],
                            view[0]);
  }

 private:
  template <class Offset>
  std::string_view between_offsets(Index k) const {
    const Offset* const offsets = static_cast<const Offset*>(places) + k;
    return {static_cast<const char*>(texts[0]) + offsets[0], static_cast<std::size_t>(offsets[1] - offsets[0])};
  }
};

/// It owns none of the chunks' memory.
class Utf8Column {
 public:
  void add(const Utf8Chunk& chunk) {
    chunks_.push_back(chunk);
    ends_.push_back(size() + chunk.entries.size());
  }

  Index size() const { return ends_.empty() ? 0 : ends_.back(); }

  /// Reads the strings in order, from a row that the column has.
  class Reader {
   public:
    Reader(const Utf8Column& column, Index row) {
      const auto k = std::upper_bound(column.ends_.begin(), column.ends_.end(), row) - column.ends_.begin();
      chunk_ = &column.chunks_[k];
      entry_ = chunk_->entries.end - (column.ends_[k] - row);
    }

    std::optional<std::string_view> next() {
      while (entry_ == chunk_->entries.end) entry_ = (++chunk_)->entries.begin;
      return chunk_->entry(entry_++);
    }

   private:
    const Utf8Chunk* chunk_;
    Index entry_;
  };

  /// Calls `take` with each string, or with nothing for a missing one.
  template <class Take>
  void for_each(const Take& take) const {
    for (const Utf8Chunk& chunk : chunks_) {
      for (Index k = chunk.entries.begin; k < chunk.entries.end; ++k) take(chunk.entry(k));
    }
  }

  /// A copy, which messages call `name`. Throws InputError as StringSet::add_utf8() does.
  StringSet decoded(std::string name) const {
    Index bytes = 0;
    for_each(
        [&](std::optional<std::string_view> text) { bytes += text ? static_cast<Index>(text->size()) : 1; });
    StringSet set(std::move(name));
    set.reserve(size(), bytes);
    for_each([&](std::optional<std::string_view> text) { text ? set.add_utf8(*text) : set.add_missing(); });
    return set;
  }

 private:
  std::vector<Utf8Chunk> chunks_;
  std::vector<Index> ends_;  ///< the row after each chunk
};

}  // namespace metrikos::strings
