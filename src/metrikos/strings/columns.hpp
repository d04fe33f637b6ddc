// The second list of a call, and the forms in which the kernels read it. A StringIndex keeps one between calls.
#pragma once

#include <functional>
#include <mutex>

#include "metrikos/strings/cpu/panels.hpp"
#include "metrikos/strings/device/lists.hpp"
#include "metrikos/strings/repeats.hpp"

namespace metrikos::strings {

/// Calls `body(k)` for each k below `count`, perhaps on several threads.
using ForEach = std::function<void(Index count, const std::function<void(Index)>& body)>;

/// The strings of a list that can match, in order of block and then of index.
struct ByBlock {
  ByBlock(const List& list, Range rows);

  StringSet strings;
  std::vector<Index> indices;  ///< in the list
};

/// Each form is made when it is first asked for, by any thread.
class Columns {
 public:
  /// With `keeps_tables`, a CPU keeps each strip's table of letters. That is most of the work of a few queries.
  explicit Columns(List list, bool keeps_tables = false)
      : list_(std::move(list)), keeps_tables_(keeps_tables) {}
  ~Columns();

  const List& list() const { return list_; }
  Index size() const { return list_.size(); }

  const std::vector<Panel>& panels(bool by_length, const ForEach& for_each) const;
  const simt::Image& image() const;

  const Repeats& repeats() const;
  const Columns& distinct() const;

  struct Blocks : ByBlock {
    explicit Blocks(const List& list);
    std::vector<Index> starts;  ///< where each block's strings are
  };
  const Blocks& blocks() const;
  /// Of those strings. A panel is part of one block, or all of several small ones.
  const std::vector<Panel>& block_panels(const ForEach& for_each) const;

 private:
  template <class T>
  class Lazy {
   public:
    template <class Make>
    const T& get(const Make& make) const {
      const std::lock_guard lock(mutex_);
      if (!value_) value_.reset(new T(make()));
      return *value_;
    }

   private:
    mutable std::mutex mutex_;
    mutable std::unique_ptr<T> value_;
  };

  List list_;
  bool keeps_tables_;
  Lazy<std::vector<Panel>> in_order_, by_length_, by_block_;
  Lazy<simt::Image> image_;
  Lazy<Repeats> repeats_;
  Lazy<Columns> distinct_;
  Lazy<Blocks> blocks_;
};

/// What a call compares. Without `b` or `index`, `a` is compared with itself.
struct Operands {
  StringSet a;
  std::optional<StringSet> b = {};
  std::shared_ptr<const Columns> index = {};  ///< in place of `b`
  /// A key for each string of each list. Then only strings with equal keys are listed as matches.
  std::optional<StringSet> a_keys = {}, b_keys = {};

  const StringSet& second() const { return b ? *b : index ? index->list().strings : a; }

  /// Throws InputError for keys that do not fit the lists.
  void check_keys() const;
};

}  // namespace metrikos::strings
