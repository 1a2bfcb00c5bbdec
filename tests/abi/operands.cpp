#include "abi/operands.hpp"

namespace ballast::test {

OperandType operand_type(const Function& function, const Argument& argument, int64_t n, ballast_dtype dtype) {
  const std::string_view routine = function.routine;
  const auto is = [&](std::string_view kind) { return argument.definition.starts_with(kind); };
  if (is("index_result") || (is("result") && routine.starts_with("arg"))) return {BALLAST_INT64, {}};
  if (is("result") && (routine == "any" || routine == "all")) return {BALLAST_BOOL, {}};
  if (is("result") && routine != "cumsum") return {dtype, {}};
  if (is("rotation")) return {dtype, {5}};
  if (routine == "rotmg" || function.name == "array_item") return {dtype, {}};
  if (function.name == "array_complex_part") return {BALLAST_COMPLEX64, {n}};
  if (is("matrix") || is("square") || is("array") || routine == "matmul") return {dtype, {n, n}};
  if (is("band")) return {dtype, {3, n}};
  if (is("half_band")) return {dtype, {2, n}};
  if (is("packed")) return {dtype, {n * (n + 1) / 2}};
  return {dtype, {n}};
}

Release release_of(std::string_view kind) {
  if (kind == "device") return ballast_device_release;
  if (kind == "stream") return ballast_stream_release;
  if (kind == "event") return ballast_event_release;
  return kind == "array" ? ballast_array_release : nullptr;
}

int64_t live_handles() {
  int64_t count = 0;
  check(ballast_live_handles(&count));
  return count;
}

}  // namespace ballast::test
