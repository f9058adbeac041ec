import math
import random
from collections import defaultdict

import gymnasium
import naive
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.wrappers import vector as wrappers
from helpers import games_in

import ttt_fast
from ttt_fast import Env, InputError, SingleEnv, TooLargeError
from ttt_fast.training import values


def seen_by(side, state):
    marks = [0 if mark == "." else 1 if mark == side else -1 for mark in state.board]
    return np.reshape(marks, (state.rows, state.columns))


def worth_to(side, state):
    return {None: 0, "draw": 0, side.lower(): 1}.get(naive.result(state), -1)


def legal_moves(info, chance):
    return (chance.random(info["action_mask"].shape) + info["action_mask"]).argmax(1)


@pytest.mark.parametrize("game", [(3, 3, 3), (4, 4, 3), (4, 5, 4), (7, 9, 4)])
def test_self_play_follows_the_rules_and_resets_on_the_next_step(game):
    env, empty, chance = Env(16, size=game[:2], k=game[2]), naive.State.empty(*game), np.random.default_rng(1)
    assert isinstance(env, VectorEnv) and env.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    (boards, info), states, ended, endings = env.reset(), [empty] * 16, np.zeros(16, bool), set()
    for _ in range(150):
        actions = np.where(chance.random(16) < 0.02, 0, legal_moves(info, chance))
        was_over, (boards, rewards, ended, truncated, info) = ended, env.step(actions)
        assert boards in env.observation_space and not truncated.any()
        for at, (state, cell) in enumerate(zip(states, actions.tolist(), strict=True)):
            if not was_over[at] and state.board[cell] != ".":
                assert (rewards[at], ended[at]) == (-1, True)
                endings.add("taken")
                continue
            after = states[at] = empty if was_over[at] else state.play(cell)
            assert (rewards[at], ended[at]) == (worth_to(state.me, after), bool(naive.result(after)))
            assert (boards[at] == seen_by(after.me, after)).all()
            assert info["action_mask"][at].tolist() == [mark == "." for mark in after.board]
            endings.add(naive.result(after))
    assert endings >= {"x", "o", "taken"}


@pytest.mark.parametrize("side", ["x", "o", "both"])
@pytest.mark.parametrize(
    "opponent", ["win, block", lambda b: random.choice(ttt_fast.best(b).best)], ids=["rules", "a bot that samples"]
)
@pytest.mark.slow
def test_rewards_against_an_opponent_are_the_exact_odds(opponent, side):
    twin, games = (opponent, 20_000) if isinstance(opponent, str) else ("perfect", 300)
    as_x, as_o = ttt_fast.exact("random", twin).rates, ttt_fast.exact(twin, "random").rates
    truths = {"x": as_x.x - as_x.o, "o": as_o.o - as_o.x}
    env, chance = Env(games, opponent=opponent, side=side, seed=1), np.random.default_rng(2)
    (boards, info), totals, going = env.reset(), np.zeros(games), np.ones(games, bool)
    while going.any():
        boards, rewards, ended, _, info = env.step(legal_moves(info, chance))
        assert set(boards[~ended].sum((1, 2))) <= {"x": {0}, "o": {-1}, "both": {0, -1}}[side]
        totals, going = totals + rewards * going, going & ~ended
    assert totals.mean() == pytest.approx(truths.get(side, sum(truths.values()) / 2), abs=3 / games**0.5)


def test_a_last_observation_is_from_the_agents_side():
    env = Env(2, size="9x9", k=3, opponent="first")
    env.reset()
    for actions in ([40, 80], [41, 78]):
        env.step(np.array(actions))
    boards, rewards, ended, _, _ = env.step(np.array([42, 60]))
    assert (rewards.tolist(), ended.tolist()) == ([1, -1], [True, True])
    assert (boards[0, 4, 4:7].tolist(), boards[1, 0, :3].tolist()) == ([1, 1, 1], [-1, -1, -1])


def test_a_seed_gives_the_same_games():
    def played(env, seed=None):
        _, info = env.reset(seed=seed)
        return [(info := (step := env.step(info["action_mask"].argmax(1)))[4]) and step[0].tolist() for _ in range(9)]

    first, second = (Env(20, opponent="mcts-5", side="both", seed=seed) for seed in (1, 2))
    assert played(first) == played(second, seed=1) != played(second, seed=2)


