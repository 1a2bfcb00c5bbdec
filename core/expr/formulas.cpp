#include "expr/formulas.hpp"

#include <cmath>
#include <limits>
#include <numbers>

namespace ballast::expr {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Format {
  int fraction_bits;
  int max_exponent;  // and the bias
  // Magnitudes within 2^±safe_exponent square safely, and 2^±rescale (an even power) brings any other among them.
  int safe_exponent;
  int rescale;

  [[nodiscard]] int min_exponent() const { return 1 - max_exponent; }
};

Format format_of(Wire x) { return x.type() == DType::float32 ? Format{23, 127, 50, 90} : Format{52, 1023, 500, 600}; }

Wire two_to(int exponent, Wire like) { return like.like(std::ldexp(1.0, exponent)); }

// For an int32 among the normal exponents.
Wire two_to(Wire exponent, Wire like) {
  const Format format = format_of(like);
  return bitcast(convert(exponent + exponent.like(format.max_exponent), bitcast(like).type()) << format.fraction_bits);
}

// Whether truncating the quotient rounded it up.
Wire rounded_up(Wire remainder, Wire divisor) {
  return ~is_zero(remainder) & (is_negative(remainder) ^ is_negative(divisor));
}

// base ** exponent, from the exponent's lowest `bits` bits.
Wire by_squaring(Wire base, Wire exponent, int bits) {
  Wire result = base.like(1);
  for (int bit = 0; bit < bits; ++bit, base = base * base) {
    result = select(is_zero(exponent & exponent.like(uint64_t{1} << bit)), result, result * base);
  }
  return result;
}

// A number times a power of two that keeps the squares of its parts in range.
class Scaled {
 public:
  explicit Scaled(const Complex& z) : format_(format_of(z.re)), size_(max(abs(z.re), abs(z.im))) {
    const Wire factor = choose(std::ldexp(1.0, -format_.rescale), 1, std::ldexp(1.0, format_.rescale));
    value = {z.re * factor, z.im * factor};
    modulus = sqrt(value.re * value.re + value.im * value.im);
    modulus = select(is_infinite(z.re) | is_infinite(z.im), modulus.like(kInfinity), modulus);
  }

  // What undoes the scaling: in a value, in its square root and in its logarithm.
  [[nodiscard]] Wire inverse(int root = 1) const {
    return choose(std::ldexp(1.0, format_.rescale / root), 1, std::ldexp(1.0, -format_.rescale / root));
  }
  [[nodiscard]] Wire log_inverse() const {
    return choose(format_.rescale * std::numbers::ln2, 0, -format_.rescale * std::numbers::ln2);
  }

  Complex value;
  Wire modulus;

 private:
  [[nodiscard]] Wire choose(double large, double usual, double small) const {
    return select(size_ > two_to(format_.safe_exponent, size_), size_.like(large),
                  select(size_ < two_to(-format_.safe_exponent, size_), size_.like(small), size_.like(usual)));
  }

  Format format_;
  Wire size_;
};

// A power of two after which the parts of `z` can be added without overflow, and the larger is not subnormal.
Wire headroom(const Complex& z) {
  const Format format = format_of(z.re);
  const Wire size = max(abs(z.re), abs(z.im));
  const Wire tiny = size < two_to(format.min_exponent() + format.fraction_bits, size);
  return select(size > two_to(format.max_exponent - 1, size), size.like(0.25),
                select(tiny, two_to(2 * format.fraction_bits, size), size.like(1)));
}

Complex operator*(const Complex& z, Wire factor) { return {z.re * factor, z.im * factor}; }

}  // namespace

Wire is_nan(Wire x) { return differ(x, x); }
Wire is_infinite(Wire x) { return equal(abs(x), x.like(kInfinity)); }
Wire is_finite(Wire x) { return abs(x) < x.like(kInfinity); }

