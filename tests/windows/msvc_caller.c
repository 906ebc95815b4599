/* A program with MSVC's ABI and Microsoft's newer C library, which is not the DLL's. It has no headers of
 * that library, nor its start-up code. It exits with work in flight. */
#include <evcl/evcl.h>

int puts(const char *text);
_Noreturn void exit(int status);
void start(void);

void start(void)
{
    evcl_context *ctx;
    evcl_queue *q;
    evcl_array x = {0}, sums = {0};
    char *text;
    if (evcl_context_create(&ctx, NULL) != EVCL_OK || evcl_queue_create(&q, ctx, NULL) != EVCL_OK)
        exit(1);
    evcl_event event = evcl_arange(q, &x, EVCL_FLOAT32, evcl_int(0), evcl_int(3), evcl_float(0.5), NULL);
    event = evcl_sum(q, &sums, evcl_reshape(x, EVCL_SHAPE(2, 3)),
                     EVCL_PARAMS(sum, .axes = EVCL_AXES(1), .keepdims = true), EVCL_AFTER(event));
    if (evcl_format(q, &text, sums, NULL, EVCL_AFTER(event)) != EVCL_OK)
        exit(2);
    puts(text);
    evcl_free_text(text);
    for (int i = 0; i < 100; i++)
        evcl_add(q, &x, x, x, NULL);
    exit(0);
}
