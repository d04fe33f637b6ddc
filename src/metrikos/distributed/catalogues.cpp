#include "metrikos/distributed/catalogues.hpp"

#include <cmath>
#include <optional>
#include <utility>

#include "metrikos/checkpoint/items.hpp"
#include "metrikos/checkpoint/pack.hpp"
#include "metrikos/core/dry_run.hpp"
#include "metrikos/distributed/jobs.hpp"
#include "metrikos/distributed/points.hpp"
#include "metrikos/points/reader.hpp"

namespace metrikos::distributed {
namespace {

using points::Result;

/// Calls `take(list)` for each array of a result, but for the shared RR of the regions.
template <class Take>
void for_each_list(points::Correlation& found, const Take& take) {
  for (points::Tally* const tally : {&found.dd, &found.dr, &found.rd, &found.rr}) {
    take(tally->counts);
    take(tally->weighted);
  }
  for (auto* const list : {&found.xi, &found.wp, &found.multipoles, &found.covariance, &found.region_estimates})
    take(*list);
}

/// Appends a result to a message. Every item of its lists is one word.
void pack(Index catalogue, Result result, std::vector<Index>& words) {
  words.insert(words.end(), {catalogue, result.frames, result.has_box, result.plan.axes, result.plan.weighted});
  for_each_list(result.found, [&](const auto& list) {
    words.push_back(static_cast<Index>(list.size()));
    for (const auto item : list) words.push_back(bit_cast<Index>(item));
  });
}

void unpack(const std::vector<Index>& words, const points::Request& request, std::vector<Result>& results) {
  for (auto word = words.begin(); word != words.end();) {
    Result& result = results[*word++];
    result.plan = request.plan;
    result.frames = *word++;
    result.has_box = *word++ != 0;
    result.plan.axes = static_cast<int>(*word++);
    result.plan.weighted = *word++ != 0;
    result.found.random_pairs = request.rr;
    for_each_list(result.found, [&](auto& list) {
      list.resize(*word++);
      for (auto& item : list) item = bit_cast<std::decay_t<decltype(item)>>(*word++);
    });
  }
}

/// Collective. The fewest ranks that hold the randoms in half of their memory.
int least_group(const Communicator& comm, const points::Request& request,
                const std::vector<const points::PointReader*>& sets, int ranks_on_node) {
  constexpr double bytes_each = 80;  // a point with its weight and region, as it is read and in its tree
  double bytes = 0;
  for (std::size_t k = data_sets(request.goal, sets.size()); k < sets.size(); ++k) {
    const Index size = sets[k]->open(0, comm)->size;
    bytes += bytes_each * static_cast<double>(request.sample ? lesser(size, request.sample->size) : size);
  }
  const double ranks = comm.all_max(std::ceil(2 * bytes * ranks_on_node / memory_limit()));
  return static_cast<int>(std::clamp<double>(ranks, 1, comm.size()));
}

/// So that a dry run's output has its full size.
void stand_in_for_skipped(std::vector<Result>& results) {
  const auto is_counted = [](const Result& result) { return !result.found.dd.counts.empty(); };
  const auto model = std::find_if(results.begin(), results.end(), is_counted);
  for (Result& result : results) {
    if (!is_counted(result)) result = *model;
  }
}

/// Runs `work`, and makes sure that its error names the catalogue.
void naming(const std::string& name, const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    if (std::string(error.what()).find(name) != std::string::npos) throw;
    throw InputError(name + ": " + error.what());
  }
}

/// Collective. Reads a catalogue's data and keeps nothing, so that a bad file is refused before the long
/// counts.
void read_through(const points::Context& context, const points::Request& request,
                  const std::vector<const points::PointReader*>& sets) {
  constexpr Index step = Index{1} << 18;
  check(request, sets);
  const Ranks& ranks = *context.ranks;
  for (std::size_t k = 0; k < data_sets(request.goal, sets.size()); ++k) {
    const std::unique_ptr<points::PointFrame> frame = sets[k]->open(0, ranks);
    points::Plan plan = request.plan;
    plan.axes = frame->axes;
    plan.weighted |= sets[k]->has_weights;
    const Range share = frame->share(ranks);
    ranks.together([&] { frame->read(context, plan, Precision::f64, share, step, [](Index, const auto&) {}); });
  }
}

using RunJob = std::function<void(Index job, const Communicator&, points::Series&, const Catalogues::Open&)>;

/// Collective. Does the catalogues that the checkpoint lacks. `share` does one on all ranks, and it and `run`
/// append its result to `words`. Afterwards the ranks' `words` have all results.
void resume_jobs(const Communicator& comm, const ExecutionSpace& space, Checkpoint& checkpoint,
                 const points::Request& request, const Catalogues& catalogues, bool fits_one_rank,
                 const std::function<void(Index)>& share, const RunJob& run, std::vector<Index>& words,
                 const points::Progress& progress) {
  const auto jobs = static_cast<Index>(catalogues.names.size());
  const Checkpoint::Slot slot = checkpoint.next_slot();
  Index first = 0;
  checkpoint::unpack(slot.saved, first);
  const Communicator alone;
  Workspace workspace;
  const points::Context context = points_context(alone, space, workspace);
  const Catalogues::Open open = catalogues.open_on(alone);
  points::Series series(context, request);
  checkpoint::ItemWork work;
  work.share = share;
  if (comm.size() > 1 && fits_one_rank) {
    work.deal = [&](Range own) {
      comm.together([&] {
        for (Index job = own.begin; job < own.end; ++job) run(job, alone, series, open);
      });
    };
  }
  work.keep = [&](Index next) {
    const std::vector<Index> round = comm.gather(std::exchange(words, {}));
    checkpoint.keep(slot, checkpoint::pack(next),
                    checkpoint::bytes_of(round.data(), static_cast<Index>(round.size())));
    if (progress) progress(static_cast<double>(next) / static_cast<double>(jobs));
  };
  for_each_item(checkpoint, comm, {first, jobs}, work);
  checkpoint.replay([&](const std::string& record) {
    const std::vector<Index> round = checkpoint::items_in<Index>(record);
    words.insert(words.end(), round.begin(), round.end());
  });
}

}  // namespace

