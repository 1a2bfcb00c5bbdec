#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "kernels/launcher.hpp"

namespace ballast::kernels {

// A kernel's arguments by name, from which both its declarations and each launch's values are made. In the kernel they
// are the fields of `Args`: memory as GLOBAL u8*, and numbers as i64 or arrays of them. Nothing here allocates.
class Parameters {
 public:
  // The field is `name` followed by `number`, unless that is negative.
  void add_memory(std::string_view name, void* memory, int number = -1);
  void add(std::string_view name, int64_t value);
  // An array, whose values the caller writes.
  std::span<int64_t> add_array(std::string_view name, size_t count);
  void add_bits(std::string_view name, std::span<const uint64_t> values);

  // `Args`, the kernel's PARAMETERS, and the ARGUMENTS that initialise an Args from them.
  [[nodiscard]] std::string declarations() const;

  // Numbers too many for an argument list are uploaded to `table`, which must be held until the launch.
  std::span<const Argument> arguments(Queue& queue, Scratch& table);

 private:
  static constexpr size_t kMaxArguments = 128;  // every OpenCL device takes 1024 bytes
  static constexpr size_t kMaxFields = 80;
  static constexpr size_t kMaxNumbers = 640;

  enum class Form : uint8_t { memory, number, array };
  struct Field {
    const char* name;
    uint8_t name_length;
    Form form;
    int count;  // an array's length, or the number after a memory's name
  };

  void add_field(std::string_view name, Form form, int count);
  [[nodiscard]] bool needs_table() const { return memory_count_ + number_count_ > kMaxArguments; }

  std::array<Field, kMaxFields> fields_;
  std::array<int64_t, kMaxNumbers> numbers_;
  std::array<Argument, kMaxArguments> arguments_;  // memory comes first
  size_t field_count_ = 0;
  size_t number_count_ = 0;
  size_t memory_count_ = 0;
};

}  // namespace ballast::kernels
