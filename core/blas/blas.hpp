#pragma once

#include <cstdint>

#include "array/operands.hpp"
#include "backend/blas_ops.hpp"
#include "expr/expr.hpp"

// The routines of capi/spec, with its parameters in its order. A null stream is the operands' default stream. Where an
// output is a pointer, null makes a new array, and the output is returned either way. A reduction has
// a Target instead.
namespace ballast::blas {

enum class Op : uint8_t { none = 1, transpose, conjugate_transpose };
enum class Side : uint8_t { left = 1, right };
enum class Order : uint8_t { column_major = 1, row_major };

using In = const Array&;
using InOut = const Array&;
using Out = const Array*;
using expr::Made;
using expr::Target;

// Level 1.
void swap(Stream* stream, InOut x, InOut y);
void scal(Stream* stream, InOut x, Coefficient alpha);
Array copy(Stream* stream, In x, Out y);
void axpy(Stream* stream, In x, InOut y, Coefficient alpha);
Made dot(Stream* stream, In x, In y, Target out);
Made dotc(Stream* stream, In x, In y, Target out);
Made nrm2(Stream* stream, In x, Target out);
Made asum(Stream* stream, In x, Target out);
Made iamax(Stream* stream, In x, Target out);
Made iamin(Stream* stream, In x, Target out);
void rot(Stream* stream, InOut x, InOut y, const Value& c, const Value& s);
void rotg(Stream* stream, InOut a, InOut b, InOut c, InOut s);
void rotm(Stream* stream, InOut x, InOut y, In param);
void rotmg(Stream* stream, InOut d1, InOut d2, InOut x1, In y1, InOut param);

// Level 2.
Array gemv(Stream* stream, In a, In x, Out y, Coefficient alpha, Coefficient beta, Op op);
Array gbmv(Stream* stream, In a, In x, Out y, int64_t kl, int64_t ku, int64_t m, Coefficient alpha, Coefficient beta,
           Op op);
Array symv(Stream* stream, In a, In x, Out y, Uplo uplo, Coefficient alpha, Coefficient beta);
Array hemv(Stream* stream, In a, In x, Out y, Uplo uplo, Coefficient alpha, Coefficient beta);
Array sbmv(Stream* stream, In a, In x, Out y, Uplo uplo, Coefficient alpha, Coefficient beta);
Array hbmv(Stream* stream, In a, In x, Out y, Uplo uplo, Coefficient alpha, Coefficient beta);
Array spmv(Stream* stream, In a, In x, Out y, Uplo uplo, Coefficient alpha, Coefficient beta, Order order);
Array hpmv(Stream* stream, In a, In x, Out y, Uplo uplo, Coefficient alpha, Coefficient beta, Order order);
void trmv(Stream* stream, In a, InOut x, Uplo uplo, Op op, bool unit_diagonal);
void tbmv(Stream* stream, In a, InOut x, Uplo uplo, Op op, bool unit_diagonal);
void tpmv(Stream* stream, In a, InOut x, Uplo uplo, Op op, bool unit_diagonal, Order order);
void trsv(Stream* stream, In a, InOut x, Uplo uplo, Op op, bool unit_diagonal);
void tbsv(Stream* stream, In a, InOut x, Uplo uplo, Op op, bool unit_diagonal);
void tpsv(Stream* stream, In a, InOut x, Uplo uplo, Op op, bool unit_diagonal, Order order);
Array ger(Stream* stream, In x, In y, Out a, Coefficient alpha);
Array gerc(Stream* stream, In x, In y, Out a, Coefficient alpha);
void syr(Stream* stream, In x, InOut a, Uplo uplo, Coefficient alpha);
void her(Stream* stream, In x, InOut a, Uplo uplo, double alpha);
void spr(Stream* stream, In x, InOut a, Uplo uplo, Coefficient alpha, Order order);
void hpr(Stream* stream, In x, InOut a, Uplo uplo, double alpha, Order order);
void syr2(Stream* stream, In x, In y, InOut a, Uplo uplo, Coefficient alpha);
void her2(Stream* stream, In x, In y, InOut a, Uplo uplo, Coefficient alpha);
void spr2(Stream* stream, In x, In y, InOut a, Uplo uplo, Coefficient alpha, Order order);
void hpr2(Stream* stream, In x, In y, InOut a, Uplo uplo, Coefficient alpha, Order order);

// Level 3.
Array gemm(Stream* stream, In a, In b, Out c, Coefficient alpha, Coefficient beta, Op op_a, Op op_b,
           Precision precision);
Array symm(Stream* stream, In a, In b, Out c, Uplo uplo, Side side, Coefficient alpha, Coefficient beta);
Array hemm(Stream* stream, In a, In b, Out c, Uplo uplo, Side side, Coefficient alpha, Coefficient beta);
Array syrk(Stream* stream, In a, Out c, Uplo uplo, Op op, Coefficient alpha, Coefficient beta);
Array herk(Stream* stream, In a, Out c, Uplo uplo, Op op, double alpha, double beta);
Array syr2k(Stream* stream, In a, In b, Out c, Uplo uplo, Op op, Coefficient alpha, Coefficient beta);
Array her2k(Stream* stream, In a, In b, Out c, Uplo uplo, Op op, Coefficient alpha, double beta);
void trmm(Stream* stream, In a, InOut b, Uplo uplo, Side side, Op op, bool unit_diagonal, Coefficient alpha);
void trsm(Stream* stream, In a, InOut b, Uplo uplo, Side side, Op op, bool unit_diagonal, Coefficient alpha);

// Beyond BLAS.
Array matmul(Stream* stream, In a, In b, Out out);
Array omatcopy(Stream* stream, In a, Out b, Coefficient alpha, Op op);
Array had(Stream* stream, In x, In y, Out z, Coefficient alpha, Coefficient beta);
Array to_packed(Stream* stream, In a, Out out, Uplo uplo, Order order);
Array from_packed(Stream* stream, In a, Out out, Uplo uplo, Structure structure, Order order);
Array to_band(Stream* stream, In a, Out out, int64_t kl, int64_t ku);
Array from_band(Stream* stream, In a, Out out, int64_t kl, int64_t ku, int64_t m);
void set_range(Stream* stream, InOut out, const Value& start, const Value& step);
void set_identity(Stream* stream, InOut out, int64_t k);

}  // namespace ballast::blas
