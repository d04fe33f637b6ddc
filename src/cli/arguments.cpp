// Every option is in this one file because CLI11 is slow to compile.
#include "cli/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <filesystem>

#include "metrikos/bench/build.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/text.hpp"
#include "metrikos/os/process.hpp"
#include "metrikos/points/plan.hpp"

namespace metrikos::cli {
namespace {

/// Removes the flags that belong to Kokkos or Google Benchmark, and returns them.
std::vector<std::string> take_flags(std::vector<std::string>& words, const std::string& prefix) {
  const auto first = std::stable_partition(
      words.begin(), words.end(), [&](const std::string& word) { return !io::starts_with(word, prefix); });
  std::vector<std::string> taken(first, words.end());
  words.erase(first, words.end());
  return taken;
}

template <class Store>
CLI::Option* add_choice(CLI::App& app, const std::string& name, const std::vector<std::string>& choices,
                        const Store& store, const std::string& help) {
  return app.add_option_function<std::string>(name, store, help)->check(CLI::IsMember(choices))->type_name("");
}

/// A count of at least 1, which may be written as 1e7 or 10_000_000.
template <class Target>
CLI::Option* add_count(CLI::App& app, const std::string& name, Target& target, const std::string& help) {
  const auto store = [&target, name](std::string text) {
    text.erase(std::remove(text.begin(), text.end(), '_'), text.end());
    const double count = io::parse_number(text).value_or(0);
    if (!(count >= 1 && count <= 0x1p50) || count != std::floor(count)) {
      throw InputError(fmt::format("{} must be a whole number from 1 to 2^50, not '{}'", name, text));
    }
    target = static_cast<Index>(count);
  };
  return app.add_option_function<std::string>(name, store, help)->type_name("N");
}

void add_table_options(CLI::App& app, io::TextOptions& text) {
  const std::string group = "Tables, where the file is ambiguous";
  add_choice(
      app, "--delimiter", {"comma", "semicolon", "tab", "space", "none"},
      [&](const std::string& word) {
        text.delimiter = word == "comma"       ? ','
                         : word == "semicolon" ? ';'
                         : word == "tab"       ? '\t'
                         : word == "space"     ? ' '
                                               : '\0';
      },
      "What separates cells")
      ->group(group);
  add_choice(
      app, "--decimal", {"point", "comma"},
      [&](const std::string& word) { text.decimal = word == "point" ? '.' : ','; }, "The decimal mark")
      ->group(group);
  const auto add_yes_no = [&](const std::string& name, std::optional<bool>& answer, const std::string& help) {
    add_choice(
        app, name, {"yes", "no"}, [&answer](const std::string& word) { answer = word == "yes"; }, help)
        ->group(group);
  };
  add_yes_no("--comments", text.comments, "Whether a row that starts with # is a comment");
  add_yes_no("--header", text.header, "Whether the first row names the columns");
  add_yes_no("--quotes", text.quotes, "Whether a cell that starts with a quote runs to the closing one");
  app.add_option_function<std::string>(
         "--missing", [&](const std::string& list) { text.missing = io::MissingMarkers(list); },
         "The texts that mean a missing cell, in place of NA, null, #N/A and so on; or none")
      ->type_name("TEXT,...")
      ->group(group);
  app.add_option("--skip", text.skip, "Leave out this many lines at the top")
      ->check(CLI::Range(Index{0}, Index{1} << 40).description(""))
      ->type_name("LINES")
      ->group(group);
}

void add_compute(CLI::App& parent, ComputeArguments& a) {
  CLI::App& app = *parent.add_subcommand("compute", "Compute a metric of your own data");
  app.add_option("METRIC", a.metric, "One of those that `metrikos list` shows")->required();
  app.add_option("INPUT", a.inputs,
                 "One or two of file.h5:/dataset, file.h5:/table:field, file.csv:column, or a bare file")
      ->required();
  app.add_flag("--json", a.json, "Print one JSON object");
  app.add_option("--out", a.out,
                 "Write the value to FILE.h5 or FILE.csv, or matches or groups to FILE.parquet");
  app.add_flag("--force", a.force, "Replace an existing output");
  app.add_flag("--each", a.each, "Every file that the first input matches is a job of its own");
  add_choice(
      app, "--precision", {"f32", "f64"}, [&](const std::string& word) { a.precision = parse_precision(word); },
      "The arithmetic; by default that of the input, and f64 for strings and points");
  app.add_flag("--dry-run", a.dry_run, "Only forecast the time, a rank's memory and the output's size");
  app.add_option("--isa", a.isa, "The instruction set; `metrikos info` shows the choices");
  app.add_option("--where", a.where,
                 "Keep the rows with one of these values; once for each input, and all keeps every row")
      ->allow_extra_args(false)
      ->type_name("COLUMN=VALUE,...");
  app.add_option("--checkpoint", a.checkpoint,
                 "Save progress in this file, and resume from it. After a signal the exit status is 75")
      ->check([](const std::string& file) { return file.empty() ? "it needs a file" : ""; })
      ->type_name("FILE");
  app.add_option("--checkpoint-every", a.checkpoint_every, "The time between saves; 60 by default")
      ->needs("--checkpoint")
      ->type_name("SECONDS");

  std::string group = "distributions";
  app.add_option("--base", a.distributions.base, "Of the logarithm; natural by default")->group(group);
  app.add_option("--alpha", a.distributions.alpha, "The order, for alpha and renyi")->group(group);
  app.add_option("--axis", a.distributions.axis,
                 "Each slice along this axis is a distribution; the other axes broadcast")
      ->group(group);
  app.add_flag("--no-normalize", a.distributions.as_given, "Take the weights as given")->group(group);
  app.add_option("--convention", a.distributions.convention,
                 "Twice the Hellinger distance, as that package has it")
      ->check(CLI::IsMember({"entropy-gpu"}))
      ->group(group);
  app.add_option("--empty", a.distributions.empty, "What an all-zero slice or row gives")
      ->check(CLI::IsMember({"error", "nan"}))
      ->group(group);
  app.add_flag("--log", a.distributions.logs, "The inputs are logarithms of weights, such as logits")
      ->group(group);
  app.add_option("--nan", a.distributions.nan, "What a NaN does; by default it is an error")
      ->check(CLI::IsMember({"raise", "omit", "propagate"}))
      ->group(group);
  app.add_flag("--pairwise", a.distributions.pairwise,
               "Each row of the first input against each row of the second, or of itself")
      ->excludes("--axis")
      ->group(group);
  app.add_flag("--labels", a.distributions.labels,
               "The inputs are columns of labels: one for entropy, two for mutual-information")
      ->excludes("--axis")
      ->excludes("--pairwise")
      ->group(group);

  group = "strings";
  add_count(app, "--top-k", a.strings.top_k, "Keep the best N of each row; with --pairwise, the N nearest rows")
      ->group(group);
  app.add_option("--min-score", a.strings.min_score, "Keep pairs that score at least this")->group(group);
  app.add_option("--max-edits", a.strings.max_edits, "Keep pairs that are at most N edits apart")
      ->type_name("N")
      ->group(group);
  app.add_flag("--distance", a.strings.distance, "Give the number of edits in place of the score")
      ->group(group);
  app.add_option("--id", a.strings.id,
                 "A column of keys to carry into the output; COLUMN,COLUMN for two inputs")
      ->group(group);
  app.add_option("--block", a.strings.block,
                 "Only rows with equal keys in this column meet; named as for --id. Repeat it for a key of "
                 "several columns")
      ->allow_extra_args(false)
      ->check([](const std::string& column) { return column.empty() ? "it needs a column" : ""; })
      ->group(group);
  app.add_flag("--aligned", a.strings.aligned, "Row k of the first input against row k of the second")
      ->excludes("--block")
      ->excludes("--top-k")
      ->group(group);
  app.add_flag("--groups", a.strings.groups, "For each row, the first row that matches connect it with")
      ->excludes("--aligned")
      ->excludes("--distance")
      ->group(group);
  app.add_option("--prefix-weight", a.strings.prefix_weight, "Winkler's bonus for each letter; 0.1 by default")
      ->group(group);
  app.add_flag("--fold", a.strings.fold, "Compare strings and keys after NFC and case folding")->group(group);

  group = "points";
  app.add_option("--edges", a.points.edges, "E0,E1,...")->group(group);
  app.add_option("--bins", a.points.bins, "lin:MIN:MAX:COUNT or log:MIN:MAX:COUNT")
      ->excludes("--edges")
      ->group(group);
  app.add_option(
         "--box", a.points.box,
         "A periodic box: L; LX,LY,LZ with inf for an open side; A,B,C,ALPHA,BETA,GAMMA; the 9 numbers of the "
         "edge "
         "vectors; auto for the file's own; or none. By default, the box of a file that says it is periodic")
      ->group(group);
  app.add_option("--norm", a.points.norm, "l2 (the default), l1 or max")->group(group);
  app.add_option("--randoms", a.points.randoms,
                 "A random catalogue, for DD, DR, RR and the Landy-Szalay estimate; with two inputs, one for "
                 "both or one for each")
      ->allow_extra_args(false)
      ->type_name("INPUT")
      ->group(group);
  app.add_option("--rr", a.points.rr, "Take RR from an earlier output of the same randoms and bins")
      ->needs("--randoms")
      ->type_name("FILE.h5")
      ->group(group);
  app.add_option("--weights", a.points.weights, "A weight for each point; once for each input")
      ->allow_extra_args(false)
      ->type_name("INPUT")
      ->group(group);
  app.add_option("--random-weights", a.points.random_weights,
                 "A weight for each random; once for each --randoms")
      ->allow_extra_args(false)
      ->needs("--randoms")
      ->type_name("INPUT")
      ->group(group);
  const points::Plan types;
  points::for_each_second_axis(types, [&](const points::SecondAxisInfo& axis, const auto& member) {
    if constexpr (std::is_same_v<decltype(member), const Index&>) {
      add_count(app, std::string("--") + axis.name + "-bins", a.points.column_bins[axis.name], axis.help)
          ->group(group);
    } else {
      app.add_option(std::string("--") + axis.name + "-edges", a.points.column_edges[axis.name], axis.help)
          ->group(group);
    }
  });
  app.add_option("--los", a.points.los, "The line of sight: z by default, and midpoint with --sky")
      ->check(CLI::IsMember({"z", "midpoint"}))
      ->type_name("")
      ->group(group);
  app.add_flag("--sky", a.points.sky,
               "The columns are RA, Dec and distance; without a distance, edges are degrees")
      ->group(group);
  app.add_option(
         "--omega-m", a.points.omega_m,
         "With --sky, the third column is a redshift; distances are comoving, in Mpc/h, in a flat universe")
      ->needs("--sky")
      ->type_name("OM")
      ->group(group);
  add_count(app, "--jackknife", a.points.jackknife, "Find this many regions, and give the covariance")
      ->needs("--randoms")
      ->group(group);
  app.add_option("--regions", a.points.regions,
                 "Or a region's number for each point: for each input, then each --randoms")
      ->allow_extra_args(false)
      ->needs("--randoms")
      ->excludes("--jackknife")
      ->type_name("INPUT")
      ->group(group);
  app.add_option("--plot", a.points.plot, "Draw the function in FILE.png, FILE.svg or FILE.pdf")
      ->type_name("FILE")
      ->group(group);
  add_count(app, "--sample", a.points.sample, "Use a random N of each input's points")->group(group);
  app.add_option("--seed", a.points.seed, "Of the sample")->needs("--sample")->group(group);
  add_table_options(app, a.text);
}

std::vector<FamilyOption> family_options_of(const CLI::App& app) {
  std::vector<FamilyOption> given;
  for (const CLI::Option* option : app.get_options()) {
    const std::string& group = option->get_group();
    if (option->count() > 0 && (group == "distributions" || group == "strings" || group == "points"))
      given.push_back({option->get_name(), group});
  }
  return given;
}

std::map<std::string, std::string> given_to(const CLI::App& app) {
  std::map<std::string, std::string> given;
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() > 0)
      given[option->get_name()] = fmt::format("'{}'", fmt::join(option->results(), "' '"));
  }
  return given;
}

