metrikos_library(communicator SOURCES communicator.cpp transfers.cpp WITH UNITY metrikos_core)
target_link_libraries(metrikos_communicator PUBLIC metrikos::mpi)
target_compile_definitions(metrikos_communicator PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

# One driver for each family of metrics.
metrikos_library(distributed SOURCES distributions.cpp exchange_plan.cpp groups.cpp halos.cpp points.cpp regions.cpp
                                     signature_exchange.cpp stream.cpp stream_information.cpp stream_pairs.cpp
                                     borders.cpp delivery.cpp pair_estimator.cpp work_samples.cpp
                                     labels.cpp string_grid.cpp string_samples.cpp strings.cpp weight_buffer.cpp
                             WITH KOKKOS UNITY)
target_link_libraries(metrikos_distributed PUBLIC metrikos_communicator metrikos_kernels)
set_target_properties(metrikos_distributed PROPERTIES EXPORT_NAME distributed)

# Starting MPI and placing ranks, for the programs.
metrikos_library(world SOURCES placement.cpp world.cpp WITH COLD UNITY metrikos_core)
target_link_libraries(metrikos_world PUBLIC metrikos_communicator)

# Dealing many catalogues out to ranks, for `compute --each`.
metrikos_library(catalogues SOURCES catalogues.cpp jobs.cpp WITH KOKKOS COLD UNITY metrikos_distributed)
