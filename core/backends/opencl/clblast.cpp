#include "backends/opencl/clblast.hpp"

#ifdef BALLAST_HAS_CLBLAST

#include <clblast.h>
#include <clblast_c.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <set>

#include "base/mutex.hpp"

// Only GEMM is taken, and only on a GPU, for which CLBlast has a tuned kernel. Its GEMV reads y when beta is 0, its
// TRSM is unstable and solves singular systems, its TRMM spreads NaN, and its SYMM and SYRK block the host and allocate
// whole squares; halving over GEMM does all those better. On a processor our GEMM is several times as fast.
namespace ballast::opencl::clblast {
namespace {

// CLBlast pads and copies its operands, and compiles for many seconds at first, which only a large product repays.
constexpr int64_t kLeastSide = 256;
constexpr double kLeastProducts = 0x1p30;
// Its kernels hold positions in an int, unchecked.
constexpr int64_t kReach = int64_t{1} << 31;

// The tuning can be read only through the C++ API. The name pins the layout of the standard types that it takes.
constexpr const char* kRetrieveParameters =
    "_ZN7clblast18RetrieveParametersEP13_cl_device_idRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEENS_"
    "9PrecisionERSt13unordered_mapIS7_mSt4hashIS7_ESt8equal_toIS7_ESaISt4pairIS8_mEEE";

struct Vendor {
  Library library{"CLBlast", {"libclblast.so.1"}, ""};
#define BALLAST_IMPORT(name) decltype(::name)* name = library.require<decltype(::name)>(#name)
  BALLAST_IMPORT(CLBlastSgemmWithTempBuffer);
  BALLAST_IMPORT(CLBlastDgemmWithTempBuffer);
  BALLAST_IMPORT(CLBlastCgemmWithTempBuffer);
  BALLAST_IMPORT(CLBlastZgemmWithTempBuffer);
  BALLAST_IMPORT(CLBlastSGemmTempBufferSize);
  BALLAST_IMPORT(CLBlastDGemmTempBufferSize);
  BALLAST_IMPORT(CLBlastCGemmTempBufferSize);
  BALLAST_IMPORT(CLBlastZGemmTempBufferSize);
  BALLAST_IMPORT(CLBlastClearCache);
#undef BALLAST_IMPORT
  decltype(::clblast::RetrieveParameters)* retrieve_parameters =
      library.require<decltype(::clblast::RetrieveParameters)>(kRetrieveParameters);
};

// CLBlast fills its tuning table without a lock, and old versions fail when two threads compile one kernel, so every
// call holds this mutex. Calls only queue work.
struct State {
  Mutex mutex;
  bool tried_opening = false;
  std::optional<Vendor> vendor;
  std::set<cl_context> contexts;  // that have programs in its cache
};

State& state() {
  static State& kept = *new State;
  return kept;
}

// Its cache is a static object, whose destructor would release programs after some drivers have shut down.
void clear_cache_at_exit() {
  if (!inherited()) state().vendor->CLBlastClearCache();
}

// Null where it is not installed. The caller holds the mutex.
const Vendor* open_vendor() {
  State& shared = state();
  if (!shared.tried_opening) {
    try {
      shared.vendor.emplace();
    } catch (const Error& error) {
      if (error.status() != Status::unavailable) throw;
    }
    shared.tried_opening = true;
  }
  return shared.vendor ? &*shared.vendor : nullptr;
}

// Before 1.6.3, the second of its two GEMM kernels is wrong on tiles that are not square. No call gives the version.
bool is_tuned_soundly(const Vendor& vendor, cl_device_id device, ::clblast::Precision precision) {
  std::unordered_map<std::string, size_t> tuning;
  if (vendor.retrieve_parameters(device, "Xgemm", precision, tuning) != ::clblast::StatusCode::kSuccess) return false;
  return tuning["GEMMK"] == 0 || tuning["MWG"] == tuning["NWG"];
}

bool is_within_reach(const Matrix& a, int64_t batch) {
  return std::max(a.item(0).position(a.rows - 1, a.cols - 1), a.item(batch - 1).position(a.rows - 1, a.cols - 1)) <
         kReach;
}

// It cannot conjugate without transposing.
bool can_read(const Matrix& a, int64_t batch) {
  return is_within_reach(a, batch) && !(a.conjugate && a.is_column_major());
}

CLBlastTranspose transposition(const Matrix& a) {
  if (a.is_column_major()) return CLBlastTransposeNo;
  return a.conjugate ? CLBlastTransposeConjugate : CLBlastTransposeYes;
}

template <class Number>
Number number_of(Coefficient value) {
  if constexpr (std::is_arithmetic_v<Number>) {
    return static_cast<Number>(value.real);
  } else {
    using Part = std::remove_extent_t<decltype(Number::s)>;
    return {{static_cast<Part>(value.real), static_cast<Part>(value.imag)}};
  }
}

// Null where the pool has no room, since our own kernel needs none.
Scratch try_scratch(OpenClQueue& queue, int64_t bytes) {
  try {
    return queue.workspace().scratch(bytes);
  } catch (const Error& error) {
    if (error.status() != Status::out_of_memory) throw;
    return nullptr;
  }
}

template <class Number, auto kGemm, auto kTempSize>
bool multiply_as(OpenClQueue& queue, const Gemm& op, ::clblast::Precision precision) {
  State& shared = state();
  std::unique_lock lock(shared.mutex);
  const Vendor* vendor = open_vendor();
  if (vendor == nullptr || !is_tuned_soundly(*vendor, queue.device(), precision)) return false;

  cl_command_queue handle = queue.handle();
  const auto [m, n, k] = std::array{op.c.rows, op.c.cols, op.a.cols};
  const auto [lda, ldb, ldc] = std::array{op.a.leading_dimension(), op.b.leading_dimension(), op.c.leading_dimension()};
  // An operand at an offset is always copied, so offsets of 1 ask for what any item of the batch may need.
  size_t temp_bytes = 0;
  check((vendor->*kTempSize)(CLBlastLayoutColMajor, transposition(op.a), transposition(op.b), m, n, k, 1, lda, 1, ldb,
                             1, ldc, &handle, &temp_bytes),
        "CLBlast's GemmTempBufferSize");
  if (temp_bytes / sizeof(Number) >= kReach) return false;
  lock.unlock();  // the pool may wait for other queues
  const Scratch temp = try_scratch(queue, std::max<int64_t>(static_cast<int64_t>(temp_bytes), 1));
  if (!temp) return false;

  lock.lock();
  shared.contexts.insert(queue.context());
  for (int64_t item = 0; item < op.batch; ++item) {
    cl_event event = nullptr;
    check((vendor->*kGemm)(CLBlastLayoutColMajor, transposition(op.a), transposition(op.b), m, n, k,
                           number_of<Number>(op.alpha), static_cast<cl_mem>(op.a.memory), op.a.item(item).offset, lda,
                           static_cast<cl_mem>(op.b.memory), op.b.item(item).offset, ldb, number_of<Number>(op.beta),
                           static_cast<cl_mem>(op.c.memory), op.c.item(item).offset, ldc, &handle, &event,
                           static_cast<cl_mem>(temp.get())),
          "CLBlast's Gemm");
    queue.track(event);
  }
  // Exit handlers run newest first, so this one precedes the destructor of the cache that the call has just made.
  [[maybe_unused]] static const int registered = std::atexit(clear_cache_at_exit);
  lock.unlock();
  // PoCL, tuned as a GPU, compiles CLBlast's kernels in its own threads, and aborts if the process exits meanwhile.
  if (!is_gpu(queue.device())) queue.mark()->wait();
  return true;
}

}  // namespace

bool multiply(OpenClQueue& queue, const Gemm& op) {
  const auto [m, n, k] = std::array{op.c.rows, op.c.cols, op.a.cols};
  const double products = static_cast<double>(m * n) * static_cast<double>(k);
  if (!queue.limits().is_gpu || std::min({m, n, k}) < kLeastSide || products < kLeastProducts) return false;
  if (!can_read(op.a, op.batch) || !can_read(op.b, op.batch) || !is_within_reach(op.c, op.batch)) return false;
  using enum ::clblast::Precision;
  switch (op.dtype) {
    case DType::float32:
      return multiply_as<float, &Vendor::CLBlastSgemmWithTempBuffer, &Vendor::CLBlastSGemmTempBufferSize>(queue, op,
                                                                                                          kSingle);
    case DType::float64:
      return multiply_as<double, &Vendor::CLBlastDgemmWithTempBuffer, &Vendor::CLBlastDGemmTempBufferSize>(queue, op,
                                                                                                           kDouble);
    case DType::complex64:
      return multiply_as<cl_float2, &Vendor::CLBlastCgemmWithTempBuffer, &Vendor::CLBlastCGemmTempBufferSize>(
          queue, op, kComplexSingle);
    case DType::complex128:
      return multiply_as<cl_double2, &Vendor::CLBlastZgemmWithTempBuffer, &Vendor::CLBlastZGemmTempBufferSize>(
          queue, op, kComplexDouble);
    default: return false;  // its half precision sums in half precision
  }
}

// The cache can only be emptied whole, so other contexts compile again.
void forget(cl_context context) noexcept {
  if (inherited()) return;
  State& shared = state();
  const std::lock_guard lock(shared.mutex);
  if (!shared.contexts.contains(context)) return;
  shared.vendor->CLBlastClearCache();
  shared.contexts.clear();
}

}  // namespace ballast::opencl::clblast

#else

bool ballast::opencl::clblast::multiply(OpenClQueue& /*queue*/, const Gemm& /*op*/) { return false; }
void ballast::opencl::clblast::forget(cl_context /*context*/) noexcept {}

#endif
