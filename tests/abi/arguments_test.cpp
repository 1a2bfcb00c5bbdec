// Every exported function, with its valid call and with each mistake in each argument.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "abi/mistakes.hpp"
#include "support/devices.hpp"

namespace ballast::test {
namespace {

// How many bytes the work writes to standard output and standard error.
template <class Work>
int64_t printed_by(Work work) {
  std::fflush(nullptr);
  const int sink = memfd_create("printed", 0);
  const std::array saved{dup(STDOUT_FILENO), dup(STDERR_FILENO)};
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(sink, stream);
  work();
  std::fflush(nullptr);
  dup2(saved[0], STDOUT_FILENO);
  dup2(saved[1], STDERR_FILENO);
  const int64_t bytes = lseek(sink, 0, SEEK_END);
  for (const int file : {sink, saved[0], saved[1]}) close(file);
  return bytes;
}

// A part of a parameter may go by the parameter's name, as alpha_imag does, and a lambda by its purpose.
std::string_view short_name(const Argument& argument) {
  if (argument.name == "expression") return "map";
  if (argument.name.starts_with("fold_")) return argument.name.substr(5);
  return argument.role == "coefficient_imag" ? argument.name.substr(0, argument.name.find('_')) : argument.name;
}

bool names(std::string_view message, std::string_view name) {
  for (size_t at = message.find(name); at != std::string_view::npos; at = message.find(name, at + 1)) {
    const std::string_view after = message.substr(at + name.size());
    const bool whole_word = (at == 0 || !std::isalnum(message[at - 1])) && (after.empty() || !std::isalnum(after[0]));
    const bool article = name == "a" && after.starts_with(' ') && !after.starts_with(" is ") &&
                         !after.starts_with(" has ") && !after.starts_with(" may ");
    if (whole_word && !article) return true;
  }
  return false;
}

// Where two shapes disagree, either may be the wrong one.
bool blames(std::string_view message, const Function& function, const Mistake& mistake) {
  const Argument& argument = function.arguments[mistake.position];
  return names(message, argument.name) || names(message, short_name(argument)) ||
         (mistake.status == BALLAST_SHAPE_MISMATCH &&
          std::ranges::any_of(function.arguments, [&](const Argument& other) {
            return (other.is_array() || other.name == "inputs") && names(message, other.name);
          }));
}

void expect_refused(Sample& sample, const Mistake& mistake) {
  const Function& function = sample.function();
  const Argument& argument = function.arguments[mistake.position];
  std::vector<Word> words = sample.words();
  words[mistake.position] = mistake.word;
  const int64_t handles = live_handles();
  const ballast_status status = function.call(words.data());
  const std::string message = status == BALLAST_OK ? "" : ballast_last_error();

  const std::string prefix = std::string(function.name) + ": ";
  std::string faults;
  if (status != mistake.status) faults += " gives " + std::to_string(status) + " for " + std::to_string(mistake.status);
  if (!message.starts_with(prefix) || !blames(message.substr(prefix.size()), function, mistake)) {
    faults += " is not named";
  }
  if (!sample.inputs_intact() || !sample.outputs_intact() || !sample.result_unwritten()) faults += " writes";
  if (live_handles() != handles) faults += " leaks or releases a handle";
  if (printed_by([&] { function.call(words.data()); }) != 0) faults += " prints";
  if (faults.empty()) return;
  ADD_FAILURE() << function.name << ", " << argument.name << " " << mistake.what << "," << faults << ": " << message;
  sample.reset();
}

class Arguments : public OnDevice {
 protected:
  // Any device but this one, or none.
  Device another_device() const {
    for (Device& each : usable_devices()) {
      if (figure(each, BALLAST_DEVICE_ID) != figure(device(), BALLAST_DEVICE_ID)) return std::move(each);
    }
    return backend() == "cpu" ? Device() : open_device("cpu");
  }
};

TEST_P(Arguments, EveryMistakeIsRefusedByName) {
  const Device other = another_device();
  size_t tried = 0;
  size_t called = 0;
  for (const Function& function : functions()) {
    if (!Sample::exists(function, device())) continue;
    Sample sample(function, device());
    const Mistakes mistakes(sample, other);
    EXPECT_FALSE(mistakes.all().empty()) << function.name;
    for (const Mistake& mistake : mistakes.all()) expect_refused(sample, mistake);
    tried += mistakes.all().size();
    ++called;
  }
  std::printf("%s: %zu mistakes in %zu functions%s\n", GetParam().c_str(), tried, called,
              other == 0 ? ", with no second device to mix up" : "");
}

BALLAST_ON_EVERY_DEVICE(Arguments);

// Without this, a refusal might be the sample's fault and not the mistake's.
TEST(Samples, AreValidAndGiveTheSameOutcomeEachTime) {
  const Device cpu = open_device("cpu");
  const int64_t handles = live_handles();
  for (const Function& function : functions()) {
    if (!Sample::exists(function, cpu)) continue;
    for (const bool strided : {false, true}) {
      Sample sample(function, cpu, {.strided = strided});
      ASSERT_EQ(sample.call(), BALLAST_OK) << ballast_last_error();
      EXPECT_TRUE(sample.inputs_intact()) << function.name;
      const Bytes first = sample.take_outcome();
      sample.reset();
      EXPECT_EQ(printed_by([&] { sample.call(); }), 0) << function.name;
      EXPECT_TRUE(sample.take_outcome() == first) << function.name;
    }
  }
  EXPECT_EQ(live_handles(), handles);
  EXPECT_EQ(figure(cpu, BALLAST_DEVICE_BYTES_IN_USE), 0);
}

}  // namespace
}  // namespace ballast::test
