#include "backends/cuda/toolkit.hpp"

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "base/platform.hpp"

namespace ballast::cuda {
namespace {

namespace fs = std::filesystem;

// Newest first. A driver runs older majors too, and CUDA 13 dropped the GPUs before compute capability 7.5.
std::vector<int> usable_majors(const Context& context) {
  if (driver_version() >= 13000 && context.capability() >= 75) return {13, 12};
  return {12};
}

// Such as /tmp, where another user could plant a library.
bool is_public(const fs::path& folder) {
  std::error_code ignored;
  constexpr fs::perms kPublic = fs::perms::others_write | fs::perms::sticky_bit;
  return (fs::status(folder, ignored).permissions() & kPublic) == kPublic;
}

// Where pip may have put NVIDIA's wheels. Those beside ours come first: a package that is imported later gets whichever
// copy is loaded, and expects those. The others serve programs that are not Python's.
std::vector<fs::path> wheel_folders() {
  std::vector<fs::path> result;
  fs::path folder = platform::own_folder();
  if (!is_public(folder.parent_path())) {  // a jar's natives are unpacked there, into a folder that is soon gone
    for (; result.size() < 4 && folder.has_relative_path() && !is_public(folder); folder = folder.parent_path()) {
      result.push_back(folder);
    }
  }
  for (const auto& [variable, lib] :
       {std::pair{"VIRTUAL_ENV", "/lib"}, {"CONDA_PREFIX", "/lib"}, {"HOME", "/.local/lib"}}) {
    const std::string root = platform::environment(variable);
    if (root.empty()) continue;
    for (const fs::path entry : platform::list_folder(root + lib)) {
      if (entry.filename().string().starts_with("python3")) result.push_back(entry / "site-packages");
    }
  }
  return result;
}

// Prefixes of the file's name, in the order tried. The empty one leaves the search to the system's loader.
std::vector<std::string> places(const Component& component, int major) {
  std::vector<std::string> result;
  for (const fs::path& folder : wheel_folders()) {
    result.push_back(concat(folder.string(), "/nvidia/", major == 12 ? component.folder : "cu13", "/lib/"));
  }
  result.emplace_back();
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const std::string root = platform::environment(variable); !root.empty()) result.push_back(root + "/lib64/");
  }
  result.insert(result.end(), {"/usr/local/cuda/lib64/", concat("/usr/local/cuda-", major, "/lib64/")});
  return result;
}

// BALLAST_CUDA_PATH lists folders, as PATH does, and replaces the search.
std::vector<std::string> chosen_places() {
  std::vector<std::string> result;
  const std::string list = platform::environment("BALLAST_CUDA_PATH") + ':';
  for (size_t start = 0, end = 0; (end = list.find(':', start)) != std::string::npos; start = end + 1) {
    if (end > start) result.push_back(list.substr(start, end - start) + '/');
  }
  return result;
}

}  // namespace

Library open_component(const Component& component, const Context& context) {
  const std::vector<int> majors = usable_majors(context);
  const std::vector<std::string> chosen = chosen_places();
  std::vector<std::string> candidates;
  for (const int major : majors) {
    const std::string soname = concat(component.file, ".so.", major);
    // A copy that the process already has is shared, not joined by a second one of several hundred megabytes.
    if (chosen.empty() && platform::is_loaded(soname)) candidates.insert(candidates.begin(), soname);
    for (const std::string& place : chosen.empty() ? places(component, major) : chosen) {
      candidates.push_back(place + soname);
    }
  }
  const int major = majors.front();
  return {component.title, candidates,
          concat("Install the CUDA ", major, " toolkit, or `pip install ", component.wheel,
                 major == 12 ? "-cu12" : "==13.*", "`, or name the folder that holds it in BALLAST_CUDA_PATH.")};
}

}  // namespace ballast::cuda
