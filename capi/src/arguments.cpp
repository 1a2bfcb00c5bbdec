#include "arguments.hpp"

namespace ballast::api {
namespace {

static_assert(BALLAST_MAX_RANK == kMaxRank && BALLAST_MAX_OUTPUTS == kMaxOutputs);

template <class Entry>
std::span<Entry> checked_list(std::string_view name, Entry* entries, int64_t count, int64_t limit,
                              std::string_view suffix = "_count") {
  if (count < 0) fail(Status::invalid_argument, name, suffix, " is ", count, ", but may not be negative");
  if (count > limit) fail(Status::unsupported, name, suffix, " is ", count, ", but the limit is ", limit);
  if (entries == nullptr && count > 0) fail(Status::invalid_argument, name, " is null, but must point to the data");
  return {entries, static_cast<size_t>(count)};
}

std::optional<DType> optional_dtype(std::string_view name, ballast_dtype dtype) {
  if (dtype == BALLAST_AUTO_DTYPE) return std::nullopt;
  return EnumArgument<DType>(name, dtype, {BALLAST_FLOAT16, BALLAST_BOOL, "a ballast_dtype or BALLAST_AUTO_DTYPE"})
      .get();
}

std::string_view checked_text(std::string_view name, const char* text) {
  if (text == nullptr) fail(Status::invalid_argument, name, " is null, but must be a text");
  return text;
}

Scalar host_scalar(std::string_view name, const ballast_value& value) {
  switch (value.kind) {
    case BALLAST_VALUE_BOOL: return {Kind::boolean, value.integer != 0 ? 1 : 0};
    case BALLAST_VALUE_SIGNED: return Scalar::of_integer(value.integer);
    case BALLAST_VALUE_UNSIGNED: return {Kind::unsigned_integer, value.integer};
    case BALLAST_VALUE_REAL: return Scalar::of_real(value.real);
    case BALLAST_VALUE_COMPLEX: return Scalar::of_complex(value.real, value.imag);
    default: fail(Status::invalid_argument, name, " has the kind ", value.kind, ", but needs a ballast_value_kind");
  }
}

}  // namespace

OptionalDtypeArgument::OptionalDtypeArgument(std::string_view name, ballast_dtype dtype)
    : PlainArgument(optional_dtype(name, dtype)) {}

TextArgument::TextArgument(std::string_view name, const char* text) : PlainArgument(checked_text(name, text)) {}

DimsArgument::DimsArgument(std::string_view name, const int64_t* values, int64_t count)
    : PlainArgument(Dims(checked_list(name, values, count, kMaxRank))) {}

AxesArgument::AxesArgument(std::string_view name, const int64_t* values, int64_t count)
    : PlainArgument(count == BALLAST_ALL_AXES ? expr::Axes() : checked_list(name, values, count, kMaxRank)) {}

HostInputArgument::HostInputArgument(std::string_view name, const void* memory, int64_t bytes)
    : PlainArgument(checked_list(name, static_cast<const std::byte*>(memory), bytes, INT64_MAX, "_bytes")) {}

HostOutputArgument::HostOutputArgument(std::string_view name, void* memory, int64_t bytes)
    : PlainArgument(checked_list(name, static_cast<std::byte*>(memory), bytes, INT64_MAX, "_bytes")) {}

ValuesArgument::ValuesArgument(std::string_view name, const ballast_value* values, int64_t count) {
  for (const ballast_value& value : checked_list(name, values, count, kMaxScalars)) {
    if (value.kind == BALLAST_VALUE_ARRAY) {
      const Array& array =
          pins_.emplace_back(name, static_cast<uint64_t>(value.integer), HandleKind::array).as<Array>();
      trace::note(name, '[', &value - values, "]=", array);
      values_.push_back(array);
    } else {
      values_.push_back(host_scalar(name, value));
    }
  }
}

ArraysArgument::ArraysArgument(std::string_view name, const ballast_array* handles, int64_t count) {
  if (count == 0) fail(Status::invalid_argument, name, "_count is 0, but there must be an output");
  for (const ballast_array& handle : checked_list(name, handles, count, kMaxOutputs)) {
    const Array& array = pins_.emplace_back(name, handle, HandleKind::array).as<Array>();
    trace::note(name, '[', &handle - handles, "]=", array);
    arrays_.push_back(&array);
  }
}

FoldArgument::FoldArgument(std::string_view /*name*/, const char* map, const char* combine, const char* finish,
                           const ballast_value* identity, int64_t identity_count, const ballast_value* captures,
                           int64_t captures_count, ballast_dtype dtype)
    : identity_("fold_identity", identity, identity_count),
      captures_("fold_captures", captures, captures_count),
      fold_{checked_text("fold_map", map),
            checked_text("fold_combine", combine),
            checked_text("fold_finish", finish),
            identity_.get(),
            captures_.get(),
            optional_dtype("fold_dtype", dtype)} {}

}  // namespace ballast::api
