// The index on a CPU. Included in the namespace of each Highway target, for its instruction that counts bits.

/// A lookup reads the bucket's start and then its keys, neither of which is in the cache. So the lookups of a
/// few rows take each step together.
class Prober {
 public:
  explicit Prober(const ProbeJob& job) : job_(job), signer_(job.rows.list, job.rows.recipes, job.rows.maker) {}

  /// At most tile_size rows.
  void probe(Range tile, Verifier& verifier) {
    constexpr std::size_t lookups_at_once = 128;
    for (Index first = tile.begin, end = first; first < tile.end && !verifier.gives_up(); first = end) {
      std::size_t ends[tile_size];
      lookups_.clear();
      for (; end < tile.end && lookups_.size() < lookups_at_once; ++end) {
        signer_.sign(job_.rows.indices[end], [&](std::uint64_t key, const Recipe& recipe) {
          __builtin_prefetch(job_.buckets.start_of(key));
          lookups_.push_back({key, &recipe});
        });
        ends[end - first] = lookups_.size();
      }
      for (const Lookup& lookup : lookups_) {
        const Index place = *job_.buckets.start_of(lookup.key);
        __builtin_prefetch(job_.buckets.keys + place);
        // Among the columns of its own length, a row of one list always finds itself.
        if (lookup.recipe->row_slack == lookup.recipe->column_slack)
          __builtin_prefetch(job_.buckets.columns + place);
      }
      for (Index k = first; k < end; ++k) {
        const std::uint32_t i = job_.rows.indices[k];
        collect(i, k == first ? 0 : ends[k - first - 1], ends[k - first]);
        verifier.begin_row(k - tile.begin, i);
        for (const std::uint32_t j : columns_) verifier.add(k - tile.begin, j);
      }
    }
  }

 private:
  struct Lookup {
    std::uint64_t key;
    const Recipe* recipe;
  };

  /// Lists a row's candidates, each once.
  void collect(Index i, std::size_t first, std::size_t end) {
    const auto drop_repeats = [&] {
      std::sort(columns_.begin(), columns_.end());
      columns_.erase(std::unique(columns_.begin(), columns_.end()), columns_.end());
    };
    const Buckets buckets = job_.buckets;
    const Index first_column = job_.listing.first_of(i);
    columns_.clear();
    for (std::size_t k = first, most = 1 << 16; k < end; ++k) {
      const std::uint64_t key = lookups_[k].key;
      const int row_slack = lookups_[k].recipe->row_slack, column_slack = lookups_[k].recipe->column_slack;
      const Range places = buckets.places_of(key, first_column);
      for (Index place = places.begin; place < places.end; ++place) {
        if (buckets.admits(place, key, row_slack, column_slack) && job_.listing.has(i, buckets.columns[place]))
          columns_.push_back(buckets.columns[place]);
      }
      if (columns_.size() < most) continue;
      drop_repeats();
      most = greater(most, 2 * columns_.size());
    }
    if (columns_.size() > 1) drop_repeats();
  }

  const ProbeJob& job_;
  Signer signer_;
  std::vector<Lookup> lookups_;
  std::vector<std::uint32_t> columns_;
};

/// Takes every `stride`-th tile of the rows, from the tile `first`.
inline void probe_tiles(const ProbeJob& job, Index first, Index stride, Verifier& verifier) {
  Prober prober(job);
  const auto rows = static_cast<Index>(job.rows.indices.size());
  for (Index row = first * tile_size; row < rows && !verifier.gives_up(); row += stride * tile_size) {
    prober.probe({row, lesser(row + tile_size, rows)}, verifier);
    verifier.end_rows();
  }
}
