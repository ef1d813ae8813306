/* A guest that calls into the library that its argument names, to reach what the survey accuses. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *library;

static void *find(const char *name)
{
    void *found = dlsym(library, name);
    if (!found) {
        (void)fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    return found;
}

/* The survey unpacks no headers. All of these take and give only integers and pointers. */
#define CALL(name, ...) call(#name, (intptr_t[6]){__VA_ARGS__})
#define AT(pointer) ((intptr_t)(pointer))

static intptr_t call(const char *name, const intptr_t *with)
{
    intptr_t (*function)(intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t) = find(name);
    return function(with[0], with[1], with[2], with[3], with[4], with[5]);
}

static void do_nothing(void) {}

static void reach_ffi(void)
{
    enum {
        DEFAULT_ABI = 1
    };
    intptr_t description[16];
    void (*code)(void);
    intptr_t closure = CALL(ffi_closure_alloc, sizeof(description), AT(&code));
    CALL(ffi_prep_cif, AT(description), DEFAULT_ABI, 0, AT(find("ffi_type_void")));
    CALL(ffi_prep_closure_loc, closure, AT(description), AT(do_nothing), 0, AT(code));
    code();
}

static void reach_gcrypt(void)
{
    enum {
        SM4 = 318,
        SM3 = 326,
        MODE_CTR = 6
    };
    static char key[16], text[256], digest[32];
    intptr_t handle = 0;
    CALL(gcry_check_version, 0);
    CALL(gcry_cipher_open, AT(&handle), SM4, MODE_CTR);
    CALL(gcry_cipher_setkey, handle, AT(key), sizeof(key));
    CALL(gcry_cipher_encrypt, handle, AT(text), sizeof(text));
    CALL(gcry_md_hash_buffer, SM3, AT(digest), AT(text), sizeof(text));
}

static void reach_gc(void)
{
    CALL(GC_init, 0);
    CALL(GC_malloc, 16);
}

static void reach_lua(void)
{
    intptr_t state = CALL(luaL_newstate, 0);
    CALL(luaL_loadstring, state, AT("return 1"));
    CALL(lua_pcall, state);
}

static void reach_omp(void)
{
    static int place[8];
    CALL(omp_set_num_threads, 1);
    CALL(__kmpc_fork_call, AT(place), 0, AT(do_nothing));
}

static void reach_pixman(void)
{
    enum {
        RGBA_FLOAT = 0x10cb4444,
        OP_FIRST = 0x10,
        OP_LAST = 0x3e
    };
    intptr_t source = CALL(pixman_image_create_bits, RGBA_FLOAT, 2, 1);
    intptr_t target = CALL(pixman_image_create_bits, RGBA_FLOAT, 2, 1);
    void (*composite)(int, intptr_t, intptr_t, intptr_t, int, int, int, int, int, int, int, int) =
        find("pixman_image_composite32");
    for (int operation = OP_FIRST; operation <= OP_LAST; operation++)
        if (operation % 16 < 12 || operation >= 0x30)
            composite(operation, source, 0, target, 0, 0, 0, 0, 0, 0, 2, 1);
}

static void reach_cxx(void)
{
    CALL(_ZdlPv, CALL(_Znwm, 8));
}

static const struct {
    const char *library;
    void (*reach)(void);
} libraries[] = {
    {"libffi.so.8", reach_ffi},    {"libgcrypt.so.20", reach_gcrypt},
    {"libgc.so.1", reach_gc},      {"libluajit-5.1.so.2", reach_lua},
    {"libomp.so.5", reach_omp},    {"libpixman-1.so.0", reach_pixman},
    {"libc++abi.so.1", reach_cxx},
};

int main(int count, char **words)
{
    for (size_t i = 0; count == 2 && i < sizeof(libraries) / sizeof(*libraries); i++) {
        if (strcmp(words[1], libraries[i].library) == 0 &&
            (library = dlopen(words[1], RTLD_LAZY))) {
            libraries[i].reach();
            return 0;
        }
    }
    (void)fprintf(stderr, "can't reach that library\n");
    return 1;
}
