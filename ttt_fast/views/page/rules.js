// The rules. A list of moves holds the cells that were played after the opening, which the command gave.
const other = mark => mark === "X" ? "O" : "X";
const markAt = index => (data.opening.length + index) % 2 ? other(data.first) : data.first;
const moveName = cell => data.gravity ? `column ${data.names[cell]}` : data.names[cell];

function positionAfter(moves) {
  const played = [...data.opening, ...moves], marks = Array(data.rows * data.columns).fill(".");
  played.forEach((cell, ply) => { marks[cell] = markAt(ply - data.opening.length); });
  const isWhole = line => marks[line[0]] !== "." && line.every(cell => marks[cell] === marks[line[0]]);
  const inLines = data.lines.filter(isWhole).flat(), turn = markAt(moves.length);
  const winner = !inLines.length ? null : data.lineWins ? other(turn) : turn;
  return {marks, turn, inLines, winner, isOver: Boolean(winner) || !marks.includes("."), last: moves.at(-1)};
}

// The cell that a click on this one would fill, if any. Under gravity that is the lowest open one in its column.
function landing(marks, cell) {
  const isReached = each => data.gravity ? each % data.columns === cell % data.columns : each === cell;
  const found = marks.findLastIndex((mark, each) => mark === "." && isReached(each));
  return found < 0 ? null : found;
}