Wire copy_sign(Wire magnitude, Wire sign) {
  const Wire bits = bitcast(magnitude);
  const Wire sign_bit = bits.like(uint64_t{1} << (8 * size_of(bits.type()) - 1));
  return bitcast(bits ^ ((bits ^ bitcast(sign)) & sign_bit));
}

Wire logb(Wire x) {
  const Format format = format_of(x);
  const Wire size = abs(x);
  const Wire subnormal = size < two_to(format.min_exponent(), x);
  const Wire normal = select(subnormal, size * two_to(format.fraction_bits, x), size);
  const Wire biased = convert(convert(bitcast(normal) >> format.fraction_bits, DType::int32), x.type());
  const Wire bias = select(subnormal, x.like(format.max_exponent + format.fraction_bits), x.like(format.max_exponent));
  return select(is_zero(x), x.like(-kInfinity), select(is_finite(x), biased - bias, size));
}

// Three factors span every exponent that matters. A step down stops a significand's width short of the subnormals:
// if it rounds all the same, what is left of the exponent takes the result to zero, so nothing rounds twice.
Wire ldexp(Wire x, Wire exponent) {
  const Format format = format_of(x);
  const Wire highest = exponent.like(format.max_exponent);
  const Wire lowest = exponent.like(format.min_exponent());
  const Wire down = exponent.like(format.min_exponent() + format.fraction_bits + 1);
  for (int steps = 0; steps < 2; ++steps) {
    const Wire step = select(exponent > highest, highest, select(exponent < lowest, down, exponent.like(0)));
    x = x * two_to(step, x);
    exponent = exponent - step;
  }
  return x * two_to(min(max(exponent, lowest), highest), x);
}

// Truncates, then sets the last bit if anything was lost.
Wire narrow_to_odd(Wire x) {
  const Wire nearest = convert(x, DType::float32);
  const Wire back = convert(nearest, x.type());
  const Wire grew = select(x > x.like(0), back > x, back < x);
  return bitcast((bitcast(nearest) - convert(grew, DType::uint32)) | convert(differ(back, x), DType::uint32));
}

Wire truncated_remainder(Wire a, Wire b) {
  return is_float(a.type()) ? call("fmod", a, b) : apply(Opcode::remainder, a, b);
}

Wire floor_quotient(Wire a, Wire b) {
  if (kind(a.type()) == Kind::unsigned_integer) return a / b;
  const Wire remainder = truncated_remainder(a, b);
  const Wire excess = convert(rounded_up(remainder, b), a.type());
  if (is_integer(a.type())) return a / b - excess;
  // floor(a / b) would be one too many where the quotient rounds up to an integer, as 1 / 0.1 does.
  const Wire quotient = (a - remainder) / b - excess;
  const Wire below = apply(Opcode::floor, quotient);
  const Wire whole = select(quotient - below > a.like(0.5), below + a.like(1), below);
  return select(is_zero(b), a / b, copy_sign(whole, a / b));
}

Wire floor_remainder(Wire a, Wire b) {
  const Wire remainder = truncated_remainder(a, b);
  if (kind(a.type()) == Kind::unsigned_integer) return remainder;
  const Wire result = select(rounded_up(remainder, b), remainder + b, remainder);
  return is_float(a.type()) ? copy_sign(result, b) : result;
}

Wire integer_power(Wire base, Wire exponent) {
  const Wire result = by_squaring(base, exponent, static_cast<int>(8 * size_of(base.type())));
  if (kind(base.type()) == Kind::unsigned_integer) return result;
  return select(is_negative(exponent) & differ(abs(base), base.like(1)), base.like(0), result);
}

// Past 2046 factors, only the exponent's parity matters.
Wire whole_power(Wire base, Wire exponent) {
  const Wire count = convert(abs(exponent), DType::uint64);
  const Wire result = by_squaring(base, min(count, count.like(2046) | (count & count.like(1))), 11);
  return select(is_negative(exponent), result.like(1) / result, result);
}

Complex operator*(const Complex& z, const Complex& w) { return {z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re}; }

