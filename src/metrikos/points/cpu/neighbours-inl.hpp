// The points that may be near a cell, in a frame of the cell's own. Included in the namespace of each lane
// type.
//
// Coordinates are taken from the cell's centre and then rounded to f32. Their error follows the cell's size and
// a pair's distance, however far both are from the origin. So f32 can rule points out, and can place every pair
// that is not within that error of an edge. Only the others need the tree's own coordinates.

using points::cell_size;
using Floats = Narrow<float>;

/// A single lane has nothing to gain from a first pass in f32.
constexpr bool has_first_pass = lane_count<Floats> != 1;

template <class V>
METRIKOS_FN auto in_f32(V x) {
  if constexpr (is_single<V>) {
    return x;
  } else {
    return to_single(x);
  }
}

/// A list of neighbours. Each is a key: its separation from the cell's box, with its id in the lowest bits.
///
/// Where a core may not speculate past a store, as on many virtual machines, a load waits for the addresses of
/// all earlier stores. Those of a compaction are known late, so every loop that compacts loads well ahead.
struct Candidates {
  static constexpr int most_cells = 32, capacity = most_cells * cell_size;
  static constexpr int room = capacity + 3 * cell_size;
  alignas(64) float keys[room];
  int count = 0;

  /// A loop may load one id past the end.
  METRIKOS_FN void end_at(Index size) {
    count = static_cast<int>(size);
    keys[count] = 0;
  }

  METRIKOS_FN unsigned id(int k) const { return scalar::to_bits(keys[k]) % capacity; }

  /// Keeps those below `limit`, and moves the others to `rest`.
  METRIKOS_FN void keep_below(float limit, Candidates& rest) { select<true>(keys, count, limit, &rest); }

  /// Becomes those of `size` keys that are below `limit`. It writes NaN, which is on neither side, after them.
  template <bool keeps_rest>
  HWY_NOINLINE void select(float* from, int size, float limit, [[maybe_unused]] Candidates* rest = nullptr) {
    constexpr int step = lane_count<Floats>, group = 4;
    for (int k = 0; k < group; ++k)
      store(Floats(std::numeric_limits<float>::quiet_NaN()), from + size + k * step);
    float *kept = keys, *moved = keeps_rest ? rest->keys : nullptr;
    for (int first = 0; first < size; first += group * step) {
      Floats key[group];
      METRIKOS_UNROLL
      for (int k = 0; k < group; ++k) key[k] = load<Floats>(from + first + k * step);
      METRIKOS_UNROLL
      for (int k = 0; k < group; ++k) {
        if (keeps_rest) append(key[k], is_at_most(Floats(limit), key[k]), moved);
        append(key[k], is_less(key[k], Floats(limit)), kept);
      }
    }
    end_at(kept - keys);
    if (keeps_rest) rest->end_at(moved - rest->keys);
  }

 private:
  template <class Mask>
  METRIKOS_FN static void append(Floats key, Mask mask, float*& end) {
    store_chosen(key, mask, end);
    end += count_chosen(mask);
  }
};

/// Stops a first pass while it leaves too much for a second look, as when points and edges are in tenths.
class Backoff {
 public:
  /// Whether to give so many candidates a first pass.
  bool allows(int candidates) {
    if (debt_ <= most_debt) return true;
    debt_ -= candidates / retry_interval + 1;
    return false;
  }

  /// The `cost` of the second look is in units of what the first pass saves on a candidate.
  void report(int candidates, int cost) { debt_ = greater(debt_ + cost - candidates, 0); }

 private:
  static constexpr int most_debt = 512, retry_interval = 32;
  int debt_ = 0;
};

/// Which image of a cell of `b` is nearest to a cell of `a`, in a periodic box.
enum class Image {
  own,      ///< for every pair
  shifted,  ///< the same one for every pair
  mixed
};

/// Lengths and separations are in the frame's units, unless they are said to be the user's.
template <class Real, Norm norm>
class Neighbours {
  using Metric = Binning<norm>;
  using Reals = std::conditional_t<sizeof(Real) == 4, Floats, HalfWide<double>>;  // as many lanes as Floats

 public:
  /// Bounds the error of a distance r in f32, over the cell's radius + r. Along an axis, the two coordinates
  /// and their difference make 2 roundings of that, or 6 through a periodic face. A binning adds up to 4.
  static constexpr double rounding = 10 * 0x1p-24;
  /// A limit's distance is lengthened by this, which covers the id in a key, and the errors that is_sharp()
  /// allows.
  static constexpr double leeway = 1 + 0x1p-10;

