"""Figures from independent implementations. The 3x3 and 4x4 counts are also OEIS A008907, A061526-9 and A317573-5."""

# X's strategy, O's, and the odds: X wins, draw, O wins.
ODDS = [
    ("random", "random", "737/1260 8/63 121/420"),
    ("intermediate", "intermediate", "1177/3780 139/270 73/420"),
    ("intermediate", "random", "20311/22680 37/405 11/840"),
    ("random", "intermediate", "703/11340 233/945 7841/11340"),
    ("weighted", "random", "553/576 23/576 0"),
    ("random", "weighted", "34/2835 397/2835 2404/2835"),
    ("weighted-parity", "weighted-parity", "0 11/12 1/12"),
    ("intermediate", "weighted-lowest", "181/1890 1613/1890 16/315"),
    ("random", "expert", "0 121/945 824/945"),
    ("optimal", "random", "75257/77760 2503/77760 0"),
    ("10%: random, weighted", "intermediate", "24703009/64800000 82085077/151200000 17211853/226800000"),
    ("corner(threat), last", "their-fork, parity", "2/3 1/24 7/24"),
    ("random", "perfect", "0 757/3402 2645/3402"),
    ("liveliest", "random", "6299/7200 0 901/7200"),
    ("random", "nearest(not(center))", "4057/5040 17/108 569/15120"),
    (
        "gt<4: {8, 3}, 50%: first(highest), threat",
        "win, gt=2: rand%2, block(corner), lt>=3: last",
        "26207/103680 466001/2073600 361153/691200",
    ),
    ("scan-block(corner, center), odd", "opposite-corner, block-fork, even", "463/480 17/480 0"),
]

LENGTHS = [
    ("intermediate", "intermediate", {7: "83/315", 8: "73/420", 9: "709/1260"}),
    ("optimal", "random", {5: "9899/34020", 7: "123379/217728", 9: "51659/362880"}),
    ("perfect", "random", {5: "3055/4536", 7: "23771/90720", 9: "5849/90720"}),
]

INTERMEDIATE_FROM = {
    "X../.../...": "719/2016 2629/5040 409/3360",
    ".X./.../...": "2711/10080 4759/10080 29/112",
    ".../.X./...": "3/10 79/120 1/24",
    "XO./.../...": "93/280 58/105 97/840",
    "X.O/.../...": "1289/2520 521/1260 3/40",
    "X../.O./...": "13/105 13/15 1/105",
    "X../..O/...": "3/7 277/840 29/120",
    "X../.../..O": "233/1260 901/1260 1/10",
}

# As X, then as O: losing games, their classes, and the worst-case chance of a loss.
AUDITS = {
    "intermediate": ((944, 160, "7/15"), (3040, 556, "89/96")),
    "weighted": ((0, 0, "0"), (64, 8, "1")),
    "weighted-lowest": ((32, 4, "1"), (208, 26, "1")),
    "weighted-parity": ((16, 2, "1/12"), (224, 28, "1")),
    "expert": ((0, 0, "0"), (0, 0, "0")),
    "win, block, fork, their-fork, center, opposite-corner, corner, edge": ((0, 0, "0"), (48, 6, "1")),
}

BOARDS = {
    "3x3": {
        "positions": 5478,
        "classes": 765,
        "games": (131184, 46080, 77904),
        "winner": "draw",
        "odds": {
            "random": (0.584920634921, 0.126984126984, 0.288095238095),
            "win, block": (0.311375661376, 0.514814814815, 0.17380952381),
        },
    },
    "3x4": {
        "positions": 111973,
        "classes": 28275,
        "games": (79797600, 14515200, 56875968),
        "winner": "x",
        "odds": {
            "random": (0.58708994709, 0.030303030303, 0.382607022607),
            "win, block": (0.540391013308, 0.214477312811, 0.245131673882),
        },
    },
    "4x4": {
        "positions": 9722011,
        "classes": 1217977,
        "games": (3225291101568, 8707262054400, 3106180802304),
        "winner": "draw",
        "odds": {
            "random": (0.31659007659, 0.416161616162, 0.267248307248),
            "win, block": (0.038730769011, 0.940326197098, 0.020943033891),
        },
    },
}

# On 15x15: the moves so far, and the cells that begin a win by threats in five moves. There is no shorter one.
FORCING_WINS = [
    (
        "112 98 97 96 82 127 113 111 95 81 126 110 80 79 65 94 78 64 49 66 51 50 "
        "125 141 109 124 142 128 93 92 108 63 143 157 140 156 155 139",
        [138, 154, 170],
    ),
    (
        "112 127 143 128 113 129 126 98 114 111 142 97 144 141 83 99 100 158 157 "
        "84 96 110 125 156 172 115 85 69 140 171 155 139",
        [154, 170, 202],
    ),
]

LOOK_AHEAD_ODDS = [
    ("minimax-2", "minimax-2", "1177/3780 139/270 73/420"),
    ("minimax-3", "random", "197/210 41/810 32/2835"),
    ("random", "minimax-4", "2/45 719/3402 12659/17010"),
    ("highest(minimax-5)", "win, block", "11/18 7/18 0"),
    ("forcing-3, block", "win, block", "481/630 41/216 353/7560"),
]

# By D: the losing games of minimax-D on 3x3, as X and as O.
MINIMAX_LOSSES = {1: (27008, 76464), 2: (3776, 12704), 3: (1536, 12704), 4: (640, 1792), 5: (256, 1632), 6: (0, 0)}
