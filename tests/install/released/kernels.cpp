// Every function and class of the three kernels.hpp, with the types that they use. It includes no other header
// of the library, so what those three brought in must still arrive through them.
#include <metrikos/distributions/kernels.hpp>
#include <metrikos/points/kernels.hpp>
#include <metrikos/strings/kernels.hpp>

#include "check.hpp"

using namespace metrikos;

namespace {

template <class T>
View<T> view_of(const std::vector<T>& values) {
  const View<T> view("values", values.size());
  Kokkos::deep_copy(view, HostView<const T>(values.data(), values.size()));
  return view;
}

template <class T>
T element(const View<T>& view, Index i) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view)(i);
}

void check_common_types() {
  static_assert(std::is_same_v<Index, std::int64_t> && std::is_base_of_v<std::runtime_error, InputError>);
  static_assert(std::is_same_v<MemorySpace, ExecutionSpace::memory_space> && Range{2, 5}.size() == 3);
  static_assert(lesser(1, 2) == 1 && greater(1, 2) == 2 && ceil_div(5, 2) == 3 && infinity > ln2);
  CHECK(std::isnan(not_a_number) && bit_cast<std::uint32_t>(1.0F) == 0x3f800000);
  CHECK(explain(InputError("why")) == "why" && memory_limit() > 0);
  CHECK_REFUSED(require_memory(1e30, "this"));

  CHECK(parse_precision("f32") == precision_of<float> && name(Precision::f64) == std::string("f64"));
  CHECK(with_real(Precision::f32, [](auto real) { return sizeof real; }) == 4);

  const Shape shape = {2, 3, 4};
  CHECK(element_count(shape) == 24 && describe(shape) == "2 x 3 x 4" && unflatten(shape, 13) == Shape{1, 0, 1});
  const Box box = boxes_of(shape, {0, 12}).at(0);
  CHECK(box.start == Shape{0, 0, 0} && box.count == Shape{1, 3, 4});
  const AxisShape around = around_axis(shape, resolve_axis(shape, -2));
  CHECK(around.outer == 2 && around.length == 3 && around.inner == 4 && around.slices() == 8);
  CHECK(without_axis(shape, 1) == Shape{2, 4});

  ExactSum sum;
  for (const double term : {1e300, 1.0, -1e300}) sum.add(term);
  CHECK((sum += ExactSum(sum)).rounded().value() == 2 && (DoubleDouble{1, 0} += 1e-20).tidy().low == 1e-20);

  CHECK(size_of(slice(view_of<int>({1, 2, 3}), {1, 3})) == 2 && simt_team_size(ExecutionSpace()) >= 1);
  std::vector<int> done(3);
  for_each_on_host("tasks", 3, [&](Index task) { done[task] = 1; });
  CHECK(done == std::vector<int>{1, 1, 1});
}

void check_distribution_plans() {
  using namespace distributions;
  const auto& [id, name, title, inputs, takes_base, takes_alpha, meaning] = find_metric("renyi");
  CHECK(id == Metric::renyi && inputs == 2 && takes_base && takes_alpha && *name && *title && *meaning);
  CHECK(metrics.size() >= 7 && metrics[2].id == Metric::kl);
  CHECK_REFUSED(find_metric("none"));

  Options options{Metric::hellinger, std::nullopt, std::nullopt, false, true, true};
  CHECK(!options.base && !options.alpha && !options.normalize && options.doubled_hellinger);
  CHECK(options.metric == Metric::hellinger && options.empty_is_nan);
  const Plan plan = make_plan(options);
  CHECK(plan.metric == Metric::hellinger && plan.formula == Formula::hellinger && plan.inputs == 2);
  CHECK(!plan.swapped && plan.factor == 2 && !plan.normalize && plan.empty_is_nan);
  const Plan renyi = make_plan({Metric::renyi, {}, 0.75});
  CHECK(renyi.formula == Formula::power && renyi.t == 0.25);
  CHECK(make_plan({Metric::js}).formula == Formula::js);
  CHECK(make_plan({Metric::cross_entropy}).formula == Formula::cross_entropy);
  CHECK_REFUSED(make_plan({Metric::alpha}));

  const Inputs named{{4}, {"left", "right"}, {0}, std::nullopt};
  CHECK(named.shape == Shape{4} && named.names[1] == "right" && named.origin == Shape{0} && !named.axis);
  require_same_shape(named, {4});
  CHECK_REFUSED(require_same_shape(named, {5}));
  CHECK_REFUSED(reject(careful::Outcome{not_a_number, careful::Flaw::negative, 1, 2}, named));

  const Pass pass{Stage::survey, Formula::totals, false, 0.5, false, Total{{1, 0}, 2}, Total{}, 3};
  CHECK(pass.is_careful() && pass.stage == Stage::survey && pass.formula == Formula::totals && !pass.swapped);
  CHECK(pass.parameter == 0.5 && !pass.first_block_only && pass.shift == 3 && pass.q.exponent == 0);
  CHECK(careful::value_of(pass.p) == 4 && !Pass{Stage::wide}.is_careful());
  CHECK(Pass{Stage::terms}.is_careful() && Pass{Stage::log_sum_exp}.is_careful());

  Tally tally;
  tally.sum[0] = {2, 0};
  tally.low[1] = 5;
  Partial partial;
  partial.add(tally);
  partial += Partial(partial);
  CHECK(partial.rounded().sum[0].value() == 4 && partial.sum[0].rounded().high == 4 && partial.low[1] == 5);
  const Limits limits = limits_of(false, false, 10);
  CHECK(limits.unit < limits.tolerance && limits.floor < limits.largest && run_length<float> > 0);
}

