// Strings that occur several times are scored once.
#pragma once

#include "metrikos/strings/matches.hpp"

namespace metrikos::strings {

struct List {
  StringSet strings;
  /// For each string, if only those of one block meet: its block's number, or -1 for none.
  std::vector<Index> blocks = {};

  Index size() const { return strings.size(); }
  Index block_of(Index i) const { return blocks.empty() ? 0 : blocks[i]; }

  /// Appends string i of another list.
  void add(const List& other, Index i) {
    strings.add_letters(other.strings.text()[i]);
    if (!other.blocks.empty()) blocks.push_back(other.blocks[i]);
  }
};

/// Gives two lists their blocks, from a key for each string. `a` may be `b`. A missing or empty key is in no
/// block.
void number_blocks(List& a, const StringSet& a_keys, List& b, const StringSet& b_keys);

/// The groups of equal strings, in one block, among some rows of a list.
struct Repeats {
  Repeats(const List& list, Range rows);

  List distinct;                       ///< in order of first occurrence
  std::vector<Index> numbers;          ///< of each row's distinct string
  std::vector<Index> starts, members;  ///< the rows of each distinct string, in rising order

  Index count() const { return static_cast<Index>(starts.size()) - 1; }
};

/// About the share of these rows that are left without repeats. It takes a small part of the time of Repeats.
double distinct_share(const List& list, Range rows);

/// From the matches of the distinct strings to those of `rows` and all columns. Under top-k, the query's pairs
/// are Pairs::all.
Matches expand(const std::vector<Match>& found, const Repeats& a, Range rows, const Repeats& b,
               const Query& query);

/// From the matches i < j of a list to all of them.
void mirror(std::vector<Match>& found, const List& list);

}  // namespace metrikos::strings