std::vector<Result> analyse_each(const Communicator& comm, const ExecutionSpace& space, points::Request request,
                                 const Catalogues& catalogues, int ranks_on_node,
                                 const points::ProgressOf& progress_of, Checkpoint* checkpoint) {
  std::vector<double> costs;  // DD and DR
  costs.reserve(catalogues.sizes.size());
  for (const double size : catalogues.sizes) costs.push_back(1 + size * (size / 2 + catalogues.randoms_size));
  Workspace workspace;
  std::vector<Index> words;
  Deal deal;
  std::optional<Communicator> group;
  Catalogues::Open open_in_group;
  points::Progress progress;
  double done = 0, jobs = 0;
  const auto run = [&](Index job, const Communicator& ranks, points::Series& series,
                       const Catalogues::Open& open) {
    naming(catalogues.names[job], [&] {
      Result result = series.analyse(open(job));
      if (ranks.is_root()) pack(job, std::move(result), words);
    });
    if (progress) progress(++done / jobs);
  };
  {
    points::Context context = points_context(comm, space, workspace);
    context.checkpoint = checkpoint;
    const Catalogues::Open open = catalogues.open_on(comm);
    points::Series series(context, request);
    std::vector<const points::PointReader*> first;
    naming(catalogues.names[0], [&] { first = open(0); });
    check(request, first);
    const int least = least_group(comm, request, first, ranks_on_node);
    if (checkpoint == nullptr) deal = deal_out(costs, comm.size(), least);
    if (!deal.of_group.empty())
      open_in_group = catalogues.open_on(group.emplace(comm, deal.group_of(comm.rank(), comm.size())));
    if (request.goal == points::Goal::randoms) {
      const auto vet = [&](Index job, const Communicator& ranks, const Catalogues::Open& own) {
        naming(catalogues.names[job],
               [&] { read_through(points_context(ranks, space, workspace), request, own(job)); });
      };
      if (checkpoint != nullptr) {
        for (std::size_t job = 0; job < costs.size() && !checkpoint->is_resumed(); ++job) {
          vet(static_cast<Index>(job), comm, open);
          if (checkpoint->end_step(0).must_stop) break;  // a step of counting follows, so every run advances
        }
      } else if (DryRun::current() == nullptr) {
        for (const Index job : deal.shared) vet(job, comm, open);
        if (group) run_dealt_jobs(comm, *group, deal, [&](Index job) { vet(job, *group, open_in_group); });
      }
      request.rr = series.random_pairs(open(0), progress_of);
      request.rr_source = catalogues.names[0];
    }
    jobs = static_cast<double>(deal.shared.size() + (deal.of_group.empty() ? 0 : deal.of_group[0].size()));
    if (progress_of) progress = progress_of("files");
    if (checkpoint != nullptr) {
      const auto share = [&](Index job) { run(job, comm, series, open); };
      resume_jobs(comm, space, *checkpoint, request, catalogues, least == 1, share, run, words,
                  std::exchange(progress, {}));
    }
    DryRun::for_each(comm, static_cast<Index>(deal.shared.size()),
                     [&](Index k) { run(deal.shared[k], comm, series, open); });
  }
  if (group) {
    const points::Context context = points_context(*group, space, workspace);
    points::Series series(context, request);
    run_dealt_jobs(comm, *group, deal, [&](Index job) { run(job, *group, series, open_in_group); });
  }
  std::vector<Result> results(comm.is_root() ? costs.size() : 0);
  comm.collect(words, [&](const std::vector<Index>& part) { unpack(part, request, results); });
  if (DryRun::current() != nullptr) stand_in_for_skipped(results);
  return results;
}

}  // namespace metrikos::distributed
