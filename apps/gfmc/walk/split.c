#include "gfmc/walk/split.h"

#include "base/memory.h"
#include "team/team.h"

#include <string.h>

/* Above walkers, so that packets which are begun get finished first. A strand holds up pieces. */
enum { PIECE_PRIORITY = 100, STRAND_PRIORITY };

typedef struct {
    adlb_status status;
    char message[CONTEXT_MESSAGE_BYTES];
} failure;

static bool is_carried(const walk *self, int code)
{
    return code == ADLB_SUCCESS ||
           context_fail(
               self->context,
               "the pool could not carry a split sample (code %d); give it more --server-memory, "
               "or use --split off",
               code);
}

void split_refuse_other_lanes(const walk *self)
{
    context_fail(self->context,
                 "ranks that share samples need the same instruction set; set ADLB_SIMD");
}

/* The piece's number follows both its task and its answer. The caller frees the latter. */
static void *answer_piece(const walk *self, const adlb_unit *unit, size_t *bytes)
{
    const packet_sizes sizes = KERNEL_BEST(sizes_of_packet)(self->nuclear);
    int piece;
    if (unit->bytes != sizes.packet_bytes + sizeof piece) {
        split_refuse_other_lanes(self);
        return NULL;
    }
    memcpy(&piece, (const char *)unit->data + sizes.packet_bytes, sizeof piece);
    *bytes = sizes.answer_bytes + sizeof piece;
    char *answer = memory_allocate(self->context, 1, *bytes);
    if (answer && walk_answer_piece(self, unit->data, piece, answer))
        memcpy(answer + sizes.answer_bytes, &piece, sizeof piece);
    return answer;
}

static void serve(const walk *self, const adlb_unit *unit)
{
    adlb_unit reply = {.type = TYPE_ANSWER, .target_rank = unit->answer_rank, .targeted = true};
    SCOPED void *answer = unit->type == TYPE_PIECE
                              ? answer_piece(self, unit, &reply.bytes)
                              : KERNEL_BEST(answer_strand)(self, unit->data, &reply.bytes);
    reply.data = answer;
    if (context_ok(self->context) && is_carried(self, adlb_pool_put(self->pool, &reply)))
        return;
    failure own = {.status = self->context->status};
    memcpy(own.message, self->context->message, sizeof own.message);
    reply.type = TYPE_FAILURE;
    reply.data = &own;
    reply.bytes = sizeof own;
    if (adlb_pool_put(self->pool, &reply) != ADLB_SUCCESS)
        team_abandon(self->context);
}

void split_serve(void *walkers, const adlb_unit *unit)
{
    serve(walkers, unit);
}

void split_gather(const walk *self, size_t count, void (*take)(void *taker, const void *answer),
                  void *taker)
{
    static const int wanted[] = {TYPE_ANSWER, TYPE_FAILURE, TYPE_STRAND, TYPE_PIECE, -1};
    while (count > 0) {
        adlb_unit unit;
        if (!is_carried(self, adlb_pool_get(self->pool, wanted, &unit))) {
            team_abandon(self->context);
            return;
        }
        if (unit.type == TYPE_STRAND || unit.type == TYPE_PIECE) {
            serve(self, &unit);
            continue;
        }
        const failure *theirs = unit.data;
        if (unit.type == TYPE_FAILURE)
            context_record(self->context, theirs->status, "%s", theirs->message);
        else
            take(taker, unit.data);
        count--;
    }
}

bool split_put_strand(const walk *self, const void *task, size_t bytes)
{
    return is_carried(
        self, adlb_pool_put(self->pool, &(adlb_unit){task, bytes, TYPE_STRAND, STRAND_PRIORITY,
                                                     .answer_rank = self->context->rank}));
}

typedef struct {
    char *answers;
    size_t bytes; /* of each */
} answer_list;

static void take_piece(void *taker, const void *answer)
{
    const answer_list *list = taker;
    int piece;
    memcpy(&piece, (const char *)answer + list->bytes, sizeof piece);
    memcpy(list->answers + (size_t)piece * list->bytes, answer, list->bytes);
}

void split_energy(const walk *self, const void *common, void *answers)
{
    const packet_sizes sizes = KERNEL_BEST(sizes_of_packet)(self->nuclear);
    const int count = problem_pieces(self->nuclear);
    int pieces[MOST_PIECES];
    adlb_unit units[MOST_PIECES];
    for (int k = 0; k < count; k++) {
        pieces[k] = k;
        units[k] = (adlb_unit){&pieces[k], sizeof *pieces, TYPE_PIECE, PIECE_PRIORITY,
                               .answer_rank = self->context->rank};
    }
    size_t stored = 0;
    if (!is_carried(self, adlb_pool_begin_batch(self->pool, common, sizes.packet_bytes)))
        return;
    is_carried(self, adlb_pool_put_many(self->pool, units, (size_t)count, &stored));
    is_carried(self, adlb_pool_end_batch(self->pool));
    split_gather(self, stored, take_piece, &(answer_list){answers, sizes.answer_bytes});
}
