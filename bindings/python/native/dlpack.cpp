#include "dlpack.hpp"

#include <algorithm>

#include "arguments.hpp"
#include "formats.hpp"

namespace ballast::python::dlpack {
namespace {

// The layouts that DLPack's ABI fixes.
struct Tensor {
  void* data;
  Device device;
  int32_t rank;
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;
  int64_t* shape;
  int64_t* strides;
  uint64_t byte_offset;
};

struct Legacy {
  static constexpr const char* kName = "dltensor";
  static constexpr const char* kUsedName = "used_dltensor";
  Tensor tensor;
  void* context;
  void (*deleter)(Legacy*);
};

struct Versioned {
  static constexpr const char* kName = "dltensor_versioned";
  static constexpr const char* kUsedName = "used_dltensor_versioned";
  uint32_t major;
  uint32_t minor;
  void* context;
  void (*deleter)(Versioned*);
  uint64_t flags;
  Tensor tensor;
};

constexpr uint64_t kReadOnly = 1;
constexpr uint64_t kCopied = 2;

template <class Managed>
Managed* content(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, Managed::kName) == 0) return nullptr;
  return static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::kName));
}

// A consumer renames the capsule, and then calls the deleter itself.
template <class Managed>
Reference capsule_of(Managed* managed) {
  return own(PyCapsule_New(managed, Managed::kName, [](PyObject* capsule) {
    Managed* const unused = content<Managed>(capsule);
    if (unused == nullptr || unused->deleter == nullptr) return;
    // The deleter may run Python code while an exception is on its way up.
    PyObject* type = nullptr;
    PyObject* value = nullptr;
    PyObject* traceback = nullptr;
    PyErr_Fetch(&type, &value, &traceback);
    unused->deleter(unused);
    PyErr_Restore(type, value, traceback);
  }));
}

// It holds no Python object, so its deleter may run on any thread, even after the interpreter has ended.
template <class Managed>
struct Export {
  OwnedArray array;
  ballast_array_info info;
  Managed managed;
};

template <class Managed>
Reference export_as(Managed header, ballast_array array, const ballast_array_info& info, Device device) {
  auto kept = std::make_unique<Export<Managed>>(duplicate(array, info), info, header);
  const Format& format = format_of(info);
  // Some consumers ignore byte_offset, so it is used only where `data` is no pointer.
  const uint64_t offset = info.offset * format.bytes;
  const uint64_t folded = device.type == kOpenCl ? 0 : offset;
  kept->managed.tensor = {.data = reinterpret_cast<void*>(info.memory + folded),
                          .device = device,
                          .rank = static_cast<int32_t>(info.rank),
                          .code = format.dlpack_code,
                          .bits = static_cast<uint8_t>(8 * format.bytes),
                          .lanes = 1,
                          .shape = kept->info.shape,
                          .strides = kept->info.strides,
                          .byte_offset = offset - folded};
  kept->managed.context = kept.get();
  kept->managed.deleter = [](Managed* self) { delete static_cast<Export<Managed>*>(self->context); };
  Reference capsule = capsule_of(&kept->managed);
  static_cast<void>(kept.release());
  return capsule;
}

std::string_view dtype_of(const Tensor& tensor) {
  const auto* const found = std::ranges::find_if(kFormats, [&](const Format& format) {
    return format.dlpack_code == tensor.code && 8 * format.bytes == tensor.bits && tensor.lanes == 1;
  });
  if (found == kFormats.end()) {
    raise("SharingError", "from_dlpack: no dtype has DLPack's type code " + std::to_string(tensor.code) + " with " +
                              std::to_string(tensor.bits) + " bits and " + std::to_string(tensor.lanes) +
                              " lanes; asarray widens small integers");
  }
  return kDtypeChoices[found - kFormats.begin()].spelling;
}

template <class Managed>
Import import_from(PyObject* capsule, Managed* managed, bool read_only) {
  const Tensor& tensor = managed->tensor;
  const auto list = [&](const int64_t* values) {
    return values == nullptr || tensor.rank < 0 ? std::vector<int64_t>() : std::vector(values, values + tensor.rank);
  };
  Import imported{.owner = nullptr,
                  .memory = reinterpret_cast<uint64_t>(tensor.data),
                  .byte_offset = tensor.byte_offset,
                  .dtype = dtype_of(tensor),
                  .shape = list(tensor.shape),
                  .strides = list(tensor.strides),
                  .read_only = read_only};
  imported.owner = capsule_of(managed);
  PyCapsule_SetName(capsule, Managed::kUsedName);
  return imported;
}

}  // namespace

Reference export_capsule(ballast_array array, Device device, bool versioned, bool copied) {
  const ballast_array_info info = describe(array);
  if (versioned) {
    Versioned header{};
    header.major = 1;
    header.flags = (info.read_only != 0 ? kReadOnly : 0) | (copied ? kCopied : 0);
    return export_as(header, array, info, device);
  }
  if (info.read_only != 0) raise("SharingError", "__dlpack__: DLPack before 1.0 cannot say that an array is read-only");
  return export_as(Legacy{}, array, info, device);
}

Import import_capsule(PyObject* capsule) {
  if (Legacy* const legacy = content<Legacy>(capsule)) return import_from(capsule, legacy, false);
  Versioned* const versioned = content<Versioned>(capsule);
  if (versioned == nullptr) raise("SharingError", "from_dlpack: __dlpack__ returned no unused DLPack capsule");
  if (versioned->major != 1) {
    raise("SharingError", "from_dlpack: the capsule is of DLPack " + std::to_string(versioned->major) + ", not 1");
  }
  return import_from(capsule, versioned, (versioned->flags & kReadOnly) != 0);
}

}  // namespace ballast::python::dlpack
