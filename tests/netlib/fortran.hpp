#pragma once

#include <type_traits>

#include "support/arrays.hpp"

// Fortran's BLAS interface on the C ABI, for Netlib's testers alone. A failed call ends the tester with its message.
namespace ballast::test::fortran {

// Fortran passes everything by address.
using Integer = const int32_t&;
using Letter = const char&;

using Complex64 = std::complex<float>;
using Complex128 = std::complex<double>;

ballast_op op(Letter letter);
inline ballast_uplo uplo(Letter letter) { return letter == 'L' ? BALLAST_LOWER : BALLAST_UPPER; }
inline ballast_side side(Letter letter) { return letter == 'L' ? BALLAST_LEFT : BALLAST_RIGHT; }
inline int32_t unit(Letter letter) { return letter == 'U' ? 1 : 0; }

// The tester's memory, on the device and with the tester's strides. An output is copied back whole when it goes out of
// scope, gaps included, so that the tester sees any stray write.
class Operand {
 public:
  Operand(ballast_dtype dtype, const void* memory, bool output, const Shape& shape, const Shape& strides);
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;
  ~Operand();

  operator ballast_array() const { return view_; }

 private:
  void* output_;
  int64_t bytes_ = 0;
  Array span_;
  Array view_;
};

// An operand is an output unless it is const.
template <class T>
Operand strided(T* memory, const Shape& shape, const Shape& strides) {
  return {kDtypeOf<std::remove_const_t<T>>, memory, !std::is_const_v<T>, shape, strides};
}

template <class T>
Operand scalar(T* x) {
  return strided(x, {}, {});
}

template <class T>
Operand vector(T* x, int64_t n, int64_t increment = 1) {
  return strided(x, {n}, {increment});
}

// rows x cols once `letter` is applied.
template <class T>
Operand matrix(T* a, int64_t rows, int64_t cols, int64_t leading, char letter = 'N') {
  return strided(a, letter == 'N' ? Shape{rows, cols} : Shape{cols, rows}, {1, leading});
}

template <class T>
Operand packed(T* a, int64_t n) {
  return vector(a, n * (n + 1) / 2);
}

// Counts a call. At exit the counts go to standard output, as lines of "adapter: sgemm_ 17496".
void count_call(const char* routine);

// Counts a call, and runs it on the default stream.
template <class Function, class... Arguments>
void call(const char* routine, Function function, const Arguments&... arguments) {
  count_call(routine);
  check(function(kDefaultStream, arguments...));
}

}  // namespace ballast::test::fortran

#define FORTRAN extern "C" __attribute__((visibility("default")))

// A coefficient, as the C ABI takes it.
#define PARTS(value) std::real(value), std::imag(value)
