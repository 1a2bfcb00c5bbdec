// Any sequence of calls on the CPU, with arguments that mostly fit, over handles that earlier calls made or released.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <deque>

#include "abi/operands.hpp"
#include "fuzz/choices.hpp"

namespace ballast::test {
namespace {

constexpr int kMostCalls = 24;
// Sizes are small, or too large for any machine. Those between would only take time.
constexpr int64_t kMostElements = 1500;
constexpr int64_t kVast = int64_t{1} << 40;
constexpr std::byte kUnwritten{0xa5};

class Sequence {
 public:
  Sequence(Choices choices, ballast_device device) : choices_(choices), device_(device) {}
  Sequence(const Sequence&) = delete;
  Sequence& operator=(const Sequence&) = delete;
  ~Sequence() {
    for (const auto& [kind, handle] : handles_) release_of(kind)(handle);
  }

  void run() {
    for (int calls = 0; calls < kMostCalls && !choices_.rest().empty(); ++calls) {
      const Function& function = functions()[choices_.below(functions().size())];
      // These would open other back ends, or take no input worth the time.
      if (function.name != "device_names" && function.name != "device_self_test") call(function);
    }
  }

 private:
  struct Known {
    std::string_view kind;
    uint64_t handle;
  };

  void call(const Function& function) {
    if (choices_.below(4) == 3) {
      order_ = choices_.one_of<int64_t>({0, 1, 2, 3, 5, 8, 17, 33, 38});
      dtype_ = choices_.dtype();
    }
    std::vector<Word> words;
    for (const Argument& argument : function.arguments) words.push_back(choose(function, argument));
    const ballast_status status = function.call(words.data());
    require_a_fair(status);
    if (status == BALLAST_OK) {
      keep_results(function);
    } else {
      require(std::string_view(ballast_last_error()).starts_with(function.name), "the message names the routine");
      require(function.result.empty() || std::ranges::all_of(*result_, [](std::byte b) { return b == kUnwritten; }),
              "a failed call writes no result");
    }
  }

  Word choose(const Function& function, const Argument& argument) {
    const std::string_view role = argument.role;
    if (argument.is_array()) return last_array_ = array(function, argument);
    if (role == "any_stream") return choices_.below(4) < 3 ? kDefaultStream : known("stream");
    if (role == "device") return choices_.below(2) == 0 ? device_ : known(role);
    if (role == "stream" || role == "event") return known(role);
    if (role == "handle") return known(argument.name);
    if (role == "enum") {
      return choices_.rarely() ? number() : argument.first + choices_.below(argument.last - argument.first + 1);
    }
    if (role == "optional_dtype" || role == "fold_dtype") return choices_.below(4) < 3 ? 0 : choices_.dtype();
    if (argument.name == "bytes") return choices_.rarely() ? -1 : choices_.below(256);
    if (role == "int64") return choices_.below(2) == 0 ? (argument.name == "m" ? -1 : 1) : number();
    if (role == "bool") return choices_.below(3);
    if (role == "real" || role == "coefficient_real") return to_word(real());
    if (role == "coefficient_imag") return to_word(choices_.below(8) < 7 ? 0.0 : real());
    if (role == "pointer") return to_word(buffer(256 + 3).data() + choices_.one_of({0, 0, 0, 1, 2}));
    if (role.starts_with("callback")) return 0;
    if (role == "result_count") return to_word(buffer(sizeof(int64_t)).data());
    if (role.ends_with("_count") || role.ends_with("_bytes") || role.ends_with("_capacity")) {
      return choices_.rarely() ? choices_.one_of<int64_t>({-1, 0, INT64_MIN}) : count_;
    }
    if (role == "result") return result(function);
    if (role == "text" || role == "fold_map" || role == "fold_combine" || role == "fold_finish") {
      return to_word(text(argument));
    }
    return list(function, argument);
  }

  // Each list has exactly the room that its count says, so that a sanitizer sees any access past it.
  Word list(const Function& function, const Argument& argument) {
    const std::string_view role = argument.role;
    if (role.starts_with("host")) {
      ballast_array_info info{};
      const bool fits = ballast_array_describe(last_array_, &info) == BALLAST_OK && !choices_.rarely();
      count_ = fits ? info.size * choices_.one_of({4, 8, 16, 2, 1}) : choices_.below(64);
      return to_word(buffer(count_).data());
    }
    if (role == "dims" || role == "axes") {
      if (argument.name != "strides" || choices_.rarely()) count_ = choices_.one_of({2, 1, 0, 3, 4, 8, 9});
      const Word entries = filled<int64_t>([&] { return number(); });
      if (role == "axes" && choices_.below(2) == 0) count_ = BALLAST_ALL_AXES;
      return entries;
    }
    count_ = role == "value" ? 1 : choices_.one_of({1, 2, 0});
    if (role == "arrays") return filled<ballast_array>([&] { return array(function, argument); });
    return filled<ballast_value>([&] {
      const bool is_array = choices_.below(4) < (argument.name == "inputs" ? 3 : 1);
      if (is_array) return array_value(array(function, argument));
      return ballast_value{choices_.one_of({3, 5, 4, 2, 6, 7}), number(), real(), real()};
    });
  }

