#include "metrikos/bench/timing.hpp"

#include <algorithm>
#include <list>
#include <map>

#include "metrikos/bench/timer.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::bench {
namespace {

constexpr int most_rounds = 1000, soak_rounds = 200;
constexpr double seconds_between_saves = 10;

class Rounds {
 public:
  Rounds(const std::string& suite, const Group& group, const Schedule& schedule) : schedule_(schedule) {
    for (const Case& source : group.cases) timers_.emplace_back(suite, group, source, !timers_.empty());
    meter_ = LoadMeter();
    for (const bool cold : {false, true}) keep_fastest_ceiling(cold);
    // A ceiling runs just after the first case that it bounds, so that the two see the machine in one state.
    for (Timer& timer : timers_) {
      for (Timer* next : {&timer, twin_of(timer), ceiling_of(timer)}) {
        if (next != nullptr && std::count(order_.begin(), order_.end(), next) == 0) order_.push_back(next);
      }
    }
    start_ = Stopwatch();
  }

  void until_steady() {
    for (int turn = 0; turn < most_rounds; ++turn) {
      std::vector<const Timer*> wanted;
      for (Timer* timer : order_) {
        if (timer->is_running() && (turn < schedule_.repetitions || wants_more(*timer)))
          wanted.insert(wanted.end(), {timer, twin_of(*timer), ceiling_of(*timer)});
      }
      if (wanted.empty()) return;
      for (Timer* timer : order_of(turn)) {
        if (std::count(wanted.begin(), wanted.end(), timer) > 0) timer->time_round(schedule_, turn, start_);
      }
    }
  }

  void soak(const std::function<void(const Measurements&)>& so_far) {
    // Longer rounds keep the results of a long test small.
    const double length = schedule_.duration / soak_rounds / static_cast<double>(order_.size());
    schedule_.min_time = greater(schedule_.min_time, length);
    const auto is_running = [](const Timer* timer) { return timer->is_running(); };
    double saved = 0;
    for (int turn = 0; std::any_of(order_.begin(), order_.end(), is_running); ++turn) {
      for (Timer* timer : order_of(turn)) {
        if (timer->is_running()) timer->time_round(schedule_, turn, start_);
      }
      const double elapsed = world().all_max(start_.seconds());
      if (elapsed >= schedule_.duration) return;
      if (turn > 0 && elapsed < saved + seconds_between_saves) continue;
      so_far(results());
      saved = elapsed;
    }
  }

  Measurements results() {
    const Load load = meter_.read();
    Measurements all;
    for (Timer& timer : timers_) all.push_back(timer.result(start_));
    auto result = all.begin();
    for (const Timer& timer :
         timers_) {  // a second pass, since the last verification may have failed a ceiling
      if (timer.is_running()) result->share = estimate(ratios(ceiling_of(timer), &timer));
      if (timer.is_running()) result->overhead = estimate(ratios(&timer, twin_of(timer)));
      result->load = load;
      (result++)->noisy = is_too_noisy(timer);
    }
    return all;
  }

 private:
  static bool is_ceiling(const Timer& timer, bool cold) {
    return timer.source().role == Role::ceiling && timer.source().cold == cold && timer.is_running();
  }

  Timer* ceiling_of(const Timer& timer) {
    const auto found = std::find_if(timers_.begin(), timers_.end(),
                                    [&](const Timer& other) { return is_ceiling(other, timer.source().cold); });
    return found == timers_.end() ? nullptr : &*found;
  }

  /// For `portable`, the `native` that has its parameters, or else the one that has the defaults.
  Timer* twin_of(const Timer& timer) {
    for (const std::string& suffix : {timer.source().parameters.suffix(), std::string()}) {
      for (Timer& other : timers_) {
        if (timer.source().variant == "portable" && other.source().variant == "native" && other.is_running() &&
            other.source().parameters.suffix() == suffix)
          return &other;
      }
    }
    return nullptr;
  }

  /// `portable` and `native` swap places in every other turn, so that neither always follows the same case.
  std::vector<Timer*> order_of(int turn) {
    std::vector<Timer*> order = order_;
    for (std::size_t k = 1; turn % 2 == 1 && k < order.size(); ++k) {
      if (twin_of(*order_[k - 1]) == order_[k]) std::swap(order[k - 1], order[k]);
    }
    return order;
  }

