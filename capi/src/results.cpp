#include "results.hpp"

#include <algorithm>
#include <array>

namespace ballast::api {

void ValueResult::set(const Scalar& value) const {
  // In the order of Kind.
  static constexpr std::array<int64_t, 5> kKinds{BALLAST_VALUE_BOOL, BALLAST_VALUE_UNSIGNED, BALLAST_VALUE_SIGNED,
                                                 BALLAST_VALUE_REAL, BALLAST_VALUE_COMPLEX};
  Result::set({kKinds[static_cast<size_t>(value.kind)], value.integer, value.real, value.imag});
}

void HandleResult::set(const BorrowedArray& borrowed) const {
  set(borrowed.array);
  Loan& loan = borrowed.array.storage()->loan();
  loan.release = borrowed.release;
  loan.context = borrowed.context;
}

void TextResult::set(std::string_view text) const {
  if (capacity_ > 0) entries_[text.copy(entries_, capacity_ - 1)] = '\0';
  count_.set(std::ssize(text));
}

void ArraysResult::set(std::vector<Array> arrays) const {
  check_room(std::ssize(arrays));
  std::array<ballast_array, kMaxOutputs> handles{};
  size_t made = 0;
  try {
    for (; made < arrays.size(); ++made) handles[made] = make_handle(std::move(arrays[made]));
  } catch (...) {
    while (made > 0) release_handle(handles[--made], HandleKind::array, "result");
    throw;
  }
  std::copy_n(handles.begin(), made, entries_);
  count_.set(std::ssize(arrays));
}

void ValuesResult::set(std::span<const Scalar> values) const {
  check_room(std::ssize(values));
  for (size_t i = 0; i < values.size(); ++i) ValueResult(entries_ + i).set(values[i]);
  count_.set(std::ssize(values));
}

}  // namespace ballast::api
