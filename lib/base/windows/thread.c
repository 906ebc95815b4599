#include "base/os_thread.h"
#include "base/windows/win32.h"

#include <process.h>

enum {
    MILLISECOND_NS = 1000 * 1000,
    SECOND_NS = 1000 * MILLISECOND_NS,
    STACK_BYTES = 8 << 20,
    HIGH_RESOLUTION_TIMER = 2 /* CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, which older headers lack */
};

_Static_assert(sizeof(evi_mutex) == sizeof(SRWLOCK) && sizeof(evi_condition) == sizeof(CONDITION_VARIABLE) &&
                   sizeof(evi_once) == sizeof(INIT_ONCE),
               "os_thread.h mirrors these");

int64_t evi_os_now(void)
{
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return ticks.QuadPart / rate.QuadPart * SECOND_NS +
           ticks.QuadPart % rate.QuadPart * SECOND_NS / rate.QuadPart;
}

void evi_mutex_init(evi_mutex *mutex)
{
    InitializeSRWLock((SRWLOCK *)mutex);
}

void evi_mutex_destroy(evi_mutex *mutex)
{
    (void)mutex;
}

void evi_mutex_lock(evi_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void evi_mutex_unlock(evi_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void evi_condition_init(evi_condition *condition)
{
    InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

void evi_condition_destroy(evi_condition *condition)
{
    (void)condition;
}

void evi_condition_signal(evi_condition *condition)
{
    WakeConditionVariable((CONDITION_VARIABLE *)condition);
}

void evi_condition_broadcast(evi_condition *condition)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

void evi_condition_wait(evi_condition *condition, evi_mutex *mutex)
{
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

static DWORD milliseconds(int64_t nanoseconds)
{
    return (DWORD)((nanoseconds + MILLISECOND_NS - 1) / MILLISECOND_NS);
}

/* Other waits end on a tick of the scheduler, of which there are 64 in a second. */
void evi_thread_sleep(int64_t nanoseconds)
{
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION_TIMER, TIMER_ALL_ACCESS);
    const LARGE_INTEGER from_now = {.QuadPart = -(nanoseconds / 100) - 1};
    if (timer && SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE))
        WaitForSingleObject(timer, INFINITE);
    else
        Sleep(milliseconds(nanoseconds));
    if (timer)
        CloseHandle(timer);
}

void evi_condition_wait_for(evi_condition *condition, evi_mutex *mutex, int64_t nanoseconds)
{
    if (nanoseconds > MILLISECOND_NS) {
        SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex,
                                  milliseconds(nanoseconds), 0);
        return;
    }
    evi_mutex_unlock(mutex);
    evi_thread_sleep(nanoseconds);
    evi_mutex_lock(mutex);
}

void evi_run_once(evi_once *once, void (*run)(void))
{
    BOOL pending;
    if (InitOnceBeginInitialize((INIT_ONCE *)once, 0, &pending, NULL) && pending) {
        run();
        InitOnceComplete((INIT_ONCE *)once, 0, NULL);
    }
}

static unsigned WINAPI begin(void *argument)
{
    const evi_thread *thread = argument;
    thread->run(thread->argument);
    return 0;
}

bool evi_thread_start(evi_thread *thread, void *(*run)(void *argument), void *argument)
{
    *thread = (evi_thread){.run = run, .argument = argument};
    const uintptr_t handle =
        _beginthreadex(NULL, STACK_BYTES, begin, thread, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    thread->handle = (HANDLE)handle; /* NOLINT(performance-no-int-to-ptr) */
    return handle != 0;
}

void evi_thread_join(evi_thread *thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

bool evi_thread_is_current(const evi_thread *thread)
{
    return GetThreadId(thread->handle) == GetCurrentThreadId();
}

void evi_thread_yield(void)
{
    SwitchToThread();
}

static DWORD kept_index;

static void WINAPI free_kept(void *block)
{
    free(block);
}

static void create_index(void)
{
    evi_win32_stay_loaded();
    kept_index = FlsAlloc(free_kept);
}

void *evi_thread_kept(void)
{
    static evi_once once = EVI_ONCE_INITIALIZER;
    evi_run_once(&once, create_index);
    return kept_index == FLS_OUT_OF_INDEXES ? NULL : FlsGetValue(kept_index);
}

void evi_thread_keep(void *block)
{
    void *previous = evi_thread_kept();
    free(kept_index != FLS_OUT_OF_INDEXES && FlsSetValue(kept_index, block) ? previous : block);
}
