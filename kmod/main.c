// SPDX-License-Identifier: MIT
/* The module and its device. */
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "memory.h"
#include "probe.h"
#include "sigreturn.h"

#define NOTES_LIMIT (256U << 20)

/* Serializes setting up, targeting and the file's one change of state. */
static DEFINE_MUTEX(control_lock);

static struct rtmon_recording *recording_of(struct file *file)
{
	/* Pairs with ioctl_setup(). */
	return smp_load_acquire(&file->private_data);
}

static long ioctl_setup(struct file *file, struct rtmon_setup __user *argument)
{
	struct rtmon_setup *setup = memdup_user(argument, sizeof(*setup));
	struct rtmon_recording *recording = ERR_PTR(-EBUSY);
	long ret;

	if (IS_ERR(setup))
		return PTR_ERR(setup);

	mutex_lock(&control_lock);
	if (!file->private_data)
		recording = recording_create(setup);
	ret = PTR_ERR_OR_ZERO(recording);
	if (!ret) {
		/* Other calls take no lock: they see all of it or none. */
		smp_store_release(&file->private_data, recording);
	}
	mutex_unlock(&control_lock);

	if (!ret && copy_to_user(argument, setup, sizeof(*setup)))
		ret = -EFAULT;
	kfree(setup);
	return ret;
}

static long ioctl_target(struct rtmon_recording *recording,
			 void __user *argument)
{
	struct rtmon_target target;
	long ret;

	if (copy_from_user(&target, argument, sizeof(target)))
		return -EFAULT;
	mutex_lock(&control_lock);
	ret = targets_add(&recording->targets, &target);
	mutex_unlock(&control_lock);
	return ret;
}

static long ioctl_poll(struct rtmon_recording *recording,
		       struct rtmon_poll __user *argument)
{
	struct rtmon_ring_state __user *states;
	struct rtmon_ring_state state;
	struct rtmon_poll poll;

	if (copy_from_user(&poll, argument, sizeof(poll)))
		return -EFAULT;
	if (poll.count > RTMON_MAX_CPUS)
		return -EINVAL;

	states = u64_to_user_ptr(poll.states);
	for (u32 i = 0; i < poll.count; i++) {
		if (copy_from_user(&state, &states[i], sizeof(state)))
			return -EFAULT;
		if (recording_poll(recording, &state))
			return -ENXIO;
		if (copy_to_user(&states[i], &state, sizeof(state)))
			return -EFAULT;
	}
	/* Read last, so that it counts every label that those records use. */
	return put_user(atomic_read(&recording->labels->count),
			&argument->labels);
}

/*
 * The buffer is kept for the next call.  Finding contiguous pages, or unmapping
 * scattered ones, can interrupt every CPU, the isolated ones too.
 */
static int begin_notes(struct notes *notes, size_t size)
{
	notes->wanted = 0;
	if (size <= notes->size)
		return 0;
	memory_free_block(notes->records, notes->size);
	notes->records = memory_alloc_block(size);
	notes->size = notes->records ? size : 0;
	return notes->records ? 0 : -ENOMEM;
}

static int copy_notes(void __user *to, const struct notes *notes)
{
	for (size_t at = 0; at < notes->wanted; at += PAGE_SIZE) {
		if (copy_to_user(to + at, notes->records + at,
				 min(notes->wanted - at, PAGE_SIZE)))
			return -EFAULT;
		cond_resched();
	}
	return 0;
}

static long fetch_notes(struct rtmon_recording *recording, unsigned int command,
			const struct rtmon_notes *request)
{
	struct notes *notes = &recording->notes;
	int ret = begin_notes(notes, request->size);

	if (ret)
		return ret;
	if (command == RTMON_IOC_LABELS)
		ret = labels_describe(recording->labels, notes);
	else
		snapshot_describe_tasks(notes, recording->use_counter);
	if (!ret && notes->wanted <= request->size)
		ret = copy_notes(u64_to_user_ptr(request->records), notes);
	return ret ?: notes->wanted;
}

static long ioctl_notes(struct rtmon_recording *recording, unsigned int command,
			void __user *argument)
{
	struct rtmon_notes request;
	long ret;

	if (copy_from_user(&request, argument, sizeof(request)))
		return -EFAULT;
	if (request.size > NOTES_LIMIT)
		return -E2BIG;
	mutex_lock(&recording->notes_lock);
	ret = fetch_notes(recording, command, &request);
	mutex_unlock(&recording->notes_lock);
	return ret;
}

static long rtmon_ioctl(struct file *file, unsigned int command,
			unsigned long address)
{
	struct rtmon_recording *recording = recording_of(file);
	void __user *argument = (void __user *)address;

	if (command == RTMON_IOC_VERSION)
		return RTMON_ABI_VERSION;
	if (command == RTMON_IOC_SETUP)
		return ioctl_setup(file, argument);
	if (!recording)
		return -ENOTTY;

	switch (command) {
	case RTMON_IOC_TARGET:
		return ioctl_target(recording, argument);
	case RTMON_IOC_START:
	case RTMON_IOC_STOP:
		recording_switch(recording, command == RTMON_IOC_START);
		return 0;
	case RTMON_IOC_POLL:
		return ioctl_poll(recording, argument);
	case RTMON_IOC_LABELS:
	case RTMON_IOC_TASKS:
		return ioctl_notes(recording, command, argument);
	default:
		return -ENOTTY;
	}
}

static int rtmon_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct rtmon_recording *recording = recording_of(file);

	return recording ? recording_map(recording, vma) : -ENODEV;
}

static int rtmon_open(struct inode *inode, struct file *file)
{
	if (!perfmon_capable())
		return -EACCES;
	/* Records show kernel addresses, as tracefs does. */
	if (security_locked_down(LOCKDOWN_TRACEFS))
		return -EKEYREJECTED;
	/* Probes store the kernel's own ids, which mean nothing elsewhere. */
	if (task_active_pid_ns(current) != &init_pid_ns)
		return -EXDEV;
	file->private_data = NULL;
	return nonseekable_open(inode, file);
}

/* A mapping holds the file open, so none is left by now. */
static int rtmon_release(struct inode *inode, struct file *file)
{
	if (file->private_data)
		recording_destroy(file->private_data);
	return 0;
}

static const struct file_operations rtmon_fops = {
	.owner = THIS_MODULE,
	.open = rtmon_open,
	.release = rtmon_release,
	.unlocked_ioctl = rtmon_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = rtmon_mmap,
};

static struct miscdevice rtmon_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "rtmon",
	.fops = &rtmon_fops,
	.mode = 0600,
};

static int __init rtmon_init(void)
{
	int ret;

	ret = faults_init();
	if (ret)
		return ret;
	sigreturn_init();
	oom_init();
	ret = misc_register(&rtmon_device);
	if (ret) {
		oom_exit();
		sigreturn_exit();
		faults_exit();
	}
	return ret;
}

static void __exit rtmon_exit(void)
{
	misc_deregister(&rtmon_device);
	oom_exit();
	sigreturn_exit();
	faults_exit();
}

module_init(rtmon_init);
module_exit(rtmon_exit);
MODULE_DESCRIPTION("Timestamps kernel events into per-CPU rings for rtmond");
MODULE_LICENSE("Dual MIT/GPL");
