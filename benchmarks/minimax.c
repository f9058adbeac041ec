/* Connect Four between two players of
       10%: random, minimax-D[mine2=2 mine3=5 theirs3=-4 column4=3]
   It is the textbook search, written for speed: alpha-beta from the middle column outwards, with a count of the marks
   in each line, so that a move's change to the sum is a few looks in a table. A leaf's move is never made.

   cc -O3 -march=native -DR=6 -DC=7 -DK=4 minimax.c && ./a.out D GAMES
   It prints the shares of X, draws and O, and then the games a second. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { CELLS = R * C, MOST_LINES = 4 * K, WON = 1 << 20, COMPLETES = 1 << 16, O_MARK = 8 };

static uint8_t lines_at[CELLS][MOST_LINES], line_count[CELLS], outwards[C];
static struct {
    uint8_t marks[4 * CELLS]; /* in each line: X's, plus O_MARK times O's */
    uint8_t next[C];          /* each column's lowest open cell, counting rows from the bottom */
} board;
static int changes[2][2][O_MARK * O_MARK]; /* [chooser][mover][marks]: for the mover */
static uint64_t seed = 88172645463325252u;

static unsigned draw(unsigned count) {
    seed ^= seed << 13, seed ^= seed >> 7, seed ^= seed << 17;
    return (seed >> 32) * count >> 32;
}

static int line_worth(int chooser, int marks) {
    int x = marks % O_MARK, o = marks / O_MARK, mine = chooser ? o : x, theirs = chooser ? x : o;
    return theirs == 0 ? 2 * (mine == 2) + 5 * (mine == 3) : mine == 0 ? -4 * (theirs == 3) : 0;
}

static void set_up(void) {
    int lines = 0;
    for (int up = 0; up <= 1; up++)
        for (int right = up ? -1 : 1; right <= 1; right++)
            for (int row = 0; row + up * (K - 1) < R; row++)
                for (int column = 0; column < C; column++) {
                    if ((unsigned)(column + right * (K - 1)) >= C) continue;
                    for (int i = 0; i < K; i++) {
                        int cell = (row + up * i) * C + column + right * i;
                        lines_at[cell][line_count[cell]++] = lines;
                    }
                    lines++;
                }
    for (int i = 0, column = C / 2; i < C; i++) outwards[i] = column += i % 2 ? -i : i;
    for (int chooser = 0; chooser < 2; chooser++)
        for (int mover = 0, mark = 1; mover < 2; mover++, mark = O_MARK)
            for (int marks = 0; marks <= K * O_MARK; marks++) {
                int change = line_worth(chooser, marks + mark) - line_worth(chooser, marks);
                changes[chooser][mover][marks] = marks == (K - 1) * mark ? 2 * COMPLETES : mover == chooser ? change : -change;
            }
}

static inline int gain(int chooser, int mover, int column) {
    int cell = board.next[column], total = 3 * (mover == chooser && column == C / 2);
    for (int i = 0; i < line_count[cell]; i++) total += changes[chooser][mover][board.marks[lines_at[cell][i]]];
    return total;
}

static inline void add_to_lines(int cell, int mark) {
    for (int i = line_count[cell]; i--;) board.marks[lines_at[cell][i]] += mark;
}

/* The mover's value with that many moves left, or a bound on it that is outside the window. `sum` is the mover's too.
   With `ties`, it also lists the best columns there, after their number. */
static int search(int chooser, int ply, int left, int sum, int alpha, int beta, int *ties) {
    int mover = ply & 1, mark = mover ? O_MARK : 1, best = -WON;
    for (int i = 0; i < C; i++) {
        int column = outwards[i], cell = board.next[column];
        if (cell >= CELLS) continue;
        int gained = gain(chooser, mover, column), value;
        if (gained > COMPLETES) {
            value = WON - ply;
            if (!ties) return value;
        } else if (ply == CELLS - 1) value = 0;
        else if (left == 1) value = sum + gained;
        else {
            add_to_lines(cell, mark), board.next[column] += C;
            value = -search(chooser, ply + 1, left - 1, -sum - gained, -beta, -alpha, NULL);
            add_to_lines(cell, -mark), board.next[column] = cell;
        }
        if (value >= beta) return value;
        if (ties && value >= best) ties[ties[0] = value > best ? 1 : ties[0] + 1] = column;
        if (value > best) best = value;
        if (best - !!ties > alpha) alpha = best - !!ties;
    }
    return best;
}

static int play_game(int depth) {
    memset(board.marks, 0, sizeof board.marks);
    for (int column = 0; column < C; column++) board.next[column] = column;
    for (int ply = 0; ply < CELLS; ply++) {
        int mover = ply & 1, choices[C + 1] = {0};
        if (draw(10)) search(mover, ply, depth, 0, -WON, WON + 1, choices);
        else
            for (int column = 0; column < C; column++)
                if (board.next[column] < CELLS) choices[++choices[0]] = column;
        int column = choices[1 + draw(choices[0])];
        if (gain(mover, mover, column) > COMPLETES) return 2 * mover;
        add_to_lines(board.next[column], mover ? O_MARK : 1), board.next[column] += C;
    }
    return 1;
}

int main(int count, char **arguments) {
    double games = atof(arguments[2]), outcomes[3] = {0};
    set_up();
    clock_t began = clock();
    for (long game = 0; game < games; game++) outcomes[play_game(atoi(arguments[1]))]++;
    double seconds = (double)(clock() - began) / CLOCKS_PER_SEC;
    printf("%f %f %f %f\n", outcomes[0] / games, outcomes[1] / games, outcomes[2] / games, games / seconds);
}
