#include "kernels/expr/parameters.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace ballast::kernels {

void Parameters::add_field(std::string_view name, Form form, int count) {
  fields_.at(field_count_++) = {name.data(), static_cast<uint8_t>(name.size()), form, count};
}

void Parameters::add_memory(std::string_view name, void* memory, int number) {
  add_field(name, Form::memory, number);
  arguments_[memory_count_++] = memory;
}

void Parameters::add(std::string_view name, int64_t value) {
  add_field(name, Form::number, 1);
  numbers_.at(number_count_++) = value;
}

std::span<int64_t> Parameters::add_array(std::string_view name, size_t count) {
  if (number_count_ + count > kMaxNumbers) fail(Status::internal, "a kernel has too many arguments");
  if (count > 0) add_field(name, Form::array, static_cast<int>(count));
  number_count_ += count;
  return {numbers_.data() + number_count_ - count, count};
}

void Parameters::add_bits(std::string_view name, std::span<const uint64_t> values) {
  std::ranges::copy(values, add_array(name, values.size()).begin());
}

std::string Parameters::declarations() const {
  std::string members;
  std::string values;
  size_t memory = 0;
  size_t number = 0;
  for (const Field& field : std::span(fields_.data(), field_count_)) {
    const std::string_view name(field.name, field.name_length);
    if (field.form == Form::memory) {
      members += concat("  GLOBAL u8* ", name, field.count < 0 ? "" : concat(field.count), ";\n");
      values += concat('m', memory++, ", ");
      continue;
    }
    members += concat("  i64 ", name, field.form == Form::array ? concat('[', field.count, ']') : "", ";\n");
    for (int i = 0; i < field.count; ++i, ++number) {
      values += needs_table() ? concat("table[", number, "], ") : concat('n', number, ", ");
    }
  }

  std::string list;
  for (size_t i = 0; i < memory_count_; ++i) list += concat(i > 0 ? ", " : "", "GLOBAL u8* m", i);
  if (needs_table()) {
    list += ", GLOBAL const i64* table";
  } else {
    for (size_t i = 0; i < number_count_; ++i) list += concat(", i64 n", i);
  }
  return concat("typedef struct {\n", members, "} Args;\n#define PARAMETERS ", list, "\n#define ARGUMENTS {", values,
                "}\n");
}

std::span<const Argument> Parameters::arguments(Queue& queue, Scratch& table) {
  if (!needs_table()) {
    std::copy_n(numbers_.begin(), number_count_, arguments_.begin() + memory_count_);
    return {arguments_.data(), memory_count_ + number_count_};
  }
  const auto bytes = static_cast<int64_t>(number_count_ * sizeof(int64_t));
  table = queue.workspace().scratch(bytes);
  queue.upload(numbers_.data(), bytes, table.get(), 0);
  arguments_[memory_count_] = table.get();
  return {arguments_.data(), memory_count_ + 1};
}

}  // namespace ballast::kernels
