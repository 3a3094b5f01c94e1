// SPDX-License-Identifier: MIT
/* Runs a virtual arm64 CPU, which spins, for half a second between two marks. */
#include <fcntl.h>
#include <linux/kvm.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include "workload.h"

#define BRANCH_TO_ITSELF 0x14000000

static void on_alarm(int number)
{
}

static void reset(int machine, int cpu)
{
#ifdef __aarch64__
	struct kvm_vcpu_init target;

	MUST(ioctl(machine, KVM_ARM_PREFERRED_TARGET, &target));
	MUST(ioctl(cpu, KVM_ARM_VCPU_INIT, &target));
#endif
}

static int make_cpu(void)
{
	int kvm = MUST(open("/dev/kvm", O_RDWR));
	int machine = MUST(ioctl(kvm, KVM_CREATE_VM, 0));
	uint32_t *code =
		(void *)MUST(mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE,
				  MAP_SHARED | MAP_ANONYMOUS, -1, 0));
	struct kvm_userspace_memory_region memory = {
		.memory_size = getpagesize(), .userspace_addr = (uintptr_t)code
	};
	int cpu = MUST(ioctl(machine, KVM_CREATE_VCPU, 0));

	*code = BRANCH_TO_ITSELF;
	MUST(ioctl(machine, KVM_SET_USER_MEMORY_REGION, &memory));
	reset(machine, cpu);
	return cpu;
}

int main(void)
{
	int cpu = make_cpu();

	fact("main", getpid());
	pin(1);
	signal(SIGALRM, on_alarm);
	rtmon_mark("running", 0);
	ualarm(500000, 0);
	if (ioctl(cpu, KVM_RUN, 0) != -1 || errno != EINTR)
		err(1, "the virtual CPU stopped by itself");
	rtmon_mark("end", 0);
	return 0;
}
