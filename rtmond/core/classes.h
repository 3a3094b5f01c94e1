/* SPDX-License-Identifier: MIT */
/* Sets of event classes, as -m writes them. */
#ifndef RTMOND_CORE_CLASSES_H
#define RTMOND_CORE_CLASSES_H

#include "lib/log/dictionary.h"

#define CLASSES_ALL (BIT(CLASS_META) - 1)
#define CLASSES_DEFAULT (BIT(CLASS_SYSCALL) - 1)
#define CLASSES_NARROWED (CLASSES_ALL & ~CLASSES_DEFAULT)
#define CLASSES_OF_PROGRAMS (BIT(CLASS_USER) | BIT(CLASS_FRAMESCHED))
#define CLASSES_OF_KERNEL \
	(CLASSES_ALL & ~CLASSES_OF_PROGRAMS & ~BIT(CLASS_PROFILE))
/* These classes' events have addresses that need names. */
#define CLASSES_WITH_USER_CODE                                     \
	(CLASSES_OF_PROGRAMS | BIT(CLASS_SIGNAL) | BIT(CLASS_VM) | \
	 BIT(CLASS_PROFILE))
#define CLASSES_WITH_CALL_SITES (BIT(CLASS_NET) | BIT(CLASS_ALLOC))
#define CLASSES_WITH_KERNEL_CODE (CLASSES_WITH_CALL_SITES | BIT(CLASS_PROFILE))

/* @named gets the classes that @text names itself, not through "all" or "+". */
int classes_parse(const char *text, u32 *classes, u32 *named,
		  struct error *err);

/* Returns a string to free. */
char *classes_format(u32 classes);

#endif
