// Open MPI is reached through its binary interface, so that neither building nor running the rest
// needs it. There, a handle is the address of an exported object.
#include "distributed/communicator.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "core/errors.hpp"

namespace graphkeel {
namespace {

class OpenMpi final : public Communicator {
 public:
  OpenMpi() : library_(dlopen("libmpi.so.40", RTLD_NOW | RTLD_GLOBAL)) {
    if (library_ == nullptr) {
      fail<Error>("--distributed needs Open MPI (on Debian: openmpi-bin), which did not load: {}",
                  dlerror());
    }
    int started = 0;
    call("MPI_Initialized", &started);
    if (started == 0) {
      constexpr int kOneThreadAtATime = 2;  // MPI_THREAD_SERIALIZED
      int provided = 0;
      call("MPI_Init_thread", kNull, kNull, kOneThreadAtATime, &provided);
      owned_ = true;
    }
    call("MPI_Comm_rank", world_, &rank_);
    call("MPI_Comm_size", world_, &size_);
  }

  ~OpenMpi() override {
    if (owned_ && !working_) reinterpret_cast<int (*)()>(dlsym(library_, "MPI_Finalize"))();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  void set_working(bool working) override { working_ = working; }

  void sum(View values) override {
    void* const in_place = reinterpret_cast<void*>(1);  // MPI_IN_PLACE
    in_pieces(values.data, values.size(), [&](void* piece, int count) {
      call("MPI_Allreduce", in_place, piece, count, float_, sum_, world_);
    });
  }

  void broadcast(void* data, Index bytes, int from) override {
    in_pieces(static_cast<char*>(data), bytes, [&](void* piece, int count) {
      call("MPI_Bcast", piece, count, byte_, from, world_);
    });
  }

  void pass_to_leader(void* data, Index bytes, int from) override {
    in_pieces(static_cast<char*>(data), bytes, [&](void* piece, int count) {
      if (rank_ == from) call("MPI_Send", piece, count, byte_, 0, 0, world_);
      if (is_root()) call("MPI_Recv", piece, count, byte_, from, 0, world_, kNull);
    });
  }

 private:
  static constexpr void* kNull = nullptr;

  /// Counts are ints, and MPI keeps a scratch copy of what it sums.
  template <class T, class Send>
  static void in_pieces(T* data, Index count, const Send& send) {
    constexpr Index kPiece = 1 << 20;
    for (Index first = 0; first < count; first += kPiece)
      send(data + first, static_cast<int>(std::min(kPiece, count - first)));
  }

  void* symbol(const char* name) const {
    void* found = library_ == nullptr ? nullptr : dlsym(library_, name);
    if (library_ != nullptr && found == nullptr) fail<Error>("libmpi.so.40 has no {}.", name);
    return found;
  }

  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    const int status = reinterpret_cast<int (*)(Arguments...)>(symbol(name))(arguments...);
    if (status != 0) fail<Error>("{} failed with status {}.", name, status);
  }

  void* library_;
  void* world_ = symbol("ompi_mpi_comm_world");
  void* float_ = symbol("ompi_mpi_float");
  void* byte_ = symbol("ompi_mpi_byte");
  void* sum_ = symbol("ompi_mpi_op_sum");
  int rank_ = 0;
  int size_ = 1;
  bool owned_ = false;  // a program that started MPI itself also ends it
  bool working_ = false;
};

}  // namespace

Communicator& single_process() {
  static Communicator alone;
  return alone;
}

Communicator& mpi_world() {
  static OpenMpi world;
  return world;
}

}  // namespace graphkeel
