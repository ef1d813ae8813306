#include "harness/names/demangle.h"

#include "harness/support/list.h"
#include "unwind/symbols.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <setjmp.h>

#define MAX_NAME_LENGTH 8192
#define WHOLE (DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP)
#define CLONE_MARK " [clone "
/* Generic arguments, ABI tags and the anonymous namespace. */
#define DETAILS \
    "(?<=[\\w\\]])(?:::)?(<(?:[^<>]++|(?1))*>)|\\[abi:\\w+\\]|\\(anonymous namespace\\)::"
/* What no one writes in naming an overload: ABI tags, and the qualifiers of a method. */
#define QUALIFIERS "\\[abi:\\w+\\]|(?<=\\))(?: const| volatile| &&?)+$"
/* Rust's `<Type>::` or `<Type as Trait>::`, once its details are gone. */
#define IMPLEMENTOR "^<([\\w:]+)(?: as [\\w:]+)?>(?=::)"

struct output {
    char text[MAX_NAME_LENGTH];
    size_t length;
    jmp_buf too_long;
};

/* Back-references can double a name every few bytes, and the library has no other way to stop. */
static void append(const char *part, size_t length, void *argument)
{
    struct output *output = argument;
    if (length > sizeof(output->text) - output->length)
        longjmp(output->too_long, 1);
    memcpy(output->text + output->length, part, length);
    output->length += length;
}

/* NULL unless it is mangled. Rust goes first, since its legacy names are valid C++ too. */
static char *demangle(const char *symbol, int options)
{
    static const typeof(&rust_demangle_callback) languages[] = {rust_demangle_callback,
                                                                cplus_demangle_v3_callback};
    struct output output;
    if (setjmp(output.too_long))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
        output.length = 0;
        if (languages[i](symbol, options, append, &output))
            return g_utf8_make_valid(output.text, (gssize)output.length);
    }
    return NULL;
}

/* `compiled` keeps the pattern. It gives NULL for NULL. */
static char *replaced(GRegex **compiled, const char *pattern, const char *name, const char *with)
{
    if (g_once_init_enter(compiled))
        g_once_init_leave(compiled, g_regex_new(pattern, 0, 0, NULL));
    return name ? g_regex_replace(*compiled, name, -1, 0, with, 0, NULL) : NULL;
}

static char *without_details(const char *name)
{
    static GRegex *details;
    return replaced(&details, DETAILS, name, "");
}

const char *demangled(const char *symbol)
{
    const char *stub = strchrnul(symbol, '@');
    g_autofree char *target = g_strndup(symbol, stub - symbol), *name = demangle(target, WHOLE);
    return name ? intern_printf("%s%s", name, stub) : intern_text(symbol);
}

/* With no parameters the library leaves out a clone's suffix, which tells f.cold from f. */
const char *demangled_briefly(const char *symbol)
{
    const char *suffix =
        symbol + strcspn(symbol, strstr(demangled(symbol), CLONE_MARK) ? "." : "@");
    g_autofree char *target = g_strndup(symbol, suffix - symbol);
    g_autofree char *plain = demangle(target, DMGL_NO_OPTS),
                    *bare = without_details(plain ? plain : target);
    return bare ? intern_printf("%s%s", bare, suffix) : intern_text(symbol);
}

static bool equal_but_for_spaces(const char *left, const char *right)
{
    for (; left && right; left++, right++) {
        left += strspn(left, " ");
        right += strspn(right, " ");
        if (*left != *right || !*left)
            return *left == *right;
    }
    return false;
}

bool demangles_to(const char *symbol, const char *wanted)
{
    /* A lone identifier is spelt out in the symbol, which spares demangling a whole library. */
    if (!wanted[strspn(wanted, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")] &&
        !strstr(symbol, wanted))
        return false;
    if (strchr(symbol, '@'))
        return equal_but_for_spaces(demangled(symbol), wanted);
    g_autofree char *whole = demangle(symbol, WHOLE);
    if (!whole || equal_but_for_spaces(whole, wanted))
        return whole;
    char *clone = strstr(whole, CLONE_MARK);
    if (clone && !is_clone_suffix(strchrnul(symbol, '.')))
        return false;
    if (clone)
        *clone = '\0';
    g_autofree char *plain = demangle(symbol, DMGL_NO_OPTS), *bare = without_details(plain);
    static GRegex *qualifiers, *implementor;
    g_autofree char *overload = replaced(&qualifiers, QUALIFIERS, whole, "");
    g_autofree char *method = replaced(&implementor, IMPLEMENTOR, bare, "\\1");
    const char *const forms[] = {whole, overload, plain, bare, method};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        if (equal_but_for_spaces(forms[i], wanted))
            return true;
    return false;
}
