// Included in the namespace of each lane type, after its library_log().

template <suites::Library library, int base, class Real>
void apply_log(const Real* x, Real* y, Index count) {
  using V = Wide<Real>;
  for (Index i = 0; i < count; i += lane_count<V>) store(library_log<library, base>(load<V>(x + i)), y + i);
}

template <suites::Library library, int base, class Real>
double sum_x_log_x(const Real* x, Index count) {
  using V = Wide<Real>;
  Narrow<double> total(0);
  for (Index first = 0; first < count; first += suites::log_granule) {
    Narrow<Real> run(0);
    for (Index i = first; i < first + suites::log_granule; i += lane_count<V>) {
      const V weight = load<V>(x + i);
      accumulate(run, weight, library_log<library, base>(weight));
    }
    accumulate_wide(total, run);
  }
  return sum_of_lanes(total);
}

template <suites::Library library, class Real>
suites::LogLoops<Real> loops_for(int base) {
  if (base == 2) return {apply_log<library, 2, Real>, sum_x_log_x<library, 2, Real>};
  if (base == 10) return {apply_log<library, 10, Real>, sum_x_log_x<library, 10, Real>};
  return {apply_log<library, 0, Real>, sum_x_log_x<library, 0, Real>};
}

template <class Real>
suites::LogLoops<Real> pick_loops(suites::Library library, int base) {
  using suites::Library;
  if constexpr (lane_count < Narrow < Real >>> 1) {
    if (library == Library::highway) return loops_for<Library::highway, Real>(base);
#ifdef METRIKOS_HAS_SLEEF
    if (library == Library::sleef) return loops_for<Library::sleef, Real>(base);
#endif
  } else if (library == Library::libm) {
    return loops_for<Library::libm, Real>(base);
  }
  return library == Library::ours ? loops_for<Library::ours, Real>(base) : suites::LogLoops<Real>{};
}
