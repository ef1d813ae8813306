/*
 * @purpose Code written at run time has no file, symbol or CFI, but keeps a frame record.
 * @tags assembly no-cfi generated-code
 * @profiles O0 O2 fp static
 */
#include "assembly.h"
#include "code-pointer.h"
#include "pages.h"

#include <string.h>

#define TEMPLATE_SIZE 128

typedef long callback(void);

SHARED_WITH_ASSEMBLY extern const char template[TEMPLATE_SIZE];

/* clang-format off */
__asm__(".pushsection .rodata\n .p2align 4\n .globl template\n .hidden template\n"
        "template:\n"
        GROW
        SAVE_LINK
        STORE(FP, SP, FP_SLOT)
        ADD(FP, SP, RECORD_OFFSET)
        CALL_POINTER(ARGUMENT)
        ADD(ARGUMENT, ARGUMENT, 1)
        LOAD(FP, SP, FP_SLOT)
        RELOAD_LINK
        SHRINK
        RETURN
        ".skip " TEXT(TEMPLATE_SIZE) "\n .popsection\n");
/* clang-format on */

static DISTINCT long six(void)
{
    return OPAQUE(6);
}

static DISTINCT void *generate(void)
{
    char *code = map_pages(LARGEST_PAGE, PROT_READ | PROT_WRITE);
    memcpy(code, template, TEMPLATE_SIZE);
    protect_page(code, PROT_READ | PROT_EXEC);
    __builtin___clear_cache(code, code + TEMPLATE_SIZE);
    return code;
}

int main(void)
{
    long (*generated)(callback *) = pointer_to_code(generate());
    return generated(six) != 7;
}