  template <class Entry, class Make>
  Word filled(Make make) {
    auto* entries = reinterpret_cast<Entry*>(buffer(count_ * sizeof(Entry)).data());
    std::generate_n(entries, count_, make);
    return to_word(entries);
  }

  const char* text(const Argument& argument) {
    if (choices_.rarely()) return nullptr;
    if (argument.name == "backend" || argument.name == "name") return choices_.one_of({"cpu", "cpu:1", "cpu:-", "x"});
    if (argument.role == "fold_finish") return choices_.one_of({"", "", "t => t / count"});
    if (argument.role == "fold_combine") {
      return choices_.one_of({"a, b => a + b", "a, b => max(a, b)", "a, b => (a[0] + b[0], min(a[1], b[1]))"});
    }
    return choices_.one_of({"x => x", "x, y => x * y", "", "x => (x, index)", "() => index(1)", "x => x + $0"});
  }

  int64_t number() {
    const int kind = choices_.below(16);
    if (kind < 12) return choices_.below(7) - 2;
    if (kind < 15) return choices_.below(40);
    return choices_.one_of({kVast, -kVast, kVast << 18, kVast << 22, INT64_MAX, INT64_MAX - 1, INT64_MIN});
  }

  double real() { return choices_.one_of<double>({1, 0, -2.5, 1e300, NAN, -INFINITY}); }

  // Any handle that was ever made, live or not, and mostly of the right kind.
  uint64_t known(std::string_view kind) {
    if (handles_.empty() || choices_.rarely()) return kVast + choices_.below(256);
    const bool any_kind = choices_.rarely();
    const size_t start = choices_.below(std::min<size_t>(handles_.size(), 256));
    for (size_t i = 0; i < handles_.size(); ++i) {
      const Known& candidate = handles_[handles_.size() - 1 - (start + i) % handles_.size()];
      if (any_kind || candidate.kind == kind) return candidate.handle;
    }
    return 0;
  }

  ballast_array array(const Function& function, const Argument& argument) {
    const int kind = choices_.below(8);
    if (kind >= 5) return known("array");
    auto [dtype, shape] = operand_type(function, argument, order_, dtype_);
    if (kind == 4) shape.insert(shape.begin(), choices_.one_of<int64_t>({1, 2, 3, 0}));
    ballast_array made = 0;
    check(ballast_array_create(device_, dtype, shape.data(), std::ssize(shape), &made));
    handles_.push_back({"array", made});
    assign(made, integer_value(1));
    if (kind != 3 || shape.empty()) return made;
    check(ballast_array_slice(made, -1, INT64_MAX, INT64_MIN, -1, &made));
    return handles_.emplace_back(Known{"array", made}).handle;
  }

  Word result(const Function& function) {
    const std::string_view type = function.result;
    count_ = type == "text" ? choices_.below(200) : choices_.one_of({8, 1, 0});
    size_t bytes = type == "array_info" ? sizeof(ballast_array_info) : type == "value" ? sizeof(ballast_value) : 8;
    if (type == "text") bytes = count_;
    if (type == "arrays") bytes = count_ * sizeof(ballast_array);
    if (type == "values") bytes = count_ * sizeof(ballast_value);
    result_ = &buffer(bytes);
    std::ranges::fill(*result_, kUnwritten);
    return to_word(result_->data());
  }

  void keep_results(const Function& function) {
    const std::string_view kind = function.result == "arrays" ? "array" : function.result;
    if (release_of(kind) == nullptr) return;
    int64_t count = 1;
    if (function.result == "arrays") std::memcpy(&count, buffers_.back().data(), sizeof count);
    for (int64_t i = 0; i < count; ++i) {
      const uint64_t handle = reinterpret_cast<const uint64_t*>(result_->data())[i];
      handles_.push_back({kind, handle});
      if (kind == "array" && is_slow(handle)) check(ballast_array_release(handle));
    }
  }

  // An empty array of vast extents is kept: nothing may loop over them.
  static bool is_slow(ballast_array array) {
    int64_t product = 1;
    for (const int64_t extent : shape_of(array)) product *= std::max<int64_t>(extent, 1);
    return product > kMostElements && (product < kVast || describe(array).size > 0);
  }

  Bytes& buffer(size_t bytes) { return buffers_.emplace_back(bytes); }

  Choices choices_;
  ballast_device device_;
  int64_t order_ = 3;
  ballast_dtype dtype_ = BALLAST_FLOAT32;
  std::deque<Bytes> buffers_;
  std::vector<Known> handles_;
  Bytes* result_ = nullptr;
  ballast_array last_array_ = 0;
  int64_t count_ = 0;  // of the last list
};

}  // namespace
}  // namespace ballast::test

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ballast::test;
  static const Device device = open_device("cpu");
  check(ballast_device_set_cache_limit(device, 0));  // so that a sanitizer sees memory used after its release
  Sequence({data, size}, device).run();
  require(live_handles() == 1, "no handle leaks");
  require(figure(device, BALLAST_DEVICE_BYTES_IN_USE) == 0, "no memory leaks");
  return 0;
}
