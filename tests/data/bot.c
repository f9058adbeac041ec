/* A player for `run:`. Its argument says how it behaves. It writes its process number to bot.pid. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **arguments) {
    const char *habit = count > 1 ? arguments[1] : "first";
    char board[700], mover;
    FILE *file = fopen("bot.pid", "w");
    fprintf(file, "%d", getpid());
    fclose(file);
    srand(getpid());
    while (scanf("%699s %c", board, &mover) == 2) {
        int cells = strlen(board), cell = strchr(board, '.') - board, fails = board[4] != '.';
        if (fails && !strcmp(habit, "exits")) return 7;
        if (fails && !strcmp(habit, "crashes")) abort();
        if (fails && !strcmp(habit, "stalls")) pause();
        if (fails && !strcmp(habit, "chatters")) printf("thinking... ");
        if (fails && !strcmp(habit, "cheats")) cell = 4;
        while (fails && !strcmp(habit, "floods")) putchar('1');
        if (!strcmp(habit, "sides") && mover == 'O') cell = strrchr(board, '.') - board;
        if (!strcmp(habit, "draws"))
            do cell = rand() % cells;
            while (board[cell] != '.');
        printf("%d", cell);
        while (!strcmp(habit, "lists") && ++cell < cells)
            if (board[cell] == '.') printf(" %d", cell);
        printf("\n");
        fflush(stdout);
    }
    if (!strcmp(habit, "lingers")) pause();
    return 0;
}
