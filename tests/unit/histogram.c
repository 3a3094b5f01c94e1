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
