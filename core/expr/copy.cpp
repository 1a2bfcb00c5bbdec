#include "expr/copy.hpp"

#include "base/trace.hpp"
#include "expr/expr.hpp"
#include "expr/scalars.hpp"

namespace ballast::expr {
namespace {

std::string_view cast_text(DType dtype) {
  static constexpr auto kTexts = [] {
    std::array<std::array<char, 24>, kDTypes.size()> texts{};
    for (size_t i = 0; i < kDTypes.size(); ++i) {
      char* end = texts[i].data();
      for (const std::string_view part : {std::string_view("x => "), kDTypes[i].name, std::string_view("(x)")}) {
        end = std::copy(part.begin(), part.end(), end);
      }
    }
    return texts;
  }();
  return kTexts[static_cast<size_t>(dtype) - 1].data();
}

}  // namespace

void assign(Stream* stream, const Value& source, const Array& target) {
  const bool complex =
      source.array != nullptr ? is_complex(source.array->dtype()) : source.scalar.kind == Kind::complex;
  if (complex && !is_complex(target.dtype()) && target.dtype() != DType::boolean) {
    fail(Status::dtype_mismatch, "source is complex, and ", target.dtype(),
         " would drop its imaginary part; take its real part or its magnitude first");
  }
  if (source.array == nullptr && !fits(source.scalar, target.dtype())) {
    fail(Status::invalid_argument, "source is ", describe(source.scalar), ", which does not fit in ", target.dtype());
  }
  const Array* output = &target;
  map(stream, cast_text(target.dtype()), {&source, 1}, {}, {&output, 1});
}

Array copy(Stream* stream, const Array& source, DType dtype) {
  Array target = Array::allocate(source.device(), dtype, source.shape());
  assign(stream, source, target);
  return target;
}

Array stage(Stream& stream, const Array& source, std::string_view argument) {
  note_staging(stream, argument);
  return copy(&stream, source, source.dtype());
}

void note_staging(Stream& stream, std::string_view argument) {
  stream.device().count_staging_copy();
  trace::note("staged=", argument);
}

}  // namespace ballast::expr