def test_gymnasiums_wrappers():
    env = wrappers.RecordEpisodeStatistics(wrappers.FlattenObservation(Env(2, opponent="last")))
    env = wrappers.DictInfoToList(wrappers.TransformReward(env, lambda rewards: 10 * rewards))
    env.reset(seed=1)
    for _ in range(2):
        *_, (boards, rewards, _, _, infos) = (env.step(np.array([cell, cell])) for cell in (0, 1, 2))
        assert (boards.shape, rewards.tolist()) == ((2, 9), [10, 10])
        assert [(info["episode"]["r"], info["episode"]["l"]) for info in infos] == [(1, 3)] * 2
        assert env.step(np.array([4, 4]))[4][0]["action_mask"].all()
    env.close()


def test_resetting_some_games():
    env = Env(2)
    env.reset()
    env.step([4, 4])
    assert env.reset(options={"reset_mask": np.array([True, False])})[0].any((1, 2)).tolist() == [False, True]


def test_a_first_reset_begins_every_game_whatever_its_mask():
    env = Env(3, opponent="center", side="o")
    assert env.reset(options={"reset_mask": np.array([True, False, False])})[0][:, 1, 1].tolist() == [-1, -1, -1]
    with pytest.raises(InputError, match=r"shape \(3,\), not \(1,\)"):
        env.reset(options={"reset_mask": [True]})


def test_a_reset_seeds_the_action_space_unless_the_user_has():
    def sampled(reset_seed, own_seed=None):
        env = Env(20, seed=9)
        if own_seed:
            env.action_space.seed(own_seed)
        env.reset(seed=reset_seed)
        return env.action_space.sample().tolist()

    assert sampled(1, own_seed=7) == sampled(2, own_seed=7) != sampled(1, own_seed=8)
    assert sampled(1) == sampled(1) != sampled(2)


@pytest.mark.parametrize("form", [np.asarray, tuple, lambda mask: tuple(mask.astype(np.int8))])
def test_the_action_space_samples_by_our_mask(form):
    env = Env(800, seed=1)
    env.reset()
    mask = env.step(np.full(800, 4))[4]["action_mask"]
    actions = env.action_space.sample(form(mask))
    assert actions in env.action_space
    assert np.bincount(actions).tolist() == [0 if cell == 4 else pytest.approx(100, abs=40) for cell in range(9)]
    assert env.single_action_space.sample(np.arange(9) == 7) == 7


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"n": 10**8}, TooLargeError),
        ({"num_envs": np.int64(10**6), "size": 15}, TooLargeError),
        ({"n": 0}, InputError),
        ({"n": 2, "num_envs": 3}, InputError),
        ({"opponent": "blok"}, InputError),
        ({"side": "o"}, InputError),
        ({"colour": "red"}, TypeError),
    ],
)
def test_an_env_that_could_not_be_made_can_be_closed(arguments, error):
    env = Env.__new__(Env)
    with pytest.raises(error) as raised:
        env.__init__(**arguments)
    assert raised.type is error
    env.close()  # as some releases of Gymnasium do, when it is freed
    assert env.closed


@pytest.fixture
def registered():
    gymnasium.register("TicTacToe-v0", "ttt_fast:SingleEnv", vector_entry_point="ttt_fast:Env")
    yield "TicTacToe-v0"
    del gymnasium.registry["TicTacToe-v0"]


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
def test_make_vec(registered, mode):
    env = gymnasium.make_vec(registered, 3, mode, opponent="center", side="o")
    boards, info = env.reset(seed=1)
    assert (boards.shape, info["action_mask"].sum(1).tolist()) == ((3, 3, 3), [8, 8, 8])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("arguments", [{}, {"size": "3x4", "opponent": "random", "side": "both"}])
def test_a_single_env_passes_gymnasiums_checks(registered, arguments):
    check_env(gymnasium.make(registered, **arguments).unwrapped)


def test_a_game_in_a_single_env():
    env = SingleEnv(opponent="first")
    for cells, reward in [((4, 2, 6), 1), ((8, 7, 5), -1), ((4, 0), -1)]:  # a win, a loss and a taken cell
        board, info = env.reset()
        for cell in cells:
            assert env.action_masks().tolist() == info["action_mask"].tolist() == (board.ravel() == 0).tolist()
            board, *outcome, info = env.step(cell)
            assert outcome == ([reward, True, False] if cell == cells[-1] else [0, False, False])
        with pytest.raises(InputError, match="call reset"):
            env.step(3)