  /// No pair is counted from the user's distance `reach`. A point is taken at its nearest image to the centre.
  Neighbours(const points::Task<Real>& task, double reach, Image image)
      : task_(task), reach_(reach), image_(image) {
    for (int k = 0; k < cell_size; ++k) lanes_[k] = k;
    for (int axis = 0; axis < 3; ++axis)
      periods_[axis] = wraps() ? task.sides[axis] : std::numeric_limits<Real>::max();
    step_ = Metric::keeps_whole_numbers ? lesser(task.a.step, task.b.step) : 0;
    for (const Real side : periods_)
      step_ = side < std::numeric_limits<Real>::max() ? lesser(step_, points::step_of(side)) : step_;
    if (!(step_ > 0x1p-20 * reach && step_ <= reach)) step_ = 0;
  }

  /// Sets the frame. The list must be empty.
  void start(Index cell) {
    own_ = task_.a.cell(cell);
    size_ = static_cast<int>(task_.a.points_in({cell, cell + 1}));
    is_ready_ = false;
    const points::Bounds<Real> box = task_.a.bounds(0, cell);
    double half[3], size = reach_;
    for (int axis = 0; axis < 3; ++axis) {
      centre_[axis] = (box.low[axis] + box.high[axis]) / 2;
      half[axis] = greater(centre_[axis] - box.low[axis], box.high[axis] - centre_[axis]);
      size = greater(size, half[axis]);
    }
    const bool fits = size > 0x1p-32 && size < 0x1p32;  // the squares of such lengths, and their errors, in f32
    scale_ = fits ? 1 : static_cast<Real>(greater<double>(1 / size, std::numeric_limits<Real>::min()));
    is_shifted_ = wraps() || !fits;
    loosening_ = Metric::separation_at(scale_ * leeway);
    const double reach = reach_ * scale_;
    wrap_error_ = slack_ = 0;
    folds_ = false;
    for (int axis = 0; axis < 3; ++axis) {
      half[axis] *= scale_;
      const bool is_periodic = periods_[axis] < std::numeric_limits<Real>::max();
      const double side = is_periodic ? lesser<double>(periods_[axis] * double{scale_}, largest) : largest;
      const double wrap_error = is_periodic ? 4 * std::numeric_limits<Real>::epsilon() * side : 0;
      const double slack = 2 * rounding * (half[axis] + reach) + wrap_error;
      half_[axis] = static_cast<float>(half[axis] + slack);
      sides_[axis] = static_cast<float>(side);
      wrap_error_ += wrap_error;
      slack_ += slack;
      folds_ = folds_ || (image_ == Image::mixed && half[axis] + reach + slack > side / 2);
    }
    radius_ = Metric::distance_at(scalar::combine<norm>(half[0], half[1], half[2]));
  }

  /// The frame's units in one of the user's. It is 1 unless they are far from the scale of the work.
  double scale() const { return scale_; }
  /// Whether the tree's coordinates need the minimum-image convention, and the frame's.
  bool wraps() const { return image_ != Image::own; }
  bool folds() const { return folds_; }
  const float* sides() const { return sides_; }

  /// On a lattice, the user's length that divides every difference of coordinates; otherwise 0. Many pairs may
  /// then lie on an edge, but none lies just below it, so a first pass can put its boundary there.
  double step() const { return step_; }

  /// Bounds the error of a distance in f32.
  double error_at(double distance) const { return rounding * (radius_ + distance) + wrap_error_; }
  /// Whether the leeway covers that.
  bool is_sharp(double distance) const { return error_at(distance) < (leeway - 1) / 2 * distance; }
  /// Bounds |a| + |b|, for a point of the cell and a candidate within this distance of its box.
  double extent_at(double distance) const { return 2 * (radius_ + slack_) + leeway * distance; }

  /// A candidate whose key is not below this has no pair below the user's `limit`.
  float key_limit(double limit) const { return static_cast<float>(greater(limit * loosening_, least_limit)); }

  /// Whether the separation at the cell's radius is past the user's `limit`.
  bool is_wider_than(double limit) const { return Metric::separation_at(radius_) > limit * loosening_; }

  bool is_full() const { return cells_ == Candidates::most_cells; }
  void clear() { cells_ = 0; }

  /// Holds a cell of `b`, and gives each of its points a key.
  template <bool keeps_squares, class Shape>
  METRIKOS_FN void add(Index cell, const Shape& shape) {
    const unsigned first = hold(cell);
    const Real* const from = task_.b.cell(cell);
    if (is_shifted_) return add_from<keeps_squares, true>(from, first, shape);
    add_from<keeps_squares, false>(from, first, shape);
  }

  /// Rules out points of the last cell, by a bit for each.
  METRIKOS_FN void exclude(unsigned which) {
    float* const keys = keys_ + (cells_ - 1) * cell_size;
    for (int k = 0; k < cell_size; ++k)
      keys[k] = (which >> k & 1) != 0 ? static_cast<float>(infinity) : keys[k];
  }

