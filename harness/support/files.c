#include "harness/support/files.h"

#include "harness/support/cleanup.h"
#include "harness/support/process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

char *read_text(const char *path, GError **error)
{
    g_autofree char *raw = NULL;
    size_t size;
    const char *cause = !g_file_get_contents(path, &raw, &size, NULL) ? g_strerror(errno)
                        : strlen(raw) != size ? "has null bytes, so it isn't text in UTF-8"
                                              : NULL;
    if (cause)
        return fail_null(error, STATUS_BAD_INPUT, "%s: %s", path, cause);
    GString *text = g_string_new(raw + (g_str_has_prefix(raw, "\xef\xbb\xbf") ? 3 : 0));
    g_string_replace(text, "\r\n", "\n", 0);
    g_strdelimit(text->str, "\r", '\n');
    return g_string_free(text, false);
}

GKeyFile *read_key_file(const char *path, GError **error)
{
    g_autofree char *text = read_text(path, error);
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GError) cause = NULL;
    if (text && g_key_file_load_from_data(file, text, -1, G_KEY_FILE_NONE, &cause))
        return g_steal_pointer(&file);
    return cause ? fail_null(error, STATUS_BAD_INPUT, "%s: %s", path, cause->message) : NULL;
}

static bool cannot_write(const char *path, GError **error)
{
    bool machine = errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO;
    return fail(error, machine ? STATUS_BROKEN_TOOLS : STATUS_BAD_INPUT, "can't write %s: %s", path,
                g_strerror(errno));
}

static bool is_written_in_place(const char *path)
{
    struct stat status;
    return g_str_equal(path, "-") || g_str_has_prefix(path, "/dev/std") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static FILE *open_temporary(struct output *output)
{
    char *resolved = realpath(output->path, NULL);
    if (resolved) {
        g_free(output->path);
        output->path = resolved;
    }
    if (g_file_test(output->path, G_FILE_TEST_IS_DIR)) {
        errno = EISDIR;
        return NULL;
    }
    g_autofree char *temporary = g_strconcat(output->path, ".XXXXXX", NULL);
    cleanup_hold();
    int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (fd >= 0)
        cleanup_add_path(output->temporary = g_steal_pointer(&temporary));
    cleanup_release();
    return fd < 0 ? NULL : fdopen(fd, "w");
}

struct output *output_open(const char *path, GError **error)
{
    g_autoptr(output) output = g_new0(struct output, 1);
    output->path = g_strdup(path);
    (void)fflush(stdout);
    if (g_str_equal(path, "-") || g_str_equal(path, "/dev/stdout"))
        output->stream = fdopen(dup(STDOUT_FILENO), "w");
    else
        output->stream = is_written_in_place(path) ? fopen(path, "ae") : open_temporary(output);
    return output->stream || cannot_write(path, error) ? g_steal_pointer(&output) : NULL;
}

bool output_commit(struct output *output, GError **error)
{
    bool written = !ferror(output->stream);
    written &= fclose(g_steal_pointer(&output->stream)) == 0;
    return (written && (!output->temporary || rename(output->temporary, output->path) == 0)) ||
           cannot_write(output->path, error);
}

void output_free(struct output *output)
{
    if (output->stream)
        (void)fclose(output->stream);
    if (output->temporary) {
        cleanup_hold();
        unlink(output->temporary);
        cleanup_remove_path(output->temporary);
        cleanup_release();
    }
    g_free(output->temporary);
    g_free(output->path);
    g_free(output);
}

bool check_writable(const char *path, GError **error)
{
    if (is_written_in_place(path))
        return true;
    g_autoptr(output) output = output_open(path, error);
    return output;
}

bool write_text(const char *path, const char *text, GError **error)
{
    g_autoptr(output) output = output_open(path, error);
    if (output)
        (void)fputs(text, output->stream);
    return output && output_commit(output, error);
}

bool copy_file(const char *source, const char *path, GError **error)
{
    FILE *from = fopen(source, "re");
    if (!from)
        return fail(error, STATUS_BAD_INPUT, "%s: %s", source, g_strerror(errno));
    g_autoptr(output) output = output_open(path, error);
    char block[1 << 16];
    for (size_t size; output && (size = fread(block, 1, sizeof(block), from));)
        (void)fwrite(block, 1, size, output->stream);
    (void)fclose(from);
    return output && output_commit(output, error);
}

static char *beside_program(const char *directory, const char *name)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *path = g_build_filename(program, "..", directory, name, NULL);
    return g_canonicalize_filename(path, NULL);
}

char *library_path(const char *name)
{
    return beside_program("lib", name);
}

/* In a build directory, `data` is a link to the source tree. */
char *data_path(const char *name)
{
    g_autofree char *link = beside_program("data", NULL), *root = realpath(link, NULL);
    return g_build_filename(root ? root : link, name, NULL);
}

char *cache_path(const char *name)
{
    const char *chosen = g_getenv("STEPWIND_CACHE");
    g_autofree char *path = chosen && chosen[0]
                                ? g_build_filename(chosen, name, NULL)
                                : g_build_filename(g_get_user_cache_dir(), "stepwind", name, NULL);
    return g_canonicalize_filename(path, NULL);
}

static const char *command = "stepwind";

void set_own_command(const char *argument_zero)
{
    g_autofree char *word = shell_word(argument_zero);
    command = g_utf8_make_valid(word, -1);
}

const char *own_command(void)
{
    return command;
}
