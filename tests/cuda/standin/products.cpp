#include "products.hpp"

#include <bit>

#include "base/half.hpp"
#include "machine.hpp"

namespace standin {
namespace {

bool is_complex(cudaDataType type) { return type == CUDA_C_32F || type == CUDA_C_64F; }

void store(void* element, cudaDataType type, Number value) {
  const auto narrow = static_cast<std::complex<float>>(value);
  if (type == CUDA_R_16F) *static_cast<uint16_t*>(element) = ballast::to_float16(narrow.real());
  if (type == CUDA_R_16BF) *static_cast<uint16_t*>(element) = ballast::to_bfloat16(narrow.real());
  if (type == CUDA_R_32F) *static_cast<float*>(element) = narrow.real();
  if (type == CUDA_R_64F) *static_cast<double*>(element) = value.real();
  if (type == CUDA_C_32F) *static_cast<std::complex<float>*>(element) = narrow;
  if (type == CUDA_C_64F) *static_cast<Number*>(element) = value;
}

double to_tf32(double value) {
  return std::bit_cast<float>(std::bit_cast<uint32_t>(static_cast<float>(value)) & 0xffffe000U);
}

// An operand's storage, once it is known to lie within one allocation.
class Storage {
 public:
  Storage(const Operand& operand, CUcontext context) : operand_(operand), bytes_(size_of(operand.type)) {
    const auto address = reinterpret_cast<CUdeviceptr>(operand.address);
    require(address % bytes_ == 0, "an operand of cuBLAS is misaligned");
    const int64_t extent = (operand.stored_cols() - 1) * operand.leading_dimension + operand.stored_rows();
    start_ = device_range(address, extent * bytes_, context, "an operand of cuBLAS");
  }

  [[nodiscard]] bool holds(int64_t i, int64_t j) const {
    return !operand_.triangle || (*operand_.triangle == CUBLAS_FILL_MODE_LOWER ? i >= j : i <= j);
  }
  [[nodiscard]] void* at(int64_t i, int64_t j) const { return start_ + (i + j * operand_.leading_dimension) * bytes_; }

  // Element (i, j) as it enters the product.
  [[nodiscard]] Number element(int64_t i, int64_t j) const {
    const bool mirrored = operand_.operation != CUBLAS_OP_N || !holds(i, j);
    const Number value = load(mirrored ? at(j, i) : at(i, j), operand_.type);
    if (operand_.hermitian && i == j) return value.real();
    return mirrored && (operand_.hermitian || operand_.operation == CUBLAS_OP_C) ? std::conj(value) : value;
  }

 private:
  const Operand& operand_;
  int64_t bytes_;
  std::byte* start_;
};

// The parts of a dense column-major matrix, apart, so that the inner loop of a product is quick.
struct Planes {
  explicit Planes(int64_t count) : real(count), imag(count) {}

  std::vector<double> real;
  std::vector<double> imag;
};

Planes gather(const Operand& operand, bool rounds_to_tf32, CUcontext context) {
  const Storage storage(operand, context);
  Planes planes(operand.rows * operand.cols);
  for (int64_t j = 0; j < operand.cols; ++j) {
    for (int64_t i = 0; i < operand.rows; ++i) {
      const Number value = storage.element(i, j);
      planes.real[i + j * operand.rows] = rounds_to_tf32 ? to_tf32(value.real()) : value.real();
      planes.imag[i + j * operand.rows] = rounds_to_tf32 ? to_tf32(value.imag()) : value.imag();
    }
  }
  return planes;
}

Planes multiply(const Term& term, bool rounds_to_tf32, CUcontext context) {
  const Planes a = gather(term.a, rounds_to_tf32, context);
  const Planes b = gather(term.b, rounds_to_tf32, context);
  const int64_t m = term.a.rows;
  const int64_t k = term.a.cols;
  const auto add = [&](std::vector<double>& sum, double sign, const std::vector<double>& x,
                       const std::vector<double>& y) {
    for (int64_t j = 0; j < term.b.cols; ++j) {
      for (int64_t l = 0; l < k; ++l) {
        const double factor = sign * y[l + j * k];
        for (int64_t i = 0; i < m; ++i) sum[i + j * m] += x[i + l * m] * factor;
      }
    }
  };
  Planes c(m * term.b.cols);
  add(c.real, 1, a.real, b.real);
  if (!is_complex(term.a.type)) return c;
  add(c.real, -1, a.imag, b.imag);
  add(c.imag, 1, a.real, b.imag);
  add(c.imag, 1, a.imag, b.real);
  return c;
}

// Real data stays out of complex arithmetic, where Inf times an imaginary part of 0 would give NaN.
Number times(Number x, Number y, bool complex) {
  if (!complex) return x.real() * y.real();
  return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
}

}  // namespace

int64_t size_of(cudaDataType type) {
  if (type == CUDA_R_16F || type == CUDA_R_16BF) return 2;
  return type == CUDA_R_32F ? 4 : type == CUDA_C_64F ? 16 : 8;
}

Number load(const void* element, cudaDataType type) {
  switch (type) {
    case CUDA_R_16F: return ballast::from_float16(*static_cast<const uint16_t*>(element));
    case CUDA_R_16BF: return ballast::from_bfloat16(*static_cast<const uint16_t*>(element));
    case CUDA_R_32F: return *static_cast<const float*>(element);
    case CUDA_R_64F: return *static_cast<const double*>(element);
    case CUDA_C_32F: return *static_cast<const std::complex<float>*>(element);
    case CUDA_C_64F: return *static_cast<const Number*>(element);
    default: violation("a type of cuBLAS that is not modelled");
  }
}

void compute(const Product& product, CUcontext context) {
  const Operand& c = product.c;
  const bool complex = is_complex(c.type);
  const Storage output(c, context);
  std::vector<Number> sums(c.rows * c.cols);
  for (const Term& term : product.terms) {
    const Planes planes = multiply(term, product.rounds_to_tf32, context);
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += times(term.alpha, {planes.real[i], planes.imag[i]}, complex);
  }
  for (int64_t j = 0; j < c.cols; ++j) {
    for (int64_t i = 0; i < c.rows; ++i) {
      if (!output.holds(i, j)) continue;
      Number value = sums[j * c.rows + i];
      if (product.beta != 0.0) value += times(product.beta, output.element(i, j), complex);
      store(c.operation == CUBLAS_OP_N ? output.at(i, j) : output.at(j, i), c.type,
            c.hermitian && i == j ? value.real() : value);
    }
  }
}

}  // namespace standin
