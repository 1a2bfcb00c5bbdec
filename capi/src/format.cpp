// An array's values as text, laid out as NumPy does.
#include <charconv>
#include <cmath>

#include "array/element.hpp"
#include "functions.hpp"

namespace ballast::api {
namespace {

constexpr int64_t kShownInFull = 1000;  // elements
constexpr int64_t kEdge = 3;            // at each end of a shortened axis
constexpr size_t kLineWidth = 100;

// The shortest digits that give the number back.
std::string real_text(double value, DType dtype) {
  std::array<char, 32> digits{};
  char* const last = digits.data() + digits.size();
  if (std::isnan(value)) return "nan";
  if (dtype == DType::float64) return concat(value);
  const auto single = static_cast<float>(value);
  const int enough = dtype == DType::float16 ? 5 : 4;
  return {digits.data(),
          (is_16_bit(dtype) ? std::to_chars(digits.data(), last, single, std::chars_format::general, enough)
                            : std::to_chars(digits.data(), last, single))
              .ptr};
}

std::string element_text(const Scalar& value, DType dtype) {
  switch (value.kind) {
    case Kind::boolean: return value.integer != 0 ? "true" : "false";
    case Kind::unsigned_integer: return concat(static_cast<uint64_t>(value.integer));
    case Kind::signed_integer: return concat(value.integer);
    case Kind::real: return real_text(value.real, dtype);
    case Kind::complex: break;
  }
  return concat(real_text(value.real, real_part(dtype)), value.imag < 0 ? '-' : '+',
                real_text(std::abs(value.imag), real_part(dtype)), 'j');
}

class Formatter {
 public:
  explicit Formatter(const Array& array) : shape_(array.shape()), shorten_(array.size() > kShownInFull) {
    collect(array, 0);
  }

  std::string text() && {
    write(0);
    return std::move(text_);
  }

 private:
  [[nodiscard]] bool is_cut(int axis) const { return shorten_ && shape_[axis] > 2 * kEdge; }
  [[nodiscard]] int64_t shown(int axis) const { return is_cut(axis) ? 2 * kEdge : shape_[axis]; }

  // Only what is shown leaves the device.
  void collect(const Array& part, int axis) {
    if (shorten_ && part.rank() > 1) {
      for (int64_t i = 0; i < shown(axis); ++i)
        collect(select(part, 0, is_cut(axis) && i >= kEdge ? i - 2 * kEdge : i), axis + 1);
    } else if (part.rank() == 1 && is_cut(axis)) {
      read_cells(slice(part, 0, 0, kEdge, 1));
      read_cells(slice(part, 0, -kEdge, INT64_MAX, 1));
    } else {
      read_cells(part);
    }
  }

  void read_cells(const Array& part) {
    const int64_t width = size_of(part.dtype());
    std::vector<std::byte> bytes(part.size() * width);
    expr::read(nullptr, part, bytes);
    for (int64_t i = 0; i < part.size(); ++i) {
      cells_.push_back(element_text(decode(part.dtype(), &bytes[i * width]), part.dtype()));
      cell_width_ = std::max(cell_width_, cells_.back().size());
    }
  }

  void write(int axis) {
    if (axis == shape_.rank()) {
      const std::string& cell = cells_[written_++];
      text_.append(cell_width_ - cell.size(), ' ').append(cell);
      return;
    }
    text_ += '[';
    for (int64_t i = 0; i < shown(axis); ++i) {
      if (i > 0) separate(axis);
      if (is_cut(axis) && i == kEdge) {
        text_ += "...";
        separate(axis);
      }
      write(axis + 1);
    }
    text_ += ']';
  }

  void separate(int axis) {
    const size_t column = text_.size() - (text_.rfind('\n') + 1);
    const int breaks = std::max(shape_.rank() - 1 - axis, column + cell_width_ > kLineWidth ? 1 : 0);
    text_.append(",").append(breaks, '\n').append(breaks > 0 ? axis + 1 : 1, ' ');
  }

  Dims shape_;
  bool shorten_;
  std::vector<std::string> cells_;
  size_t cell_width_ = 0;
  size_t written_ = 0;
  std::string text_;
};

}  // namespace

std::string array_format(const Array& array) { return array.empty() ? "[]" : Formatter(array).text(); }

}  // namespace ballast::api
