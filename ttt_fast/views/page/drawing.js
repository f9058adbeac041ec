// Shows the state.
const board = new Board(cell => change({moves: [...state.moves, cell]}));

// A live region is read out whenever it is written, so the same text is not written again.
function say(id, text) { if ($(id).textContent !== text) $(id).textContent = text; }

// A button with nothing to do is aria-disabled, not disabled, so that it keeps the keyboard's focus.
function enable(id, isEnabled) { $(id).setAttribute("aria-disabled", !isEnabled); }

function draw() {
  const {review} = state, moves = shownMoves(), position = positionAfter(moves);
  const canPlay = !review && !position.isOver && isPerson(position.turn);
  const judged = judgement()?.moves[moves.length - 1], found = values.answer;
  board.draw(position, canPlay, state.showsValues && found?.cells || {}, {
    last: [position.last],
    [data.lineWins ? "won" : "lost"]: position.inLines,
    blunder: judged?.blunder ? [position.last] : [],
    better: found ? [] : judged?.better,  // the values are the other side's, so the two would contradict each other
    best: found?.best,
    suggested: found?.suggested,
  });
  $("board").setAttribute("aria-busy", [reply, values, judging].some(question => question.isWaiting));

  const against = state.opponent === null ? "for two" : `against ${data.opponents[state.opponent]}`;
  say("against", review && source.review ? "in review" : against);
  document.title = $("against").title = `${$("name").textContent} ${$("against").textContent}`;
  const mark = review ? moves.length && other(position.turn) : position.isOver ? position.winner : position.turn;
  $("turn-piece").className = `piece ${mark || ""}`;
  say("status", review ? reviewStatus(moves, position, judged) : playStatus(position));
  say("judgement", judged?.words ?? "");
  const whose = review ? `${position.turn} to move. ` : "";
  say("advice", values.isWaiting ? "Searching\u2026" : found ? whose + found.summary : "");
  say("legend", state.showsValues && found ? source.legend : "");
  const fault = reply.error ?? values.error ?? judging.error;
  $("fault").hidden = !fault;
  say("fault-text", fault ?? "");
  drawControls(moves, canPlay);
  drawRecord(moves);
}

function ending({winner, isOver}, you) {
  if (!winner) return isOver ? "A draw." : "";
  const why = data.lineWins ? "" : `${other(winner)} completed a line. `;
  return why + (!you ? `${winner} wins.` : winner === you ? "You win." : "You lose.");
}

function playStatus(position) {
  const {turn, last} = position, you = state.opponent === null ? null : state.you;
  if (reply.error) return `${turn} could not move.`;
  if (reply.isWaiting) return `${turn} is thinking\u2026`;
  const played = last === undefined || other(turn) === you ? "" : `${other(turn)} played ${moveName(last)}. `;
  return played + (ending(position, you) || (you ? `Your move, as ${you}.` : `${turn} to move.`));
}

function reviewStatus(moves, position, judged) {
  if (!moves.length) return `The start: ${position.turn} to move.`;
  const played = `${other(position.turn)} plays ${moveName(position.last)}${judged?.blunder ? ", a blunder" : ""}`;
  return `Move ${moves.length} of ${state.review.moves.length}: ${played}. ${ending(position)}`.trim();
}

function drawControls(moves, canPlay) {
  const {review} = state, isForTwo = state.opponent === null;
  $("playing").hidden = $("game").hidden = Boolean(review);
  $("stepping").hidden = !review;
  $("review").hidden = !source.review;
  $("values-switch").hidden = Boolean(review) && !source.review;
  $("resume").parentNode.hidden = !review || !source.review;
  $("values").checked = state.showsValues;
  $("opponent").value = state.opponent ?? "";
  $("as-o").hidden = isForTwo;
  say("as-x", isForTwo ? "New game" : "New game as X");
  enable("undo", undonePly() >= 0);
  enable("hint", canPlay);
  enable("review", moves.length);
  enable("back", moves.length);
  enable("next", moves.length < review?.moves.length);
  enable("resume", !positionAfter(moves).isOver);
}

function drawRecord(shown) {
  const {review} = state, list = $("move-list"), listed = review?.moves ?? [];
  const text = [...data.opening, ...review?.moves ?? shown].map(cell => data.names[cell]).join(" ");
  if ($("move-text").value !== text) say("copy", "Copy");
  $("move-text").value = text;
  enable("copy", text);
  say("summary", judging.isWaiting ? "Looking for blunders\u2026" : judgement()?.summary ?? "");
  while (list.children.length > listed.length) list.lastChild.remove();
  listed.forEach((cell, index) => {
    const button = list.children[index] ?? add(list, "button", {onclick: () => stepTo(index + 1)});
    const blunder = judgement()?.moves[index]?.blunder, verdict = blunder ? "blunder" : blunder === null ? "unsettled" : "";
    button.className = verdict;
    button.dataset.number = index + 1;
    button.textContent = data.names[cell] + (blunder ? " ??" : "");
    button.setAttribute("aria-label", [`Move ${index + 1}`, `${markAt(index)} plays ${moveName(cell)}`, verdict].filter(Boolean).join(", "));
    button.setAttribute("aria-current", index + 1 === shown.length);
  });
}
