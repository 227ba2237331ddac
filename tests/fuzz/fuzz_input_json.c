#include "input_target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const PATHS[] = {NULL, "*", "a.b", "a.*"};
    if (size > 0)
        fuzz_input(data, size,
                   (hf_input_options){.format = "json", .json_path = PATHS[data[0] >> 6]});
    return 0;
}
