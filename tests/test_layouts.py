"""Games as other programs keep them: every layout, in every format, gives the counts of the same games."""

import json
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas
import pytest
from helpers import games_in, ttt, ttt_json

import ttt_fast
from ttt_fast import InputError
from ttt_fast.files.games import formats

THREE = [(4, 0, 2, 1, 6), (0, 4, 1, 2, 3, 6), (8, 4, 0, 1, 7, 6, 2, 5, 3)]
THEIR_COUNTS = {4: (1, 0, 0), 8: (0, 1, 0), 0: (0, 0, 1)}


def counts(path, board=None, **options):
    return {move.cell: tuple(move.counts) for move in ttt_fast.best(board, games=path, **options).moves if move.games}


def saved(text, name="games.csv"):
    Path(name).write_text(text)
    return name


def lettered(cell):
    return f"{'abcd'[cell % 4]}{cell // 4 + 1}"


def each_move(games, **more):
    return [
        {"game_id": f"g{number}", **{name: field(ply, cell, winner) for name, field in more.items()}}
        for number, (moves, winner) in enumerate(games)
        for ply, cell in enumerate(moves)
    ]


LAYOUTS = {
    "columns": lambda games: [
        {"Winner": "-XO"[winner]} | {f"Move {ply}": cell for ply, cell in enumerate(moves)} for moves, winner in games
    ],
    "columns of pairs": lambda games: [
        {f"move {ply + 1}-{'XO'[ply % 2]} (row-col)": "{}-{}".format(*divmod(c, 4)) for ply, c in enumerate(moves)}
        for moves, _ in games
    ],
    "text": lambda games: [
        {"moves": "".join(map(lettered, moves)), "result": ["1/2-1/2", "1-0", "0-1"][winner]} for moves, winner in games
    ],
    "numbers in text": lambda games: [{"moves": ",".join(map(str, moves))} for moves, _ in games],
    "lists": lambda games: [{"id": 7, "moves": list(moves), "winner": [0, 1, -1][winner]} for moves, winner in games],
    "lists of pairs": lambda games: [{"moves": [list(divmod(cell, 4)) for cell in moves]} for moves, _ in games],
    "objects": lambda games: [
        {"moves": [{"action": cell, "player": "XO"[ply % 2]} for ply, cell in enumerate(moves)]} for moves, _ in games
    ],
    "rows": lambda games: each_move(
        games, move=lambda _, cell, __: cell, winner=lambda *move: ["Tie", "X wins", "Player O"][move[2]]
    ),
    "shuffled rows": lambda games: random.Random(1).sample(
        rows := each_move(games, ply=lambda ply, *_: ply, row=lambda _, c, __: c // 4, col=lambda _, c, __: c % 4),
        len(rows),
    ),
    "rows with a turn": lambda games: each_move(games, turn=lambda ply, *_: ply % 2 + 1, cell=lambda _, cell, __: cell),
}


def in_every_format(records):
    frame = pandas.DataFrame(records)
    frame.to_parquet("g.parquet", row_group_size=100)
    frame.to_csv("g.csv")
    with closing(sqlite3.connect("g.db")) as database:
        pandas.read_csv("g.csv").to_sql("played", database)
    saved(json.dumps(records, indent=1), "g.json")
    saved(json.dumps({"version": 1, "games": records}), "wrapped.json")
    saved("".join(f"{json.dumps(record)}\n\n" for record in records), "g.jsonl")
    return "g.parquet", "g.csv", "g.db", "g.json", "wrapped.json", "g.jsonl"


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.slow
def test_every_layout_in_every_format(layout):
    ttt_fast.simulate("50%: block", n=700, size="3x4", seed=1, out="own.parquet")
    for path in in_every_format(LAYOUTS[layout](games_in("own.parquet"))):
        for board in ("..../..../....", ".O../..X./...."):
            assert counts(path, board) == counts("own.parquet", board), path
        assert ttt_fast.best(games=path, size="3x4").warnings is None


@pytest.mark.parametrize(
    "text",
    [
        "moves\n4,0,2,1,6\n0,4,1,2,3,6\n8,4,0,1,7,6,2,5,3\n",
        "Moves\n\nid;moves\n1;40216\n2;041236\n3;840176253\n",
        "moves\n4-0-2-1-6\nX:0 O:4 X:1 O:2 X:3 O:6\n8 -> 4 -> 0 -> 1 -> 7 -> 6 -> 2 -> 5 -> 3\n",
        "```\n| id | moves |\n|---|:--|\n| 1 | 1,1 0,0 0,2 0,1 2,0 |\n| 2 | a1b2b1c1a2a3 |\n| 3 | 840176253 |\n```",
        '```csv\nnote,moves\n\n"two\nlines",4 0 2 1 6\n,0 4 1 2 3 6\n,8 4 0 1 7 6 2 5 3\n```\n',
        "m1,m2,m3,m4,m5,m6,m7,m8,m9\n4,0,2,1,6\n0,4,1,2,3,6,-1,?,---\n8,4,0,1,7,6,2,5,3\n",
        "moves\n1. b2 a1 2. c1 b1 3. a3 1-0\na1_b2_b1_c1_a2_a3\n8 - 4 - 0 - 1 - 7 - 6 - 2 - 5 - 3\n",
        json.dumps(THREE),
        "\n".join(map(json.dumps, THREE)),
        "```json\n" + json.dumps({f"game {moves}": {"moves": moves} for moves in THREE}, indent=2) + "\n```",
    ],
)
def test_games_as_people_type_them(text):
    assert counts(saved(text)) == THEIR_COUNTS


def test_cells_from_one_need_their_option():
    saved("moves\n" + "".join(" ".join(str(cell + 1) for cell in moves) + "\n" for moves in THREE))
    assert "give --one-based" in ttt("best", "--games", "games.csv", status=2).stderr
    assert ttt_json("best", "--games", "games.csv", "--one-based")["best"] == [4]
    assert counts("games.csv", one_based=True) == THEIR_COUNTS
    assert next(ttt_fast.replay("games.csv", one_based=True))[1].tolist() == [cell for game in THREE for cell in game]
    assert [group.cell for group in ttt_fast.exact("games:games.csv --one-based", by="opening").groups] == [4]


def test_games_that_replay_from_0_and_from_1_get_a_warning():
    found = ttt_fast.best(games=saved("moves\n1 2 4 3 7\n"))
    assert (found.best, "--one-based" in found.warnings[0]) == ((1,), True)
    assert ttt_fast.best(games=saved("moves\nb1 c1 b2 a2 b3\n")).warnings is None


def test_winners_as_other_numbers():
    saved("moves,winner\n40216,1\n041236,0\n840176253,-1\n")
    with pytest.raises(InputError, match=r"row 3: .*--marks"):
        counts("games.csv")
    assert counts("games.csv", marks=(1, 0, -1)) == THEIR_COUNTS


def test_unfinished_games_are_counted_and_left_out(caplog):
    saved("moves,winner\n40216,\n041236,O\n840176253,\n40,\n,*\n")
    assert ttt_fast.best(games="games.csv").warnings == ("left out 2 games that games.csv does not finish",)
    assert counts("games.csv") == THEIR_COUNTS
    ttt_fast.exact("games:games.csv")
    assert caplog.text.count("left out 2 games") == 1


@pytest.mark.parametrize(
    "text", ["moves,first\n40216,X\n03142,O\n", "moves\nx:4 0 2 1 6\no(0,0) x(1,0) o(0,1) x(1,1) o(0,2)\n"]
)
def test_games_that_the_other_side_started_are_left_out(text):
    assert "1 game in games.csv that O started" in ttt_fast.best(games=saved(text)).warnings[0]
    assert (counts("games.csv"), counts("games.csv", first="o")) == ({4: (1, 0, 0)}, {0: (0, 0, 1)})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("MOVE1,MOVE2,MOVE3,MOVE4,CLASS\n4,2,6,?,win\n0,1,?,?,loss\n", "not whole games.*both players' moves"),
        ("board,move\n.........,4\n", "its columns are 'board', 'move'.*a column named game"),
        ("4,0,2,1,6\n", "its columns are '4', '0'"),
        ("move1,move3\n4,0\n", "no column move2"),
        ("Move 1 (col-row),Move 2 (col-row)\n0-1,1-1\n", "not a file of games"),
        ("moves,moves\n4,0\n", "more than one column moves"),
        ("moves\n4 0 two\n", "row 2: moves: 'two' is not a move"),
        ("moves\nh8 i9\n", "no h8 on 3x3"),
        ("moves\n" + "0 " * 10, "10 moves, too many for 3x3"),
        ("game,move,player\n1,4,X\n1,0,X\n", "row 2: X and O do not move in turn"),
        ("game,move\n1,4\n,0\n", "row 3: game is empty"),
        ("moves,winner\n840176253,win\n", "one side won, but by its moves it is a draw"),
        ("moves,first\n40216,O\n", "holds no games but those that O started"),
        ('{"moves": [4]}\n{"moves": [4}\n', "line 2: this is not JSON"),
        ('[{"moves": [{"where": 4}]}]', "a move needs the key move or action"),
        ('[{"moves": 5}]', "'5' is not a list of moves"),
        ("game,sequence,XRow,XCol,ORow,OCol\n1,0,0,0,1,0\n", "rows that hold two moves"),
        (f"moves,count\n40216,{10**18 + 1}\n", "is more than 1,000,000,000,000,000,000"),
        ("moves,count\n40216,1.000\n", "decimals or thousands"),
        ("moves,count\n40216,1.5\n", "not a whole number"),
        ('// my games\n[{"moves": "40216"}]', "line 1: this is not JSON"),
        ("[]", "holds no games"),
        ("", "it is empty"),
    ],
)
def test_a_refusal_says_what_was_found(text, cause):
    with pytest.raises(InputError, match=cause):
        counts(saved(text))


