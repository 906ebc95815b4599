/* What libFuzzer calls. EVCL_FUZZ_TARGET names the target. */
#include "targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    static const target *chosen;
    if (!chosen) {
        const char *name = getenv("EVCL_FUZZ_TARGET");
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        for (chosen = targets; chosen->name && (!name || strcmp(chosen->name, name) != 0);)
            chosen++;
        require(chosen->name);
    }
    chosen->run((const char *)data, bytes);
    return 0;
}
