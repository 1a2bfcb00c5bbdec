#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

#include "host_kernel.hpp"
#include "machine.hpp"

namespace standin {
namespace {

namespace fs = std::filesystem;

// Every access through a pointer becomes a call to a check of kernel_prologue.inc.
constexpr const char* kOptions =
    "-std=c++17 -O1 -w -fmax-errors=1 -pipe -shared -fPIC -fvisibility=hidden -fno-exceptions -ffp-contract=off "
    "-fno-math-errno -fno-asynchronous-unwind-tables -fsanitize=kernel-address,alignment,bounds "
    "--param=asan-instrumentation-with-call-threshold=0 --param=asan-stack=0 --param=asan-globals=0 "
    "-nostdlib -l:libm.so.6 -l:libc.so.6 -lgcc";

std::string contents(const fs::path& path) {
  std::ifstream file(path);
  require(file.good(), "cannot read ", path.string());
  return {std::istreambuf_iterator<char>(file), {}};
}

bool succeeds(std::vector<std::string> words) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  // Nothing that a test preloads belongs in the compiler.
  std::string path = std::string("PATH=") + std::getenv("PATH");
  std::array<char*, 2> environment{path.data(), nullptr};
  pid_t child = 0;
  if (posix_spawn(&child, arguments[0], nullptr, nullptr, arguments.data(), environment.data()) != 0) return false;
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

// Under a name of this process's own until it is whole, since tests run side by side.
void compile(const std::string& text, const fs::path& library) {
  fs::create_directories(library.parent_path());
  const std::string draft = ballast::concat(library.string(), '.', getpid());
  std::ofstream(draft + ".cpp") << text;
  std::vector<std::string> words{STANDIN_HOST_COMPILER, draft + ".cpp", "-o", draft};
  std::istringstream options(kOptions);
  for (std::string option; options >> option;) words.push_back(option);
  require(succeeds(words), "the host's compiler refused ", draft, ".cpp");
  fs::rename(draft, library);
  fs::remove(draft + ".cpp");
}

}  // namespace

StandinKernel& load_for_host(const std::string& source, const std::string& entry) {
  static const auto& prologue = *new std::string(contents(STANDIN_SOURCES "/kernel_interface.hpp") +
                                                 contents(STANDIN_SOURCES "/kernel_prologue.inc"));
  const std::string text = ballast::concat(prologue, source, "\nSTANDIN_EXPORT(", entry, ")\n");
  const fs::path library = fs::path(STANDIN_CACHE) / ballast::concat(std::hash<std::string>()(text + kOptions), ".so");
  if (!fs::exists(library)) compile(text, library);

  void* loaded = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (loaded == nullptr) violation(dlerror());
  return *reinterpret_cast<StandinKernel* (*)()>(dlsym(loaded, ("standin_describe_" + entry).c_str()))();
}

}  // namespace standin