def test_a_large_json_array_is_pointed_to_json_lines(monkeypatch):
    monkeypatch.setattr(formats, "MAX_DOCUMENT", 60)
    assert counts(saved("\n".join(map(json.dumps, THREE)))) == THEIR_COUNTS
    for indent in (None, 1):
        with pytest.raises(ttt_fast.TooLargeError, match="JSON Lines"):
            counts(saved(json.dumps(THREE, indent=indent)))


def test_a_key_that_first_comes_late_is_not_passed_over(monkeypatch):
    monkeypatch.setattr(formats, "_RECORDS_FOR_THE_HEADER", 1)
    with pytest.raises(InputError, match="the key 'count'"):
        counts(saved('{"moves": "40216"}\n{"moves": "40216", "count": 9}'))


def psq(size, *moves):
    return f"Piskvorky {size}, 11:11, 0\r\n" + "".join(f"{x},{y},10\r\n" for x, y in moves) + "a.exe\r\nb.exe\r\n-1\r\n"


def test_gomocup_files_and_folders():
    won = [(x, y) for x in range(4, 9) for y in (8, 9)][:-1]
    Path("cup/round").mkdir(parents=True)
    assert counts(saved(psq("20x15", *won), "cup/1.psq")) == {7 * 20 + 3: (1, 0, 0)}
    saved(psq("20x15", (1, 1), *won), "cup/round/2.PSQ")
    saved(psq("20x15", (2, 2)), "cup/timed out.psq")
    assert counts("cup", size="15x20") == {143: (1, 0, 0), 0: (0, 0, 1)}
    for text, cause in [
        (psq("20x15", (2, 2), (2, 2), (3, 3)), "x.psq: an impossible"),
        (psq("20x15", (21, 2), (3, 3)), "x.psq: move 1 is off its"),
        (psq("9x9"), "two sizes"),
    ]:
        saved(text, "cup/x.psq")
        with pytest.raises(InputError, match=cause):
            counts("cup")


