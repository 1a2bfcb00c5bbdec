#pragma once

#include <string>
#include <string_view>

#include "backend/program.hpp"

// A Program as kernel source. sources/expr_operands.cl and expr_items.cl declare the types that it names.
namespace ballast::kernels {

// The type that holds a computed value, and its size. A bool is a u32 that is 0 or 1.
std::string_view value_type(DType type);
int value_bytes(DType type);

// One part of an element in memory. Where `packs`, runs of narrow elements are kept in whole words.
std::string_view stored_type(DType dtype);
std::string_view run_form(DType dtype, bool packs);

// `map`, and for a program with an accumulator `combine` and `finish`.
std::string emit_functions(const Program& program, bool packs);

bool needs_float64(const Program& program);

}  // namespace ballast::kernels
