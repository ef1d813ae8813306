#include "harness/support/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

static bool is_capable_terminal(int fd)
{
    return isatty(fd) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool colour_is_wanted(void)
{
    const char *refused = g_getenv("NO_COLOR");
    return !(refused && refused[0]) && is_capable_terminal(STDOUT_FILENO);
}

void print_coloured(enum colour colour, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    if (colour && colour_is_wanted())
        printf(COLOURED_FORMAT, colour, text);
    else
        printf("%s", text);
}

void print_line(enum colour colour, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format), *safe = printable(text);
    print_coloured(colour, "%s\n", safe);
}

static GRecMutex lock;
static int shown_width;

void progress_clear(void)
{
    g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&lock);
    if (shown_width)
        (void)fprintf(stderr, "\r%*s\r", shown_width, "");
    shown_width = 0;
}

void progress_show(const char *format, ...)
{
    struct winsize size = {0};
    if (!is_capable_terminal(STDERR_FILENO))
        return;
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    g_autofree char *text = FORMATTED(format);

    g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&lock);
    int width = MIN((int)strlen(text), (size.ws_col ? size.ws_col : 80) - 1);
    shown_width = MAX(shown_width, width);
    (void)fprintf(stderr, "\r%-*.*s", shown_width, width, text);
}

struct progress progress_start(const char *doing, uint64_t total, const char *things)
{
    return (struct progress){doing, things, total, g_get_monotonic_time()};
}

void progress_show_done(const struct progress *progress, uint64_t done)
{
    uint64_t total = progress->total;
    if (done > total || !total)
        return progress_show("%s: %" PRIu64 " %s", progress->doing, done, progress->things);
    if (!done)
        return progress_show("%s: 0 of %" PRIu64 " %s", progress->doing, total, progress->things);
    double spent = (double)(g_get_monotonic_time() - progress->start) / G_USEC_PER_SEC;
    int left = (int)MIN(spent * (double)(total - done) / (double)done + 1, G_MAXINT);
    progress_show("%s: %" PRIu64 " of %" PRIu64 " %s, about %d:%02d:%02d left", progress->doing,
                  done, total, progress->things, left / 3600, left / 60 % 60, left % 60);
}

void say(const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&lock);
    progress_clear();
    (void)fflush(stdout);
    (void)fprintf(stderr, "stepwind: %s\n", text);
}

char *printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *copy = g_string_sized_new(strlen(valid));
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(copy, g_unichar_iscntrl(character) ? '?' : character);
    }
    return g_string_free(copy, false);
}
