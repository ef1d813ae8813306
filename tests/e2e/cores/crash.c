/* Parks two threads, then faults in a library, from a handler that runs on an alternate stack. */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

void fault(void);

static volatile int parked[2];

static __attribute__((noipa)) void park(volatile int *flag)
{
    for (;;)
        *flag = 1;
}

static void *thread(void *flag)
{
    park(flag);
    return NULL;
}

static void handler(int number)
{
    fault();
    _exit(number);
}

int main(void)
{
    static char other_stack[1 << 16];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 18);
    for (int i = 0; i < 2; i++) {
        pthread_create(&(pthread_t){0}, &small, thread, (void *)&parked[i]);
        while (!parked[i])
            usleep(1000);
    }
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof(other_stack)}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    return 0;
}
