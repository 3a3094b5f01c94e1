// SPDX-License-Identifier: MIT
#include "rtmond/core/classes.h"

#include <errno.h>
#include <stdio.h>

#include "lib/base/alloc.h"

#define SEPARATORS ", +"

static u32 find_class(const char *name, size_t length)
{
	for (int number = 0; number < CLASS_META; number++)
		if (strlen(class_name(number)) == length &&
		    !strncmp(name, class_name(number), length))
			return BIT(number);
	return 0;
}

static int refuse_class(const char *name, size_t length, struct error *err)
{
	char *known = classes_format(CLASSES_ALL);

	error_set(err, -EINVAL, "\"%.*s\" is not a class; there are %s and all",
		  (int)length, name, known);
	free(known);
	return -EINVAL;
}

int classes_parse(const char *text, u32 *classes, u32 *named, struct error *err)
{
	*classes = text[0] == '+' ? CLASSES_DEFAULT : 0;
	*named = 0;
	text += strspn(text, SEPARATORS);
	do {
		size_t length = strcspn(text, SEPARATORS);
		u32 class = find_class(text, length);

		if (length == strlen("all") && !strncmp(text, "all", length))
			*classes |= CLASSES_ALL;
		else if (!class)
			return refuse_class(text, length, err);
		*named |= class;
		text += length;
		text += strspn(text, SEPARATORS);
	} while (*text);
	*classes |= *named;
	return 0;
}

char *classes_format(u32 classes)
{
	const char *separator = "";
	size_t size;
	char *text;
	FILE *out = must(open_memstream(&text, &size));

	for (int number = 0; number < CLASS_META; number++) {
		if (!(classes & BIT(number)))
			continue;
		fprintf(out, "%s%s", separator, class_name(number));
		separator = ",";
	}
	fclose(out);
	return text;
}
