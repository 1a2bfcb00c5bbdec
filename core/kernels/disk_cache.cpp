#include "kernels/disk_cache.hpp"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <vector>

#include "base/platform.hpp"
#include "base/text.hpp"

namespace ballast::kernels {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kUserCacheBytes = int64_t{512} << 20;
// Nothing else in the folder is ever removed. Files still being written have it too, so abandoned ones age out.
constexpr std::string_view kExtension = ".ballast-kernel";

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

// FNV-1a.
uint64_t hash(std::string_view bytes) {
  uint64_t state = 0xcbf29ce484222325U;
  for (const char byte : bytes) state = (state ^ static_cast<uint8_t>(byte)) * 0x100000001b3U;
  return state;
}

// An entry is a line with the binary's checksum and the key's size, the key, and the binary. The whole key is there so
// that two keys with one file name are told apart.
std::string heading(std::string_view key, std::string_view binary) {
  return concat(hash(binary), ' ', key.size(), '\n', key);
}

std::string read_file(const std::string& path, int64_t max_bytes) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error || size > static_cast<uintmax_t>(max_bytes)) return {};
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) return {};
  std::string bytes(size, '\0');
  bytes.resize(std::fread(bytes.data(), 1, size, file.get()));
  return bytes;
}

bool write_new_file(const std::string& path, std::string_view bytes) {
  const File file(std::fopen(path.c_str(), "wbxe"));
  return file && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() && std::fflush(file.get()) == 0;
}

void mark_used(const std::string& path) {
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
}

}  // namespace

DiskCache::DiskCache(const std::string& folder, int64_t max_bytes) : max_bytes_(max_bytes) {
  std::error_code ignored;
  if (!folder.empty()) folder_ = fs::absolute(folder, ignored);
}

DiskCache DiskCache::of_user() {
  const std::string chosen = platform::environment("BALLAST_CACHE_DIR");
  return {chosen.empty() ? platform::cache_folder() : chosen, kUserCacheBytes};
}

std::string DiskCache::stem_of(std::string_view key) const { return concat(folder_, '/', hash(key)); }

std::optional<std::string> DiskCache::find(std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  const std::string path = concat(stem_of(key), kExtension);
  const std::string entry = read_file(path, max_bytes_);
  const size_t line_end = entry.find('\n');
  if (line_end == std::string::npos || entry.size() - line_end - 1 < key.size()) return std::nullopt;
  std::string binary = entry.substr(line_end + 1 + key.size());
  if (!entry.starts_with(heading(key, binary))) return std::nullopt;
  mark_used(path);
  return binary;
}

void DiskCache::store(std::string_view key, std::string_view binary) const {
  if (folder_.empty()) return;
  std::error_code error;
  // Entries are code that this user will run.
  if (fs::create_directories(folder_, error)) fs::permissions(folder_, fs::perms::owner_all, error);

  const std::string stem = stem_of(key);
  const std::string draft = concat(stem, '-', std::random_device()(), kExtension);
  if (write_new_file(draft, concat(heading(key, binary), binary))) {
    mark_used(draft);
    fs::rename(draft, concat(stem, kExtension), error);
  }
  fs::remove(draft, error);
  trim();
}

void DiskCache::trim() const {
  struct Entry {
    fs::file_time_type used;
    int64_t bytes;
    std::string path;
  };
  std::vector<Entry> entries;
  int64_t total = 0;
  std::error_code error;
  for (const std::string& path : platform::list_folder(folder_)) {
    if (!path.ends_with(kExtension)) continue;
    const auto bytes = static_cast<int64_t>(fs::file_size(path, error));
    if (error) continue;
    entries.push_back({fs::last_write_time(path, error), bytes, path});
    total += bytes;
  }
  if (total <= max_bytes_) return;

  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.used < b.used; });
  for (auto entry = entries.begin(); total > max_bytes_; ++entry) {
    fs::remove(entry->path, error);
    total -= entry->bytes;
  }
}

}  // namespace ballast::kernels
