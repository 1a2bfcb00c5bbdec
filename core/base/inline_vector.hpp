#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace ballast {

// A vector on the stack whose unused places cost nothing. The caller keeps within the capacity.
template <class T, size_t kCapacity>
class InlineVector {
 public:
  InlineVector() {}  // "= default" would be deleted where T has a constructor
  InlineVector(const InlineVector&) = default;
  InlineVector& operator=(const InlineVector&) = default;
  ~InlineVector() { std::destroy_n(items_, size_); }

  T& push_back(const T& item) { return *new (&items_[size_++]) T(item); }
  // Builds it in place: a wide copy of fields that were just written would stall the processor.
  template <class... Fields>
  T& emplace_back(const Fields&... fields) {
    T& item = *new (&items_[size_]) T{fields...};
    ++size_;
    return item;
  }

  [[nodiscard]] size_t size() const { return size_; }
  T& operator[](size_t position) { return items_[position]; }
  const T& operator[](size_t position) const { return items_[position]; }
  T* begin() { return items_; }
  T* end() { return items_ + size_; }
  [[nodiscard]] const T* begin() const { return items_; }
  [[nodiscard]] const T* end() const { return items_ + size_; }

 private:
  size_t size_ = 0;
  union {
    T items_[kCapacity];
  };
};

}  // namespace ballast
