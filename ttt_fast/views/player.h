/* A tic-tac-toe player, made by `ttt export`. It compiles as C99 and as C++. */
#ifndef TTT_PLAYER_H
#define TTT_PLAYER_H

#include <stdint.h>

#define TTT_STRATEGY "@strategy@"
#define TTT_ROWS @rows@
#define TTT_COLUMNS @columns@
#define TTT_CELLS (TTT_ROWS * TTT_COLUMNS)
#define TTT_K @k@
#define TTT_VARIANT "@variant@"
#define TTT_FIRST '@first@'

/* Each position's board as a number in base 3, ascending, and its row of ttt_chances. */
static const uint32_t ttt_positions[@count@][2] = {
@positions@
};

static const double ttt_chances[][TTT_CELLS] = {
@chances@
};

/* The moves that the strategy may play. `board` has a character for each cell, row by row: X, O, or . for an empty one.
   Writes the cells, ascending, and each one's chance unless `chances` is null; both need room for TTT_CELLS.
   Returns how many there are: 0 if the game is over, or if no game that TTT_FIRST started reaches the board. */
static inline int ttt_moves(const char *board, int *cells, double *chances) {
    uint32_t key = 0, low = 0, high = @count@ - 1;
    int cell, count = 0;
    for (cell = 0; cell < TTT_CELLS; cell++) {
        char mark = board[cell];
        if (mark == 'X' || mark == 'x') key = 3 * key + 1;
        else if (mark == 'O' || mark == 'o') key = 3 * key + 2;
        else if (mark == '.') key = 3 * key;
        else return 0;
    }
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (ttt_positions[middle][0] < key) low = middle + 1;
        else high = middle;
    }
    if (ttt_positions[low][0] != key) return 0;
    for (cell = 0; cell < TTT_CELLS; cell++) {
        double chance = ttt_chances[ttt_positions[low][1]][cell];
        if (chance > 0) {
            if (chances) chances[count] = chance;
            cells[count++] = cell;
        }
    }
    return count;
}

#endif
