#include "array/operands.hpp"

namespace ballast {

void check_device(const Stream& stream, const Array& array, std::string_view argument) {
  if (&array.device() == &stream.device()) return;
  fail(Status::device_mismatch, argument, " is on ", array.device().name(),
       ", but the stream or an earlier operand is on ",
       array.device().name() == stream.device().name() ? "another " : "", stream.device().name());
}

void check_writable(const Array& array, std::string_view argument) {
  if (array.storage()->read_only()) fail(Status::invalid_argument, argument, " is read-only, but must be written");
  if (array.may_overlap_itself()) {
    fail(Status::overlap, argument, " is ", array,
         ", which may overlap itself, but an output's elements must be distinct");
  }
}

void check_shape(const Array& array, const Dims& expected, std::string_view argument) {
  if (array.shape() != expected) {
    fail(Status::shape_mismatch, argument, " has shape ", array.shape(), ", but must have shape ", expected);
  }
}

}  // namespace ballast
