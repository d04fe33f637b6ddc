// The simulated ranks cannot use HDF5, which is linked with another MPI. So stage.cpp reads the user's input
// beforehand, and leaves its elements in plain files of which each rank reads its share.
#pragma once

#include <fstream>
#include <string>
#include <vector>

#include "metrikos/core/error.hpp"
#include "metrikos/core/portable.hpp"

namespace metrikos::simulate {

template <class T>
void write_staged(const std::string& path, const T* elements, Index count) {
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(elements), count * static_cast<Index>(sizeof(T)));
  if (!file.flush()) throw InputError("cannot write " + path + "; TMPDIR chooses another folder");
}

template <class T>
void read_staged(const std::string& path, Range range, T* elements) {
  constexpr auto bytes = static_cast<Index>(sizeof(T));
  std::ifstream file(path, std::ios::binary);
  if (!file.seekg(range.begin * bytes).read(reinterpret_cast<char*>(elements), range.size() * bytes))
    throw InputError("cannot read " + path);
}

/// Their letters, and in a second file where each one starts.
template <class String>
void write_staged_strings(const std::string& path, const std::vector<String>& list) {
  String letters;
  std::vector<Index> starts = {0};
  for (const String& text : list) starts.push_back(static_cast<Index>(letters.append(text).size()));
  write_staged(path, letters.data(), starts.back());
  write_staged(path + ".starts", starts.data(), static_cast<Index>(starts.size()));
}

template <class String>
std::vector<String> read_staged_strings(const std::string& path, Range range) {
  std::vector<Index> starts(range.size() + 1);
  read_staged(path + ".starts", {range.begin, range.end + 1}, starts.data());
  String letters(starts.back() - starts[0], ' ');
  read_staged(path, {starts[0], starts.back()}, letters.data());
  std::vector<String> list(range.size());
  for (Index k = 0; k < range.size(); ++k)
    list[k] = letters.substr(starts[k] - starts[0], starts[k + 1] - starts[k]);
  return list;
}

}  // namespace metrikos::simulate
