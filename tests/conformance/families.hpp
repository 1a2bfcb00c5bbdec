#pragma once

#include "conformance/routine.hpp"

namespace ballast::test {

extern const Family kSwap, kScale, kCopy, kAxpy, kHadamard, kScaledCopy, kRotation, kModifiedRotation;
extern const Family kDot, kNorm, kAbsoluteSum, kLargest, kSmallest;
extern const Family kMatrixVector, kTriangularVector, kRankUpdate;
extern const Family kProduct, kSymmetricProduct, kRankK, kTriangularMatrix;
extern const Family kPack, kUnpack;

// The (flag, h11, h21, h12, h22) of a case of rotm, with NaN where the flag implies the entry.
Numbers modified_rotation(const Case& c);

}  // namespace ballast::test
