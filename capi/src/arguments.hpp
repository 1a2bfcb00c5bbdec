#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "ballast/ballast.h"
#include "base/inline_vector.hpp"
#include "base/trace.hpp"
#include "expr/expr.hpp"
#include "handles.hpp"

// One class for each type of the routine table. It checks its C arguments, keeps what they name alive, and gives core's
// form of them through get().
namespace ballast::api {

// A number that needs no check.
template <class Number>
class PlainArgument {
 public:
  template <class Given>
  PlainArgument(std::string_view /*name*/, Given value) : value_(static_cast<Number>(value)) {}
  [[nodiscard]] Number get() const { return value_; }

 protected:
  explicit PlainArgument(Number value) : value_(value) {}

 private:
  Number value_;
};

using Int64Argument = PlainArgument<int64_t>;
using RealArgument = PlainArgument<double>;
using BoolArgument = PlainArgument<bool>;
using HandleArgument = PlainArgument<uint64_t>;

struct CoefficientArgument : PlainArgument<Coefficient> {
  CoefficientArgument(std::string_view /*name*/, double real, double imag) : PlainArgument({real, imag}) {}
};

struct PointerArgument : PlainArgument<void*> {
  PointerArgument(std::string_view /*name*/, uint64_t bits) : PlainArgument(std::bit_cast<void*>(bits)) {}
};

struct Callback {
  ballast_callback function;
  void* context;
};

struct CallbackArgument : PlainArgument<Callback> {
  CallbackArgument(std::string_view /*name*/, ballast_callback function, void* context)
      : PlainArgument({function, context}) {}
};

struct EnumRange {
  int32_t first;
  int32_t last;
  std::string_view expected;
};

template <class Enum>
struct EnumArgument : PlainArgument<Enum> {
  EnumArgument(std::string_view name, int32_t value, const EnumRange& range) : PlainArgument<Enum>(name, value) {
    if (value < range.first || value > range.last) {
      fail(Status::invalid_argument, name, " is ", value, ", but must be ", range.expected);
    }
  }
};

struct OptionalDtypeArgument : PlainArgument<std::optional<DType>> {
  OptionalDtypeArgument(std::string_view name, ballast_dtype dtype);
};

struct TextArgument : PlainArgument<std::string_view> {
  TextArgument(std::string_view name, const char* text);
};

struct DimsArgument : PlainArgument<Dims> {
  DimsArgument(std::string_view name, const int64_t* values, int64_t count);
};

struct AxesArgument : PlainArgument<expr::Axes> {
  AxesArgument(std::string_view name, const int64_t* values, int64_t count);
};

struct HostInputArgument : PlainArgument<std::span<const std::byte>> {
  HostInputArgument(std::string_view name, const void* memory, int64_t bytes);
};

struct HostOutputArgument : PlainArgument<std::span<std::byte>> {
  HostOutputArgument(std::string_view name, void* memory, int64_t bytes);
};

template <class Type, HandleKind Kind>
class PinnedArgument {
 public:
  [[gnu::always_inline]] PinnedArgument(std::string_view name, uint64_t handle) : pin_(name, handle, Kind) {
    if constexpr (Kind == HandleKind::array) trace::note(name, '=', get());
  }
  [[nodiscard]] const Type& get() const { return pin_.as<Type>(); }

 private:
  Pin pin_;
};

using DeviceArgument = PinnedArgument<DeviceRef, HandleKind::device>;
using StreamArgument = PinnedArgument<StreamRef, HandleKind::stream>;
using EventArgument = PinnedArgument<Event, HandleKind::event>;
using ArrayArgument = PinnedArgument<Array, HandleKind::array>;
using OutputArgument = ArrayArgument;

class AnyStreamArgument {
 public:
  AnyStreamArgument(std::string_view name, ballast_stream handle)
      : pin_(handle == BALLAST_DEFAULT_STREAM ? Pin() : Pin(name, handle, HandleKind::stream)) {}
  [[nodiscard]] Stream* get() const { return pin_ ? pin_.as<StreamRef>().get() : nullptr; }

 private:
  Pin pin_;
};

class ValuesArgument {
 public:
  ValuesArgument(std::string_view name, const ballast_value* values, int64_t count);
  [[nodiscard]] expr::Values get() const { return values_; }

 private:
  InlineVector<Pin, kMaxScalars> pins_;
  InlineVector<Value, kMaxScalars> values_;
};

class ValueArgument {
 public:
  ValueArgument(std::string_view name, const ballast_value* value) : list_(name, value, 1) {}
  [[nodiscard]] const Value& get() const { return list_.get().front(); }

 private:
  ValuesArgument list_;
};

class ArraysArgument {
 public:
  ArraysArgument(std::string_view name, const ballast_array* handles, int64_t count);
  [[nodiscard]] expr::Outputs get() const { return arrays_; }

 private:
  InlineVector<Pin, kMaxOutputs> pins_;
  InlineVector<const Array*, kMaxOutputs> arrays_;
};

class FoldArgument {
 public:
  FoldArgument(std::string_view name, const char* map, const char* combine, const char* finish,
               const ballast_value* identity, int64_t identity_count, const ballast_value* captures,
               int64_t captures_count, ballast_dtype dtype);
  [[nodiscard]] const expr::Fold& get() const { return fold_; }

 private:
  ValuesArgument identity_;
  ValuesArgument captures_;
  expr::Fold fold_;
};

}  // namespace ballast::api
