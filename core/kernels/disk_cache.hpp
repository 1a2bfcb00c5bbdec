#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ballast::kernels {

// Binaries by key, one file each, shared between threads and processes. Whatever goes wrong with a file or the folder
// only makes a miss.
class DiskCache {
 public:
  // With an empty `folder` nothing is kept.
  DiskCache(const std::string& folder, int64_t max_bytes);
  // In BALLAST_CACHE_DIR, or else in the user's cache folder.
  static DiskCache of_user();

  [[nodiscard]] std::optional<std::string> find(std::string_view key) const;
  // Also removes the least recently used entries that no longer fit.
  void store(std::string_view key, std::string_view binary) const;

 private:
  [[nodiscard]] std::string stem_of(std::string_view key) const;
  void trim() const;

  std::string folder_;
  int64_t max_bytes_;
};

}  // namespace ballast::kernels