void add_run(CLI::App& parent, bench::RunRequest& request, bool& only_check) {
  CLI::App& app = *parent.add_subcommand("run", "Run benchmarks and write a result folder");
  app.add_option("CONFIG", request.config, "A TOML file; `list` shows the keys and their defaults");
  app.add_option("--out", request.out, "The folder, which must not exist; by default a new one under results/");
  app.add_option("--set", request.assignments, "KEY=VALUE, as in repetitions=3 or SUITE.sizes=1e6,1e8")
      ->allow_extra_args(false);
  app.add_option_function<std::string>(
      "--isa", [&](const std::string& isa) { request.assignments.push_back("isa=" + isa); },
      "The instruction set; `info` shows the choices");
  app.add_option_function<std::string>(
      "--duration", [&](const std::string& time) { request.assignments.push_back("duration=" + time); },
      "A soak test: keep timing and verifying for this long, as in 90s, 30m or 8h");
  app.add_flag("--check", only_check, "Only check the config, and estimate memory and disk");
  app.footer("Also --kokkos-* and --benchmark_{filter,repetitions,min_time,list_tests,format,out,out_format}.");
}

void add_generate(CLI::App& parent, GenerateArguments& a) {
  CLI::App& app = *parent.add_subcommand("generate", "Write a seeded input");
  app.add_option("KIND", a.kind, "")->required()->check(CLI::IsMember({"distributions", "strings", "points"}));
  add_count(app, "--size", a.recipe.size, "Elements, strings or points")->required();
  app.add_option("--seed", a.recipe.seed, "1 by default");
  app.add_option("--out", a.out, "FILE.h5")->required();
  add_choice(
      app, "--precision", {"f32", "f64"},
      [&](const std::string& word) { a.recipe.precision = parse_precision(word); }, "f64 by default");
  app.add_option("--box", a.recipe.box, "The side of the points' cube; 420 by default")
      ->check(CLI::PositiveNumber);
  app.add_option("--data", a.data, "How points lie: uniform (the default), clustered or lattice");
  app.add_flag("--force", a.force, "Replace an existing output");
}

