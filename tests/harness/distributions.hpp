#pragma once

#include <cstdint>

#include "harness/items.hpp"
#include "harness/layout.hpp"
#include "harness/random.hpp"

namespace axiswise::test {

/// Each one exists for every type; where it names something that only floats have, integers get the nearest thing.
enum class distribution {
  random_bits,
  normal,
  sorted,
  reversed,
  constant,
  two_values,
  sixteen_values,
  half_nan,        ///< of both signs and many payloads
  signed_zeros,    ///< and the values next to them
  extremes,        ///< the ends of the range, which kernels pad with, and other special values
  small_integers,  ///< -8 to 8
  crowded,         ///< in a narrow range
  crowded_with_outliers,
  short_mantissas,  ///< the low half of the bits is zero: an f32 that holds a bf16
  wide_clusters,    ///< groups of every size that share the top half of their bits
  tight_clusters,   ///< the same, for the top five eighths
  rare_specials,    ///< normal, but for a NaN or an infinity or two in each row
  exact_factors,    ///< whose products neither vanish, overflow nor round
  near_one,
  tenths,          ///< all 0.1
  odd_bits,        ///< random, and as integers they never multiply to zero
  peaked,          ///< normal, ten times as wide: a softmax that a few tokens dominate
  masked,          ///< mostly -inf, and in some rows all
  periodic_peaks,  ///< the greatest values at every 256th, 1,024th or 4,096th item, and the least next to them
  one_stretch,     ///< the greatest and the least values all in one stretch
  sparse,          ///< half zero, and the rest of many magnitudes and mostly positive
};

inline constexpr distribution sort_distributions[] = {distribution::random_bits,
                                                      distribution::normal,
                                                      distribution::sorted,
                                                      distribution::reversed,
                                                      distribution::constant,
                                                      distribution::two_values,
                                                      distribution::sixteen_values,
                                                      distribution::half_nan,
                                                      distribution::signed_zeros,
                                                      distribution::extremes,
                                                      distribution::small_integers,
                                                      distribution::crowded,
                                                      distribution::crowded_with_outliers,
                                                      distribution::short_mantissas,
                                                      distribution::wide_clusters,
                                                      distribution::tight_clusters};

/// Those on which a threshold taken from part of a row lets too much through, or too little.
inline constexpr distribution selection_distributions[] = {
    distribution::sorted,         distribution::reversed,       distribution::constant,
    distribution::small_integers, distribution::masked,         distribution::half_nan,
    distribution::crowded,        distribution::periodic_peaks, distribution::one_stretch};

const char* name_of(distribution which);

item_rows generate(dtype type, distribution which, std::int64_t rows, std::int64_t length, random_source& random);

inline item_rows generate(dtype type, distribution which, const extents& size, random_source& random) {
  return generate(type, which, size.rows(), size.length(), random);
}

}  // namespace axiswise::test
