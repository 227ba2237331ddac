/* What a shell offers as an option's value. */
#include "packaging/manual/manual.h"

bool manual_takes_a_path(const cli_option *option)
{
    static const char *const NAMES[] = {"FILE", "DIR", "TABLE", "SOURCE"};
    for (size_t i = 0; option->value_name && i < HF_COUNT(NAMES); i++) {
        if (strcmp(option->value_name, NAMES[i]) == 0)
            return true;
    }
    return false;
}

void manual_append_choices(hf_buf *out, const cli_option *option, const char *colon)
{
    for (const char *const *each = option->choices; each && *each; each++) {
        size_t len = strcspn(*each, ":");
        hf_buf_printf(out, " %.*s%s", (int)len, *each, (*each)[len] ? colon : "");
    }
}
