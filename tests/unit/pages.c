// SPDX-License-Identifier: MIT
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "rtmond/core/pages.h"

/* What shares a page with either end of the range may be malloc's own. */
Test(pages, a_drop_frees_the_whole_pages_and_no_others)
{
	size_t page = getpagesize(), size = 2 * PAGES_STEP + 4 * page;
	char *bytes = aligned_alloc(page, size);

	memset(bytes, 1, size);
	pages_drop(bytes + 1, size - 2);
	for (size_t at = 0; at < size; at += page)
		cr_assert_eq(bytes[at], at == 0 || at == size - page);
	free(bytes);
}