@pytest.mark.parametrize("last", [(2, 2), (16, 1), (0, 0), (-1, -1)])
def test_a_game_that_an_illegal_move_forfeits_is_left_out(last):
    Path("cup").mkdir()
    saved(psq("15x15", *[(x, y) for x in range(4, 9) for y in (8, 9)][:-1]), "cup/1.psq")
    saved(psq("15x15", (2, 2), (3, 3), last), "cup/2.psq")
    assert counts("cup") == {108: (1, 0, 0)}
    assert ttt_fast.best(games="cup").warnings == ("left out 1 game that cup does not finish",)


PGN = """[Event "club"]
[Result "1-0"]

1. d4 a9 2. e4 c11 3. f4 e13 4. g4 m2 5. h4 1-0

[Event "club"]
[Result "0-1"]

1. b2 h5 2. d9 h6 3. n3 h7 4. k12 h8 5. a14 h9 0-1
"""
SGF = """(;FF[4]GM[4]SZ[15]PB[a]PW[b]RE[B+1]
;B[dd]C[3ms];W[ai];B[ed];W[ck];B[fd];W[em];B[gd];W[mb];B[hd])

(;FF[4]GM[4]SZ[15]PB[b]PW[a]RE[W+1]
;B[bb];W[he];B[di];W[hf];B[nc];W[hg];B[kl];W[hh];B[an];W[hi])
"""


