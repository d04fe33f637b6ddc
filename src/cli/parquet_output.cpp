#include "cli/parquet_output.hpp"

#include "metrikos/os/pending_file.hpp"
#include "metrikos/os/python.hpp"

namespace metrikos::cli {

ParquetOutput::ParquetOutput(std::string shown_as, std::string score)
    : shown_as_(std::move(shown_as)), score_(std::move(score)) {
  run_exporter({});
}

void ParquetOutput::put_list(const std::string& column, const io::StringList& list) const {
  const auto put = [&](const std::string& file, const std::vector<std::string>& strings) {
    std::string joined;
    for (const std::string& text : strings) (joined += text) += '\xFF';  // a byte that UTF-8 never holds
    if (!strings.empty()) os::replace_file(folder_ / file, joined);
  };
  put(column + ".text", list.text);
  put(column + (list.ids_are_text ? "_id.text" : "_id.bare"), list.ids);
}

void ParquetOutput::write(const std::string& path) const {
  run_exporter({"--score=" + score_, "--", folder(), path});
}

void ParquetOutput::run_exporter(std::vector<std::string> words) const {
  words.insert(words.begin(), {"--purpose=export", "--shown-as=" + shown_as_});
  os::run_python("metrikos.importers", words, "writing " + shown_as_);
}

}  // namespace metrikos::cli
