#include "harness/support/cleanup.h"

#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

static GRecMutex lock;
static GSList *processes, *paths;
static sigset_t interruptions;
static int keyboard_is_ignored, deferring, interrupted;

void cleanup_ignore_keyboard(bool ignore)
{
    g_atomic_int_set(&keyboard_is_ignored, ignore);
}

void cleanup_defer_interruption(bool defer)
{
    g_atomic_int_set(&deferring, defer);
}

bool was_interrupted(void)
{
    return g_atomic_int_get(&interrupted);
}

bool check_not_interrupted(GError **error)
{
    return !was_interrupted() || fail(error, STATUS_UNEXPECTED, "interrupted");
}

void cleanup_hold(void)
{
    g_rec_mutex_lock(&lock);
}

void cleanup_release(void)
{
    g_rec_mutex_unlock(&lock);
}

void cleanup_add_process(pid_t process)
{
    processes = g_slist_prepend(processes, GINT_TO_POINTER(process));
}

void cleanup_remove_process(pid_t process)
{
    processes = g_slist_remove(processes, GINT_TO_POINTER(process));
}

void cleanup_add_path(const char *path)
{
    paths = g_slist_prepend(paths, g_strdup(path));
}

void cleanup_remove_path(const char *path)
{
    GSList *link = g_slist_find_custom(paths, path, (GCompareFunc)g_strcmp0);
    if (link) {
        g_free(link->data);
        paths = g_slist_delete_link(paths, link);
    }
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    (void)remove(path);
    return 0;
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* It keeps the lock, so that nothing more is started. */
static void clean_up(void)
{
    cleanup_hold();
    for (GSList *link = processes; link; link = link->next)
        kill(GPOINTER_TO_INT(link->data), SIGKILL);
    for (GSList *link = processes; link; link = link->next)
        waitpid(abs(GPOINTER_TO_INT(link->data)), NULL, 0);
    for (GSList *link = paths; link; link = link->next)
        remove_tree(link->data);
}

static void end_by_signal(int number)
{
    clean_up();
    (void)signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &interruptions, NULL);
    (void)raise(number);
}

void cleanup_obey_interruption(void)
{
    if (was_interrupted())
        end_by_signal(SIGINT);
}

static bool can_wait(void)
{
    return g_atomic_int_get(&keyboard_is_ignored) ||
           (g_atomic_int_get(&deferring) && g_atomic_int_compare_and_exchange(&interrupted, 0, 1));
}

static void *await_interruption(void *unused)
{
    int number;
    do
        sigwait(&interruptions, &number);
    while (number == SIGINT && can_wait());
    end_by_signal(number);
    return unused;
}

void cleanup_install(void)
{
    struct sigaction hangup;
    sigemptyset(&interruptions);
    sigaddset(&interruptions, SIGINT);
    sigaddset(&interruptions, SIGTERM);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&interruptions, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &interruptions, NULL);
    /* A closed pipe and a limit on file size are to be errors like any other. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    g_thread_unref(g_thread_new("cleanup", await_interruption, NULL));
    (void)atexit(clean_up);
}

char *scratch_directory(GError **error)
{
    static char *root;
    static unsigned count;
    cleanup_hold();
    if (!root && (root = g_dir_make_tmp("stepwind-XXXXXX", error)))
        cleanup_add_path(root);
    g_autofree char *name = root ? g_strdup_printf("%s/%u", root, count++) : NULL;
    char *path = name ? g_canonicalize_filename(name, NULL) : NULL;
    if (path && g_mkdir_with_parents(path, 0700) != 0) {
        g_set_error(error, STEPWIND_ERROR, STATUS_BROKEN_TOOLS, "can't create %s: %s", path,
                    g_strerror(errno));
        g_clear_pointer(&path, g_free);
    }
    cleanup_release();
    return path;
}
