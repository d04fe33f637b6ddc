#include "metrikos/synthetic/generate.hpp"

#include <optional>

#include "metrikos/distributed/world.hpp"
#include "metrikos/io/formats/hdf5/writer.hpp"
#include "metrikos/os/pending_file.hpp"

namespace metrikos::synthetic {
namespace {

/// Each rank writes its share of the elements, `element(flat index)`, a few megabytes at a time.
template <class Element>
void fill(io::Hdf5Writer& file, const std::string& name, const Shape& shape, Precision precision,
          const Element& element) {
  with_real(precision, [&](auto real) {
    using Real = decltype(real);
    file.create<Real>(name, shape);
    world().together([&] {
      constexpr Index step = Index{1} << 19;
      const Range own = world().share(element_count(shape));
      std::vector<Real> values(step);
      for (Index first = own.begin; first < own.end;) {
        for (const Box& box : boxes_of(shape, {first, lesser(first + step, own.end)})) {
          const Range part = {first, first + element_count(box.count)};
          make_range(element, part, values.data());
          first = part.end;
          file.write(name, box, values.data());
        }
      }
    });
  });
}

void write_distributions(io::Hdf5Writer& file, const Recipe& recipe) {
  fill(file, "p", {recipe.size}, recipe.precision, SeededWeights(world(), recipe, 0));
  fill(file, "q", {recipe.size}, recipe.precision, SeededWeights(world(), recipe, 1));
}

void write_strings(io::Hdf5Writer& file, const Recipe& recipe) {
  for (const std::string kind : {"words", "names", "addresses"})
    file.put_strings(kind, {recipe.size}, seeded_strings(kind, recipe.seed, {0, recipe.size}));
}

void write_points(io::Hdf5Writer& file, const Recipe& recipe) {
  fill(file, "points", {recipe.size, 3}, recipe.precision, SeededCoordinates(recipe));
  file.put_attribute("Header", "BoxSize", recipe.box);
}

/// An array of one or two dimensions, generated as it is read.
template <class Seeded>
class SeededArray : public io::Array {
 public:
  SeededArray(const std::string& what, const Shape& extents, Precision stored, const Seeded& seeded)
      : seeded_(seeded) {
    name = "the generated " + what;
    shape = extents;
    precision = stored;
  }

  void read(const Box& box, Target target) const override {
    const Index rows = shape.size() == 2 ? box.count[0] : 1, width = box.count.back();
    for (Index row = 0; row < rows; ++row) {
      const Index first = box.start.back() + (shape.size() == 2 ? (box.start[0] + row) * shape[1] : 0);
      std::visit(
          [&](auto* place) {
            make_range(seeded_, {first, first + width}, place + row * width);
          },
          target);
    }
  }

 private:
  Seeded seeded_;
};

}  // namespace

std::unique_ptr<io::Array> seeded_distribution(const Recipe& recipe, int input) {
  return std::make_unique<SeededArray<SeededWeights>>(input == 0 ? "p" : "q", Shape{recipe.size},
                                                      recipe.precision, SeededWeights(world(), recipe, input));
}

std::unique_ptr<io::Array> seeded_points(const Recipe& recipe) {
  return std::make_unique<SeededArray<SeededCoordinates>>("points", Shape{recipe.size, 3}, recipe.precision,
                                                          SeededCoordinates(recipe));
}

void generate(const std::string& kind, const Recipe& recipe, const std::string& path, bool replace) {
  if (kind != "points" && recipe.spread != Spread::uniform)
    throw InputError("--data is for points, not for " + kind);
  const double size = static_cast<double>(recipe.size), real_bytes = recipe.precision == Precision::f32 ? 4 : 8;
  std::optional<os::PendingFile> pending;
  world().on_root([&] {
    if (kind == "strings") require_memory(250 * size, "this list of strings");
    // A row of strings takes at most 14 + 30 + 100 bytes.
    pending.emplace(path, replace)
        .require_space(size * (kind == "strings"  ? 144
                               : kind == "points" ? 3 * real_bytes
                                                  : 2 * real_bytes));
  });
  const std::string temporary = world().broadcast(pending ? pending->temporary() : "");
  const os::RemovedOnSignal unfinished(temporary);
  const auto write = [&](bool shared, void (*contents)(io::Hdf5Writer&, const Recipe&)) {
    io::Hdf5Writer file(temporary, path, shared);
    contents(file, recipe);
    file.close();
  };
  if (kind == "strings") {
    world().on_root([&] { write(false, write_strings); });
  } else {
    write(world().size() > 1, kind == "points" ? write_points : write_distributions);
  }
  world().barrier();
  world().on_root([&] { pending->commit(); });
}

}  // namespace metrikos::synthetic
