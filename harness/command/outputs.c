#include "harness/command/outputs.h"

#include "harness/command/guest_flags.h"
#include "harness/support/files.h"
#include "harness/toolchain/build.h"
#include "unwind/elf_file.h"

#include <sys/stat.h>

/* The same for every name of a file, whether or not it exists yet. */
static char *identity_of(const char *path)
{
    struct stat status;
    if (g_str_equal(path, "-") || g_str_equal(path, "/dev/stdout"))
        return g_strdup("-");
    if (stat(path, &status) == 0)
        return g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    g_autofree char *directory = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *real = realpath(directory, NULL);
    return g_build_filename(real ? real : directory, name, NULL);
}

static bool is_same_file(const char *output, const char *other)
{
    if (!other || g_str_equal(output, "/dev/null"))
        return false;
    g_autofree char *one = identity_of(output), *two = identity_of(other);
    return g_str_equal(one, two);
}

static bool is_input(const char *path, char *const *inputs)
{
    /* "-" is another stream when it is read. */
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || g_str_equal(path, "-"))
        return false;
    for (; inputs && *inputs; inputs++)
        if (is_same_file(path, *inputs))
            return true;
    return is_same_file(path, guest_flags.input) || is_same_file(path, guest_flags.profiles);
}

/* What is there already, if that is something that stepwind never writes. Otherwise NULL. */
static const char *precious_content(const char *path)
{
    g_autofree char *real = g_str_has_prefix(path, "/dev/") ? NULL : realpath(path, NULL);
    if (!real || !g_file_test(real, G_FILE_TEST_IS_REGULAR))
        return NULL;
    if (is_source_name(real) || g_regex_match_simple("\\.(h|hh|hpp|go|rs)$", real, G_REGEX_RAW, 0))
        return "a source";
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(real, false, NULL);
    g_autoptr(GBytes) bytes = mapped ? g_mapped_file_get_bytes(mapped) : NULL;
    g_autoptr(Elf) elf = bytes ? open_image(bytes) : NULL;
    GElf_Ehdr header;
    return gelf_getehdr(elf, &header) && header.e_type != ET_CORE ? "an ELF file" : NULL;
}

bool check_outputs(const char *const *paths, size_t count, char *const *inputs, GError **error)
{
    for (size_t i = 0; i < count; i++) {
        const char *path = paths[i];
        if (!path)
            continue;
        const char *lost = is_input(path, inputs) ? "an input" : precious_content(path);
        if (lost)
            return fail(error, STATUS_BAD_INPUT, "%s is %s, and writing to it would lose it", path,
                        lost);
        for (size_t other = i + 1; other < count; other++)
            if (is_same_file(path, paths[other]))
                return fail(error, STATUS_BAD_INPUT, "%s is named for two outputs", path);
        if (!check_writable(path, error))
            return false;
    }
    return true;
}