@pytest.mark.parametrize(
    "text",
    [
        PGN,
        "\ufeff" + PGN.replace("\n", "\r\n").replace(". ", "."),
        PGN.replace("a9", "{a 12\n[b] 1. c3} 1... a9! $2 ; 7 d5\n").replace("club", "a {b; c?"),
        "\n".join(line for line in PGN.splitlines() if line.startswith("1.")),
        PGN + '[Result "1-0"]\n1. h8 h9 1-0',
        '[Event "bye"]\n[Result "0-1"]\n' + PGN.replace('[Result "1-0"]', ""),
        PGN + '[Result "1-0"]\n1. h8 h9 1-0\n' * 5,
        SGF,
        SGF.replace(";B[hd])", ";B[hd];W[];B[])"),
        SGF.replace("C[3ms]", "C[a \\] (;B[aa\\]) \n]").replace(";B[hd])", "(;B[hd])(;B[aa];W[ab](;B[ac])))"),
        SGF + "(;SZ[15]RE[W+R];B[hh];W[hi];B[])",
        f"Club games (spring), round 1\n\n{PGN}",
        f"Club games (spring), round 1\n\n{SGF}",
        f"```pgn\n{PGN}```\n",
        "".join(f'\ufeff[Size "15"]\n[Event{game.rstrip()}' for game in PGN.split("[Event")[1:]),
        PGN.replace("-", "\u2013"),
        PGN.upper(),
        SGF.upper(),
        SGF.replace("GM[4]", "GaMe[4]RU[Freestyle]").replace(";W[", ";White["),
        SGF.replace("GM[4]", "RU[0]"),
    ],
)
def test_pgn_and_sgf(text):
    assert counts(saved(text, "games.txt"), size="15x15") == {48: (1, 0, 0), 16: (0, 0, 1)}


@pytest.mark.parametrize(("charset", "name"), [("Shift_JIS", "\u8868"), ("GBK", "\u4e5a"), ("Big5", "\u529f")])
def test_sgf_is_read_in_its_own_character_set(charset, name):
    """The second byte of each name is a bracket or a backslash."""
    assert name.encode(charset)[1:] in b"]\\"
    Path("games.sgf").write_bytes(SGF.replace("PB[a]", f"CA[{charset}]").replace("3ms", name).encode(charset))
    assert counts("games.sgf") == {48: (1, 0, 0), 16: (0, 0, 1)}