// Smith's method: with r = d / c and |r| <= 1, (a + bi) / (c + di) = ((a + br) + (b - ar)i) / (c + dr).
Complex operator/(const Complex& z, const Complex& w) {
  const Wire z_factor = headroom(z);
  const Wire w_factor = headroom(w);
  // Multiplying both by -i swaps the parts.
  const Wire swap = abs(w.re) < abs(w.im);
  const auto turn = [&](const Complex& v) { return Complex{select(swap, v.im, v.re), select(swap, -v.re, v.im)}; };
  const auto [a, b] = turn(z * z_factor);
  const auto [c, d] = turn(w * w_factor);
  const Wire r = select(is_zero(d), d, d / c);
  const Wire divisor = c + d * r;
  return Complex{(a + b * r) / divisor, (b - a * r) / divisor} * (w_factor / z_factor);
}

Wire abs(const Complex& z) {
  const Scaled scaled(z);
  return scaled.modulus * scaled.inverse();
}

Complex sign(const Complex& z) {
  const Scaled scaled(z);
  const Wire divisor = select(is_zero(scaled.modulus), z.re.like(1), scaled.modulus);
  // One infinite part gives the direction of its axis.
  const auto part = [&](Wire own, Wire other) {
    return select(is_infinite(own) & is_finite(other), copy_sign(own.like(1), own), own / divisor);
  };
  return {part(scaled.value.re, z.im), part(scaled.value.im, z.re)};
}

// The larger part of the root is sqrt((|re| + |z|) / 2), where nothing cancels, and the parts' product is im / 2.
Complex sqrt(const Complex& z) {
  const Scaled scaled(z);
  const Wire unbounded = is_infinite(z.im);
  const Wire root = sqrt((abs(scaled.value.re) + scaled.modulus) * z.re.like(0.5)) * scaled.inverse(2);
  const Wire larger = select(unbounded, abs(z.im), root);
  const Wire smaller = select(unbounded | is_zero(larger), larger, abs(z.im) / (larger + larger));
  const Wire left = is_negative(z.re);
  return {select(left, smaller, larger), copy_sign(select(left, larger, smaller), z.im)};
}

Complex exp(const Complex& z) {
  // e^re may overflow where its product with a sine does not, so it is then applied in halves.
  const Wire large = z.re > z.re.like(format_of(z.re).max_exponent * std::numbers::ln2);
  const Wire factor = call("exp", select(large, z.re * z.re.like(0.5), z.re));
  const Complex result = Complex{call("cos", z.im), call("sin", z.im)} * factor * select(large, factor, z.re.like(1));
  const Wire vanishes = equal(z.re, z.re.like(-kInfinity)) & ~is_finite(z.im);
  const Wire zero = z.re.like(0);
  return {select(vanishes, zero, result.re), select(is_zero(z.im), z.im, select(vanishes, zero, result.im))};
}

Complex log(const Complex& z) {
  const Scaled scaled(z);
  // Near the unit circle, |z| has already lost the digits that matter: log|z| = log1p((a - 1)(a + 1) + b^2) / 2.
  const Wire a = max(abs(z.re), abs(z.im));
  const Wire b = min(abs(z.re), abs(z.im));
  const Wire one = a.like(1);
  const Wire near = call("log1p", (a - one) * (a + one) + b * b) * a.like(0.5);
  const Wire far = call("log", scaled.modulus) + scaled.log_inverse();
  return {select((a > a.like(0.5)) & (a < a.like(2)), near, far), call("atan2", z.im, z.re)};
}

Complex pow(const Complex& z, const Complex& w) {
  const Complex general = exp(w * log(z));
  const Wire gives_one = is_zero(w.re) & is_zero(w.im);
  const Wire exact = gives_one | (is_zero(z.re) & is_zero(z.im) & (w.re > w.re.like(0)));
  return {select(exact, convert(gives_one, z.re.type()), general.re), select(exact, z.re.like(0), general.im)};
}

}  // namespace ballast::expr
