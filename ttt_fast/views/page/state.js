// The state of this tab's game, and the questions that it needs answered.
const state = source.load() ?? {
  moves: [],
  you: "X",
  opponent: 0,  // an index into data.opponents, or null for two people
  seed: crypto.getRandomValues(new Uint32Array(1))[0],
  showsValues: false,
  review: null,  // or {moves, at, given}: `at` moves are shown, and `given` is its judgement if that came with the page
  ...data.state,  // what the command chose
};
let wantsHint = false;

const reply = new Question("reply", () => {
  if (reply.answer) {
    state.moves.push(reply.answer.cell);
    reply.forget();
  }
  update();
});
const values = new Question("values", () => update());
const judging = new Question("review", () => update());

const isPerson = mark => state.opponent === null || mark === state.you;
const undonePly = () => state.moves.findLastIndex((_, index) => isPerson(markAt(index)));
const judgement = () => state.review?.given ?? judging.answer;

// Until a step is taken, a review shows its last blunder, or else its end.
function shownMoves() {
  if (!state.review) return state.moves;
  const {moves, at} = state.review;
  return moves.slice(0, at ?? (judgement()?.decisive ?? moves.length) + 1);
}

function update() {
  const {review, opponent, seed} = state;
  judging.ask(review && !review.given && {moves: review.moves});
  const moves = shownMoves(), {isOver, turn} = positionAfter(moves);
  const canValue = !isOver && (review ? Boolean(source.review) : isPerson(turn));
  reply.ask(!review && !isOver && !isPerson(turn) && {moves, opponent, seed});
  values.ask(canValue && (state.showsValues || wantsHint) && {moves});
  source.save(state);
  draw();
}

function change(fields) {
  Object.assign(state, fields);
  wantsHint = false;
  update();
}

const newGame = you => change({you, moves: [], review: null, seed: state.seed + 1});
const stepTo = at => change({review: {...state.review, at}});