def test_sgf_that_was_saved_again_as_utf_8_may_still_name_utf_16():
    assert counts(saved(SGF.replace("PB[a]", "CA[UTF-16]"), "games.sgf")) == {48: (1, 0, 0), 16: (0, 0, 1)}


def test_sgf_may_set_up_its_start():
    found = ttt_fast.best(games=saved("(;SZ[3]AB[aa:ca]AW[ab] [bb];AE[ca]PL[W];W[cb])", "game.sgf"))
    assert (found.board, found.turn, found.best) == ("XX./OO./...", "o", (5,))


def test_sgf_gives_its_size_and_who_started():
    Path("club").mkdir()
    Path("club/1.sgf").write_bytes(b"(;SZ[4:3]PB[J\xf6rg];B[da];W[aa];B[db];W[ab];B[dc])")
    saved("(;SZ[4:3];W[aa];B[da];W[ab];B[db];W[ac])", "club/2.sgf")
    assert (counts("club"), counts("club", first="o")) == ({3: (1, 0, 0)}, {0: (0, 0, 1)})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PGN.replace('"0-1"', '"1-0"'), "game 2: .*says that X won, but by its moves O won"),
        (PGN.replace("2. d9", "3. d9"), "game 2: .*3. stands where 2. should"),
        (PGN.replace("2. e4", "2. e4 (2. a1 a2)"), "game 1: "),
        (SGF.replace("B+1", "W+1"), "game 1: .*says that O won"),
        (SGF.replace("PB[b]", "AB[aa][ab]"), "mixes games from two starts"),
        (SGF.replace("C[3ms]", "AW[aa]"), "game 1: it has AW after a move"),
        (SGF.replace("PB[a]", "AB[pa]"), "AB.pa. is off its 15x15 board"),
        ("(;SZ[15]AB[aa][bb][cc];W[hh])", "games.csv: .*X has 3 marks and O has 0"),
        (SGF.replace("GM[4]", "GM[1]"), "game 1: GM.1. says that it is Go"),
        (SGF.replace("PB[b]", "RU[Renju]"), "game 2: its RU gives the rules 'renju'"),
        (SGF.replace("PB[b]", "RU[1]"), "only freestyle"),
        (PGN.replace('Event "club"', 'Rule "Renju"'), "only freestyle"),
        (PGN.replace('[Result "1-0"]', '[Size "15"]\n[Result 1-0]'), "game 1: .*is not a move, nor a tag"),
        (SGF.replace("SZ[15]PB[b]", ""), "game 1 is 15x15, and .*game 2 gives no size"),
        (SGF.replace("PB[a]", "CA[runes]"), "no known character set"),
        (SGF.replace("B[hd]", "B[h4]"), "'h4' is no point of SGF"),
        (SGF.replace(";W[ai]", ""), "do not move in turn"),
        (SGF.replace("W[ai]", "W[]"), "move 2 .* a pass"),
        (SGF[:-3], "game 2: "),
    ],
)
def test_records_that_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        counts(saved(text), size="15x15")


OTHER_NAMES = {
    "rows": {"game": "UUID", "ply": "N", "row": "Move Row", "column": "MoveCol", "winner": None},
    "lists": {"moves": "Record, as played"},
    "objects": {"moves": "log", "move": "where"},
    "columns": {f"move{ply + 1}": "abcdefghi"[ply] for ply in range(9)},
}


