#pragma once

#include <cublas_v2.h>
#include <cuda.h>

#include <complex>
#include <cstdint>
#include <optional>
#include <vector>

// Every cuBLAS routine of the stand-in, as one naive sum of products in double precision.
namespace standin {

using Number = std::complex<double>;

int64_t size_of(cudaDataType type);
Number load(const void* element, cudaDataType type);

// A column-major matrix in device memory, and how a routine reads it.
struct Operand {
  const void* address;
  cudaDataType type;
  int64_t rows;  // as it enters the product
  int64_t cols;
  int64_t leading_dimension;
  cublasOperation_t operation = CUBLAS_OP_N;
  std::optional<cublasFillMode_t> triangle{};  // the only one that is stored
  bool hermitian = false;

  [[nodiscard]] int64_t stored_rows() const { return operation == CUBLAS_OP_N ? rows : cols; }
  [[nodiscard]] int64_t stored_cols() const { return operation == CUBLAS_OP_N ? cols : rows; }
};

struct Term {
  Number alpha;
  Operand a;
  Operand b;
};

// c = the sum of alpha * a * b over the terms, plus beta * c.
struct Product {
  std::vector<Term> terms;
  Number beta;
  Operand c;
  bool rounds_to_tf32 = false;
};

void compute(const Product& product, CUcontext context);

}  // namespace standin
