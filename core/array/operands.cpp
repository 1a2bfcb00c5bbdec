#include "array/operands.hpp"

namespace ballast {

void refuse_device(const Stream& stream, const Array& array, std::string_view argument) {
  fail(Status::device_mismatch, argument, " is on ", array.device().name(),
       ", but the stream or an earlier operand is on ",
       array.device().name() == stream.device().name() ? "another " : "", stream.device().name());
}

void refuse_to_write(const Array& array, std::string_view argument) {
  if (array.storage()->read_only()) fail(Status::invalid_argument, argument, " is read-only, but must be written");
  fail(Status::overlap, argument, " is ", array,
       ", which may overlap itself, but an output's elements must be distinct");
}

}  // namespace ballast
