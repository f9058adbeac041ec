// What each control does.
function onClick(id, act) {
  $(id).onclick = () => { if ($(id).getAttribute("aria-disabled") !== "true") act(); };
}

// The control that was used is hidden by the change, so the focus must go to another.
function changeAndFocus(fields, id) {
  change(fields);
  $(id).focus({preventScroll: true});
  $("panel").scrollTop = 0;
}

onClick("as-x", () => newGame("X"));
onClick("as-o", () => newGame("O"));
onClick("undo", () => change({moves: state.moves.slice(0, undonePly())}));
onClick("hint", () => { wantsHint = true; update(); });
onClick("review", () => changeAndFocus({review: {moves: state.moves, at: null}}, "back"));
onClick("back", () => stepTo(shownMoves().length - 1));
onClick("next", () => stepTo(shownMoves().length + 1));
onClick("leave", () => changeAndFocus({review: null}, "undo"));
onClick("resume", () => {
  const moves = shownMoves(), turn = markAt(moves.length);
  changeAndFocus({moves, you: isPerson(turn) ? turn : state.you, review: null}, "undo");
});
onClick("retry", () => {
  for (const question of [reply, values, judging]) if (question.error) question.forget();
  changeAndFocus({}, state.review ? "back" : "undo");
});
onClick("copy", async () => {
  $("move-text").select();
  try {
    await navigator.clipboard.writeText($("move-text").value);
    say("copy", "Copied");
  } catch {
    say("copy", "Selected");
  }
});
$("values").onchange = () => change({showsValues: $("values").checked});
$("opponent").onchange = () => change({opponent: $("opponent").value ? Number($("opponent").value) : null});
document.onkeydown = event => {
  const id = {ArrowLeft: "back", ArrowRight: "next"}[event.key];
  if (id && state.review && !event.altKey && !event.target.closest("#board, select, #move-text")) $(id).click();
};

$("values-name").textContent = source.valuesName;
source.addControls();
update();
