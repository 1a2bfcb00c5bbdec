// How the buffer protocol and DLPack spell each dtype.
#pragma once

#include <array>
#include <cstdint>

#include "ballast/ballast.h"

namespace ballast::python {

struct Format {
  const char* buffer;  // null where the protocol has none
  uint8_t dlpack_code;
  uint8_t bytes;
};

static_assert(sizeof(long) == 8);

// In the order of ballast_dtype.
inline constexpr std::array<Format, BALLAST_BOOL> kFormats{{{"e", 2, 2},
                                                            {nullptr, 4, 2},
                                                            {"f", 2, 4},
                                                            {"d", 2, 8},
                                                            {"Zf", 5, 8},
                                                            {"Zd", 5, 16},
                                                            {"i", 0, 4},
                                                            {"l", 0, 8},
                                                            {"I", 1, 4},
                                                            {"L", 1, 8},
                                                            {"B", 1, 1},
                                                            {"?", 6, 1}}};

inline const Format& format_of(const ballast_array_info& info) { return kFormats[info.dtype - 1]; }

}  // namespace ballast::python