void check_distribution_steps() {
  using namespace distributions;
  const Plan bits = make_plan({Metric::kl, 2.0}), raw = make_plan({Metric::kl, {}, {}, false});
  const Scales scales = scales_of(2, 1);
  CHECK(near(present(bits, ln2), 1) && near(as_given(raw, 1, scales), 2 + 2 * ln2));
  CHECK(near(present_fast(raw, 1, 2, 1), 2 + 2 * ln2) && !survives_scaling(raw, -ln2, 0, scales));

  const double p[] = {1, 1}, q[] = {1, 3};
  Pass pass{Stage::survey, Formula::power, false, 0.5};
  const auto sweep = [&](const Pass& own) { return careful::tally_of(own, p, q, 2, 1, 0); };
  Tally totals = sweep(pass), term;
  pass.p = careful::total_of(totals, 0);
  pass.q = careful::total_of(totals, 1);
  careful::survey(totals, 5, 1, 2);
  CHECK(careful::share(pass.p, pass.q) == 0.5 && totals.sum[1].value() == 9);
  pass.stage = Stage::terms;
  CHECK(near(careful::log_power_sum(pass, sweep(pass), sweep), std::log(std::sqrt(0.125) + std::sqrt(0.375))));
  pass.formula = Formula::js;
  careful::add_term(term, pass, 1, 3);
  CHECK(near(term.sum[0].value(), careful::js_term(0.5, 0.75, std::log(1.5))));
}

template <class Real>
void check_distributions(const ExecutionSpace& space) {
  using namespace distributions;
  const Weights<Real> p = view_of<Real>({1, 1, 1, 1}), q = view_of<Real>({1, 1, 2, 4});
  const auto value = [&](const Options& options) {
    return compute<Real>(space, make_plan(options), p, q, {{4}});
  };
  const double overlap = (2 * std::sqrt(0.125) + 0.5 + std::sqrt(0.5)) / 2;
  CHECK(near(compute<Real>(space, make_plan({Metric::entropy, 2.0}), q, q, {{4}}), 1.75));
  CHECK(near(value({Metric::cross_entropy, 2.0}), 2.25) && near(value({Metric::kl, 2.0}), 0.25));
  CHECK(near(value({Metric::js}), 0.042474759));
  CHECK(near(value({Metric::hellinger}), std::sqrt(1 - overlap)));
  CHECK(near(value({Metric::alpha, {}, 0.0}), 4 * (1 - overlap)));
  CHECK(near(value({Metric::renyi, {}, 0.5}), -2 * std::log(overlap)));
  CHECK_REFUSED(compute<Real>(space, make_plan({Metric::kl}), p, view_of<Real>({1, -1, 1, 1}), {{4}}));

  const View<double> values("values", 2);
  compute_along<Real>(space, make_plan({Metric::entropy, 2.0}), q, q, {{2, 2}}, 1, values);
  CHECK(near(element(values, 0), 1) && near(element(values, 1), std::log2(3.0) - 2.0 / 3));

  const View<Real> shares("shares", 4);
  normalize<Real>(space, q, {{4}}, shares);
  CHECK(near(element(shares, 3), 0.5));

  // An input in two parts, as a caller who streams it would do.
  const Index size = block_size + 8;
  const Weights<Real> ones = view_of(std::vector<Real>(size, 1));
  const Weights<Real> head = slice(ones, {0, block_size}), tail = slice(ones, {block_size, size});
  const Sweep sweep = [&](const Pass& pass) {
    Partial sums = partial<Real>(space, pass, head, head);
    if (!pass.first_block_only) sums += partial<Real>(space, pass, tail, tail, block_size);
    return sums;
  };
  const Plan entropy{Metric::entropy, Formula::entropy, 1, false, 0, 1, true, false};
  CHECK(near(evaluate(entropy, precision_of<Real>, {{size}}, sweep), std::log(size)));
  const Total total = total_weight({{size}}, sweep);
  CHECK(std::ldexp(total.mantissa.value(), total.exponent) == size);
  CHECK(sweep({Stage::fast, Formula::totals}).rounded().sum[0].value() == size);
  const careful::Outcome outcome =
      careful::evaluate(entropy, [&](const Pass& pass) { return sweep(pass).rounded(); });
  CHECK(outcome.flaw == careful::Flaw::none && near(outcome.value, std::log(size)));
}

