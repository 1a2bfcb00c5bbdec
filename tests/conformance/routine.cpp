// The table of routines: what each takes, and how the C ABI is called for each form of result.
#include <algorithm>

#include "conformance/families.hpp"

namespace ballast::test {
namespace {

#define ENTRY(function, ...) [](Call& c) { return function(kDefaultStream, __VA_ARGS__); }
#define FIRST c.arrays[0]
#define SECOND c.arrays[1]
#define THIRD c.arrays[2]
#define MADE c.made.receive()
#define ALPHA c.alpha.real(), c.alpha.imag()
#define BETA c.beta.real(), c.beta.imag()
#define ROWS (c.implied_rows ? -1 : c.m)

ballast_status rotate(Call& c) {
  const ballast_value cosine = real_value(c.alpha.real());
  const ballast_value sine = c.beta.imag() != 0 ? complex_value(BETA) : real_value(c.beta.real());
  return ballast_rot(kDefaultStream, FIRST, SECOND, &cosine, &sine);
}

ballast_status rotate_modified(Call& c) {
  Device device;
  check(ballast_array_device(FIRST, device.receive()));
  return ballast_rotm(kDefaultStream, FIRST, SECOND, upload_numbers(device, c.dtype, modified_rotation(c)));
}

constexpr uint32_t kScaled = kAlpha | kBeta;
constexpr uint32_t kTriangle = kUplo | kOp | kUnitDiagonal;
constexpr uint32_t kWidening = k16Bit | kFloat32Output;

using enum Packing;
using enum Structure;

// clang-format off
const Routine kRoutines[] = {
    {"swap", kSwap, k16Bit, full, general,
     {ENTRY(ballast_swap, FIRST, SECOND)}},
    {"scal", kScale, k16Bit | kAlpha, full, general,
     {ENTRY(ballast_scal, FIRST, ALPHA)}},
    {"copy", kCopy, k16Bit, full, general,
     {ENTRY(ballast_copy, FIRST, SECOND), ENTRY(ballast_copy_new, FIRST, MADE)}},
    {"axpy", kAxpy, k16Bit | kAlpha, full, general,
     {ENTRY(ballast_axpy, FIRST, SECOND, ALPHA)}},
    {"rot", kRotation, k16Bit | kAlpha | kRealAlpha | kBeta, full, general,
     {rotate}},
    {"rotm", kModifiedRotation, k16Bit | kRealOnly, full, general,
     {rotate_modified}},
    {"had", kHadamard, k16Bit | kScaled | kTwoInputs, full, general,
     {ENTRY(ballast_had, FIRST, SECOND, THIRD, ALPHA, BETA), ENTRY(ballast_had_new, FIRST, SECOND, ALPHA, BETA, MADE)}},
    {"omatcopy", kScaledCopy, k16Bit | kAlpha | kOp, full, general,
     {ENTRY(ballast_omatcopy, FIRST, SECOND, ALPHA, c.op), ENTRY(ballast_omatcopy_new, FIRST, ALPHA, c.op, MADE)}},
    {"dot", kDot, kWidening, full, general,
     {ENTRY(ballast_dot, FIRST, SECOND, THIRD),
      ENTRY(ballast_dot_new, FIRST, SECOND, MADE),
      ENTRY(ballast_dot_host, FIRST, SECOND, &c.host)}},
    {"dotc", kDot, kWidening | kConjugates, full, general,
     {ENTRY(ballast_dotc, FIRST, SECOND, THIRD),
      ENTRY(ballast_dotc_new, FIRST, SECOND, MADE),
      ENTRY(ballast_dotc_host, FIRST, SECOND, &c.host)}},
    {"nrm2", kNorm, kWidening, full, general,
     {ENTRY(ballast_nrm2, FIRST, SECOND),
      ENTRY(ballast_nrm2_new, FIRST, MADE),
      ENTRY(ballast_nrm2_host, FIRST, &c.host.real)}},
    {"asum", kAbsoluteSum, kWidening, full, general,
     {ENTRY(ballast_asum, FIRST, SECOND),
      ENTRY(ballast_asum_new, FIRST, MADE),
      ENTRY(ballast_asum_host, FIRST, &c.host.real)}},
    {"iamax", kLargest, k16Bit | kCompares, full, general,
     {ENTRY(ballast_iamax, FIRST, SECOND),
      ENTRY(ballast_iamax_new, FIRST, MADE),
      ENTRY(ballast_iamax_host, FIRST, &c.host.integer)}},
    {"iamin", kSmallest, k16Bit | kCompares, full, general,
     {ENTRY(ballast_iamin, FIRST, SECOND),
      ENTRY(ballast_iamin_new, FIRST, MADE),
      ENTRY(ballast_iamin_host, FIRST, &c.host.integer)}},
    {"gemv", kMatrixVector, k16Bit | kScaled | kOp, full, general,
     {ENTRY(ballast_gemv, FIRST, SECOND, THIRD, ALPHA, BETA, c.op),
      ENTRY(ballast_gemv_new, FIRST, SECOND, ALPHA, BETA, c.op, MADE)}},
    {"gbmv", kMatrixVector, kScaled | kOp | kImpliedRows, band, general,
     {ENTRY(ballast_gbmv, FIRST, SECOND, THIRD, c.kl, c.ku, ROWS, ALPHA, BETA, c.op),
      ENTRY(ballast_gbmv_new, FIRST, SECOND, c.kl, c.ku, ROWS, ALPHA, BETA, c.op, MADE)}},
    {"symv", kMatrixVector, kScaled | kUplo, full, symmetric,
     {ENTRY(ballast_symv, FIRST, SECOND, THIRD, c.uplo, ALPHA, BETA),
      ENTRY(ballast_symv_new, FIRST, SECOND, c.uplo, ALPHA, BETA, MADE)}},
    {"hemv", kMatrixVector, kScaled | kUplo, full, hermitian,
     {ENTRY(ballast_hemv, FIRST, SECOND, THIRD, c.uplo, ALPHA, BETA),
      ENTRY(ballast_hemv_new, FIRST, SECOND, c.uplo, ALPHA, BETA, MADE)}},
    {"sbmv", kMatrixVector, kScaled | kUplo, band, symmetric,
     {ENTRY(ballast_sbmv, FIRST, SECOND, THIRD, c.uplo, ALPHA, BETA),
      ENTRY(ballast_sbmv_new, FIRST, SECOND, c.uplo, ALPHA, BETA, MADE)}},
    {"hbmv", kMatrixVector, kScaled | kUplo, band, hermitian,
     {ENTRY(ballast_hbmv, FIRST, SECOND, THIRD, c.uplo, ALPHA, BETA),
      ENTRY(ballast_hbmv_new, FIRST, SECOND, c.uplo, ALPHA, BETA, MADE)}},
    {"spmv", kMatrixVector, kScaled | kUplo, packed, symmetric,
     {ENTRY(ballast_spmv, FIRST, SECOND, THIRD, c.uplo, ALPHA, BETA, c.order),
      ENTRY(ballast_spmv_new, FIRST, SECOND, c.uplo, ALPHA, BETA, c.order, MADE)}},
    {"hpmv", kMatrixVector, kScaled | kUplo, packed, hermitian,
     {ENTRY(ballast_hpmv, FIRST, SECOND, THIRD, c.uplo, ALPHA, BETA, c.order),
      ENTRY(ballast_hpmv_new, FIRST, SECOND, c.uplo, ALPHA, BETA, c.order, MADE)}},
    {"trmv", kTriangularVector, kTriangle, full, triangular,
     {ENTRY(ballast_trmv, FIRST, SECOND, c.uplo, c.op, c.unit_diagonal)}},
    {"tbmv", kTriangularVector, kTriangle, band, triangular,
     {ENTRY(ballast_tbmv, FIRST, SECOND, c.uplo, c.op, c.unit_diagonal)}},
    {"tpmv", kTriangularVector, kTriangle, packed, triangular,
     {ENTRY(ballast_tpmv, FIRST, SECOND, c.uplo, c.op, c.unit_diagonal, c.order)}},
    {"trsv", kTriangularVector, kTriangle | kSolves, full, triangular,
     {ENTRY(ballast_trsv, FIRST, SECOND, c.uplo, c.op, c.unit_diagonal)}},
    {"tbsv", kTriangularVector, kTriangle | kSolves, band, triangular,
     {ENTRY(ballast_tbsv, FIRST, SECOND, c.uplo, c.op, c.unit_diagonal)}},
    {"tpsv", kTriangularVector, kTriangle | kSolves, packed, triangular,
     {ENTRY(ballast_tpsv, FIRST, SECOND, c.uplo, c.op, c.unit_diagonal, c.order)}},
    {"ger", kRankUpdate, kAlpha | kTwoInputs, full, general,
     {ENTRY(ballast_ger, FIRST, SECOND, THIRD, ALPHA), ENTRY(ballast_ger_new, FIRST, SECOND, ALPHA, MADE)}},
    {"gerc", kRankUpdate, kAlpha | kTwoInputs | kConjugates, full, general,
     {ENTRY(ballast_gerc, FIRST, SECOND, THIRD, ALPHA), ENTRY(ballast_gerc_new, FIRST, SECOND, ALPHA, MADE)}},
    {"syr", kRankUpdate, kAlpha | kUplo, full, symmetric,
     {ENTRY(ballast_syr, FIRST, SECOND, c.uplo, ALPHA)}},
    {"syr2", kRankUpdate, kAlpha | kUplo | kTwoInputs, full, symmetric,
     {ENTRY(ballast_syr2, FIRST, SECOND, THIRD, c.uplo, ALPHA)}},
    {"her", kRankUpdate, kAlpha | kUplo | kConjugates | kRealAlpha, full, hermitian,
     {ENTRY(ballast_her, FIRST, SECOND, c.uplo, c.alpha.real())}},
    {"her2", kRankUpdate, kAlpha | kUplo | kConjugates | kTwoInputs, full, hermitian,
     {ENTRY(ballast_her2, FIRST, SECOND, THIRD, c.uplo, ALPHA)}},
    {"spr", kRankUpdate, kAlpha | kUplo, packed, symmetric,
     {ENTRY(ballast_spr, FIRST, SECOND, c.uplo, ALPHA, c.order)}},
    {"spr2", kRankUpdate, kAlpha | kUplo | kTwoInputs, packed, symmetric,
     {ENTRY(ballast_spr2, FIRST, SECOND, THIRD, c.uplo, ALPHA, c.order)}},
    {"hpr", kRankUpdate, kAlpha | kUplo | kConjugates | kRealAlpha, packed, hermitian,
     {ENTRY(ballast_hpr, FIRST, SECOND, c.uplo, c.alpha.real(), c.order)}},
    {"hpr2", kRankUpdate, kAlpha | kUplo | kConjugates | kTwoInputs, packed, hermitian,
     {ENTRY(ballast_hpr2, FIRST, SECOND, THIRD, c.uplo, ALPHA, c.order)}},
    {"gemm", kProduct, kWidening | kScaled | kOp | kOpB, full, general,
     {ENTRY(ballast_gemm, FIRST, SECOND, THIRD, ALPHA, BETA, c.op, c.op_b, BALLAST_PRECISION_FULL),
      ENTRY(ballast_gemm_new, FIRST, SECOND, ALPHA, BETA, c.op, c.op_b, BALLAST_PRECISION_FULL, MADE)}},
    {"matmul", kProduct, k16Bit, full, general,
     {ENTRY(ballast_matmul, FIRST, SECOND, THIRD), ENTRY(ballast_matmul_new, FIRST, SECOND, MADE)}},
    {"symm", kSymmetricProduct, kScaled | kUplo | kSide, full, symmetric,
     {ENTRY(ballast_symm, FIRST, SECOND, THIRD, c.uplo, c.side, ALPHA, BETA),
      ENTRY(ballast_symm_new, FIRST, SECOND, c.uplo, c.side, ALPHA, BETA, MADE)}},
    {"hemm", kSymmetricProduct, kScaled | kUplo | kSide, full, hermitian,
     {ENTRY(ballast_hemm, FIRST, SECOND, THIRD, c.uplo, c.side, ALPHA, BETA),
      ENTRY(ballast_hemm_new, FIRST, SECOND, c.uplo, c.side, ALPHA, BETA, MADE)}},
    {"syrk", kRankK, kScaled | kUplo | kOp, full, symmetric,
     {ENTRY(ballast_syrk, FIRST, SECOND, c.uplo, c.op, ALPHA, BETA),
      ENTRY(ballast_syrk_new, FIRST, c.uplo, c.op, ALPHA, BETA, MADE)}},
    {"herk", kRankK, kScaled | kUplo | kOp | kConjugates | kRealAlpha | kRealBeta, full, hermitian,
     {ENTRY(ballast_herk, FIRST, SECOND, c.uplo, c.op, c.alpha.real(), c.beta.real()),
      ENTRY(ballast_herk_new, FIRST, c.uplo, c.op, c.alpha.real(), c.beta.real(), MADE)}},
    {"syr2k", kRankK, kScaled | kUplo | kOp | kTwoInputs, full, symmetric,
     {ENTRY(ballast_syr2k, FIRST, SECOND, THIRD, c.uplo, c.op, ALPHA, BETA),
      ENTRY(ballast_syr2k_new, FIRST, SECOND, c.uplo, c.op, ALPHA, BETA, MADE)}},
    {"her2k", kRankK, kScaled | kUplo | kOp | kTwoInputs | kConjugates | kRealBeta, full, hermitian,
     {ENTRY(ballast_her2k, FIRST, SECOND, THIRD, c.uplo, c.op, ALPHA, c.beta.real()),
      ENTRY(ballast_her2k_new, FIRST, SECOND, c.uplo, c.op, ALPHA, c.beta.real(), MADE)}},
    {"trmm", kTriangularMatrix, kTriangle | kAlpha | kSide, full, triangular,
     {ENTRY(ballast_trmm, FIRST, SECOND, c.uplo, c.side, c.op, c.unit_diagonal, ALPHA)}},
    {"trsm", kTriangularMatrix, kTriangle | kAlpha | kSide | kSolves, full, triangular,
     {ENTRY(ballast_trsm, FIRST, SECOND, c.uplo, c.side, c.op, c.unit_diagonal, ALPHA)}},
    {"to_packed", kPack, k16Bit | kUplo, packed, triangular,
     {ENTRY(ballast_to_packed, FIRST, SECOND, c.uplo, c.order),
      ENTRY(ballast_to_packed_new, FIRST, c.uplo, c.order, MADE)}},
    {"from_packed", kUnpack, k16Bit | kUplo | kStructure, packed, triangular,
     {ENTRY(ballast_from_packed, FIRST, SECOND, c.uplo, c.structure, c.order),
      ENTRY(ballast_from_packed_new, FIRST, c.uplo, c.structure, c.order, MADE)}},
    {"to_band", kPack, k16Bit, band, general,
     {ENTRY(ballast_to_band, FIRST, SECOND, c.kl, c.ku), ENTRY(ballast_to_band_new, FIRST, c.kl, c.ku, MADE)}},
    {"from_band", kUnpack, k16Bit | kImpliedRows, band, general,
     {ENTRY(ballast_from_band, FIRST, SECOND, c.kl, c.ku, ROWS),
      ENTRY(ballast_from_band_new, FIRST, c.kl, c.ku, ROWS, MADE)}},
};
// clang-format on

}  // namespace

std::vector<ballast_dtype> Routine::dtypes() const {
  std::vector<ballast_dtype> dtypes{BALLAST_FLOAT32, BALLAST_FLOAT64};
  if (!takes(kRealOnly)) dtypes.insert(dtypes.end(), {BALLAST_COMPLEX64, BALLAST_COMPLEX128});
  if (takes(k16Bit)) dtypes.insert(dtypes.end(), {BALLAST_FLOAT16, BALLAST_BFLOAT16});
  return dtypes;
}

std::span<const Routine> routines() { return kRoutines; }

const Routine& routine_named(std::string_view name) {
  const auto* found = std::ranges::find(kRoutines, name, &Routine::name);
  if (found == std::end(kRoutines)) throw std::invalid_argument("no routine is named " + std::string(name));
  return *found;
}

}  // namespace ballast::test
