// The second list of a call, and the forms in which the kernels read it. A StringIndex keeps one between calls.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>

#include "metrikos/strings/repeats.hpp"

namespace metrikos::strings {

/// The strings of a list that can match, in order of block and then of index.
struct ByBlock {
  ByBlock(const List& list, Range rows);

  StringSet strings;
  std::vector<Index> indices;  ///< in the list
};

/// A list, with a thread-safe cache of the forms that are derived from it. Each back end defines its own forms.
class PreparedList {
 public:
  /// An index serves many calls, so a back end may spend more on its forms.
  explicit PreparedList(List list, bool is_index = false, bool is_folded = false)
      : list_(std::move(list)), is_index_(is_index), is_folded_(is_folded) {}

  const List& list() const { return list_; }
  Index size() const { return list_.size(); }
  bool is_index() const { return is_index_; }
  bool is_folded() const { return is_folded_; }

  /// The one form of this type, which `make()` returns when it is first asked for, by any thread.
  template <class Form, class Make>
  const Form& form(const Make& make) const {
    Slot& slot = slot_of(typeid(Form));
    const std::lock_guard lock(slot.mutex);
    if (!slot.form) slot.form = std::shared_ptr<const Form>(new Form(make()));
    return *static_cast<const Form*>(slot.form.get());
  }

  double distinct_share() const;
  const Repeats& repeats() const;
  const PreparedList& distinct() const;

  struct Blocks : ByBlock {
    explicit Blocks(const List& list);
    std::vector<Index> starts;  ///< where each block's strings are
  };
  const Blocks& blocks() const;

 private:
  struct Slot {
    std::mutex mutex;
    std::shared_ptr<const void> form;
  };

  Slot& slot_of(std::type_index type) const;

  List list_;
  bool is_index_, is_folded_;
  mutable std::mutex mutex_;
  mutable std::map<std::type_index, Slot> slots_;
};

/// What a call compares. Without `b` or `index`, `a` is compared with itself.
struct Operands {
  StringSet a;
  std::optional<StringSet> b = {};
  std::shared_ptr<const PreparedList> index = {};  ///< in place of `b`
  /// A key for each string of each list. Then only strings with equal keys are listed as matches.
  std::optional<StringSet> a_keys = {}, b_keys = {};

  const StringSet& second() const { return b ? *b : index ? index->list().strings : a; }

  /// Folds the lists if that is `wanted`, or if the index is folded. Throws InputError if it is wanted and the
  /// index is not.
  void fold(bool wanted);

  /// Throws InputError for keys that do not fit the lists.
  void check_keys() const;
};

}  // namespace metrikos::strings