def test_bad_actions():
    with pytest.raises(InputError, match="call reset"):
        (env := Env(2)).step([0, 0])
    env.reset()
    for actions, cause in [([0], "shape"), ([0.5, 1], "float64"), ([0, 9], "game 1 is 9"), ([-1, 0], "game 0 is -1")]:
        with pytest.raises(InputError, match=cause):
            env.step(actions)


def proved_values(state):
    found = {move.cell: move.value for move in ttt_fast.best(state.text, **state.options).moves}
    return [{"win": 1, "draw": 0, "loss": -1, None: np.nan}[found.get(cell)] for cell in range(len(state.board))]


def test_the_values_of_every_3x3_board():
    states = list(naive.reachable(naive.State.empty(first="O")))
    found = ttt_fast.values([seen_by(state.me, state) for state in states])
    assert found.dtype == np.float32
    np.testing.assert_array_equal(found, [proved_values(state) for state in states])


@pytest.mark.parametrize("searched", [-math.inf, math.inf], ids=["by search", "from the whole game"])
@pytest.mark.parametrize(("game", "plies"), [((4, 4, 3), 2), ((3, 4, 4), 5), ((5, 5, 4), 13)])
def test_values_on_other_boards(game, plies, searched, monkeypatch):
    monkeypatch.setattr(values, "_seconds_searched", defaultdict(lambda: searched))
    states = [naive.random_state(naive.State.empty(*game), plies + i % 3, random.Random(i)) for i in range(20)]
    found = ttt_fast.values(np.array([seen_by(state.me, state) for state in states], np.float32), k=game[2])
    np.testing.assert_array_equal(found, [proved_values(state) for state in states])


def test_a_game_is_solved_whole_only_once_searches_would_cost_more(monkeypatch):
    solved = []
    monkeypatch.setattr(values, "_seconds_searched", defaultdict(float))
    monkeypatch.setattr(values, "_from_graph", lambda game, boards: solved.append(game.size) or boards)
    state = naive.State.empty(4, 5, 4)
    for cell in (0, 1, 2, 3, 4, 6, 5, 8, 7, 9, 11, 10, 13, 14):
        state = state.play(cell)
    np.testing.assert_array_equal(ttt_fast.values([seen_by(state.me, state)]), [proved_values(state)])
    assert np.isfinite(proved_values(state)).sum() == 6 and solved == []
    for _ in range(20):  # as a training loop asks
        ttt_fast.values(np.zeros((1, 4, 4)), k=3)
    assert 0 < solved.count("4x4") < 20


@pytest.mark.parametrize(
    ("boards", "cause"),
    [
        (np.zeros((3, 3)), "shape"),
        (np.full((1, 3, 3), 2), "board 0 has a value other"),
        ([np.zeros((3, 3)), np.diag([1, 0, 0])], "board 1 is impossible"),
        (np.zeros((1, 5, 5)), "more than 20 open cells"),
    ],
)
def test_boards_that_have_no_values(boards, cause):
    with pytest.raises(InputError, match=cause):
        ttt_fast.values(boards)


@pytest.mark.parametrize("start", [naive.State(), naive.State.empty(4, 5, 3, "O").play(7)], ids=["3x3", "from a start"])
def test_replay_gives_each_move_from_its_movers_side(start):
    ttt_fast.simulate("random", n=200, seed=1, start=start.text, out="g.parquet", **start.options)
    expected = []
    for moves, winner in games_in("g.parquet"):
        state = start
        for cell in moves:
            outcome = 0 if not winner else 1 if " XO"[winner] == state.me else -1
            expected.append((seen_by(state.me, state).tolist(), cell, outcome))
            state = state.play(cell)
    batches = list(ttt_fast.replay("g.parquet", batch_size=100))
    assert [len(moves) for _, moves, _ in batches[:-1]] == [100] * (len(batches) - 1)
    assert [row for batch in batches for row in zip(*(part.tolist() for part in batch), strict=True)] == expected
    ttt_fast.simulate("random", n=200, seed=1, start=start.text, out="d.parquet", distinct=True, **start.options)
    rows = [
        row for batch in ttt_fast.replay("d.parquet") for row in zip(*(part.tolist() for part in batch), strict=True)
    ]
    assert sorted(rows) == sorted(expected)


@pytest.mark.parametrize("kind", ["Env", "SingleEnv"])
def test_the_only_render_mode_is_none(kind):
    assert getattr(ttt_fast, kind)(render_mode=None).render_mode is None
    with pytest.raises(ttt_fast.InputError, match="render_mode must be None, not 'human'"):
        getattr(ttt_fast, kind)(render_mode="human")