void add_import(CLI::App& parent, ImportArguments& a) {
  CLI::App& app =
      *parent.add_subcommand("import", "Convert a file that Python reads to HDF5, once for all runs");
  app.add_option(
         "INPUT", a.input,
         "Parquet, Feather, Excel, Matrix Market, .npz, DCD, XTC, TRR, GRO or PDB; FILE:COLUMN,... for a part")
      ->required();
  app.add_option("--out", a.out, "FILE.h5")->required();
  app.add_flag("--force", a.force, "Replace an existing output");
  add_table_options(app, a.text);
}

void add_advise(CLI::App& parent, AdviseArguments& a) {
  CLI::App& app = *parent.add_subcommand("advise", "Say which line is slow, why, and what a change would gain");
  app.add_option("REPORT", a.report, "An Nsight Compute report; or, after --, a program and its arguments");
  app.add_option("--json", a.json, "Write the suggestions to this file");
  app.add_option("--html", a.html, "Write a page with annotated source");
  app.add_flag("--force", a.force, "Replace an existing output");
  app.add_option("--rank", a.rank, "Under a launcher, the rank to sample; 0 by default")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--max-recording", a.recording_megabytes,
                 "The most MB of samples to keep in TMPDIR; 1000 by default")
      ->check(CLI::Range(8, 1'000'000));
  app.add_option("--on", a.on, "By default the GPU, if there is one and the program has CUDA code")
      ->check(CLI::IsMember({"cpu", "gpu"}));
}

}  // namespace

