// SPDX-License-Identifier: MIT
/* Writes a file of packets for each CPU, with the counts of what it lost. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "convert/export/ctf/ctf.h"

#define CTF_MAGIC 0xc1fc1fc1
#define PACKET_SIZE (64 * 1024UL)

/*
 * Moves the walk's text to the file @name.  The file is opened each time, so
 * that a thousand CPUs do not need a thousand descriptors.
 */
void ctf_write_file(struct ctf *ctf, const char *name, bool is_new)
{
	struct export_walk *walk = &ctf->walk;
	int flags = O_WRONLY | O_CLOEXEC |
		    (is_new ? O_CREAT | O_EXCL : O_APPEND);
	int fd = openat(ctf->directory, name, flags, 0600);
	int ret = fd < 0 ? -errno :
			   io_write_all(fd, walk->out.at, walk->out.count);

	if (fd >= 0 && close(fd) < 0 && !ret)
		ret = -errno;
	walk->error = walk->error ?: ret;
	text_clear(&walk->out);
}

static struct ctf_stream *stream_of(struct ctf *ctf, int cpu)
{
	while (ctf->streams.count <= cpu + 1)
		*array_push(&ctf->streams) = (struct ctf_stream){
			.since_ns = ctf->walk.from_ns,
			.lost_until_ns = NO_TIME,
		};
	return &ctf->streams.at[cpu + 1];
}

/* The layout must match what metadata.c declares. */
static void put_packet_head(struct ctf *ctf, int cpu, s64 end_ns)
{
	const struct ctf_stream *stream = stream_of(ctf, cpu);
	struct text *out = &ctf->walk.out;
	size_t size;

	ctf_integer(out, CTF_MAGIC, sizeof(u32));
	text_bytes(out, ctf->uuid, sizeof(ctf->uuid));
	ctf_integer(out, stream_class_of(cpu), sizeof(u32));
	ctf_integer(out, MAX(cpu, 0), sizeof(u64));
	ctf_integer(out, ctf->start_ns + stream->since_ns, sizeof(u64));
	ctf_integer(out, ctf->start_ns + end_ns, sizeof(u64));
	size = out->count + 4 * sizeof(u64) +
	       (cpu == NO_CPU ? 0 : sizeof(u32)) + stream->events.count;
	ctf_integer(out, size * CHAR_BIT, sizeof(u64));
	ctf_integer(out, size * CHAR_BIT, sizeof(u64));
	ctf_integer(out, stream->sequence, sizeof(u64));
	ctf_integer(out, stream->discarded, sizeof(u64));
	if (cpu != NO_CPU)
		ctf_integer(out, cpu, sizeof(u32));
}

static void end_packet(struct ctf *ctf, int cpu, s64 end_ns)
{
	struct ctf_stream *stream = stream_of(ctf, cpu);
	char *name = cpu == NO_CPU ? new_string("no_cpu") :
				     new_string("channel0_%d", cpu);

	put_packet_head(ctf, cpu, end_ns);
	text_bytes(&ctf->walk.out, text_string(&stream->events),
		   stream->events.count);
	ctf_write_file(ctf, name, !stream->exists);
	free(name);
	text_clear(&stream->events);
	stream->since_ns = end_ns;
	stream->lost_until_ns = NO_TIME;
	stream->sequence++;
	stream->exists = true;
}

/* Readers date a loss from one packet's end to the next one's. */
static void end_past_loss(struct ctf *ctf, int cpu)
{
	s64 until_ns = stream_of(ctf, cpu)->lost_until_ns;

	if (until_ns != NO_TIME && until_ns <= ctf->walk.ns)
		end_packet(ctf, cpu, until_ns);
}

struct text *ctf_packet(struct ctf *ctf, int cpu)
{
	struct ctf_stream *stream = stream_of(ctf, cpu);

	end_past_loss(ctf, cpu);
	if (stream->events.count >= PACKET_SIZE)
		end_packet(ctf, cpu, ctf->walk.ns);
	return &stream->events;
}

/* CTF has no unknown count, so such a loss is shown as a missing packet. */
void ctf_lose(struct ctf *ctf, int cpu, u64 count, s64 until_ns)
{
	struct ctf_stream *stream = stream_of(ctf, cpu);

	end_past_loss(ctf, cpu);
	end_packet(ctf, cpu, ctf->walk.ns);
	stream->discarded += count;
	stream->sequence += !count;
	stream->lost_until_ns = MAX(until_ns, ctf->walk.ns);
}

void ctf_recover(struct ctf *ctf, int cpu)
{
	struct ctf_stream *stream = stream_of(ctf, cpu);

	if (stream->lost_until_ns == END_OF_TIME)
		stream->lost_until_ns = ctf->walk.ns;
}

void ctf_end_streams(struct ctf *ctf)
{
	const cpu_set_t *recorded = model_cpus(ctf->walk.model);
	bool any = false;

	for (int cpu = MAX_CPUS - 1; cpu >= NO_CPU; cpu--) {
		struct ctf_stream *stream = stream_of(ctf, cpu);

		/* babeltrace refuses a trace that has no stream at all. */
		if (stream->exists || stream->events.count ||
		    (cpu == NO_CPU ? !any : CPU_ISSET(cpu, recorded))) {
			end_past_loss(ctf, cpu);
			end_packet(ctf, cpu, ctf->walk.ns);
			any = true;
		}
		text_free(&stream->events);
	}
	free(ctf->streams.at);
}