def under_other_names(layout):
    """Beside columns whose usual names would mislead."""
    if layout == "rows":
        return [
            {"UUID": game, "game": 1, "N": ply, "Move Row": cell // 3, "MoveCol": cell % 3, "result": "winner1st"}
            for game, moves in enumerate(THREE)
            for ply, cell in reversed(list(enumerate(moves)))
        ]
    if layout == "lists":
        return [{"id": 1, "move1": 9, "move": 9, "moves": len(moves), "Record, as played": moves} for moves in THREE]
    if layout == "objects":
        return [{"log": [{"move": ply, "where": cell} for ply, cell in enumerate(moves)]} for moves in THREE]
    return [dict(zip("abcdefghi", moves, strict=False)) for moves in THREE]


@pytest.mark.parametrize("layout", OTHER_NAMES)
def test_columns_with_other_names(layout):
    for path in in_every_format(under_other_names(layout)):
        assert counts(path, columns=OTHER_NAMES[layout]) == THEIR_COUNTS, path


@pytest.mark.slow
def test_every_reader_of_games_takes_columns():
    saved("Who,Record\nAda,5 1 3 2 7\n")
    assert "--columns game=" in ttt("best", "--games", "games.csv", status=2).stderr
    assert ttt_json("best", "--games", "games.csv", "--columns", "moves=record", "--one-based")["best"] == [4]
    assert next(ttt_fast.replay("games.csv", one_based=True, columns="moves=Record"))[1].tolist() == [4, 0, 2, 1, 6]
    for options in ("--columns moves=Record,winner= --one-based", "--one-based --columns='moves=Record'"):
        assert [group.cell for group in ttt_fast.exact(f"games:games.csv {options}", by="opening").groups] == [4]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ("winner=Won", "no column 'won', which --columns gives as winner"),
        ("Record=moves", "The roles are moves, game"),
        ("moves", "ROLE=NAME"),
        ("moves=a,moves=b", "twice"),
        ("moves=moves,ply=moves", "no column is read as ply"),
    ],
)
def test_bad_columns(columns, cause):
    with pytest.raises(InputError, match=cause):
        counts(saved("moves\n40216\n"), columns=columns)


@pytest.mark.parametrize("plies", ["11223", "12 45", "12?45", "abcde", "21134"])
def test_one_game_s_ply_numbers_leave_the_other_games_alone(plies):
    backwards = "1,5,2\n1,4,4\n1,3,1\n1,2,3\n1,1,0\n"
    saved("game,ply,move\n" + backwards + "".join(map("2,{},{}\n".format, plies, "63748")))
    assert counts("games.csv") == {0: (1, 0, 0), 6: (1, 0, 0)}


def test_rows_that_run_backwards_are_turned_or_refused():
    rows = "game,ply,move,winner\n1,,,X\n1,{},2,\n1,{},4,\n1,{},1,\n1,{},3,\n1,{},0,\n"
    assert counts(saved(rows.format(*"54321"))) == {0: (1, 0, 0)}
    with pytest.raises(InputError, match="run backwards"):
        counts(saved(rows.format(*"32211")))
    with pytest.raises(InputError, match="cannot be the ply"):
        counts(saved(rows.format(*"edcba")), columns="ply=ply")


@pytest.mark.parametrize("plies", [[b"\xff"] * 5, [0.5] * 5, pandas.date_range("2020", periods=5)[::-1], [True] * 5])
def test_a_column_of_turns_that_holds_no_plies(plies):
    pandas.DataFrame({"game": 1, "turn": plies, "move": THREE[0]}).to_parquet("g.parquet")
    assert counts("g.parquet") == {4: (1, 0, 0)}


@pytest.mark.parametrize(("text", "count"), [(10**18, 10**18), ("1e18", 10**18), ("1.5E+3", 1500), ("12,0", 12)])
def test_large_counts(text, count):
    assert counts(saved(f"moves;count\n40216;{text}\n")) == {4: (count, 0, 0)}


def test_a_folder_that_is_named_like_a_file_is_pointed_out():
    assert "games.txt is a folder of Parquet files" in ttt("simulate", "-n", 5, "--out", "games.txt").stderr
    assert sum(map(sum, counts("games.txt").values())) == 5
