// The source of answers for the served page. The server is told the moves each time, so a game belongs to its tab.
async function post(kind, question, signal) {
  const response = await fetch(kind, {method: "POST", body: JSON.stringify(question), signal}).catch(() => null);
  if (!response || response.status === 403) throw new Error("The ttt command that served this page has ended.");
  const answer = await response.json().catch(() => ({error: "The ttt command failed. Its terminal says why."}));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

const source = {
  valuesName: "Show values",
  legend: "A value is a proved win (W), draw (D) or loss (L) for the side to move. Its number counts both sides' moves "
    + "to the end. A dashed outline is only a suggestion.",

  async reply(question, signal) {
    const pause = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 300;  // for the last mark to be seen landing
    const [answer] = await Promise.all([post("reply", question, signal), new Promise(end => setTimeout(end, pause))]);
    return answer;
  },
  values: (question, signal) => post("values", question, signal),
  review: (question, signal) => post("review", question, signal),

  // The path holds the token, so a later command on the same port finds no game. A browser may refuse all storage.
  load() {
    try { return JSON.parse(sessionStorage.getItem(location.pathname)); } catch { return null; }
  },
  save(state) {
    try { sessionStorage.setItem(location.pathname, JSON.stringify(state)); } catch { /* a reload then begins again */ }
  },

  addControls() {
    data.opponents.forEach((name, index) => $("opponent").add(new Option(name, index)));
    $("opponent").add(new Option("another person", ""));
  },
};
