/* Layers of neural networks: attention, convolution over channels with its gradients, and pooling. Shapes and
 * defaults are PyTorch's. docs/networks.md has the methods.
 *
 * All take any views, and repeat bit for bit on one device and schedule. Operands promote to a real float, as
 * for evcl_divide(); complex ones are refused. Floats of 16 bits are summed as float32. */
#ifndef EVCL_NETWORKS_H
#define EVCL_NETWORKS_H

#include <evcl/array.h>
#include <evcl/event.h>

typedef struct evcl_attention_params {
    size_t size;
    double scale;      /* of the scores; by default 1 / sqrt(depth) */
    bool causal;       /* query i sees only the keys from 0 to i */
    uint32_t reserved; /* zero */
} evcl_attention_params;

/* softmax(scale * query @ key.mT) @ value, without storing the scores. Shapes (..., queries, depth),
 * (..., keys, depth) and (..., keys, width) give (..., queries, width). The leading axes broadcast, so heads
 * can share keys and values. Without keys the result is zeros.
 *
 * A masked key has a weight of 0, so if its value is infinite or NaN, the result may be NaN. */
EVCL_API evcl_event evcl_attention(evcl_queue *q, evcl_array *out, evcl_array query, evcl_array key,
                                   evcl_array value, const evcl_attention_params *params,
                                   const evcl_wait_list *wait_for);

/* Each evcl_shape has one number for both axes, or two for height and width, or none for the default. */
typedef struct evcl_conv2d_params {
    size_t size;
    evcl_shape stride;   /* from one window to the next; by default 1 */
    evcl_shape padding;  /* zeros on each side; by default 0 */
    evcl_shape dilation; /* from one tap to the next; by default 1 */
    int64_t groups;      /* each with its own share of the channels and of the filters; by default 1 */
} evcl_conv2d_params;

typedef evcl_conv2d_params evcl_conv2d_input_gradient_params, evcl_conv2d_weight_gradient_params;

/* Correlates x, of shape (batch, channels, height, width), with a weight of shape (filters, channels /
 * groups, taps_y, taps_x). The result has shape (batch, filters, rows, columns), where
 *
 *     rows = (height + 2 * padding - dilation * (taps_y - 1) - 1) / stride + 1
 *
 * and columns likewise. At least one window must fit. For channels that lie last in memory, pass a view from
 * evcl_permute_dims(). No length or parameter may exceed 2^30. */
EVCL_API evcl_event evcl_conv2d(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array weight,
                                const evcl_conv2d_params *params, const evcl_wait_list *wait_for);

/* The gradient of sum(gradient * conv2d(x, weight)) by an x of `shape`. It is also the transposed
 * convolution. */
EVCL_API evcl_event evcl_conv2d_input_gradient(evcl_queue *q, evcl_array *out, evcl_array gradient,
                                               evcl_array weight, evcl_shape shape,
                                               const evcl_conv2d_input_gradient_params *params,
                                               const evcl_wait_list *wait_for);

/* The gradient of the same sum by a weight of `shape`. */
EVCL_API evcl_event evcl_conv2d_weight_gradient(evcl_queue *q, evcl_array *out, evcl_array gradient,
                                                evcl_array x, evcl_shape shape,
                                                const evcl_conv2d_weight_gradient_params *params,
                                                const evcl_wait_list *wait_for);

/* The shapes are pairs, as in evcl_conv2d_params. */
typedef struct evcl_pool2d_params {
    size_t size;
    evcl_shape stride;  /* by default the window */
    evcl_shape padding; /* on each side, and at most half of the window; by default 0 */
} evcl_pool2d_params;

typedef evcl_pool2d_params evcl_max_pool2d_params, evcl_mean_pool2d_params;

/* The maximum of each window over the last two axes, which get the lengths that evcl_conv2d() gives. Padding
 * never wins, NaN always does, and integers keep their dtype. */
EVCL_API evcl_event evcl_max_pool2d(evcl_queue *q, evcl_array *out, evcl_array x, evcl_shape window,
                                    const evcl_max_pool2d_params *params, const evcl_wait_list *wait_for);

/* The mean of each window. Padding counts as zeros. */
EVCL_API evcl_event evcl_mean_pool2d(evcl_queue *q, evcl_array *out, evcl_array x, evcl_shape window,
                                     const evcl_mean_pool2d_params *params, const evcl_wait_list *wait_for);

#endif
