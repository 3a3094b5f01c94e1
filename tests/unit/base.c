// SPDX-License-Identifier: MIT
/* lib/base. */
#include <criterion/criterion.h>

#include "lib/base/quote.h"

/* On its own, the second byte of a C1 control is one to an 8-bit terminal. */
Test(base, no_byte_of_a_control_character_is_left)
{
	char text[] = "a\033b\177c\302\233d\302\251";

	quote_hide_controls(text);
	cr_assert_str_eq(text, "a?b?c??d\302\251");
}
