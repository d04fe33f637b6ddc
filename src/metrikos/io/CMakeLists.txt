metrikos_library(io
  SOURCES array.cpp hdf5.cpp hdf5_dataset.cpp hdf5_read.cpp hdf5_write.cpp inputs.cpp layout.cpp output.cpp
          point_options.cpp records.cpp spec.cpp strings.cpp table.cpp text.cpp
  WITH metrikos_points_cpu metrikos_strings_cpu HDF5::HDF5 metrikos::csv metrikos::lzf metrikos::utf8proc)
target_link_libraries(metrikos_io PUBLIC metrikos_world)
metrikos_library(io_points SOURCES read_points.cpp WITH KOKKOS metrikos_io metrikos_points)
