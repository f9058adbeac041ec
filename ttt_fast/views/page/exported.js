// The source of answers for an exported page: tables of one strategy's moves, and of the odds against it.
const lookUp = ([rowOf, rows], moves) => rows[rowOf[positionAfter(moves).marks.join("")]];

function percent(chance) {
  const shown = +(100 * chance).toFixed(1);
  return (shown === 0 && chance > 0 ? "<0.1" : shown === 100 && chance < 1 - 1e-12 ? ">99.9" : shown) + "%";
}

function oddsOf(moves, cell) {
  const [x, draw, o] = lookUp(data.odds, [...moves, cell]), [win, loss] = markAt(moves.length) === "X" ? [x, o] : [o, x];
  const figures = Object.entries({win, draw, loss});
  return {
    cell,
    score: win - loss,
    words: figures.map(([name, chance]) => `${name} ${percent(chance)}`).join(", "),
    long: figures.map(([name, chance]) => `${name[0].toUpperCase()} ${percent(chance)}`).join("\n"),
  };
}

function replayOf({side, moves, fatal}) {
  const why = fatal === null ? "It was lost from the start." : `Move ${fatal + 1}, at ${moveName(moves[fatal])}, was fatal.`;
  const judged = moves.map((_, index) => index === fatal ? {blunder: true, words: "This is the fatal move."} : {});
  return {moves, at: 0, given: {moves: judged, summary: `It plays ${side}, and loses. ${why}`}};
}

const source = {
  valuesName: "Show odds",
  legend: "Your exact odds of a win, a draw and a loss after each move, if you go on with the best replies.",

  async reply({moves}) {
    const chances = lookUp(data.moves, moves);
    let left = Math.random();
    const cell = chances.findIndex(chance => (left -= chance) < 0);
    return {cell: cell >= 0 ? cell : chances.findIndex(chance => chance > 0)};
  },

  async values({moves}) {
    const {marks} = positionAfter(moves);
    const odds = [...marks.keys()].filter(cell => landing(marks, cell) === cell).map(cell => oddsOf(moves, cell));
    const most = Math.max(...odds.map(each => each.score));
    const best = odds.filter(each => each.score > most - 1e-12).map(each => each.cell), standsOut = best.length < odds.length;
    const summary = standsOut ? `Best, by wins minus losses: ${best.map(moveName).join(", ")}.`
      : most < -1 + 1e-12 ? "Every move loses." : "Every move is as good, by wins minus losses.";
    return {cells: Object.fromEntries(odds.map(each => [each.cell, each])), best: standsOut ? best : [], summary};
  },

  load: () => null,
  save() {},

  addControls() {
    const losses = Object.entries(data.losses).flatMap(([side, games]) => games.map(([moves, fatal]) => ({side, moves, fatal})));
    const chosen = () => ({review: replayOf(losses[$("losses").selectedIndex])});
    for (const {side, moves} of losses) $("losses").add(new Option(`As ${side}: ${moves.map(cell => data.names[cell]).join(" ")}`));
    $("opponents").hidden = true;
    $("lost-games").hidden = false;
    $("replays").hidden = !losses.length;
    $("loss-counts").textContent = Object.entries(data.lossCounts).map(([side, [games, classes]]) =>
      games ? `As ${side} it can lose ${games.toLocaleString("en")} game${games > 1 ? "s" : ""}, ${classes.toLocaleString("en")} up to symmetry.`
            : `As ${side} it never loses.`).join(" ") + (losses.length ? " The shortest are here." : "");
    $("losses").onchange = () => { if (state.review) change(chosen()); };
    onClick("replay", () => changeAndFocus(chosen(), "next"));
  },
};
