// SPDX-License-Identifier: MIT
/* Reaches recorders from a chroot, without sockets, or without descriptors. */
#include <errno.h>
#include <linux/futex.h>
#include <rtmon/mailbox.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "libtstamp/offer.h"

static bool has_reached(const struct offer *offer, pid_t recorder)
{
	for (unsigned int i = 0; i < offer->reached_count; i++)
		if (offer->reached[i] == recorder)
			return true;
	return false;
}

static void wake(u32 *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, 1, NULL, NULL, 0);
}

static struct notice *take_notice(struct mailbox *mailbox)
{
	for (int i = 0; i < MAILBOX_NOTICES; i++)
		if (compare_swap(&mailbox->notices[i].state, NOTICE_FREE,
				 NOTICE_WRITING))
			return &mailbox->notices[i];
	return NULL;
}

/* As after a greeting, logging is on until the recorder answers. */
static void fill_notice(struct notice *notice, const struct offer *offer,
			int error)
{
	notice->pid = getpid();
	notice->inode = offer->error ? 0 : offer->producer->inode;
	notice->error = offer->error ?: error;
	prctl(PR_GET_NAME, notice->name);
	if (!offer->error)
		pool_count_offer(offer->producer->pool, POOL_OFFER);
	store_release(&notice->state, NOTICE_READY);
}

static void post(struct mailbox *mailbox, struct offer *offer, int error)
{
	struct notice *notice = take_notice(mailbox);

	if (notice)
		fill_notice(notice, offer, error);
	else
		store_relaxed(&mailbox->overflowed, true);
	__atomic_fetch_add(&mailbox->posted, 1, __ATOMIC_RELEASE);
	wake(&mailbox->posted);
	offer->has_posted = true;
}

static void offer_by(struct mailbox *mailbox, const struct shmid_ds *status,
		     struct offer *offer)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int ret;

	if (memcmp(mailbox->magic, MAILBOX_MAGIC, sizeof(mailbox->magic)) != 0)
		return;
	memcpy(address.sun_path + 1, mailbox->socket, sizeof(mailbox->socket));
	ret = rtmon_offer_at(&address, status->shm_perm.cuid, offer);
	/* Our pid means nothing to a recorder in another pid namespace. */
	if (ret && mailbox->pid == status->shm_cpid)
		post(mailbox, offer, -ret);
}

/* As with sockets, only root's recorders and the user's own are trusted. */
static void try_segment(int id, const struct shmid_ds *status, void *arg)
{
	uid_t owner = status->shm_perm.cuid;
	struct offer *offer = arg;
	struct mailbox *mailbox;

	if (status->shm_segsz != sizeof(*mailbox) ||
	    (owner && (offer->only_to_root || owner != geteuid())) ||
	    has_reached(offer, status->shm_cpid))
		return;
	mailbox = shmat(id, NULL, 0);
	if (mailbox == (void *)-1)
		return;
	offer_by(mailbox, status, offer);
	shmdt(mailbox);
}

void rtmon_offer_by_mailboxes(struct offer *offer)
{
	if (segments_for_each(try_segment, offer) || offer->has_posted)
		return;
	/* These do nothing, but show a seccomp filter what a notice would. */
	if (shmat(-1, NULL, 0) == (void *)-1 && errno == EINVAL) {
		wake(&(u32){ 0 });
		shmdt(NULL);
	}
}

void rtmon_show_failure(int error)
{
	static void *shown;
	static pid_t shown_by;
	void *segment = NULL;
	pid_t pid;

	if (!error && !load_relaxed(&shown))
		return;
	pid = getpid();
	if (error) {
		segment = segment_create(FAILURE_SIZE + error % FAILURE_ERRORS,
					 FAILURE_MODE, SHM_RDONLY);
		if (segment)
			madvise(segment, 1, MADV_DONTFORK);
	}
	segment = __atomic_exchange_n(&shown, segment, __ATOMIC_ACQ_REL);
	/* A child of fork has the pointer, but not the segment. */
	if (__atomic_exchange_n(&shown_by, pid, __ATOMIC_ACQ_REL) == pid &&
	    segment)
		shmdt(segment);
}
