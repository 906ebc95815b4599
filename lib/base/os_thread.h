/* Threads, locks and the clock. The objects must not move while they are in use. */
#ifndef EVI_OS_THREAD_H
#define EVI_OS_THREAD_H

#include <stdbool.h>
#include <stdint.h>

#ifdef _WIN32

/* Each is the system's object of one pointer, which spares every other file the macros of <windows.h>. */
typedef struct evi_mutex {
    void *state;
} evi_mutex;
typedef struct evi_condition {
    void *state;
} evi_condition;
typedef struct evi_once {
    void *state;
} evi_once;

typedef struct evi_thread {
    void *handle;
    void *(*run)(void *argument);
    void *argument;
} evi_thread;

#define EVI_MUTEX_INITIALIZER \
    {                         \
        0                     \
    }
#define EVI_ONCE_INITIALIZER \
    {                        \
        0                    \
    }

#else

#include <pthread.h>

typedef pthread_mutex_t evi_mutex;
typedef pthread_cond_t evi_condition;
typedef pthread_once_t evi_once;
typedef pthread_t evi_thread;

#define EVI_MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER
#define EVI_ONCE_INITIALIZER PTHREAD_ONCE_INIT

#endif

void evi_mutex_init(evi_mutex *mutex);
void evi_mutex_destroy(evi_mutex *mutex);
void evi_mutex_lock(evi_mutex *mutex);
void evi_mutex_unlock(evi_mutex *mutex);

void evi_condition_init(evi_condition *condition);
void evi_condition_destroy(evi_condition *condition);
void evi_condition_signal(evi_condition *condition);
void evi_condition_broadcast(evi_condition *condition);

/* Both can return early. A wait of up to a millisecond may also last its full time despite a signal. */
void evi_condition_wait(evi_condition *condition, evi_mutex *mutex);
void evi_condition_wait_for(evi_condition *condition, evi_mutex *mutex, int64_t nanoseconds);

void evi_run_once(evi_once *once, void (*run)(void));

/* The thread takes none of the application's signals. */
bool evi_thread_start(evi_thread *thread, void *(*run)(void *argument), void *argument);
void evi_thread_join(evi_thread *thread);
bool evi_thread_is_current(const evi_thread *thread);
void evi_thread_yield(void);
void evi_thread_sleep(int64_t nanoseconds);

/* Each thread can keep one block from malloc(), which is freed when it keeps another, or ends. */
void evi_thread_keep(void *block);
void *evi_thread_kept(void);

/* Nanoseconds on a clock that never goes back. */
int64_t evi_os_now(void);

#endif
