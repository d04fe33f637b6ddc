#include "io/transfers.hpp"

#include "io/page_cache.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/formats/hdf5.hpp"
#include "metrikos/io/formats/hdf5/library.hpp"

namespace metrikos::suites::of_io {
namespace {

using io::Handle;

constexpr const char* dataset_name = "field";

Handle creation_list(const Part& part) {
  Handle list(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_fill_time(list, H5D_FILL_TIME_NEVER);  // or parallel HDF5 would write the dataset twice
  if (part.layout == Layout::contiguous || part.size == 0) return list;
  const auto chunk = static_cast<hsize_t>(lesser(part.chunk, part.size));
  H5Pset_chunk(list, 1, &chunk);
  if (part.layout == Layout::compressed) {
    constexpr unsigned fastest_level = 1;
    H5Pset_shuffle(list);
    io::check(H5Pset_deflate(list, fastest_level), "this HDF5 cannot compress with gzip");
  }
  return list;
}

/// Each step ends with the ranks agreeing that it worked, so that none waits in HDF5 for one that has failed.
class Transfer {
 public:
  Transfer(const Part& part, Access access, const char* doing)
      : part_(part),
        failure_(std::string("cannot ") + doing + " " + part.file),
        uses_mpi_(access != Access::alone && world().handle() != MPI_COMM_NULL) {
    io::prepare_hdf5();
    opening_ = Handle(H5Pcreate(H5P_FILE_ACCESS));
    moving_ = Handle(H5Pcreate(H5P_DATASET_XFER));
    in_memory_ = io::dataspace({part.own.size()});
    in_file_ = io::selection(io::dataspace({part.size}), {{part.own.begin}, {part.own.size()}});
    if (!uses_mpi_) return;
    H5Pset_fapl_mpio(opening_, world().handle(), MPI_INFO_NULL);
    H5Pset_dxpl_mpio(moving_, access == Access::collective ? H5FD_MPIO_COLLECTIVE : H5FD_MPIO_INDEPENDENT);
  }

  /// Closing a shared file is collective and writes to it, so after a failure it is left open.
  ~Transfer() {
    if (!uses_mpi_) return;
    dataset_.release();
    file_.release();
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  double write(const double* values) {
    step([&] {
      file_ = Handle(H5Fcreate(part_.file.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, opening_), failure_);
      dataset_ = Handle(H5Dcreate2(file_, dataset_name, H5T_NATIVE_DOUBLE, in_file_, H5P_DEFAULT,
                                   creation_list(part_), H5P_DEFAULT),
                        failure_);
    });
    step([&] {
      io::check(H5Dwrite(dataset_, H5T_NATIVE_DOUBLE, in_memory_, in_file_, moving_, values), failure_);
    });
    together([&] {
      close();
      sync_file(part_.file);
    });
    return waiting_;
  }

  double read(double* values) {
    step([&] {
      file_ = Handle(H5Fopen(part_.file.c_str(), H5F_ACC_RDONLY, opening_), failure_);
      dataset_ = Handle(H5Dopen2(file_, dataset_name, H5P_DEFAULT), failure_);
    });
    step([&] {
      io::check(H5Dread(dataset_, H5T_NATIVE_DOUBLE, in_memory_, in_file_, moving_, values), failure_);
    });
    together([&] { close(); });
    return waiting_;
  }

 private:
  void together(const std::function<void()>& work) {
    Stopwatch idle;
    world().together([&] {
      work();
      idle = Stopwatch();
    });
    waiting_ += idle.seconds();
  }

  /// Ranks that have files of their own wait for each other only at the end.
  void step(const std::function<void()>& work) {
    if (uses_mpi_) return together(work);
    try {
      if (!error_) work();
    } catch (const InputError&) {
      error_ = std::current_exception();
    }
  }

  void close() {
    if (error_) std::rethrow_exception(error_);
    const herr_t of_dataset = H5Dclose(dataset_.release());
    io::check(lesser(of_dataset, H5Fclose(file_.release())), failure_);
  }

  const Part& part_;
  std::string failure_;
  bool uses_mpi_;
  double waiting_ = 0;
  std::exception_ptr error_;
  Handle opening_, moving_, in_memory_, in_file_, file_, dataset_;
};

}  // namespace

double write_part(const Part& part, Access access, const double* values) {
  return Transfer(part, access, "write").write(values);
}

double read_part(const Part& part, Access access, double* values) {
  return Transfer(part, access, "read").read(values);
}

}  // namespace metrikos::suites::of_io
