#include "metrikos/distributed/signature_exchange.hpp"

#include <algorithm>

#include "metrikos/core/error.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/exchange_plan.hpp"
#include "metrikos/strings/scorer.hpp"

namespace metrikos::distributed {
namespace {

namespace search = strings::search;
using strings::Match;
using strings::StringSet;

// The records that travel. Each goes to the owner of its first word.
constexpr int signature_words = 3;  // hash, tokens, j
constexpr int lookup_words = 5;     // hash, tokens, i, and the two slacks
constexpr int candidate_words = 2;  // j, i
constexpr int string_header = 3;    // i, j and the length, before a string's letters

template <int words>
struct FixedSize {
  int operator()(const std::uint32_t* /*record*/) const { return words; }
};

Index string_size(const std::uint32_t* record) { return string_header + record[2]; }

strings::String string_in(const std::uint32_t* record) {
  return {record + string_header, static_cast<int>(record[2])};
}

void append_string(Words& words, std::uint32_t i, std::uint32_t j, strings::String string) {
  words.insert(words.end(), {i, j, static_cast<std::uint32_t>(string.length)});
  words.insert(words.end(), string.letters, string.letters + string.length);
}

std::uint64_t key_in(const std::uint32_t* record) { return std::uint64_t{record[0]} << 32 | record[1]; }

/// A rank holds about this many lookups or candidates at a time, unless they are one row's.
constexpr Index most_held = Index{1} << 21;

}  // namespace

SignatureExchange::SignatureExchange(const RankGrid& grid, const ExecutionSpace& space,
                                     const strings::Scoring& scoring, const strings::Selection& selection,
                                     search::BagMaker maker)
    : grid_(grid), space_(space), scoring_(scoring), selection_(selection), maker_(std::move(maker)) {}

std::unique_ptr<SignatureExchange> SignatureExchange::make_if_faster(
    const RankGrid& grid, const ExecutionSpace& space, const strings::Scoring& scoring,
    const strings::Operands& own, const strings::Selection& selection, double& seconds) {
  std::optional<ExchangePlan> plan = plan_exchange(grid, space, scoring, own, selection, seconds);
  if (!plan) return nullptr;
  std::unique_ptr<SignatureExchange> exchange(
      new SignatureExchange(grid, space, scoring, selection, std::move(plan->maker)));
  exchange->columns_ = exchange->deal(own.second());
  if (own.b) exchange->rows_ = exchange->deal(own.a);
  const search::Partitions partitions({scoring, strings::criterion_of(scoring, selection)}, plan->signatures);
  std::optional<search::Recipes> recipes =
      partitions.for_rows(exchange->rows().lengths, exchange->columns_.lengths);
  if (!recipes) return nullptr;
  exchange->recipes_ = std::move(*recipes);
  exchange->build_table(partitions, seconds);
  return exchange;
}

std::uint32_t SignatureExchange::global_index(Index local) const {
  return static_cast<std::uint32_t>(local * grid_.all.size() + grid_.all.rank());
}

int SignatureExchange::owner_of(std::uint32_t index_or_hash) const {
  return static_cast<int>(index_or_hash % static_cast<unsigned>(grid_.all.size()));
}

SignatureExchange::Share SignatureExchange::deal(const StringSet& own) const {
  const Communicator& comm = grid_.all;
  const Index first = comm.sum_below(own.size());
  Words words;
  words.reserve(own.letters().size() + string_header * own.size());
  for (Index i = 0; i < own.size(); ++i)
    append_string(words, static_cast<std::uint32_t>(first + i), 0, own.text()[i]);
  words = grid_.route(std::move(words), string_size,
                      [&](const std::uint32_t* record) { return owner_of(*record); });

  // The ranks' shares arrive in rank order, so these strings are in order too.
  Share share;
  share.list.strings.reserve(0, static_cast<Index>(words.size()));
  int longest = 0;
  for (std::size_t place = 0; place < words.size(); place += string_size(&words[place])) {
    share.list.strings.add_letters(string_in(&words[place]));
    longest = greater(longest, string_in(&words[place]).length);
  }
  std::vector<Index> counts(static_cast<std::size_t>(comm.all_max(longest)) + 1);
  for (Index i = 0; i < share.list.size(); ++i) ++counts[share.list.strings.text()[i].length];
  comm.all_sum(counts);
  for (std::size_t length = 0; length < counts.size(); ++length) {
    if (counts[length] > 0) share.lengths.push_back(static_cast<int>(length));
  }
  return share;
}

void SignatureExchange::build_table(const search::Partitions& partitions, double& seconds) {
  Words words;
  grid_.all.together([&] {
    const Timed timed(seconds);
    const search::Recipes recipes = partitions.for_columns(columns_.lengths);
    const search::Indices own = search::matchable(columns_.list, {0, columns_.list.size()});
    words.reserve(signature_words * search::Signing{columns_.list, own, recipes, maker_}.count());
    search::Signer signer(columns_.list, recipes, maker_);
    for (const Index j : own) {
      signer.sign(j, [&, index = global_index(j)](std::uint64_t key, const search::Recipe& /*recipe*/) {
        words.insert(words.end(),
                     {static_cast<std::uint32_t>(key >> 32), static_cast<std::uint32_t>(key), index});
      });
    }
  });
  words = grid_.route(std::move(words), FixedSize<signature_words>(),
                      [&](const std::uint32_t* record) { return owner_of(*record); });
  grid_.all.together([&] {
    const Timed timed(seconds);
    const auto size = static_cast<Index>(words.size()) / signature_words;
    if (size >= Index{1} << 32) throw InputError("a rank takes fewer than 2^32 signatures; use more ranks");
    search::KeyedValues items(size);
    for (Index k = 0; k < size; ++k) {
      items.keys[k] = key_in(&words[signature_words * k]);
      items.values[k] = words[signature_words * k + 2];
    }
    words = Words();
    const strings::Threads threads = strings::threads_of(space_);
    search::sort_by_key(threads, items, search::SignatureTable::sorted_bits(size));
    table_.emplace(threads, std::move(items));
  });
}

// Nothing if some rank has too many, and these are several rows.
std::optional<Words> SignatureExchange::find_candidates(Range range, strings::Pairs pairs,
                                                        double& seconds) const {
  const Communicator& comm = grid_.all;
  const auto to_owner = [&](const std::uint32_t* record) { return owner_of(*record); };
  Words words;
  comm.together([&] {
    const Timed timed(seconds);
    const auto count_below = [&](Index index) { return ceil_div(index - comm.rank(), comm.size()); };
    const search::Indices own =
        search::matchable(rows().list, {count_below(range.begin), count_below(range.end)});
    words.resize(lookup_words * search::Signing{rows().list, own, recipes_, maker_}.count());
    std::uint32_t* next = words.data();
    search::Signer signer(rows().list, recipes_, maker_);
    for (const Index i : own) {
      signer.sign(i, [&, index = global_index(i)](std::uint64_t key, const search::Recipe& recipe) {
        for (const std::uint64_t word :
             {key >> 32, key, std::uint64_t{index}, static_cast<std::uint64_t>(recipe.row_slack),
              static_cast<std::uint64_t>(recipe.column_slack)})
          *next++ = static_cast<std::uint32_t>(word);
      });
    }
  });
  const Words lookups = grid_.route(std::move(words), FixedSize<lookup_words>(), to_owner);
  Words candidates;
  const auto is_full = [&] { return range.size() > 1 && candidates.size() > candidate_words * most_held; };
  comm.together([&] {
    const Timed timed(seconds);
    const search::Buckets buckets = table_->buckets();
    constexpr std::size_t ahead = 16 * lookup_words;
    for (std::size_t k = 0; k < lookups.size() && !is_full(); k += lookup_words) {
      const std::uint32_t* const lookup = &lookups[k];
      if (k + 2 * ahead < lookups.size()) {
        __builtin_prefetch(buckets.start_of(key_in(lookup + 2 * ahead)));
        __builtin_prefetch(buckets.keys + *buckets.start_of(key_in(lookup + ahead)));
      }
      const Range places = buckets.places_of(key_in(lookup), 0);
      for (Index place = places.begin; place < places.end; ++place) {
        if (buckets.admits(place, key_in(lookup), static_cast<int>(lookup[3]), static_cast<int>(lookup[4])) &&
            strings::is_listed(pairs, lookup[2], buckets.columns[place]))
          candidates.insert(candidates.end(), {buckets.columns[place], lookup[2]});
      }
    }
  });
  if (comm.all_max(is_full() ? 1 : 0) > 0) return std::nullopt;
  return grid_.route(std::move(candidates), FixedSize<candidate_words>(), to_owner);
}

// Several signatures may have given one pair. It is sent on once.
Words SignatureExchange::attach_columns(const Words& candidates) const {
  std::vector<std::uint64_t> pairs;
  for (std::size_t k = 0; k < candidates.size(); k += candidate_words) pairs.push_back(key_in(&candidates[k]));
  std::sort(pairs.begin(), pairs.end());
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  Words words;
  for (const std::uint64_t pair : pairs) {
    const auto i = static_cast<std::uint32_t>(pair), j = static_cast<std::uint32_t>(pair >> 32);
    append_string(words, i, j, columns_.list.strings.text()[j / grid_.all.size()]);
  }
  return words;
}

void SignatureExchange::verify(const Words& pairs, std::vector<Match>& found) const {
  StringSet a, b;
  for (std::size_t place = 0; place < pairs.size(); place += string_size(&pairs[place])) {
    a.add_letters(rows().list.strings.text()[pairs[place] / grid_.all.size()]);
    b.add_letters(string_in(&pairs[place]));
  }
  const std::vector<double> scores = strings::aligned_scores(space_, scoring_.metric, a, b);
  const strings::Criterion criterion = strings::criterion_of(scoring_, selection_);
  Index k = 0;
  for (std::size_t place = 0; place < pairs.size(); place += string_size(&pairs[place]), ++k) {
    const double merit = criterion.merit(scores[k], a.text()[k].length, b.text()[k].length);
    if (merit >= 0)
      found.push_back({pairs[place], pairs[place + 1], scoring_.distance ? criterion.edits_at(merit) : merit});
  }
  if (selection_.top_k) strings::keep_best(found, selection_.top_k, scoring_.distance);
}

strings::Matches SignatureExchange::matches(Range range, strings::Pairs pairs, Index capacity,
                                            double& seconds) const {
  const Communicator& comm = grid_.all;
  const auto lookups_each =
      static_cast<Index>(recipes_.all.size() / greater<std::size_t>(rows().lengths.size(), 1)) + 1;
  const Index most_rows = ceil_div(most_held, lookups_each) * comm.size();
  std::vector<Match> found;
  for (Index first = range.begin, size = most_rows; first < range.end;) {
    const Range step = {first, lesser(first + size, range.end)};
    const std::optional<Words> candidates = find_candidates(step, pairs, seconds);
    if (!candidates) {
      size = ceil_div(step.size(), 4);
      continue;
    }
    Words words;
    comm.together([&] {
      const Timed timed(seconds);
      words = attach_columns(*candidates);
    });
    words = grid_.route(std::move(words), string_size,
                        [&](const std::uint32_t* record) { return owner_of(*record); });
    comm.together([&] {
      const Timed timed(seconds);
      verify(words, found);
    });
    if (comm.all_merge(static_cast<Index>(found.size())) > capacity) return std::nullopt;
    first = step.end;
    size = lesser(size + size / 4 + 1, most_rows);
  }
  return found;
}

}  // namespace metrikos::distributed
