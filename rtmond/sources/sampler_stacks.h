/* SPDX-License-Identifier: MIT */
/* Writes each stack once, and each block of a copied stack once. */
#ifndef RTMOND_SOURCES_SAMPLER_STACKS_H
#define RTMOND_SOURCES_SAMPLER_STACKS_H

#include "rtmond/sources/sampler_format.h"

/* All zeros is an empty one. */
struct stack_store {
	struct run_builder notes; /* to write before the samples that use them */
	void *known;
	size_t known_count;
	u32 next_number;
	unsigned int era;
};

/* The number of @sample's STACK note, or UNKNOWN_32 if it has no stack. */
u32 stack_store_add(struct stack_store *store,
		    const struct decoded_sample *sample, u64 clock);
/* In another era, every stack is written again. */
void stack_store_set_era(struct stack_store *store, unsigned int era);
void stack_store_free(struct stack_store *store);

#endif