  /// Lists the points that may have a pair below the user's `limit`.
  void list(double limit, Candidates& list) { list.select<false>(keys_, cells_ * cell_size, key_limit(limit)); }

  /// Gives ids to the points of a cell of `b`, and returns the first.
  METRIKOS_FN unsigned hold(Index cell) {
    sources_[cells_] = task_.b.cell(cell);
    if (task_.b.weights != nullptr) weights_[cells_] = task_.b.weights + cell * cell_size;
    return cells_++ * cell_size;
  }

  /// A candidate's x in the tree. Its y and z follow at steps of cell_size, as do those of own().
  METRIKOS_FN const Real* source(unsigned id) const { return sources_[id / cell_size] + id % cell_size; }
  METRIKOS_FN double weight(unsigned id) const { return weights_[id / cell_size][id % cell_size]; }
  METRIKOS_FN void load_local(unsigned id, Floats (&point)[3]) const {
    METRIKOS_UNROLL
    for (int axis = 0; axis < 3; ++axis) point[axis] = Floats(x_[axis][id]);
  }
  METRIKOS_FN void load_source(unsigned id, Narrow<Real> (&point)[3]) const {
    METRIKOS_UNROLL
    for (int axis = 0; axis < 3; ++axis) point[axis] = Narrow<Real>(source(id)[axis * cell_size]);
  }
  METRIKOS_FN float square(unsigned id) const { return squares_[id]; }

  /// The cell's own points.
  int size() const { return size_; }
  const Real* own() const { return own_; }
  const float* own_local() {
    for (int k = 0; k < 3 * cell_size && !is_ready_; k += lane_count<Floats>)
      store(in_f32((load<Reals>(own_ + k) - Reals(centre_[k / cell_size])) * Reals(scale_)), own_local_ + k);
    is_ready_ = true;
    return own_local_;
  }

 private:
  /// An open side, and the least limit. Both are far from every length of the frame, and normal in f32.
  static constexpr double largest = 0x1p100, least_limit = 0x1p-120;

  /// Without `is_shifted` it neither wraps nor scales.
  template <bool is_shifted>
  METRIKOS_FN Floats in_frame(const Real* from, int axis, Reals centre) const {
    Reals x = load<Reals>(from) - centre;
    if constexpr (is_shifted) {
      const Reals side(periods_[axis]), half(periods_[axis] / 2), lowest(-periods_[axis] / 2);
      x = if_less(half, x, x - side, if_less(x, lowest, x + side, x)) * Reals(scale_);
    }
    return in_f32(x);
  }

  template <bool keeps_squares, bool is_shifted, class Shape>
  METRIKOS_FN void add_from(const Real* from, unsigned first, const Shape shape) {
    using Words = Bits<Floats>;
    const Reals centre[3] = {Reals(centre_[0]), Reals(centre_[1]), Reals(centre_[2])};
    const Floats half[3] = {Floats(half_[0]), Floats(half_[1]), Floats(half_[2])};
    for (int i = 0; i < cell_size; i += lane_count<Floats>) {
      Floats point[3], gap[3];
      METRIKOS_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        point[axis] = in_frame<is_shifted>(from + axis * cell_size + i, axis, centre[axis]);
        store(point[axis], x_[axis] + first + i);
        gap[axis] = greater(magnitude(point[axis]) - half[axis], Floats(0));
      }
      if (keeps_squares) store(combine<Norm::l2>(point[0], point[1], point[2]), squares_ + first + i);
      // Infinity with an id would be a signalling NaN.
      const Floats near =
          lesser(shape.combine(gap[0], gap[1], gap[2]), Floats(std::numeric_limits<float>::max()));
      const Words id = Words(first) | load<Words>(lanes_ + i);
      store(from_bits<Floats>((to_bits(near) & Words(~(Candidates::capacity - 1U))) | id), keys_ + first + i);
    }
  }

  const points::Task<Real>& task_;
  double reach_, step_;
  Image image_;
  bool folds_ = false, is_shifted_ = false, is_ready_ = false;
  const Real* own_ = nullptr;
  int size_ = 0, cells_ = 0;
  Real periods_[3], centre_[3] = {}, scale_ = 1;
  /// The box is widened by more than any error, so a key is never above the true separation.
  float half_[3] = {}, sides_[3] = {};
  double radius_ = 0, slack_ = 0, wrap_error_ = 0, loosening_ = 1;
  const Real* sources_[Candidates::most_cells];
  const double* weights_[Candidates::most_cells];
  alignas(64) std::uint32_t lanes_[cell_size];
  alignas(64) float own_local_[3 * cell_size], x_[3][Candidates::capacity], squares_[Candidates::capacity];
  alignas(64) float keys_[Candidates::room];
};
