#pragma once

#include <array>
#include <deque>

#include "abi/operands.hpp"

namespace ballast::test {

struct Setting {
  int64_t order = 4;
  bool strided = false;  // arrays have gaps, so that routines must stage them
};

// A valid call of one function, in float32, which can be made again and again from the same state.
class Sample {
 public:
  // False where the device has no valid call: the CPU has no queue to borrow.
  static bool exists(const Function& function, ballast_device device);

  Sample(const Function& function, ballast_device device, Setting setting = {});
  Sample(const Sample&) = delete;
  Sample& operator=(const Sample&) = delete;
  ~Sample();

  const Function& function() const { return function_; }
  ballast_device device() const { return device_; }
  const std::vector<Word>& words() const { return words_; }
  ballast_status call() const { return function_.call(words_.data()); }

  // Gives every array and buffer its first contents again.
  void reset();
  bool inputs_intact() const { return unchanged(false); }
  bool outputs_intact() const { return unchanged(true) && host_ == first_host_; }
  bool result_unwritten() const;
  // After a call that succeeded: all that it wrote and returned, which must be the same each time. Releases its
  // results.
  Bytes take_outcome();

 private:
  struct Operand {
    Array storage;
    Array view;
    Bytes contents;
    bool written;
  };

  Word choose(const Argument& argument);
  Word number(const Argument& argument) const;
  Word list(const Argument& argument);
  Word pointer(const Argument& argument);
  uint64_t make_handle(std::string_view kind);
  ballast_array make_array(const OperandType& type, bool written);
  bool unchanged(bool written) const;

  const Function& function_;
  ballast_device device_;
  Setting setting_;
  std::string device_name_;
  std::string backend_;
  Stream stream_;
  Event event_;
  std::deque<Operand> operands_;
  std::deque<Shape> dims_;
  std::deque<ballast_value> values_;
  ballast_array output_ = 0;
  int64_t count_ = 0;  // of the last list
  Bytes host_;
  Bytes first_host_;
  std::array<uint64_t, 128> result_{};
  int64_t result_count_ = 0;
  std::vector<Word> words_;
};

// Whether the function writes the array that the argument names.
bool writes(const Function& function, const Argument& argument);

}  // namespace ballast::test
