// Points that repeat, under bins with columns. Included in the namespace of each lane type.

/// The slot of one pair, in f64, or 0 if it is out of range. The points are in cells.
template <class Shape>
HWY_NOINLINE Index slot_of_pair(const Shape& shape, const points::Grid& grid, const double (&box)[3],
                                const double* a, const double* b) {
  using V = Narrow<double>;
  const V first[3] = {V(a[0]), V(a[cell_size]), V(a[2 * cell_size])};
  const V second[3] = {V(b[0]), V(b[cell_size]), V(b[2 * cell_size])};
  const V sides[3] = {V(box[0]), V(box[1]), V(box[2])};
  V part[Shape::parts];
  if (chosen_bits(shape.measure(pair_of<Shape::norm, Shape::can_wrap>(first, second, sides), part)) == 0)
    return 0;
  const Place<V> place = Shape::place(part);
  double row[lane_count<V>], column[lane_count<V>];
  store(place.row, row);
  store(place.column, column);
  return static_cast<Index>(grid.rows.slot_of(row[0]) * grid.stride + grid.columns.slot_of(column[0]));
}

/// A box that has shrunk to a point is one point with a multiplicity, so its pairs are placed once.
template <class Shape>
class Repeats {
 public:
  Repeats(const points::Task<double>& task, const points::Grid& grid, points::Histogram& histogram)
      : task_(task), grid_(grid), histogram_(histogram), shape_(grid) {}

  void start(Index cell) {
    cell_ = cell;
    is_repeated_ = is_point(task_.a.bounds(0, cell));
  }

  /// Counts the pairs of the cell and a box of `b`, if it can.
  METRIKOS_FN bool add(int level, Index node) {
    const bool other_is_repeated = is_point(task_.b.bounds(level, node));
    if (!other_is_repeated && !(is_repeated_ && level == 0)) return false;
    add_sites({task_.a, 0, cell_, is_repeated_}, {task_.b, level, node, other_is_repeated});
    return true;
  }

  /// The same for the pairs inside the cell.
  bool add_own_pairs() {
    if (!is_repeated_) return false;
    const Sites all{task_.a, 0, cell_, false};
    double before = 0, weight = 0;
    for (int k = 0; k < all.count() && grid_.weighted; before += all.weight(k++))
      weight += before * all.weight(k);
    const Index size = all.count();
    add_pairs(slot_of_pair(shape_, grid_, task_.sides, all.point(0), all.point(0)), size * (size - 1) / 2,
              weight);
    return true;
  }

 private:
  /// A box as one site if it is repeated, and otherwise a cell as a site for each point.
  struct Sites {
    const points::Tree<double>& tree;
    int level;
    Index node;
    bool is_repeated;

    Index points() const { return tree.points_in(tree.cells_under(level, node)); }
    Index count() const { return is_repeated ? 1 : points(); }
    Index multiplicity() const { return is_repeated ? points() : 1; }
    const double* point(int k) const { return tree.cell(tree.cells_under(level, node).begin) + k; }
    double weight(int k) const {
      return is_repeated ? tree.total(level, node) : tree.weights[node * cell_size + k];
    }
  };

  HWY_NOINLINE void add_sites(const Sites& a, const Sites& b) {
    const Index pairs = a.multiplicity() * b.multiplicity();
    for (int i = 0; i < a.count(); ++i) {
      for (int j = 0; j < b.count(); ++j) {
        add_pairs(slot_of_pair(shape_, grid_, task_.sides, a.point(i), b.point(j)), pairs,
                  grid_.weighted ? a.weight(i) * b.weight(j) : 0);
      }
    }
  }

  void add_pairs(Index slot, Index pairs, double weight) {
    if (grid_.weighted) return histogram_.add_whole(slot, pairs, weight);
    histogram_.counts()[slot] += pairs;
  }

  const points::Task<double>& task_;
  const points::Grid& grid_;
  points::Histogram& histogram_;
  Shape shape_;
  Index cell_ = 0;
  bool is_repeated_ = false;
};
