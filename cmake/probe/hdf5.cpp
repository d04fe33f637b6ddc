// Builds only if the C++ compiler can use a parallel HDF5 together with MPI.
#include <hdf5.h>

#if !H5_VERSION_GE(1, 10, 0)
#error "HDF5 is too old"
#elif !defined(H5_HAVE_PARALLEL)
#error "HDF5 is serial"
#endif

int main() { return H5Pset_fapl_mpio(H5Pcreate(H5P_FILE_ACCESS), MPI_COMM_WORLD, MPI_INFO_NULL); }
