/* A program that loads the DLL by hand, as the host of a plug-in does, and lets go of it while it has work.
 */
#include <evcl/evcl.h>

#include <setjmp.h>
#include <stdarg.h>
#include <windows.h>

#include <cmocka.h>

static const char *library_path;
static HMODULE library;

#define CALL(name, ...) ((__typeof__(name) *)(void (*)(void))GetProcAddress(library, #name))(__VA_ARGS__)

static void set_event(evcl_status status, void *event)
{
    if (status == EVCL_OK)
        SetEvent(event);
}

/* The driver's own event ends without a call into evcl, so only the helper thread can notice. */
static void work_goes_on_after_free_library(void **state)
{
    (void)state;
    for (int round = 0; round < 3; round++) {
        evcl_context *ctx;
        evcl_queue *q;
        evcl_array x = {0};
        float host[3] = {0};
        HANDLE called = CreateEventA(NULL, FALSE, FALSE, NULL);
        assert_non_null(library = LoadLibraryA(library_path));
        assert_int_equal(CALL(evcl_context_create, &ctx, NULL), EVCL_OK);
        assert_int_equal(CALL(evcl_queue_create, &q, ctx, NULL), EVCL_OK);
        cl_event outside = clCreateUserEvent(CALL(evcl_context_cl, ctx), NULL);
        const evcl_event gate = CALL(evcl_event_import, ctx, outside);
        CALL(evcl_ones, q, &x, EVCL_FLOAT32, EVCL_SHAPE(3), EVCL_AFTER(gate));
        const evcl_event last = CALL(evcl_download, q, host, sizeof host, x, NULL);
        assert_int_equal(CALL(evcl_on_complete, last, set_event, called), EVCL_OK);
        assert_true(FreeLibrary(library));

        clSetUserEventStatus(outside, CL_COMPLETE);
        assert_int_equal(WaitForSingleObject(called, INFINITE), WAIT_OBJECT_0);
        assert_true(host[0] == 1 && host[2] == 1);
    }
}

static void a_library_that_was_not_used_is_unloaded(void **state)
{
    (void)state;
    assert_non_null(library = LoadLibraryA(library_path));
    assert_int_equal(CALL(evcl_dtype_size, EVCL_FLOAT32), 4);
    assert_null(GetProcAddress(library, "evi_os_now"));
    assert_true(FreeLibrary(library));
    assert_null(GetModuleHandleA(library_path));
}

int main(int argc, char **argv)
{
    library_path = argv[argc - 1];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_library_that_was_not_used_is_unloaded),
        cmocka_unit_test(work_goes_on_after_free_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
