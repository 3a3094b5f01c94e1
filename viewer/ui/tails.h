/* SPDX-License-Identifier: MIT */
/* Sorts the judged threads' late cycles by cause, one incident at a time. */
#ifndef UI_TAILS_H
#define UI_TAILS_H

#include "viewer/run/tail.h"
#include "viewer/ui/responses.h"

struct thread_tail {
	struct tail tail;
	bool is_in_overrun; /* its next cycle may end one, so the sorter needs it */
};

struct tails {
	struct responses *responses;
	struct thread_tail *threads; /* as in @responses */
	struct tail_sorter *sorter; /* NULL once all are sorted */
	unsigned int bucket; /* the next to read */
	loop_cycles read;
	size_t added; /* of @read, to the sorter */
};

struct tails *tails_new(struct responses *responses, struct symbols *symbols,
			bool ascii);
/* @tails may be NULL. */
void tails_free(struct tails *tails);
/* Reads a slice of cycles, or explains one.  Returns true once all are sorted. */
bool tails_work(struct tails *tails);

#endif
