#include "harness/results/causes.h"

#include "harness/support/files.h"

static GKeyFile *catalogue;

bool causes_load(GError **error)
{
    g_autofree char *path = data_path("results/causes.ini");
    if (!catalogue)
        catalogue = read_key_file(path, error);
    return catalogue;
}

bool cause_exists(const char *cause)
{
    return causes_load(NULL) && g_key_file_has_group(catalogue, cause);
}

char *cause_text(const char *cause, const char *key)
{
    return causes_load(NULL) ? g_key_file_get_string(catalogue, cause, key, NULL) : NULL;
}
