/* Describes our tiles to the files of product/, whose wrappers of NVIDIA's instructions follow. */

#define INSTRUCTION_MMA
#define CELL_BYTES ELEMENT_BYTES
#define ROLLED _Pragma("nounroll")
#define ADDRESS_OF(pointer) ((uint)(ulong)(pointer))

#if CELL_BYTES == 2
typedef ushort cell_t;
#else
typedef float cell_t;
#endif
typedef float total_t;

/* Where a run lies in a tile of `rows` rows. wgmma takes lines of 8 runs, each in an order of its own. */
#if ON_WGMMA
#define RUN_AT(rows, row, slot) (((slot) / 8 * (rows) + (row)) * 8 + ((slot) ^ (row)) % 8)
#define ROW_RUNS TILE_RUNS
#else
#define RUN_AT(rows, row, slot) ((row) * PITCH + (slot))
#define ROW_RUNS PITCH
#endif

/* Any tile can be loaded as a y, and its transpose as an x. Under wgmma only the queries are. */
#define Y_TILE_ALONG_TERMS 1
#define X_TILE_ALONG_TERMS 0
#define Y_OFFSET(side, term) (RUN_AT(GROUP / 2 * STRIPS, side, (term) / RUN) * 16)
#define X_OFFSET(side, term) Y_OFFSET(term, side)
