#include "ops/dense/lapacke.h"

#include "base/os.h"
#include "base/os_library.h"
#include "base/os_thread.h"
#include "base/vector.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    COLUMN_MAJOR = 102
};

/* Complex numbers are pairs of doubles. */
typedef int dgeev(int, char, char, int, double *, int, double *, double *, double *, int, double *, int,
                  double *, int);
typedef int zgeev(int, char, char, int, double *, int, double *, double *, int, double *, int, double *, int,
                  double *);
typedef int dsyevd(int, char, char, int, double *, int, double *, double *, int, int *, int);
typedef int zheevd(int, char, char, int, double *, int, double *, double *, int, double *, int, int *, int);
typedef int dgesdd(int, char, int, int, double *, int, double *, double *, int, double *, int, double *, int,
                   int *);
typedef int zgesdd(int, char, int, int, double *, int, double *, double *, int, double *, int, double *, int,
                   double *, int *);

static const char *const names[][2] = {[EVI_GEEV] = {"LAPACKE_dgeev_work", "LAPACKE_zgeev_work"},
                                       [EVI_SYEVD] = {"LAPACKE_dsyevd_work", "LAPACKE_zheevd_work"},
                                       [EVI_GESDD] = {"LAPACKE_dgesdd_work", "LAPACKE_zgesdd_work"}};

static evi_any_function *functions[EVI_COUNT(names)][2];
static bool is_loaded, is_tuned;

static void load(void)
{
    static const char *const marks_of_tuning[] = {"openblas_get_config", "MKL_Get_Version",
                                                  "bli_info_get_version_str", "flexiblas_get_version"};
    const char *chosen = evi_os_environment("EVCL_LAPACKE");
    void *library = chosen && strcmp(chosen, "none") == 0
                        ? NULL
                        : evi_os_load_library(chosen ? chosen : "liblapacke" EVI_OS_LIBRARY_SUFFIX("3"));
    is_loaded = library;
    for (size_t i = 0; is_loaded && i < 2 * EVI_COUNT(names); i++)
        is_loaded = (functions[i / 2][i % 2] = evi_os_find_function(library, names[i / 2][i % 2])) != NULL;
    for (size_t i = 0; is_loaded && i < EVI_COUNT(marks_of_tuning); i++)
        is_tuned |= evi_os_find_function(library, marks_of_tuning[i]) != NULL;
}

bool evi_lapacke_load(void)
{
    static evi_once once = EVI_ONCE_INITIALIZER;
    evi_run_once(&once, load);
    return is_loaded;
}

bool evi_lapacke_is_tuned(void)
{
    return evi_lapacke_load() && is_tuned;
}

typedef struct workspace {
    double *elements, *reals;
    int *integers;
    int element_count, real_count, integer_count; /* an element count of -1 asks how many are needed */
} workspace;

static int call_driver(const evi_lapacke_problem *p, const workspace *w)
{
    evi_any_function *function = functions[p->driver][p->is_complex];
    const int m = p->rows, n = p->columns, vh_rows = p->is_full ? n : EVI_MIN(m, n);
    double *values = p->results[0], *vectors = p->results[1];
    const char job = vectors ? 'V' : 'N', svd_job = (char)(!vectors ? 'N' : p->is_full ? 'A' : 'S');
    switch (p->driver) {
    case EVI_GEEV:
        return p->is_complex ? ((zgeev *)function)(COLUMN_MAJOR, 'N', job, n, p->a, n, values, NULL, 1,
                                                   vectors, n, w->elements, w->element_count, w->reals)
                             : ((dgeev *)function)(COLUMN_MAJOR, 'N', job, n, p->a, n, w->reals, w->reals + n,
                                                   NULL, 1, vectors, n, w->elements, w->element_count);
    case EVI_SYEVD:
        return p->is_complex ? ((zheevd *)function)(COLUMN_MAJOR, job, 'L', n, p->a, n, values, w->elements,
                                                    w->element_count, w->reals, w->real_count, w->integers,
                                                    w->integer_count)
                             : ((dsyevd *)function)(COLUMN_MAJOR, job, 'L', n, p->a, n, values, w->elements,
                                                    w->element_count, w->integers, w->integer_count);
    default:
        return p->is_complex
                   ? ((zgesdd *)function)(COLUMN_MAJOR, svd_job, m, n, p->a, m, values, vectors, m,
                                          p->results[2], vh_rows, w->elements, w->element_count, w->reals,
                                          w->integers)
                   : ((dgesdd *)function)(COLUMN_MAJOR, svd_job, m, n, p->a, m, values, vectors, m,
                                          p->results[2], vh_rows, w->elements, w->element_count, w->integers);
    }
}

/* The real workspace that the drivers' manuals ask for; dgeev's values go there too. */
static size_t reals_needed(const evi_lapacke_problem *p)
{
    const size_t short_side = (size_t)EVI_MIN(p->rows, p->columns),
                 long_side = (size_t)EVI_MAX(p->rows, p->columns);
    if (!p->is_complex || !p->results[1] || p->driver == EVI_GEEV)
        return 7 * short_side;
    return p->driver == EVI_SYEVD
               ? 1 + short_side * (5 + 2 * short_side)
               : short_side * EVI_MAX(5 * short_side + 7, 2 * long_side + 2 * short_side + 1);
}

/* dgeev gives a conjugate pair's vector as two real columns. They are spread by way of the matrix's memory.
 */
static void make_complex(const evi_lapacke_problem *p, const double *parts)
{
    const size_t n = (size_t)p->rows;
    const double *imaginary = parts + n, *packed = p->a;
    double *vectors = p->results[1];
    if (vectors)
        memcpy(p->a, vectors, n * n * sizeof *vectors);
    for (size_t j = 0; j < n; j++) {
        p->results[0][2 * j] = parts[j];
        p->results[0][2 * j + 1] = imaginary[j];
        const size_t first = imaginary[j] < 0 ? j - 1 : j;
        for (size_t i = 0; vectors && i < n; i++) {
            const double other = imaginary[j] != 0 ? packed[(first + 1) * n + i] : 0;
            vectors[2 * (j * n + i)] = packed[first * n + i];
            vectors[2 * (j * n + i) + 1] = first == j ? other : -other;
        }
    }
}

int evi_lapacke_solve(const evi_lapacke_problem *problem)
{
    const size_t real_count = reals_needed(problem),
                 integer_count = 3 + 8 * (size_t)EVI_MIN(problem->rows, problem->columns);
    double wanted[2] = {0};
    workspace w = {wanted,
                   malloc(real_count * sizeof(double)),
                   malloc(integer_count * sizeof(int)),
                   -1,
                   (int)real_count,
                   (int)integer_count};
    int info = w.reals && w.integers ? call_driver(problem, &w) : EVI_LAPACKE_NO_MEMORY;
    w.element_count = wanted[0] >= 1 && wanted[0] < INT_MAX ? (int)wanted[0] : 0;
    w.elements = !info && w.element_count
                     ? malloc((size_t)w.element_count * (problem->is_complex ? 2 : 1) * sizeof(double))
                     : NULL;
    if (!info)
        info = w.elements ? call_driver(problem, &w) : EVI_LAPACKE_NO_MEMORY;
    if (!info && problem->driver == EVI_GEEV && !problem->is_complex)
        make_complex(problem, w.reals);
    free(w.elements);
    free(w.reals);
    free(w.integers);
    return info;
}
