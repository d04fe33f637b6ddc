# The sources that touch every element are optimised fully, and the others less, to be built sooner.
set(hot array.cpp keys.cpp labels.cpp marked.cpp missing.cpp rearranged.cpp row_set.cpp sparse.cpp text.cpp totals.cpp
        where.cpp formats/npy.cpp formats/hdf5/array.cpp
        formats/hdf5/netcdf.cpp formats/text/cells.cpp formats/text/plain.cpp formats/text/records.cpp
        formats/text/rows.cpp formats/text/table.cpp)
file(GLOB parts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" formats/*/*.cpp)
list(REMOVE_ITEM parts ${hot})
set(libraries metrikos_points_loops metrikos_strings_loops metrikos::hdf5 metrikos::lzf metrikos::utf8proc
              metrikos::zlib)
add_library(metrikos_io_cold OBJECT
  binary_file.cpp columns.cpp digests.cpp frame_space.cpp frames.cpp imports.cpp inputs.cpp pieces.cpp point_options.cpp spec.cpp
  strings.cpp tiles.cpp timesteps.cpp units.cpp formats/hdf5.cpp formats/imported.cpp formats/input_format.cpp
  formats/lammps.cpp formats/text.cpp formats/xyz.cpp ${parts})
metrikos_target(metrikos_io_cold COLD UNITY metrikos_world ${libraries})
metrikos_library(io SOURCES ${hot} $<TARGET_OBJECTS:metrikos_io_cold> WITH UNITY ${libraries})
if(TARGET metrikos::cfitsio)
  target_sources(metrikos_io PRIVATE formats/fits.cpp)
  target_link_libraries(metrikos_io PRIVATE metrikos::cfitsio)
  set_source_files_properties(formats/fits.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # for its many macros
else()
  target_sources(metrikos_io PRIVATE formats/no_fits.cpp)
endif()
target_link_libraries(metrikos_io PUBLIC metrikos_checkpoint metrikos_os metrikos_world)

metrikos_library(io_json SOURCES formats/json.cpp formats/toml.cpp WITH COLD UNITY metrikos::json metrikos::toml)
metrikos_library(io_points SOURCES point_files.cpp stored_rr.cpp WITH KOKKOS metrikos_io metrikos_points metrikos::hdf5)
