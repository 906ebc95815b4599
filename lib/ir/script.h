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
    EVI_CODE_IMPORT,    /* -> module; a word */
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
    EVI_CODE_DROP,      /* value -> */
    EVI_CODE_TRUTH,     /* value -> bool; 1 to negate it */
    EVI_CODE_INTRINSIC, /* values -> result; their count */
    /* The next four are followed by `length` instructions of their own. */
    EVI_CODE_DEFINE, /* defaults -> function; their count */
    EVI_CODE_IF,     /* condition -> ; how many of those run if it is true. The others run if not */
    EVI_CODE_WHILE,  /* how many of those are the condition */
    EVI_CODE_FOR, /* iterable -> ; the first of two words, for its counter and that. The body first stores an
                     item */
    EVI_CODE_BREAK,
    EVI_CODE_CONTINUE,
    EVI_CODE_RETURN /* the result stays on the stack */
} evi_code;

enum {
    EVI_MATMUL = -1
};

/* The rest of Python's syntax, which the machine takes for calls. */
typedef enum evi_intrinsic {
    EVI_INTRINSIC_IS,
    EVI_INTRINSIC_IN,
    EVI_INTRINSIC_FORMAT,    /* a value, and what follows it in its braces */
    EVI_INTRINSIC_JOIN,      /* strings */
    EVI_INTRINSIC_STAR,      /* *value, which the tuple, the list or the call that takes it spreads */
    EVI_INTRINSIC_APPEND,    /* a list and an item */
    EVI_INTRINSIC_GENERATOR, /* the list of its items */
    EVI_INTRINSIC_DICT,      /* pairs of a key and its value */
    EVI_INTRINSIC_RAISE,     /* the name of an exception, and its message or None */
    EVI_INTRINSIC_FAIL       /* an assertion, with its message or None */
} evi_intrinsic;

/* Of a function. Its names are consecutive words, and the parameters come first. */
typedef struct evi_definition {
    const char *name;
    int first_local, local_count, parameter_count, default_count;
    int positional_count; /* of the parameters; the others only have keywords */
    bool has_rest;        /* the name after the parameters takes all further arguments */
    bool captures;        /* it reads names of a function around it */
    bool is_linked;
} evi_definition;

typedef struct evi_instruction {
    evi_code code;
    int operand, length;
    evi_intrinsic intrinsic;
    int starred; /* of an unpacking: the position of the target with a '*', plus 1 */
    evi_place place;
    bool last_use;    /* of a load or a store: no later instruction loads this value of the name */
    bool final_value; /* and it may be the last that the name has */
    const evi_number *number;
    evi_definition *definition;
} evi_instruction;

/* A name, an attribute, a keyword or a string. */
typedef struct evi_word {
    const char *text;
    int next;             /* in its bucket, plus 1 */
    evi_place last_store; /* zero if there is none */
    int local;            /* the word that stands for it in the last function that had one */
    bool captured;        /* a function reads it, whenever that is called */
    bool is_foreign;      /* a linked function reads it, and means no name of the program's */
} evi_word;

enum {
    EVI_WORD_BUCKETS = 256
};

/* A function from another text. Its instructions are those of its defaults, then the definition. */
typedef struct evi_linked {
    const void *key;
    struct evi_script *script;
    const evi_instruction *definition;
} evi_linked;

/* A last statement that is a bare expression leaves its value on the stack. */
typedef struct evi_script {
    EVI_VECTOR(evi_instruction) instructions;
    EVI_VECTOR(evi_word) words;
    EVI_VECTOR(const char *) starred; /* the modules of `from ... import *` */
    bool imports_numpy;               /* as a module, so that a bare `sum` is Python's */
    EVI_VECTOR(evi_linked) linked;
    int generator; /* a private word, for the stream of numpy.random's functions */
    int buckets[EVI_WORD_BUCKETS];
    evi_arena memory;
} evi_script;

/* Release the script whatever this returns. */
bool evi_script_compile(evi_script *script, const char *text, evi_error *error);
void evi_script_release(evi_script *script);

/* Compiles a text that is one `def`, and gives its names private words of the script. */
bool evi_script_link(evi_script *script, const char *text, const void *key, evi_error *error);

/* The index of a word, or -1: if it is not there, or if memory ran out. */
int evi_script_find_word(const evi_script *script, const char *text, size_t length);
int evi_script_add_word(evi_script *script, const char *text, size_t length);
/* A new word that no search finds. `text` must last as long as the script. */
int evi_script_add_private_word(evi_script *script, const char *text);

/* Makes each d['key'] one name of that spelling, for the caller to bind, unless the program may have assigned
 * d by then. False if memory ran out, as for the next. */
bool evi_script_name_members(evi_script *script);

/* Lists the names that may be read before they are assigned. */
typedef EVI_VECTOR(int) evi_word_list;
bool evi_script_list_inputs(const evi_script *script, evi_word_list *inputs);

/* Sets `last_use`, `final_value` and `last_store`; false if memory ran out. */
bool evi_script_find_last_uses(evi_script *script);

/* Puts the place, and a subject unless that is NULL, before the cause in the message of an error. */
void evi_error_locate(evi_error *error, evi_place place, const char *subject);

#define evi_fail_at(error, place, ...) \
    (evi_error_set(error, __VA_ARGS__), evi_error_locate(error, place, NULL), false)

#endif
