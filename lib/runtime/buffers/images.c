#include "runtime/buffers/images.h"

#include "runtime/submit/external.h"

enum {
    IDLE_IMAGES_KEPT = 8
};

bool evi_device_has_images(cl_device_id device)
{
    return evi_cl_device_number(device, CL_DEVICE_IMAGE_SUPPORT);
}

cl_mem_object_type evi_image_type(int64_t rank)
{
    return rank == 1 ? CL_MEM_OBJECT_IMAGE1D : rank == 2 ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D;
}

cl_mem evi_image_create(cl_context context, const struct evi_image_form *form, cl_int *code)
{
    const cl_image_format format = {(cl_channel_order)form->order, (cl_channel_type)form->type};
    const cl_image_desc description = {.image_type = evi_image_type(form->rank),
                                       .image_width = (size_t)form->extents[0],
                                       .image_height = form->rank > 1 ? (size_t)form->extents[1] : 0,
                                       .image_depth = form->rank > 2 ? (size_t)form->extents[2] : 0};
    return clCreateImage(context, CL_MEM_READ_WRITE, &format, &description, NULL, code);
}

/* Nothing that pending work can reach may be released, so idle means older than every node in flight. */
static void release_idle(evi_images *cache, const evi_dag *graph)
{
    const evi_node *oldest = EVI_OWNER(graph->nodes.first, evi_node, in_graph);
    const uint64_t first_busy = oldest ? oldest->ticket.serial : graph->last_serial + 1;
    size_t idle = 0, kept = 0;
    for (size_t i = 0; i < cache->images.count; i++)
        idle += cache->images.items[i].last_user < first_busy;
    for (size_t i = 0; i < cache->images.count; i++)
        if (idle > IDLE_IMAGES_KEPT && cache->images.items[i].last_user < first_busy) {
            clReleaseMemObject(cache->images.items[i].cl);
            idle--;
        } else {
            cache->images.items[kept++] = cache->images.items[i];
        }
    cache->images.count = kept;
}

static evi_image *find_or_create(evi_context *context, evi_image wanted, cl_int *code)
{
    evi_images *cache = &context->programs.images;
    for (size_t i = cache->images.count; i-- > 0;) {
        evi_image *image = &cache->images.items[i];
        if (image->token == wanted.token && image->token_offset == wanted.token_offset &&
            memcmp(&image->form, &wanted.form, sizeof wanted.form) == 0)
            return image;
    }
    release_idle(cache, &context->graph);
    *code = CL_OUT_OF_HOST_MEMORY;
    if (!evi_vector_reserve(&cache->images, 1) ||
        !(wanted.cl = evi_image_create(context->cl, &wanted.form, code)))
        return NULL;
    cache->images.items[cache->images.count] = wanted;
    return &cache->images.items[cache->images.count++];
}

static cl_int enqueue_copy(const evi_external *self, const evi_external_work *work)
{
    (void)self;
    evi_image_copy copy;
    memcpy(&copy, work->words + 2, sizeof copy);
    cl_int code = CL_SUCCESS;
    evi_image *image = find_or_create(
        work->context,
        (evi_image){.token = work->buffers[1], .token_offset = work->words[1], .form = copy.form}, &code);
    if (!image)
        return code;
    image->last_user = EVI_MAX(image->last_user, work->serial);
    work->context->programs.images.filled[copy.slot] = image->cl;
    const size_t origin[3] = {0}, offset = work->words[0] * (size_t)copy.item_bytes;
    const size_t region[] = {(size_t)copy.form.extents[0], (size_t)copy.form.extents[1],
                             (size_t)copy.form.extents[2]};
    if (copy.inward)
        return clEnqueueCopyBufferToImage(work->lane, work->buffers[0], image->cl, offset, origin, region,
                                          work->wait_count, work->wait_list, work->done);
    return clEnqueueCopyImageToBuffer(work->lane, image->cl, work->buffers[0], origin, region, offset,
                                      work->wait_count, work->wait_list, work->done);
}

const evi_external evi_image_copier = {.enqueue = enqueue_copy};

cl_sampler evi_sampler_get(evi_context *context, evi_sampler wanted, evi_error *error)
{
    evi_images *cache = &context->programs.images;
    for (size_t i = 0; i < cache->samplers.count; i++) {
        const evi_sampler *sampler = &cache->samplers.items[i];
        if (sampler->filter == wanted.filter && sampler->addressing == wanted.addressing &&
            sampler->normalized == wanted.normalized)
            return sampler->cl;
    }
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    if (evi_vector_reserve(&cache->samplers, 1))
        wanted.cl = clCreateSampler(context->cl, wanted.normalized, wanted.addressing, wanted.filter, &code);
    if (!evi_cl_check(error, "clCreateSampler", code))
        return NULL;
    cache->samplers.items[cache->samplers.count++] = wanted;
    return wanted.cl;
}

void evi_images_release(evi_images *images)
{
    for (size_t i = 0; i < images->images.count; i++)
        clReleaseMemObject(images->images.items[i].cl);
    for (size_t i = 0; i < images->samplers.count; i++)
        clReleaseSampler(images->samplers.items[i].cl);
    evi_vector_free(&images->images);
    evi_vector_free(&images->samplers);
}
