/* Statistics beyond those of <evcl/reduction.h>, and calculus on samples. None of these waits: a bad value
 * that only the device has, such as a quantile above 1, fails the event with EVCL_ERROR_ARGUMENT.
 *
 * Where NumPy converts integers to float64, these take the context's default float. */
#ifndef EVCL_STATISTICS_H
#define EVCL_STATISTICS_H

#include <evcl/arguments.h>
#include <evcl/indexing.h>
#include <evcl/reduction.h>
#include <evcl/scan.h>

typedef struct evcl_median_params {
    size_t size;
    evcl_axes axes; /* by default all */
    bool keepdims;
    uint8_t reserved[3]; /* zero */
} evcl_median_params;

typedef evcl_median_params evcl_nanmedian_params;

/* The middle element in the order of evcl_sort(), or the mean of the two. It is NaN if there are no elements,
 * and for evcl_median() if any is NaN. Real elements are selected where they lie, and not sorted. */
EVCL_API evcl_event evcl_median(evcl_queue *q, evcl_array *out, evcl_array x,
                                const evcl_median_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_nanmedian(evcl_queue *q, evcl_array *out, evcl_array x,
                                   const evcl_nanmedian_params *params, const evcl_wait_list *wait_for);

/* NumPy's methods. LOWER, HIGHER, NEAREST, INVERTED_CDF and CLOSEST_OBSERVATION give one of the elements. */
typedef enum evcl_quantile_method {
    EVCL_QUANTILE_LINEAR = 0,
    EVCL_QUANTILE_LOWER,
    EVCL_QUANTILE_HIGHER,
    EVCL_QUANTILE_NEAREST,
    EVCL_QUANTILE_MIDPOINT,
    EVCL_QUANTILE_INVERTED_CDF,
    EVCL_QUANTILE_AVERAGED_INVERTED_CDF,
    EVCL_QUANTILE_CLOSEST_OBSERVATION,
    EVCL_QUANTILE_INTERPOLATED_INVERTED_CDF,
    EVCL_QUANTILE_HAZEN,
    EVCL_QUANTILE_WEIBULL,
    EVCL_QUANTILE_MEDIAN_UNBIASED,
    EVCL_QUANTILE_NORMAL_UNBIASED
} evcl_quantile_method;

typedef struct evcl_quantile_params {
    size_t size;
    evcl_axes axes; /* by default all */
    evcl_quantile_method method;
    evcl_array weights; /* as for evcl_average(), and not negative; only for EVCL_QUANTILE_INVERTED_CDF */
    bool keepdims;
    uint8_t reserved[7]; /* zero */
} evcl_quantile_params;

typedef evcl_quantile_params evcl_percentile_params, evcl_nanquantile_params, evcl_nanpercentile_params;

/* `quantiles` is a scalar or an array, from 0 to 1, or to 100 for percentiles. Its axes come first in the
 * result, which has the dtype that it and the real x promote to, unless the method gives one of the elements.
 * NaN is as for the medians. Up to 12 quantiles are selected; more, or weights, take a sort. */
EVCL_API evcl_event evcl_quantile(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array quantiles,
                                  const evcl_quantile_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_percentile(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array quantiles,
                                    const evcl_percentile_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_nanquantile(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array quantiles,
                                     const evcl_nanquantile_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_nanpercentile(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array quantiles,
                                       const evcl_nanpercentile_params *params,
                                       const evcl_wait_list *wait_for);

typedef struct evcl_partition_params {
    size_t size;
    evcl_axes axes;    /* one axis; by default the last */
    uint32_t reserved; /* zero */
} evcl_partition_params;

typedef evcl_partition_params evcl_argpartition_params;

/* Rearranges x so that place `kth` has the element that a sort would put there, with none larger before it
 * and none smaller after it. `kth` is an integer or a vector of them, and a negative one counts from the end.
 */
EVCL_API evcl_event evcl_partition(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array kth,
                                   const evcl_partition_params *params, const evcl_wait_list *wait_for);

/* The int64 positions along the axis that do so. */
EVCL_API evcl_event evcl_argpartition(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array kth,
                                      const evcl_argpartition_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_average_params {
    size_t size;
    evcl_axes axes; /* by default all */
    bool keepdims;
    uint8_t reserved[3]; /* zero */
    evcl_array weights;  /* of the shape of x, or with the lengths of the listed axes; by default all 1 */
} evcl_average_params;

/* The weighted mean. `total`, which may be NULL, gets the sum of the weights. A sum of zero fails the event.
 */
EVCL_API evcl_event evcl_average(evcl_queue *q, evcl_array *out, evcl_array *total, evcl_array x,
                                 const evcl_average_params *params, const evcl_wait_list *wait_for);

typedef evcl_reduce_params evcl_ptp_params;

/* The maximum less the minimum, in the dtype of x. */
EVCL_API evcl_event evcl_ptp(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_ptp_params *params,
                             const evcl_wait_list *wait_for);

typedef struct evcl_cov_params {
    size_t size;
    evcl_array ddof;     /* an integer scalar that the count of observations is lessened by; by default 1 */
    evcl_array fweights; /* how often each observation was made */
    evcl_array aweights; /* how much each is trusted */
    evcl_dtype dtype;    /* by default at least the default float */
    bool in_columns;     /* each column is a variable, and not each row: NumPy's rowvar=False */
    bool bias;           /* ddof is 0 by default */
    uint8_t reserved[2]; /* zero */
} evcl_cov_params;

typedef evcl_cov_params evcl_corrcoef_params;

/* The matrix of covariances, or of correlation coefficients, of the variables in x and then in y, which may
 * be evcl_none(). A vector is one variable, and only one variable gives a 0-d result. */
EVCL_API evcl_event evcl_cov(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                             const evcl_cov_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_corrcoef(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                  const evcl_corrcoef_params *params, const evcl_wait_list *wait_for);

typedef evcl_reduce_params evcl_nansum_params, evcl_nanprod_params, evcl_nanmin_params, evcl_nanmax_params,
    evcl_nanargmin_params, evcl_nanargmax_params, evcl_nanmean_params;
typedef evcl_var_params evcl_nanvar_params, evcl_nanstd_params;

/* The reductions of the same names, over the elements that are not NaN. Without any, the sum is 0, the
 * product is 1, a position fails the event, and the others are NaN. */
EVCL_API evcl_event evcl_nansum(evcl_queue *q, evcl_array *out, evcl_array x,
                                const evcl_nansum_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_nanprod(evcl_queue *q, evcl_array *out, evcl_array x,
                                 const evcl_nanprod_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_nanmin(evcl_queue *q, evcl_array *out, evcl_array x,
                                const evcl_nanmin_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_nanmax(evcl_queue *q, evcl_array *out, evcl_array x,
                                const evcl_nanmax_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_nanargmin(evcl_queue *q, evcl_array *out, evcl_array x,
                                   const evcl_nanargmin_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_nanargmax(evcl_queue *q, evcl_array *out, evcl_array x,
                                   const evcl_nanargmax_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_nanmean(evcl_queue *q, evcl_array *out, evcl_array x,
                                 const evcl_nanmean_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_nanvar(evcl_queue *q, evcl_array *out, evcl_array x,
                                const evcl_nanvar_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_nanstd(evcl_queue *q, evcl_array *out, evcl_array x,
                                const evcl_nanstd_params *params, const evcl_wait_list *wait_for);

typedef evcl_cumulative_params evcl_nancumsum_params, evcl_nancumprod_params;

/* evcl_cumulative_sum() with 0 for each NaN, and evcl_cumulative_prod() with 1. */
EVCL_API evcl_event evcl_nancumsum(evcl_queue *q, evcl_array *out, evcl_array x,
                                   const evcl_nancumsum_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_nancumprod(evcl_queue *q, evcl_array *out, evcl_array x,
                                    const evcl_nancumprod_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_nan_to_num_params {
    size_t size;
    evcl_array nan;            /* by default 0 */
    evcl_array posinf, neginf; /* by default the dtype's largest and lowest numbers */
} evcl_nan_to_num_params;

/* Replaces NaN and infinities, also in the parts of complex numbers. */
EVCL_API evcl_event evcl_nan_to_num(evcl_queue *q, evcl_array *out, evcl_array x,
                                    const evcl_nan_to_num_params *params, const evcl_wait_list *wait_for);

/* The int64 number of the bin of each element: how many of the edges, which ascend or descend, come before
 * it. An element on an edge counts as above it, unless `right`. */
EVCL_API evcl_event evcl_digitize(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array edges, bool right,
                                  const evcl_wait_list *wait_for);

typedef evcl_histogram_params evcl_histogram_bin_edges_params;

/* The edges that evcl_histogram() would use. */
EVCL_API evcl_event evcl_histogram_bin_edges(evcl_queue *q, evcl_array *out, evcl_array x,
                                             const evcl_histogram_bin_edges_params *params,
                                             const evcl_wait_list *wait_for);

typedef struct evcl_histogramdd_params {
    size_t size;
    evcl_array weights;  /* one for each point */
    bool density;        /* divide each bin by its volume and by the sum of all */
    uint8_t reserved[7]; /* zero */
} evcl_histogramdd_params;

/* Counts points in a grid of bins, in the default float. Each axis has a vector of coordinates, and then its
 * ascending edges: EVCL_ARGS(x, x_edges, y, y_edges) is NumPy's histogram2d. Bins end as those of
 * evcl_histogram(). */
EVCL_API evcl_event evcl_histogramdd(evcl_queue *q, evcl_array *out,
                                     const evcl_arguments *coordinates_and_edges,
                                     const evcl_histogramdd_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_gradient_params {
    size_t size;
    evcl_axes axes;     /* one axis; by default the last */
    uint32_t reserved;  /* zero */
    int64_t edge_order; /* of the differences at both ends: 1, the default, or 2 */
    evcl_array spacing; /* one distance, by default 1, or a vector with the coordinate of each sample */
} evcl_gradient_params;

/* The derivative along one axis, by central differences of the second order. */
EVCL_API evcl_event evcl_gradient(evcl_queue *q, evcl_array *out, evcl_array x,
                                  const evcl_gradient_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_trapezoid_params {
    size_t size;
    evcl_axes axes;    /* one axis; by default the last */
    uint32_t reserved; /* zero */
    evcl_array x;      /* the coordinates of the samples: a vector, or an array like y */
    evcl_array dx;     /* without those, their distance; by default 1 */
} evcl_trapezoid_params;

/* The integral of the straight lines between the samples. */
EVCL_API evcl_event evcl_trapezoid(evcl_queue *q, evcl_array *out, evcl_array y,
                                   const evcl_trapezoid_params *params, const evcl_wait_list *wait_for);

/* The polynomial at each x. The first axis of `coefficients` has up to 4096, from the highest power down. */
EVCL_API evcl_event evcl_polyval(evcl_queue *q, evcl_array *out, evcl_array coefficients, evcl_array x,
                                 const evcl_wait_list *wait_for);

#endif
