/* The text of an expression, compiled to instructions for a stack. Nothing here knows what a name means. */
#ifndef EVI_SCRIPT_H
#define EVI_SCRIPT_H

#include "base/arena.h"
#include "base/vector.h"
#include "ir/number.h"

typedef struct evi_place {
    int line, column; /* from 1 */
} evi_place;

/* The comments show the top of the stack before and after, and what `operand` is. */
typedef enum evi_code {
    EVI_CODE_NUMBER,    /* -> number */
    EVI_CODE_STRING,    /* -> string; a word */
    EVI_CODE_NONE,      /* -> None */
    EVI_CODE_ELLIPSIS,  /* -> ... */
    EVI_CODE_LOAD,      /* -> value; a word */
    EVI_CODE_STORE,     /* value -> ; a word */
    EVI_CODE_OPERATOR,  /* x [y] -> result; an evi_op, or EVI_MATMUL */
    EVI_CODE_IN_PLACE,  /* x y -> result; the same */
    EVI_CODE_TUPLE,     /* items -> tuple; their count */
    EVI_CODE_LIST,      /* items -> list; their count */
    EVI_CODE_SLICE,     /* start stop step -> slice */
    EVI_CODE_GET_ITEM,  /* x index -> x[index] */
    EVI_CODE_SET_ITEM,  /* value x index -> */
    EVI_CODE_ATTRIBUTE, /* x -> x.word; a word */
    EVI_CODE_KEYWORD,   /* value -> word=value; a word */
    EVI_CODE_CALL,      /* function arguments -> result; their count */
    EVI_CODE_UNPACK,    /* sequence -> items, the first on top; their count */
    EVI_CODE_DUPLICATE, /* items -> items items; their count */
    EVI_CODE_ROTATE,    /* a b c -> c a b */
    EVI_CODE_DROP       /* value -> */
} evi_code;

enum {
    EVI_MATMUL = -1
};

typedef struct evi_instruction {
    evi_code code;
    int operand;
    evi_place place;
    bool last_use;    /* of a load or a store: no later instruction loads this value of the name */
    bool final_value; /* nor stores another */
    const evi_number *number;
} evi_instruction;

/* A name, an attribute, a keyword or a string. */
typedef struct evi_word {
    const char *text;
    int next;             /* in its bucket, plus 1 */
    evi_place last_store; /* zero if there is none */
} evi_word;

enum {
    EVI_WORD_BUCKETS = 256
};

/* A last statement that is a bare expression leaves its value on the stack. */
typedef struct evi_script {
    EVI_VECTOR(evi_instruction) instructions;
    EVI_VECTOR(evi_word) words;
    int buckets[EVI_WORD_BUCKETS];
    evi_arena memory;
} evi_script;

/* Release the script whatever this returns. */
bool evi_script_compile(evi_script *script, const char *text, evi_error *error);
void evi_script_release(evi_script *script);

/* The index of a word, or -1: if it is not there, or if memory ran out. */
int evi_script_find_word(const evi_script *script, const char *text, size_t length);
int evi_script_add_word(evi_script *script, const char *text, size_t length);

/* Sets `last_use`, `final_value` and `last_store`; false if memory ran out. */
bool evi_script_find_last_uses(evi_script *script);

/* Puts the place, and a subject unless that is NULL, before the cause in the message of an error. */
void evi_error_locate(evi_error *error, evi_place place, const char *subject);

#define evi_fail_at(error, place, ...) \
    (evi_error_set(error, __VA_ARGS__), evi_error_locate(error, place, NULL), false)

#endif
