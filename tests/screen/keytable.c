// SPDX-License-Identifier: MIT
/* Prints the table of keys that doc/reference/viewer.md must contain. */
#include "viewer/ui/keys.h"

static void print_keys(const int *keys)
{
	for (int i = 0; i < KEY_CHOICES && keys[i]; i++)
		printf(" `%s`", keys_name(keys[i]).text);
}

int main(void)
{
	puts("| keys | action |\n|---|---|");
	for (size_t i = 0; i < binding_count; i++) {
		const struct binding *binding = &bindings[i];

		if (!binding->keys[0]) {
			printf("| **%s** | |\n", binding->help);
			continue;
		}
		putchar('|');
		print_keys(binding->keys);
		if (binding->opposite[0])
			fputs(" /", stdout);
		print_keys(binding->opposite);
		printf(" | %s |\n", binding->help);
	}
	return 0;
}
