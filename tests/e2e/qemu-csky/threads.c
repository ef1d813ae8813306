/* Threads that contend for counters. A lost update, or thread-local data that is shared, shows in
   the totals. */
#include <pthread.h>
#include <stdio.h>

enum {
    THREADS = 4,
    ROUNDS = 200000
};

static pthread_barrier_t start;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int atomic, exclusive, locked, local_total;
static __thread volatile int local;

static void increment_exclusively(int *counter)
{
    int value;
    __asm__ volatile("1: ldex.w %0, (%1, 0)\n addi %0, 1\n stex.w %0, (%1, 0)\n bez %0, 1b"
                     : "=&r"(value)
                     : "r"(counter)
                     : "memory");
}

static void *count(void *unused)
{
    pthread_barrier_wait(&start);
    for (int i = 0; i < ROUNDS; i++) {
        __sync_fetch_and_add(&atomic, 1);
        increment_exclusively(&exclusive);
        pthread_mutex_lock(&mutex);
        locked++;
        pthread_mutex_unlock(&mutex);
        local++;
    }
    __sync_fetch_and_add(&local_total, local);
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];

    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, count, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    printf("%d %d %d %d\n", atomic, exclusive, locked, local_total);
    return 0;
}