strings::StringSet set_of(std::initializer_list<std::u32string_view> words) {
  strings::StringSet set("names");
  for (const std::u32string_view word : words) set.add(word);
  return set;
}

void check_string_types() {
  using namespace strings;
  StringSet set = set_of({U"MARTHA", U"MARHTA"}), other;
  set.add_missing();
  const Text text = set.text();
  const String a = text[0], b = text[1];
  CHECK(set.size() == 3 && a.length == 6 && Letter{a.letters[0]} == b.letters[0] && is_missing(text[2]));
  CHECK(text.letters == set.letters().data() && text.starts == set.starts().data());
  CHECK_REFUSED(other.add(std::u32string(longest_string + 1, U'a')));

  bool flags[12];
  CHECK(window_of(6, 6) == 2 && prefix_of(Metric::jaro_winkler, a, b) == 3 && longest_prefix == 4);
  CHECK(near(textbook_score(Metric::jaro, a, b, flags), 17.0 / 18) && boost_above == 0.7);
  CHECK(near(score_of(6, 1, 3, 6, 6), (17 + 3 * prefix_weight) / 18) && coverage_needed(Metric::jaro, 1) > 1.9);
  CHECK(StringSet::compact(set, other) == 6);

  CHECK(is_listed(Pairs::all, 1, 1) && !is_listed(Pairs::distinct, 1, 1) && !is_listed(Pairs::upper, 1, 0));
  std::vector<Match> matches = {{1, 0, 0.5}, {0, 1, 0.25}, {0, 2, 0.75}};
  keep_best(matches, 1);
  const auto [i, j, score] = matches.at(0);
  CHECK(matches.size() == 2 && i == 0 && j == 2 && score == 0.75);
  const Selection selection{2, 0.5};
  selection.check();
  CHECK(selection.top_k == 2 && selection.min_score == 0.5);
  CHECK_REFUSED(Selection{0}.check());
}

template <class Real>
void check_strings(const ExecutionSpace& space) {
  using namespace strings;
  const StringSet names = set_of({U"MARTHA", U"MARHTA", U"xyz"});
  Scorer within(space, Metric::jaro, names), across(space, Metric::jaro_winkler, names, set_of({U"MARTHA"}));
  CHECK(within.rows() == 3 && within.columns() == 3 && across.rows() == 3 && across.columns() == 1);

  const View<Real> scores("scores", 6), column("column", 3);
  within.matrix<Real>({1, 3}, scores);
  across.matrix({0, 3}, column);
  CHECK(near(element(scores, 0), 17.0 / 18) && element(scores, 5) == 1 && near(element(column, 1), 17.3 / 18));

  const std::optional<std::vector<Match>> best = within.matches({0, 2}, {1});
  CHECK(best->size() == 2 && best->at(1).i == 1 && best->at(1).j == 0 && near(best->at(1).score, 17.0 / 18));
  CHECK(within.matches({0, 3}, {std::nullopt, 0.9}, 1000)->size() == 1);
  CHECK(!across.matches({0, 3}, {std::nullopt, 0.0}, 1).has_value());

  const Range first = within.share({0, 3}, std::nullopt, 0, 2), second = within.share({0, 3}, {}, 1, 2);
  CHECK(first.begin == 0 && first.end == second.begin && second.end == 3);
  CHECK(within.share({0, 3}, Selection{1}, 0, 1).size() == 3);
}

