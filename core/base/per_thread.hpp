#pragma once

#include <memory>
#include <new>

#include "base/platform.hpp"

namespace ballast {

// One State for each thread that asks, destroyed when that thread ends. It stands in for thread_local, with which the C
// library aborts the process if it cannot get the memory.
template <class State>
class PerThread {
 public:
  // Null if this thread has none.
  static State* find() noexcept { return static_cast<State*>(key().get()); }

  static State& get() {
    State* const state = find();
    return state != nullptr ? *state : make();
  }

 private:
  static const platform::ThreadKey& key() {
    static const platform::ThreadKey made([](void* state) { delete static_cast<State*>(state); });
    return made;
  }

  [[gnu::noinline]] static State& make() {
    auto state = std::make_unique<State>();
    if (!key().set(state.get())) throw std::bad_alloc();
    return *state.release();
  }
};

}  // namespace ballast
