#pragma once

#include <string>

#include "abi/sample.hpp"

namespace ballast::test {

// One argument of a valid call, made wrong.
struct Mistake {
  std::string what;
  size_t position;
  Word word;
  ballast_status status;
};

// Every mistake that applies to a sample, and the owner of what they refer to.
class Mistakes {
 public:
  // `other` is another device than the sample's, or 0.
  Mistakes(const Sample& sample, ballast_device other);

  const std::vector<Mistake>& all() const { return all_; }

 private:
  using Wrap = Word (Mistakes::*)(uint64_t);

  void add(std::string what, Word word, ballast_status status = BALLAST_INVALID_ARGUMENT);
  void add_for(const Argument& argument);
  void add_handles(std::string_view kind, Wrap wrap);
  void add_arrays(const Argument& argument);
  void add_numbers(const Argument& argument);
  void add_lists(const Argument& argument);
  void add_texts(const Argument& argument);

  Word bare(uint64_t handle) { return handle; }
  Word in_list(uint64_t handle) { return to_word(&handles_.emplace_back(handle)); }
  Word in_value(uint64_t handle) { return to_word(&values_.emplace_back(array_value(handle))); }
  Word dims(const Shape& entries) { return to_word(dims_.emplace_back(entries).data()); }
  ballast_array keep(Array array) { return arrays_.emplace_back(std::move(array)); }
  int count_arrays_with_axes() const;

  const Sample& sample_;
  const Function& function_;
  ballast_device other_;
  Stream other_stream_;
  size_t position_ = 0;
  std::deque<Array> arrays_;
  std::deque<uint64_t> handles_;
  std::deque<ballast_value> values_;
  std::deque<Shape> dims_;
  std::vector<Mistake> all_;
};

}  // namespace ballast::test