void check_point_plans() {
  using namespace points;
  const Plan plan{spaced_edges(false, 0, 2, 2), as_sides({10}), parse_norm("max"), Kernel::automatic};
  plan.check();
  CHECK(plan.edges == std::vector<double>{0, 1, 2} && plan.box == Sides{10, 10, 10} && most_bins > 0);
  CHECK(plan.kernel == Kernel::automatic &&
        with_norm(plan.norm, [](auto norm) { return norm(); }) == Norm::max);
  CHECK(near(plan.correlation({16, 0}, 1000).at(0), 1) && pairs_among(4) == 6);
  CHECK(near(landy_szalay({3}, {0}, {1}, 2, 2).at(0), 4));
  CHECK_REFUSED(Plan{{1, 0}}.check());
}

template <class Real>
void check_points(const ExecutionSpace& space) {
  using namespace points;
  constexpr Index count = 100;  // on a line, one apart
  std::vector<Real> xyz(3 * count);
  for (Index i = 0; i < count; ++i) xyz[3 * i] = static_cast<Real>(i);
  const std::vector<double> edges = {0.5, 1.5, 2.5};
  const Counts within = {99, 98}, across = {198, 196};

  const View<const Real> view = view_of(xyz);
  const HostView<const Real> host(xyz.data(), xyz.size());
  CHECK(pair_counts<Real>(space, {edges}, view) == within);
  CHECK(pair_counts<Real>(space, {edges, {}, Norm::l1, Kernel::all_pairs}, view, view) == across);
  CHECK(pair_counts_of_host<Real>(space, {edges, Sides{100, 100, 100}}, host) == Counts{100, 100});
  CHECK(pair_counts_of_host<Real>(space, {edges, {}, Norm::l2, Kernel::cells}, host, host) == across);

  const Plan plan{edges};
  Points<Real> points = allocate_points<Real>(count);
  admit(plan, xyz.data(), points.data(), count, "line");
  const Real bad[3] = {0, static_cast<Real>(infinity), 0};
  Point<Real> point;
  CHECK_REFUSED(admit(plan, bad, &point, 1, "bad", 7));
  const Bounds<Real> bounds = bounds_of(points), far = {{200, 0, 0}, {300, 0, 0}};
  CHECK(points[7].x[0] == 7 && bounds.low[0] == 0 && bounds.high[0] == 99 && prefers_cells(plan, bounds));

  const Cells<Real> sorted(space, points, true), unsorted(space, points, false);
  const Tree<Real>& tree = sorted.host();
  CHECK(sorted.is_sorted() && !unsorted.is_sorted() && tree.size == count && sorted.device().size == count);
  CHECK(tree.cells() == ceil_div(count, cell_size) && tree.points_in({0, tree.cells()}) == count);
  Real loaded[3];
  tree.load(0, loaded);
  CHECK(loaded[0] == tree.cell(0)[0] && tree.bounds(0, 0).low[0] <= loaded[0] && fan == 1 << fan_bits);
  CHECK(tree.cells_under(tree.top, 0).begin == 0 && *tree.box(0, 0) == tree.bounds(0, 0).low[0]);

  Counter<Real> counter(space, plan), cross(space, plan);
  double done = 0;
  const Progress progress = [&](double fraction) { done = fraction; };
  counter.add(sorted, sorted, 0, 2);
  counter.add(sorted, sorted, 1, 2, progress);
  cross.add(sorted, unsorted);
  CHECK(counter.counts() == within && cross.counts() == across && done == 1);
  CHECK(counter.can_meet(bounds, bounds) && !counter.can_meet(bounds, far));

  const BinTable<Real> table(plan);
  const Bins<Real> bins = table.bins();
  CHECK(bins.slot_of(1) == 1 && bins.edges == 3 && table.reach() == Real{6.25});
  const Task<Real> task{tree, tree, true, 1, 2, 2, bins, {1, 1, 1}};
  CHECK(task.cell(1) == 3);
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const ExecutionSpace space;
  check_common_types();
  check_distribution_plans();
  check_distribution_steps();
  check_distributions<float>(space);
  check_distributions<double>(space);
  check_string_types();
  check_strings<float>(space);
  check_strings<double>(space);
  check_point_plans();
  check_points<float>(space);
  check_points<double>(space);
  check_helpers();
  std::printf("%d of %d checks passed\n", checks - failures, checks);
  return failures == 0 ? 0 : 1;
}