Arguments parse_arguments(std::vector<std::string> words, Commands commands) {
  const bool all = commands == Commands::all;
  CLI::App app(
      all ? "Benchmarks, and values for your own data, of entropy, divergences, string similarity and pair "
            "counts."
          : "Benchmarks. `metrikos study`, `compare`, `check` and `report` work with this program and its "
            "results.",
      all ? "metrikos" : std::filesystem::path(os::own_executable()).filename());
  app.require_subcommand(0, 1);
  app.set_version_flag("--version",
                       fmt::format("metrikos {} ({})", bench::build::version, bench::build::commit));
  Arguments arguments;
  add_run(app, arguments.run, arguments.only_check);
  if (all) {
    add_compute(app, arguments.compute);
    add_generate(app, arguments.generate);
    add_import(app, arguments.imported);
    app.add_subcommand("list", "List the metrics, suites, variants and config keys");
    app.add_subcommand("info", "Describe this build and machine, or a file's datasets")
        ->add_option("FILE", arguments.info_file, "An input file");
    app.add_subcommand("study", "Run or submit a scaling study");
    app.add_subcommand("compare", "Say what is faster or slower between runs");
    app.add_subcommand("check", "Fail the hosts that are slow or wrong, or lack results");
    app.add_subcommand("report", "Make a page of figures and tables from runs and studies");
    add_advise(app, arguments.advise);
  } else {
    app.add_subcommand("list", "List the suites, variants and config keys");
    app.add_subcommand("info", "Describe this build and machine");
  }

  if (const auto dashes = std::find(words.begin(), words.end(), "--");
      dashes != words.end() && words[0] == "advise") {
    arguments.advise.program.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  arguments.kokkos_flags = take_flags(words, "--kokkos-");
  if (!words.empty() && words[0] == "run") arguments.run.flags = take_flags(words, "--benchmark_");
  try {
    std::reverse(words.begin(), words.end());
    app.parse(words);
    if (app.get_subcommands().empty()) throw CLI::CallForHelp();
  } catch (const CLI::Success& shown) {
    if (world().is_root()) app.exit(shown);
    return {};
  }
  const CLI::App& chosen = *app.get_subcommands()[0];
  arguments.command = chosen.get_name();
  arguments.family_options = family_options_of(chosen);
  arguments.compute.given = given_to(chosen);
  if (arguments.compute.dry_run) arguments.compute.checkpoint.clear();  // it forecasts the whole job
  return arguments;
}

}  // namespace metrikos::cli
