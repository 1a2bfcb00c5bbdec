#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/dims.hpp"
#include "base/dtype.hpp"
#include "runtime/storage.hpp"

namespace ballast {

// An immutable view of storage. Every element of an Array lies inside its storage: the constructor proves it.
class Array {
 public:
  // The offset and the strides count elements of `dtype`.
  Array(std::shared_ptr<Storage> storage, DType dtype, const Dims& shape, const Dims& strides, int64_t offset);

  // Uninitialised and row-major.
  static Array allocate(Device& device, DType dtype, const Dims& shape);

  [[nodiscard]] Storage* storage() const { return storage_.get(); }
  [[nodiscard]] Device& device() const { return storage_->device(); }
  [[nodiscard]] void* memory() const { return storage_->memory(); }
  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] const Dims& shape() const { return shape_; }
  [[nodiscard]] const Dims& strides() const { return strides_; }
  [[nodiscard]] int64_t offset() const { return offset_; }
  [[nodiscard]] int rank() const { return shape_.rank(); }
  [[nodiscard]] int64_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  // The bytes that it spans, or 0 and 0 if empty: addresses where the device has pointers, else offsets in memory().
  [[nodiscard]] int64_t first_byte() const { return first_byte_; }
  [[nodiscard]] int64_t end_byte() const { return end_byte_; }
  // Row-major with no gaps.
  [[nodiscard]] bool is_contiguous() const { return contiguous_; }
  // Whether two of its elements may be one in memory, as in a broadcast.
  [[nodiscard]] bool may_overlap_itself() const { return may_overlap_itself_; }

  // Another view of the same storage.
  [[nodiscard]] Array view(const Dims& shape, const Dims& strides, int64_t offset) const {
    return {storage_, dtype_, shape, strides, offset};
  }
  [[nodiscard]] Array view_as(DType dtype, const Dims& shape, const Dims& strides, int64_t offset) const {
    return {storage_, dtype, shape, strides, offset};
  }
  // One that must not outlive this array. It does not keep the storage alive, which saves two atomic operations.
  [[nodiscard]] Array passing_view(const Dims& shape, const Dims& strides, int64_t offset) const {
    return {{std::shared_ptr<Storage>(), storage()}, dtype_, shape, strides, offset};
  }

 private:
  std::shared_ptr<Storage> storage_;
  Dims shape_;
  Dims strides_;
  int64_t offset_;
  int64_t size_;
  int64_t first_byte_ = 0;
  int64_t end_byte_ = 0;
  DType dtype_;
  bool contiguous_;
  bool may_overlap_itself_;
};

// The number of elements, after checking the rank and the extents.
int64_t checked_size(const Dims& shape);
Dims row_major_strides(const Dims& shape);

// "float32(3, 4)", with the strides where it is not contiguous.
void append(std::string& text, const Array& array);

}  // namespace ballast
