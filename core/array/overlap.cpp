#include "array/overlap.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "runtime/device.hpp"

namespace ballast {
namespace {

// Whether sum(step[i] * x[i]) = target has a solution with 0 <= x[i] <= most[i]. That is hard in general, so the search
// gives up with "perhaps"; views that slicing makes are settled in a few trials.
class BoundedSum {
 public:
  void add(int64_t step, int64_t most) {
    if (step == 0 || most == 0) return;
    Term* same = std::ranges::find(terms(), step, &Term::step).base();
    if (same == terms_.data() + count_) terms_[count_++] = {step, 0, 0, 0};
    same->most += most;
  }

  bool may_reach(int64_t target) {
    std::ranges::sort(terms(), std::greater(), &Term::step);
    terms_[count_] = {};
    for (int i = count_ - 1; i >= 0; --i) {
      terms_[i].reach = terms_[i + 1].reach + terms_[i].step * terms_[i].most;
      terms_[i].divisor = std::gcd(terms_[i + 1].divisor, terms_[i].step);
    }
    return search(0, target);
  }

 private:
  struct Term {
    int64_t step;
    int64_t most;
    int64_t reach;    // of this term and the later ones
    int64_t divisor;  // common to their steps
  };

  std::span<Term> terms() { return {terms_.data(), static_cast<size_t>(count_)}; }

  bool search(int i, int64_t target) {
    if (i == count_) return target == 0;
    const Term& term = terms_[i];
    if (target % term.divisor != 0) return false;
    for (int64_t x = std::min(term.most, target / term.step); x >= 0; --x) {
      const int64_t rest = target - x * term.step;
      if (rest > terms_[i + 1].reach) return false;
      if (--trials_ < 0 || search(i + 1, rest)) return true;
    }
    return false;
  }

  std::array<Term, 2 * kMaxRank + 2> terms_{};
  int count_ = 0;
  int trials_ = 1000;
};

// Two storages may be loans of one piece of memory, so what counts is whether their bytes share an origin.
bool comparable(const Array& a, const Array& b) {
  return &a.device() == &b.device() && (a.device().properties().has_pointers || a.memory() == b.memory());
}

}  // namespace

// Counting a's bytes up from its first and b's down from its last, they meet where the two distances make up the gap.
bool may_interleave(const Array& a, const Array& b) {
  if (!comparable(a, b)) return false;
  const int64_t gap = b.end_byte() - a.first_byte();
  const int64_t unit = std::gcd(std::min(size_of(a.dtype()), size_of(b.dtype())), gap);
  BoundedSum sum;
  for (const Array* array : {&a, &b}) {
    const int64_t width = size_of(array->dtype()) / unit;
    sum.add(1, width - 1);
    for (int axis = 0; axis < array->rank(); ++axis) {
      sum.add(std::abs(array->strides()[axis]) * width, array->shape()[axis] - 1);
    }
  }
  return sum.may_reach(gap / unit - 1);
}

bool same_view(const Array& a, const Array& b) {
  if (a.dtype() != b.dtype() || !comparable(a, b) || a.first_byte() != b.first_byte() || a.shape() != b.shape()) {
    return false;
  }
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (a.shape()[axis] > 1 && a.strides()[axis] != b.strides()[axis]) return false;
  }
  return true;
}

}  // namespace ballast
