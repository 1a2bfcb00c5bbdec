#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

namespace ballast {

inline constexpr int kMaxRank = 8;

// A shape or strides, held inline. There is room for one axis more than an array may have, for a plan's own use.
class Dims {
 public:
  Dims() = default;
  Dims(std::initializer_list<int64_t> values) : Dims(std::span(values.begin(), values.size())) {}
  explicit Dims(std::span<const int64_t> values) { assign(values); }
  static Dims filled(int rank, int64_t value) {
    Dims dims;
    while (dims.rank_ < rank) dims.push_back(value);
    return dims;
  }

  [[nodiscard]] int rank() const { return rank_; }
  int64_t& operator[](int axis) { return values_[axis]; }
  int64_t operator[](int axis) const { return values_[axis]; }
  int64_t& back() { return values_[rank_ - 1]; }
  [[nodiscard]] int64_t back() const { return values_[rank_ - 1]; }
  int64_t* begin() { return values_.data(); }
  int64_t* end() { return values_.data() + rank_; }
  [[nodiscard]] const int64_t* begin() const { return values_.data(); }
  [[nodiscard]] const int64_t* end() const { return values_.data() + rank_; }

  void assign(std::span<const int64_t> values) {
    rank_ = 0;
    for (const int64_t value : values) push_back(value);
  }
  void push_back(int64_t value) { values_[rank_++] = value; }
  void pop_back() { --rank_; }
  void insert(int axis, int64_t value) {
    push_back(value);
    std::rotate(begin() + axis, end() - 1, end());
  }
  void erase(int axis) {
    std::copy(begin() + axis + 1, end(), begin() + axis);
    --rank_;
  }
  [[nodiscard]] Dims first(int count) const {
    Dims head = *this;
    head.rank_ = count;
    return head;
  }

  // An array's shape was proved not to overflow when the array was made.
  [[nodiscard]] int64_t product() const {
    int64_t total = 1;
    for (const int64_t value : *this) total *= value;
    return total;
  }

  friend bool operator==(const Dims& a, const Dims& b) {
    if (a.rank_ != b.rank_) return false;
    for (int axis = 0; axis < a.rank_; ++axis) {
      if (a[axis] != b[axis]) return false;
    }
    return true;
  }

 private:
  std::array<int64_t, kMaxRank + 1> values_{};
  int rank_ = 0;
};

inline void append(std::string& text, const Dims& dims) {
  text += '(';
  for (int axis = 0; axis < dims.rank(); ++axis) text += (axis > 0 ? ", " : "") + std::to_string(dims[axis]);
  text += dims.rank() == 1 ? ",)" : ")";
}

}  // namespace ballast
