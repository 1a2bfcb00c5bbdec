#include "backends/cpu/blas/openblas.hpp"

namespace ballast::cpu {
namespace {

constexpr std::string_view kRemedy =
    "Install the system's OpenBLAS (libopenblas0 on Debian), or copy the lib folder of the scipy-openblas32 wheel to "
    "ballast_libs, beside libballast.so.";

}  // namespace

// Each is opened locally, and the private copy's names are prefixed, so another BLAS in the process is left alone.
Library OpenBlas::open() {
  const std::string folder = platform::own_folder();
  // A NuGet package can have no subfolder, so there the private copy lies directly beside the library.
  const std::string own_copy = folder + "/ballast_libs/libscipy_openblas.so";
  const std::string flat_copy = folder + "/libscipy_openblas.so";
  return {"OpenBLAS", {own_copy, flat_copy, "libopenblas.so.0", "libscipy_openblas.so"}, kRemedy};
}

OpenBlas::OpenBlas() {
  const std::string config = openblas_get_config();
  const auto refuse = [&](std::string_view fault) {
    fail(Status::unavailable, library_.path(), " is ", config, ", which ", fault, ". ", kRemedy);
  };
  // Builds with either width of integer export the same names.
  if ((config.find("USE64BITINT") != std::string::npos) != (sizeof(blasint) == 8)) {
    refuse("takes integers of another width than Ballast was built for");
  }
  if (config.starts_with("OpenBLAS 0.3.30")) refuse("has a race in GEMM that gives wrong results");
}

}  // namespace ballast::cpu
