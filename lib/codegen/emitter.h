/* The parts that the generated functions of all skeletons are made of. Node n becomes the variable v<n>. */
#ifndef EVI_EMITTER_H
#define EVI_EMITTER_H

#include "codegen/emit.h"

/* A set of functions at one width. Reductions need two: over vectors, and over single elements. */
typedef struct evi_emitter {
    evi_text *source;
    const evi_kernel *kernel;
    int lanes;
    const char *suffix, *state;
    int sweep;                /* whose fields are the state */
    const uint8_t *held_from; /* for each node that a row kernel holds, the first sweep that finds it there */
    bool in_block; /* the function is for row `row` of a block, whose inner reductions are in `inner` */
} evi_emitter;

/* For a kernel whose work-items merge or scan in teams. */
void evi_emit_sub_groups(evi_text *source, const evi_kernel *kernel);

typedef struct evi_type_name {
    char text[24];
} evi_type_name;

evi_type_name evi_type_name_of(evcl_dtype dtype, int lanes);
#define EVI_TYPE(e, dtype) (evi_type_name_of((evcl_dtype)(dtype), (e)->lanes).text)

#define EVI_AT_CURSOR "BUFFER_PARAMETERS, const params_t *p, cursor_t c, int count"

static inline evcl_dtype evi_field_dtype(const evi_kernel *kernel, int field)
{
    return evi_body_dtype(&kernel->body, kernel->fields[field].element);
}

/* The nodes set in `used`, and all that they depend on. `has_count` says that the function is at a cursor. */
void evi_emit_nodes(const evi_emitter *e, bool *used, bool has_count);

/* The body of a function that writes the streams of one role. */
void evi_emit_stores(const evi_emitter *e, evi_role role);

void evi_emit_store(const evi_emitter *e, int stream);

/* emit_blocks.c */
#define EVI_IN_BLOCK EVI_AT_CURSOR ", const inner_t *inner, int row"
/* A function for each inner reduction. */
void evi_emit_inner(evi_text *source, const evi_kernel *kernel, int lanes);
/* What clsrc/item/blocks.cl needs before it, and that file. */
void evi_emit_blocks(evi_text *source, const evi_kernel *kernel);

/* A function that returns the state of one element. */
void evi_emit_element_as(const evi_emitter *e, const char *name, const char *parameters);

/* The type of the state, neutral(), follow() and merge(). */
void evi_emit_state(const evi_emitter *e);

/* element(), with those parameters, and state_lane(). */
void evi_emit_element(const evi_emitter *e, const char *parameters);

#endif
