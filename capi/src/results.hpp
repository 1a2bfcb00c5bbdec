#pragma once

#include <bit>
#include <span>
#include <string_view>
#include <vector>

#include "ballast/ballast.h"
#include "base/scalar.hpp"
#include "handles.hpp"

// One class for each type of result in the routine table. It checks the caller's pointers before any work is done, and
// set() writes through them.
namespace ballast::api {

template <class Type>
class Result {
 public:
  explicit Result(Type* result, std::string_view name = "result") : result_(result) {
    if (result == nullptr) fail(Status::invalid_argument, name, " is null, but must point to where the result goes");
  }
  void set(const Type& value) const { *result_ = value; }

 private:
  Type* result_;
};

using ArrayInfoResult = Result<ballast_array_info>;

struct Int64Result : Result<int64_t> {
  using Result::Result;
  using Result::set;
  void set(const Scalar& value) const { set(value.integer); }
};

struct BoolResult : Result<int32_t> {
  using Result::Result;
  void set(const Scalar& value) const { Result::set(static_cast<int32_t>(value.integer)); }
};

struct RealResult : Result<double> {
  using Result::Result;
  void set(const Scalar& value) const { Result::set(value.real); }
};

struct PointerResult : Result<uint64_t> {
  using Result::Result;
  void set(void* pointer) const { Result::set(std::bit_cast<uint64_t>(pointer)); }
};

struct ValueResult : Result<ballast_value> {
  using Result::Result;
  void set(const Scalar& value) const;
};

// An array over the caller's memory, whose callback is armed only when nothing more can fail.
struct BorrowedArray {
  Array array;
  ballast_callback release;
  void* context;
};

struct HandleResult : Result<uint64_t> {
  using Result::Result;
  void set(Object object) const { Result::set(make_handle(std::move(object))); }
  void set(const BorrowedArray& borrowed) const;
};

using DeviceResult = HandleResult;
using StreamResult = HandleResult;
using EventResult = HandleResult;
using ArrayResult = HandleResult;

// A result of varying length.
template <class Entry>
class ListResult {
 public:
  ListResult(Entry* entries, int64_t capacity, int64_t* count)
      : entries_(entries), capacity_(capacity), count_(count, "result_count") {
    if (capacity < 0) fail(Status::invalid_argument, "result_capacity is ", capacity, ", but may not be negative");
    if (capacity > 0) Result<Entry>{entries};
  }

 protected:
  void check_room(int64_t count) const {
    if (count > capacity_)
      fail(Status::invalid_argument, "result_capacity is ", capacity_, ", but there are ", count, " results");
  }

  Entry* entries_;
  int64_t capacity_;
  Result<int64_t> count_;
};

struct TextResult : ListResult<char> {
  using ListResult::ListResult;
  void set(std::string_view text) const;
};

struct ArraysResult : ListResult<ballast_array> {
  using ListResult::ListResult;
  void set(std::vector<Array> arrays) const;
};

struct ValuesResult : ListResult<ballast_value> {
  using ListResult::ListResult;
  void set(std::span<const Scalar> values) const;
};

}  // namespace ballast::api
