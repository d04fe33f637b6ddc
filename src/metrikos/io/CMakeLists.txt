metrikos_library(io
  SOURCES array.cpp generate.cpp inputs.cpp output.cpp point_options.cpp process.cpp spec.cpp strings.cpp text.cpp
          formats/csv.cpp formats/display_table.cpp formats/input_format.cpp
          formats/hdf5.cpp formats/hdf5/dataset.cpp formats/hdf5/library.cpp formats/hdf5/writer.cpp
          formats/text.cpp formats/text/layout.cpp formats/text/records.cpp formats/text/table.cpp
          python.cpp
  WITH UNITY metrikos_points_cpu metrikos_strings_cpu metrikos::hdf5 metrikos::csv metrikos::lzf metrikos::utf8proc)
target_link_libraries(metrikos_io PUBLIC metrikos_world)
# A source with a definition of its own is compiled alone, so the rest does not depend on where Python is.
set_source_files_properties(python.cpp PROPERTIES COMPILE_DEFINITIONS "METRIKOS_BUILD_PYTHON=\"${Python_EXECUTABLE}\"")

metrikos_library(io_json SOURCES formats/json.cpp formats/toml.cpp WITH COLD UNITY metrikos::json metrikos::toml)
metrikos_library(io_points SOURCES read_points.cpp WITH KOKKOS metrikos_io metrikos_points)