  /// The slower half drops out after each stage. These calls are not among the rounds, so that the ceiling is
  /// not the luckiest of several.
  void keep_fastest_ceiling(bool cold) {
    // A wrong loop fails the ceiling, once.
    const auto is_loop = [&](const Timer& own) {
      return own.source().role == Role::ceiling && own.source().cold == cold;
    };
    const auto wrong = std::find_if(timers_.begin(), timers_.end(),
                                    [&](const Timer& own) { return is_loop(own) && !own.is_running(); });
    if (wrong != timers_.end())
      timers_.remove_if([&](const Timer& own) { return is_loop(own) && &own != &*wrong; });
    std::vector<std::pair<Timer*, Values>> left;
    for (Timer& timer : timers_) {
      if (is_ceiling(timer, cold)) left.emplace_back(&timer, Values{});
    }
    for (int passes = 3; left.size() > 1; passes *= 2) {
      for (int pass = 0; pass < lesser(passes, 2 * schedule_.repetitions); ++pass) {
        for (auto& [timer, times] : left) times.push_back(timer->trial(lesser(schedule_.min_time / 5, 0.1)));
      }
      std::stable_sort(left.begin(), left.end(), [](const auto& a, const auto& b) {
        return estimate(a.second).median < estimate(b.second).median;
      });
      for (std::size_t dropped = left.size() / 2; dropped > 0; --dropped) {
        timers_.remove_if([&](const Timer& timer) { return &timer == left.back().first; });
        left.pop_back();
      }
    }
  }

  /// One's time over the other's, in each turn that both took. Empty if either is null.
  static Values ratios(const Timer* above, const Timer* below) {
    if (above == nullptr || below == nullptr) return {};
    std::map<int, double> times;
    for (const Round& round : above->rounds()) times[round.turn] = round.seconds;
    Values all;
    for (const Round& round : below->rounds()) {
      if (times.count(round.turn) > 0) all.push_back(times[round.turn] / round.seconds);
    }
    return all;
  }

  /// The samples of each figure that is quoted. A peer's share is far from 1, and nobody quotes it.
  std::vector<Values> figures_of(const Timer& timer) {
    std::vector<Values> figures = {timer.seconds()};
    if (timer.source().role != Role::ours || !timer.is_running()) return figures;
    if (ceiling_of(timer) != nullptr) figures.push_back(ratios(ceiling_of(timer), &timer));
    if (twin_of(timer) != nullptr) figures.push_back(ratios(&timer, twin_of(timer)));
    return figures;
  }

  bool is_too_noisy(const Timer& timer) {
    const std::vector<Values> figures = figures_of(timer);
    return std::any_of(figures.begin(), figures.end(), is_noisy);
  }

  /// A peer that is not noisy gets a quarter of max_time: peers are many, and their large ratios need less
  /// precision.
  bool wants_more(const Timer& timer) {
    const bool is_peer = timer.source().role == Role::peer || timer.source().role == Role::baseline;
    const std::vector<Values> figures = figures_of(timer);
    const auto is_steady = [&](const Values& values) { return estimate(values).is_within(schedule_.steady); };
    return timer.spent() < schedule_.max_time / (is_peer && !is_too_noisy(timer) ? 4 : 1) &&
           !std::all_of(figures.begin(), figures.end(), is_steady);
  }

  Schedule schedule_;
  std::list<Timer> timers_;
  std::vector<Timer*> order_;
  Stopwatch start_;
  LoadMeter meter_;
};

}  // namespace

Values Measurement::seconds() const {
  Values all;
  for (const Round& round : rounds) all.push_back(round.seconds);
  return all;
}

Measurements time_group(const std::string& suite, const Group& group, const Schedule& schedule,
                        const std::function<void(const Measurements&)>& so_far) {
  Rounds rounds(suite, group, schedule);
  schedule.duration > 0 ? rounds.soak(so_far) : rounds.until_steady();
  return rounds.results();
}

}  // namespace metrikos::bench
