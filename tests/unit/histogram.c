// SPDX-License-Identifier: MIT
/* Percentiles in bounded memory. */
#include <criterion/criterion.h>

#include "lib/base/histogram.h"
#include "tests/unit/chaos.h"

static int compare_times(const void *a, const void *b)
{
	return (*(const s64 *)a > *(const s64 *)b) -
	       (*(const s64 *)a < *(const s64 *)b);
}

Test(histogram, percentiles_are_close_to_those_of_a_sort)
{
	static s64 values[100000];
	struct chaos chaos = { 1 };

	for (size_t count = 1; count <= ARRAY_SIZE(values); count *= 10) {
		struct histogram histogram = {};

		for (size_t i = 0; i < count; i++) {
			values[i] = (s64)chaos_below(
				&chaos, 1ULL << chaos_below(&chaos, 63));
			histogram_add(&histogram, values[i]);
		}
		qsort(values, count, sizeof(*values), compare_times);
		for (unsigned int per_mille = 1; per_mille <= 1000;
		     per_mille++) {
			s64 exact =
				values[(count * per_mille + 999) / 1000 - 1];

			cr_assert_leq(llabs(histogram_percentile(&histogram,
								 per_mille) -
					    exact),
				      count <= 100 ? 0 : exact / 125);
		}
		cr_expect_leq(histogram.size * sizeof(u64), 30 << 10);
		histogram_free(&histogram);
	}
}

Test(histogram, two_merged_halves_have_the_bins_of_the_whole)
{
	struct chaos chaos = { 1 };

	for (u64 count = 10; count <= 10000; count *= 10) {
		struct histogram halves[2] = {}, whole = {};
		struct histogram_bin bin;
		u64 binned = 0;

		for (u64 i = 0; i < count; i++) {
			s64 ns = (s64)chaos_below(&chaos, 1000 << i % 2 * 10);

			histogram_add(&halves[i % 2], ns);
			histogram_add(&whole, ns);
		}
		histogram_merge(&halves[0], &halves[1]);
		for (size_t at = 0; histogram_next(halves, &at, &bin);) {
			cr_assert_leq(bin.ns, whole.max_ns);
			binned += bin.count;
		}
		cr_expect_eq(binned, count);
		for (unsigned int per_mille = 1; per_mille <= 1000; per_mille++)
			cr_assert_eq(histogram_percentile(halves, per_mille),
				     histogram_percentile(&whole, per_mille));
		histogram_free(&halves[0]);
		histogram_free(&halves[1]);
		histogram_free(&whole);
	}
}
